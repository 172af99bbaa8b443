"""What segmentation yields."""

from typing import Literal

from msgspec import Struct

from cghflow.model.arrays import Floats, Integers
from cghflow.model.findings import Finding

Sex = Literal["female", "male"]
CallKind = Literal["gain", "loss", "amplification", "deep_deletion"]
Extent = Literal["focal", "regional", "arm", "chromosome"]


class Segments(Struct, frozen=True):
    """Runs that tile the profile: segment k holds the probes `bounds[k]:bounds[k + 1]`."""

    bounds: Integers
    mean: Floats


class Call(Struct, frozen=True, kw_only=True):
    """Positions are 1-based and inclusive. The true ends lie between inner and outer bounds."""

    chromosome: int
    start: int
    """The first altered probe: the inner bound."""
    end: int
    outer_start: int
    """From the flanking probe, or the chromosome's end."""
    outer_end: int
    first_probe: int
    """The call holds the probes `first_probe:first_probe + probes` of the profile."""
    probes: int
    call: CallKind
    log2: float
    """Against what normal cells would give: on X, less the shift of a sex-mismatched reference."""
    q_value: float
    copy_number: float
    """At the sample's level spacing, so in the tumour's cells where that shows the purity."""
    expected_copies: int = 2
    """In normal cells of this sample's sex."""
    cell_fraction: float | None = None
    """For a mosaic: the share of cells that one copy more or less would explain."""
    extent: Extent = "focal"


class Sexes(Struct, frozen=True, kw_only=True):
    sample: Sex | None = None
    sample_source: Literal["declared", "inferred", "unknown"] = "unknown"
    reference: Sex | None = None
    reference_source: Literal["declared", "inferred", "unknown"] = "unknown"


class Fit(Struct, frozen=True, kw_only=True):
    """One method's result on one sample."""

    method: str
    fitted: Floats
    segments: Segments
    calls: tuple[Call, ...] = ()
    """In genome order; they do not overlap."""
    sexes: Sexes = Sexes()
    noise: float = 0.0
    """Probe-to-probe sd, log2."""
    waviness: float = 0.0
    """The sd that long-range noise adds to the mean of 20 probes, log2."""
    parameters: dict[str, bool | int | float | str | None] = {}
    """The method's own, defaults included."""
    statistics: dict[str, float] = {}
    """What the method and the caller measured: `fdr`, `level_spacing`, ..."""
    findings: tuple[Finding, ...] = ()
