"""A simulated array in the layout of Agilent Feature Extraction 10, with the test DNA in Cy5."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cghflow.evaluation.simulator.arrays import SimulatedArray
from cghflow.evaluation.simulator.design import PROBE_LENGTH, join, padded
from cghflow.evaluation.simulator.intensities import NOISE, SATURATION, Noise
from cghflow.evaluation.simulator.tables import chromosome_names, write_rows
from cghflow.model.arrays import Integers
from cghflow.model.arrow import as_arrow, as_scalar
from cghflow.numerics.spread import derivative_spread

_CHUNK = 100_000
_DESIGN_NUMBER = "099999"
_BACKGROUND = {"g": 35.0, "r": 50.0}
_NON_UNIFORM_SHARE = 0.0002
_CLEAR_FLAGS = ("IsBGNonUnifOL", "IsFeatPopnOL", "IsBGPopnOL")
_PITCH = 63.5


def write_feature_extraction(array: SimulatedArray, stream: IO[bytes]) -> None:
    design = array.design
    controls = max(20, design.spot.size // 100)
    features = design.spot.size + controls
    noise = NOISE[array.parameters.condition]
    usable = array.usable
    ratio = np.log2(array.test[usable] / array.reference[usable])
    dye_factor = float(2 ** np.median(ratio))

    slide, place = divmod(array.number - 1, 8)  # eight to a slide, in two rows
    serial = 10_000 + (131 * array.parameters.seed + slide) % 90_000
    barcode = f"25{_DESIGN_NUMBER[1:]}{serial}_{place // 4 + 1}_{place % 4 + 1}"
    _write_table(
        stream,
        "FEPARAMS",
        {
            "Protocol_Name": "cghflow simulation",
            "Scan_NumChannels": 2,
            "Grid_Name": f"{_DESIGN_NUMBER}_D_F_simulated",
            "Grid_NumSubGridRows": 1,
            "Grid_NumSubGridCols": 1,
            "Grid_NumRows": -(-features // design.columns),
            "Grid_NumCols": design.columns,
            "Grid_GenomicBuild": f"{design.genome.name}:{design.genome.assembly}",
            "FeatureExtractor_Barcode": barcode,
            "FeatureExtractor_Version": "10.7.3.1",
        },
    )
    _write_table(
        stream,
        "STATS",
        {
            "TotalNumFeatures": features,
            "gLinearDyeNormFactor": round(dye_factor, 4),
            "rLinearDyeNormFactor": 1.0,
            "DerivativeOfLogRatioSD": round(derivative_spread(ratio), 4),
        },
    )

    # Negative controls follow the probes, and are marked by -1.
    probes = np.append(np.argsort(design.spot), np.full(controls, -1))
    rng = np.random.default_rng([array.parameters.seed, array.number, 2])
    for first in range(0, features, _CHUNK):
        columns = _features(array, probes[first : first + _CHUNK], first, noise, dye_factor, rng)
        if first == 0:
            kinds = (_kind(name, values) for name, values in columns.items())
            stream.write(_line("TYPE", *kinds) + _line("FEATURES", *columns))
        write_rows(stream, {"tag": pa.repeat(as_scalar("DATA"), len(columns["Row"])), **columns})


def _features(
    array: SimulatedArray,
    probes: Integers,
    first: int,
    noise: Noise,
    dye_factor: float,
    rng: np.random.Generator,
) -> dict[str, Any]:
    design, size, control = array.design, probes.size, probes < 0
    additive = float(np.hypot(noise.measurement, noise.background))
    net = {
        dye: np.where(control, rng.normal(0, additive, size), signal[probes])
        for dye, signal in (("g", array.reference), ("r", array.test))
    }
    processed = {"g": np.maximum(net["g"], 1) * dye_factor, "r": np.maximum(net["r"], 1)}
    error = {dye: np.hypot(0.1 * signal, additive) for dye, signal in processed.items()}
    background = {dye: rng.normal(level, 1.0, size) for dye, level in _BACKGROUND.items()}
    ratio = np.where(control, 0, np.log10(processed["r"] / processed["g"]))
    ratio_error = 0.4343 * np.hypot(*(error[dye] / processed[dye] for dye in "gr"))
    z = np.abs(ratio) / ratio_error

    row, column = np.divmod(first + np.arange(size), design.columns)
    start = design.position[probes]
    place = join(
        "chr",
        chromosome_names(design.chromosome[probes]),
        ":",
        padded(start, 1),
        "-",
        padded(start + PROBE_LENGTH - 1, 1),
    )
    name, place = (
        pc.if_else(as_arrow(control), as_scalar("NegativeControl"), text)
        for text in (design.probe.take(as_arrow(np.maximum(probes, 0))), place)
    )
    clear = np.zeros(size, dtype=np.int8)

    def both(
        suffix: str, values: Mapping[str, np.ndarray], digits: int = 0
    ) -> dict[str, np.ndarray]:
        return {dye + suffix: _rounded(values[dye], digits) for dye in "gr"}

    return {
        "FeatureNum": first + 1 + np.arange(size),
        "Row": row + 1,
        "Col": column + 1,
        "SubTypeMask": 66 * control,
        "ControlType": -1 * control,
        "ProbeName": name,
        "SystematicName": place,
        "PositionX": _rounded(300 + _PITCH * column, 1),
        "PositionY": _rounded(300 + _PITCH * row, 1),
        "LogRatio": ratio.round(9),
        "LogRatioError": ratio_error.round(9),
        "PValueLogRatio": np.exp(-z * (0.717 + 0.416 * z)).round(9),  # Lin's normal tail
        **both("ProcessedSignal", processed, 3),
        **both("ProcessedSigError", error, 4),
        **both("MedianSignal", {dye: np.maximum(net[dye] + background[dye], 0) for dye in "gr"}, 1),
        **both("BGMedianSignal", background),
        **both("BGPixSDev", {dye: rng.normal(2 * additive, 0.5, size) for dye in "gr"}, 5),
        **both("IsSaturated", {dye: net[dye] >= SATURATION for dye in "gr"}),
        **both("IsFeatNonUnifOL", {dye: rng.random(size) < _NON_UNIFORM_SHARE for dye in "gr"}),
        **{dye + flag: clear for flag in _CLEAR_FLAGS for dye in "gr"},
        "IsManualFlag": clear,
        **both("BGSubSignal", net, 2),
        **both("IsPosAndSignif", {dye: net[dye] > additive for dye in "gr"}),
        **both("IsWellAboveBG", {dye: net[dye] > 2.6 * additive for dye in "gr"}),
        "SpotExtentX": _rounded(rng.normal(52, 2, size), 4),
        **both("BGMeanSignal", background, 4),
    }


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    return values.round(digits) if digits else np.rint(values).astype(np.int64)


def _kind(name: str, values: Any) -> str:
    if isinstance(values, str | pa.Array):
        return "text"
    if "Is" in name:
        return "boolean"
    return "integer" if np.asarray(values).dtype.kind == "i" and "Signal" not in name else "float"


def _line(*fields: object) -> bytes:
    return ("\t".join(map(str, fields)) + "\n").encode()


def _write_table(stream: IO[bytes], title: str, fields: dict[str, object]) -> None:
    stream.write(_line("TYPE", *(_kind(name, value) for name, value in fields.items())))
    stream.write(_line(title, *fields) + _line("DATA", *fields.values()) + _line("*"))
