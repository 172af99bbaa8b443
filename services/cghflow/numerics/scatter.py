"""Probe-to-probe scatter, and how it varies with the level and the chromosome.

It comes from the differences of neighbours alone, so it needs no segments and no step misleads it.
"""

import math
from typing import Self

import numpy as np
from msgspec import Struct

from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile
from cghflow.numerics.spread import derivative_spread, median, row_medians

LEAST_SD = 0.002
_BLOCK = 12  # probes: enough for a median and a spread that outlast an outlier
_MOST_BLOCKS = 6000
# Until the array shows otherwise, noise grows by this share for each unit of log2 below 0.
_USUAL_GROWTH = 0.3


class EvenScale(Struct, frozen=True):
    """The scale on which all of an array's probes are equally noisy. Near 0 it is log2 itself.

    A deletion leaves mostly background, the probes of an amplicon saturate unequally, and Y is
    noisy if neither DNA has one. On the log2 scale all three would shatter into segments.
    """

    growth_below: float
    growth_above: float
    excess: Floats
    """For each probe: by how many times its chromosome is clearly noisier than the rest."""

    @classmethod
    def of(cls, profile: Profile, sd: float) -> Self:
        ends = profile.bounds()
        starts = np.arange(0, ends[-1] - _BLOCK + 1, max(_BLOCK, ends[-1] // _MOST_BLOCKS))
        blocks = profile.log2[starts[:, None] + np.arange(_BLOCK)]
        level = row_medians(blocks)
        steps = np.sort(np.abs(np.diff(blocks)))
        # Limited, since a block may straddle a step.
        steps = np.minimum(steps, 6 * steps[:, [_BLOCK // 2]])
        spread = np.sqrt(np.mean(steps**2, axis=1)) + LEAST_SD
        # In coarsely rounded data, most blocks show no spread at all.
        spread /= max(np.minimum(spread, 2 * median(spread)).mean() if spread.size else 0, sd)
        below = min(_growth(-level, spread, sd, _USUAL_GROWTH), 1)
        # More scatter than that within an amplicon is its own fine structure.
        above = min(_growth(level, spread, sd, 0), _USUAL_GROWTH)
        spread /= 1 + np.maximum(-below * level, above * level)
        chromosome = np.searchsorted(ends[1:], starts, "right")
        seen, count = (np.bincount(chromosome, each, ends.size - 1) for each in (spread, None))
        excess = np.maximum(seen / (1.1 * count + np.sqrt(count) + 1), 1)
        return cls(below, above, np.repeat(excess, np.diff(ends)))

    def even(self, log2: Floats) -> Floats:
        return self._through(np.log1p, log2) / self.excess

    def log2(self, even: Floats) -> Floats:
        return self._through(np.expm1, even * self.excess).astype(np.float64)

    def _through(self, curve: np.ufunc, values: Floats) -> Floats:
        """In single precision, which is three times as fast and keeps six digits."""
        below, above = np.float32(-self.growth_below), np.float32(self.growth_above)
        growth = above + (values < 0) * (below - above)
        return curve(growth * values.astype(np.float32)) / growth


def _growth(level: Floats, spread: Floats, sd: float, assumed: float) -> float:
    """By regression over the blocks that clearly lie above 0. Never quite 0, to divide by."""
    level, spread = level[level > sd], np.minimum(spread[level > sd], 20)
    weight = level / (1 + level)
    slope = (weight @ (spread - 1) + assumed) / (weight @ level + 1)
    return max(float(slope), 0.001)


def probe_sd(log2: Floats) -> float:
    """A first estimate that needs no segments. Never 0, even for rounded or constant values."""
    if log2.size < 2:
        return LEAST_SD
    stride = 1 + log2.size // 20_000
    steps = log2[1::stride] - log2[:-1:stride]
    floor = float(np.minimum(np.abs(steps), 1).mean()) / 2
    return max(derivative_spread(np.cumsum(np.append(0, steps))), floor, rounding_sd(log2))


def rounding_sd(log2: Floats) -> float:
    """The error of rounding, which robust estimates miss when most neighbours are equal.

    Noise shows as a step that the next probe takes back; exact steps between levels do not.
    """
    steps = np.diff(log2[:20_000])
    sizes = np.abs(steps)
    unit = float(sizes.min(initial=1.0, where=sizes > LEAST_SD))
    steps = np.clip(steps, -unit, unit)
    taken_back = max(-float(np.sum(steps[1:] * steps[:-1])), 0.0) / max(steps.size, 1)
    return max(min(unit / math.sqrt(12), 3 * math.sqrt(taken_back)), LEAST_SD)
