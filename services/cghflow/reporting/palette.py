"""The colours of every picture. Blue against vermilion stays distinct for colour-blind readers."""

CALL_COLOURS = {
    "gain": "#1f7fc4",
    "loss": "#d55e00",
    "amplification": "#0b2f7a",
    "deep_deletion": "#7a1f00",
    "loh": "#00875f",
}
NEUTRAL = "#8f99a3"
INK = "#1c2530"
RIDGE = "#f0e442"
DENSITY_RAMP = ("#ffffff", "#9cc7e6", CALL_COLOURS["gain"], CALL_COLOURS["amplification"])
SLIDE_RAMP = (CALL_COLOURS["loss"], "#f4f4f4", CALL_COLOURS["gain"])
STAINS = {
    "gneg": "#ffffff",
    "gpos25": "#cfd3d7",
    "gpos33": "#bfc4c9",
    "gpos50": "#9aa0a6",
    "gpos66": "#797f86",
    "gpos75": "#676d74",
    "gpos100": "#2b3036",
    "acen": "#b9a3c9",
    "gvar": "#dfe3ea",
    "stalk": "#dfe3ea",
}
