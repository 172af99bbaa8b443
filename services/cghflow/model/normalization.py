"""How a sample was normalized, kept for QC and the report."""

from msgspec import Struct

from cghflow.model.arrays import Floats


class RidgeTrace(Struct, frozen=True, kw_only=True):
    """The plane of log2 reference (x) against log2 test (y) intensity."""

    extent: tuple[float, float, float, float]
    """x from, x to, y from, y to, of both densities."""
    density_before: Floats
    """Indexed [y, x]."""
    density_after: Floats
    ridge_x: Floats
    ridge_y: Floats
    curve_x: Floats
    curve_y: Floats


class SlideImage(Struct, frozen=True, kw_only=True):
    """Residual log2 by place on the slide, binned, indexed [row, column]; NaN where empty."""

    before: Floats
    after: Floats


class Normalization(Struct, frozen=True, kw_only=True):
    """Of one hybridization."""

    method: str
    """What was really applied, after any fall-back; `none` for log-ratio input."""
    steps: tuple[str, ...] = ()
    """One plain sentence per correction that was applied."""
    trace: RidgeTrace | None = None
    slide: SlideImage | None = None
    noise_before: float | None = None
    """Derivative log-ratio spread, log2."""
    noise_after: float | None = None
    replicate_spread: float | None = None
    """Typical sd of log2 among spots of one probe."""


class QuantileTarget(Struct, frozen=True):
    """The distribution of log2 reference intensity that a batch is mapped to."""

    samples: tuple[str, ...]
    quantiles: Floats
    """At evenly spaced probabilities from 0 to 1."""
