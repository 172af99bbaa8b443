"""What a segmentation method is given and what it returns.

A method is a module of `segmentation.methods`. Its docstring's first line describes it, and it has

    class Parameters(MethodParameters, frozen=True): ...
    def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate: ...

The profile holds at least one probe; a chromosome may hold only one.
"""

from msgspec import Struct

from cghflow.model.arrays import Floats, Integers


class MethodParameters(Struct, frozen=True, forbid_unknown_fields=True):
    """Fields are scalars, each `Annotated` with a `msgspec.Meta` of its limits and description."""


class Context(Struct, frozen=True, kw_only=True):
    seed: int = 0
    centromeres: dict[int, int] = {}
    """By chromosome code; empty without a build."""
    controls: Floats | None = None
    """Normal-versus-normal arrays, one per row, aligned with the profile; NaN where missing."""


class Estimate(Struct, frozen=True, kw_only=True):
    fitted: Floats
    """One value per probe."""
    bounds: Integers | None = None
    """Segment k is `bounds[k]:bounds[k + 1]`, and chromosome ends are among the bounds.

    Smoothers leave it out, and the shared step derives segments from their curve.
    """
    means: Floats | None = None
    """One per segment. Default: the mean of its probes."""
    statistics: dict[str, float] = {}
