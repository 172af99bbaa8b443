"""From log2 levels to copy numbers and kinds of call.

A level's ratio is 1 + spacing * (copies / expected - 1). The spacing is the share of cells that
carry the change times the array's response, and is 1 for pure DNA on an ideal array.
"""

import numpy as np
from msgspec import Struct

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.fit import CallKind

# Real arrays show down to about this much of a change in pure DNA; less takes a mixture of cells.
_LEAST_RESPONSE = 0.65
_SPACINGS = np.arange(0.2, 1.101, 0.01)


class Level(Struct, frozen=True):
    kind: CallKind
    copy_number: float
    cell_fraction: float | None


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
    spacings = nominal * _SPACINGS[(0 if mixed else _LEAST_RESPONSE) <= _SPACINGS, None]
    ratio = 2.0**log2
    change = 2 * (ratio - 1) / spacings
    whole = np.where(change > 0, np.maximum(np.round(change), 1), np.clip(np.round(change), -2, -1))
    # Changes of one copy are the commonest, and no cell lives without a whole arm.
    chance = np.where(whole == -2, np.where(broad, 1e-3, 0.1), 0.25 ** (np.abs(whole) - 1))
    sd = np.hypot(np.log(2) * ratio * errors, 0.04 * spacings * np.sqrt(np.abs(whole)))
    density = chance * np.exp(-0.5 * ((change - whole) * spacings / 2 / sd) ** 2) / sd
    support = np.log(density + 0.3) @ np.minimum(np.log1p(sizes) / 4, 1.5)
    # With nothing to choose between them, the nominal spacing stands.
    support -= 1.0 * np.abs(spacings[:, 0] / nominal - 1)
    best = int(support.argmax())
    fitting = density[best] > 0.3
    return float(spacings[best, 0]) if fitting.mean() >= 0.5 else nominal


def describe_level(log2: float, error: float, expected: int, spacing: float, whole: bool) -> Level:
    """`log2` is relative to the `expected` copies; `whole` says that it spans the chromosome."""
    ratio = 2.0 ** min(log2, 30.0)
    copies = max(expected * (1 + (ratio - 1) / spacing), 0.0)
    kind: CallKind = "gain" if log2 > 0 else "loss"
    if copies >= expected + (3.5 if whole else 2.5) and log2 >= 0.8:
        kind = "amplification"
    elif copies < 0.25 * expected and log2 <= -0.6 and not whole:
        kind = "deep_deletion"
    change = abs(copies - expected)
    uncertainty = 2 * expected * float(np.log(2)) * ratio * error / spacing
    mosaic = change < min(0.8, 1 - uncertainty)
    return Level(kind, copies, change if mosaic else None)
