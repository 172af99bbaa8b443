"""From log2 levels to copy numbers and kinds of call.

A level's ratio is 1 + spacing * (copies / expected - 1). The spacing is the share of cells that
carry the change times the array's response, and is 1 for pure DNA on an ideal array.
"""

import numpy as np

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.fit import CallKind, Extent

# Real arrays show down to about this much of a change in pure DNA; less takes a mixture of cells.
_LEAST_RESPONSE = 0.65
_OFF_LEVEL = 0.3  # the density of calls at no whole number of copies: subclones
NARROW = ("focal", "regional")
_SPACINGS = np.arange(20, 111) / 100


def level_spacing(
    log2: Floats, errors: Floats, sizes: Integers, broad: Flags, purity: float | None
) -> float:
    """The spacing that puts the autosomal calls nearest to whole numbers of copies.

    One that only a mixture of cells explains needs several calls behind it: a lone shallow change
    is a mosaic, not the measure of the sample.
    """
    nominal = purity or 1.0
    telling = (sizes >= 3) & (log2 < 1.4)
    if not telling.any():
        return nominal
    log2, errors, sizes, broad = log2[telling], errors[telling], sizes[telling], broad[telling]
    both_ways = log2.min() < 0 < log2.max()
    mixed = purity is None and (log2.size >= 4 or (both_ways and log2.size >= 3))
    spacings = nominal * _SPACINGS[:, None]
    ratio = 2.0**log2
    change = 2 * (ratio - 1) / spacings
    whole = np.where(change > 0, np.maximum(np.round(change), 1), np.clip(np.round(change), -2, -1))
    # Changes of one copy are the commonest, and no cell lives without a whole arm.
    chance = np.where(whole == -2, np.where(broad, 1e-3, 0.1), 0.25 ** (np.abs(whole) - 1))
    sd = np.hypot(np.log(2) * ratio * errors, 0.04 * spacings * np.sqrt(np.abs(whole)))
    density = chance * np.exp(-0.5 * ((change - whole) * spacings / 2 / sd) ** 2) / sd
    support = np.log(density + _OFF_LEVEL) @ np.minimum(np.log1p(sizes) / 4, 1.5)
    # With nothing to choose between them, the nominal spacing stands.
    support -= np.abs(_SPACINGS - 1)
    best = int(support.argmax())
    credible = mixed or _SPACINGS[best] >= _LEAST_RESPONSE
    fitting = np.mean(density[best] > _OFF_LEVEL) >= 0.5
    return float(spacings[best, 0]) if credible and fitting else nominal


def copy_number(log2: float, expected: int, spacing: float) -> float:
    """`log2` is relative to the `expected` copies."""
    return max(expected * (1 + (2.0 ** min(log2, 30.0) - 1) / spacing), 0.0)


def call_kind(log2: float, expected: int, spacing: float, extent: Extent = "focal") -> CallKind:
    """However narrow the spacing, a shallow level is never called high or deep."""
    copies = copy_number(log2, expected, spacing)
    narrow = extent in NARROW
    if copies >= expected + (2.75 if narrow else 3.5) and log2 >= (0.9 if narrow else 1.3):
        return "amplification"
    # The loss of a male's whole X or Y leaves no copy either, but is an ordinary loss.
    if copies < 0.25 * expected and (log2 <= -0.6 if narrow else log2 <= -2 and expected == 2):
        return "deep_deletion"
    return "gain" if log2 > 0 else "loss"


def cell_fraction(
    log2: float, error: float, expected: int, spacing: float, purity: float | None
) -> float | None:
    """The share of cells with one copy more or less, if clearly not all.

    It is a share of the tumour's cells when the purity is given, and else of all cells.
    """
    if abs(copy_number(log2, expected, spacing) - expected) >= 1.5:
        return None
    if purity is None and spacing < _LEAST_RESPONSE:
        spacing = 1.0
    share = abs(copy_number(log2, expected, spacing) - expected)
    uncertainty = 2 * expected * float(np.log(2)) * 2.0**log2 * error / spacing
    return share if share < min(0.8, 1 - uncertainty) else None
