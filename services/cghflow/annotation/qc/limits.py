"""QC limits: the built-in profile, under the user's."""

from difflib import get_close_matches
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.quality import Verdict

BUILT_IN = Path(__file__).with_name("limits.toml")
VENDOR_PREFIX = "vendor_"

ArrayKind = Literal["agilent", "sparse", "dense"]

LABELS = {
    "dlrs": "Derivative log-ratio spread",
    "waviness": "Waviness",
    "test_signal": "Test signal",
    "reference_signal": "Reference signal",
    "test_background_noise": "Test background noise",
    "reference_background_noise": "Reference background noise",
    "test_signal_to_noise": "Test signal to noise",
    "reference_signal_to_noise": "Reference signal to noise",
    "flagged_share": "Share of spots flagged",
    "replicate_spread": "Spread between replicate spots",
    "probes": "Probes used",
    "segments": "Segments",
    "altered_share": "Share of probes in calls",
}


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    review_above: float | None = None
    fail_above: float | None = None
    review_below: float | None = None
    fail_below: float | None = None

    def judge(self, value: float) -> Verdict | None:
        def beyond(below: float | None, above: float | None) -> bool:
            return (below is not None and value < below) or (above is not None and value > above)

        if beyond(self.fail_below, self.fail_above):
            return "fail"
        if beyond(self.review_below, self.review_above):
            return "review"
        return None if self == Limits() else "pass"

    def describe(self) -> str:
        limits = msgspec.structs.asdict(self).items()
        return ", ".join(f"{k.replace('_', ' ')} {v:g}" for k, v in limits if v is not None)


class QcProfile(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    name: str | None = None
    vendor_out_of_range: Verdict | None = None
    all: dict[str, Limits] = {}
    agilent: dict[str, Limits] = {}
    sparse: dict[str, Limits] = {}
    dense: dict[str, Limits] = {}


class Rules(Struct, frozen=True):
    """What applies to one array."""

    name: str
    limits: dict[str, Limits]
    vendor_out_of_range: Verdict


@lru_cache(maxsize=16)
def load_rules(file: InputFile | None, kind: ArrayKind | None) -> Rules:
    profiles = [_read(BUILT_IN, BUILT_IN.name), *([_read(file.path, file.name)] if file else [])]
    limits: dict[str, Limits] = {}
    vendor: Verdict = "review"
    for profile in profiles:
        limits |= profile.all | (getattr(profile, kind) if kind else {})
        vendor = profile.vendor_out_of_range or vendor
    name = profiles[-1].name
    if file and name in (None, profiles[0].name):  # an edited copy must not pass for the original
        name = file.name
    return Rules(f"{name} ({kind})" if kind else str(name), limits, vendor)


def _read(path: Path, name: str) -> QcProfile:
    remedy = "`cghflow reference qc-profile` prints a profile to start from."
    try:
        profile = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=QcProfile)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is no QC profile: {error}. {remedy}") from error
    for section in (profile.all, profile.agilent, profile.sparse, profile.dense):
        for metric, limits in section.items():
            if metric not in LABELS and not metric.startswith(VENDOR_PREFIX):
                close = get_close_matches(metric, LABELS, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(LABELS)}."
                raise InputError(f"{name}: there is no metric {metric!r}. {hint}")
            rising = limits.fail_below, limits.review_below, limits.review_above, limits.fail_above
            given = [limit for limit in rising if limit is not None]
            if not all(low <= high for low, high in zip([-inf, *given], given, strict=False)):
                raise InputError(
                    f"{name}: the limits of {metric} contradict each other. They must be numbers "
                    "that rise from fail_below over review_below and review_above to fail_above."
                )
    return profile
