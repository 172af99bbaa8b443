"""How a sample's baseline was chosen."""

from msgspec import Struct

from cghflow.model.arrays import Floats


class Component(Struct, frozen=True):
    weight: float
    mean: float
    sd: float


class Centring(Struct, frozen=True, kw_only=True):
    """All values are on the scale before centring."""

    offset: float
    """What was subtracted."""
    rule: str
    reason: str = ""
    """One plain sentence."""
    alternatives: tuple[float, ...] = ()
    """Other plausible offsets."""
    mixture: tuple[Component, ...] = ()
    density_x: Floats | None = None
    density_y: Floats | None = None
