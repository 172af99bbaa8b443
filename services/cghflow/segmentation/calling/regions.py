"""From a method's segments to the regions that are tested and reported."""

import numpy as np
from msgspec.structs import replace

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.chromosomes import run_bounds
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import PLAUSIBLE, SUPPORTED, Survey
from cghflow.numerics.levels import levels
from cghflow.numerics.significance import q_values, z_scores
from cghflow.segmentation.calling.copies import Counter, Level
from cghflow.segmentation.calling.expectation import Expectation

# Neighbouring regions of one kind are one call, unless they differ by this many copies.
_SAME_COPIES = 0.6
# In log2. Dye and GC biases move whole chromosomes this far; beyond it, copy number does.
_USUAL_OFFSET, _MOST_OFFSET = 0.03, 0.04
_SHARP = 4.5  # a z-score by scatter alone, which its splits seldom reach
_SAME_STEP = 3  # probes: a step this near another is that step, placed a little differently


class Regions:
    """Runs that tile the profile, each measured against what normal cells would give."""

    def __init__(
        self,
        profile: Profile,
        bounds: Integers,
        expected: Expectation,
        clear: Survey,
        kept: Integers,
    ) -> None:
        """The bounds in `kept` stay, whatever the ratios show."""
        self._expected, self._noise = expected, clear.noise
        self._deviations = profile.log2 - expected.log2
        self._even = clear.scale.even(self._deviations) if expected.log2.any() else clear.values
        self._fixed = np.union1d(kept, run_bounds(expected.copies))
        shifts = np.union1d(self._fixed, np.flatnonzero(np.diff(expected.log2)) + 1)
        self._asked = 0.0
        self._measure(self._supported(np.union1d(bounds, shifts)))
        if (hidden := self._hidden(np.union1d(clear.bounds, self._fixed))).size:
            self._measure(np.union1d(self.bounds, hidden))

    def join_alike(self, counter: Counter, least: float) -> None:
        """Make one of neighbours that changed the same way by about as much, and call
        nothing nearer to normal than `least`."""
        self._asked, keep = least, np.isin(self.bounds, self._fixed)
        log2, size, least = 0.0, 0, max(least, self.least)
        for k, (level, probes) in enumerate(zip(self.log2, self.sizes, strict=True)):
            if keep[k] or not _alike(log2, level, max(int(self.copies[k]), 1), counter, least):
                keep[k], log2, size = True, level, probes
            else:
                size += probes
                log2 += (level - log2) * probes / size
        self._measure(self.bounds[keep])

    def join_uncalled(self, called: Flags) -> None:
        """Make one of neighbours that the ratios neither both call nor tell apart."""
        apart = np.abs(np.diff(self.log2)) > PLAUSIBLE * np.hypot(self.errors[:-1], self.errors[1:])
        kept = called[:-1] * 1 + called[1:] + apart > 1
        self._measure(np.union1d(self._fixed, self.bounds[1:-1][kept]))

    def level(self, k: int) -> Level:
        first, stop = self.bounds[k : k + 2]
        probes = np.sort(self._deviations[first : stop : 1 + (stop - first) // 200])
        measured = self.log2.item(k), self.errors.item(k), self.copies.item(k)
        return Level(*measured, median=probes.item(probes.size // 2))

    def _supported(self, bounds: Integers) -> Integers:
        """Merge the splits that noise explains. One that only waves might explain stays, lest a
        call spread over DNA that is unchanged, or swallow another."""
        noise, means = self._noise, levels(self._even, bounds, self._noise.sd)
        bounds, means = noise.merge_unsupported(bounds, means, self._fixed, PLAUSIBLE, uneven=False)
        sizes, step = np.diff(bounds), np.abs(np.diff(means))
        sharp = step / noise.sd / np.sqrt(1 / sizes[:-1] + 1 / sizes[1:]) > _SHARP
        edges = np.union1d(self._fixed, bounds[1:-1][sharp])
        return noise.merge_unsupported(bounds, means, edges, SUPPORTED, uneven=False)[0]

    def _hidden(self, clear: Integers) -> Integers:
        """The ends of clear segments that a call would hide: of the other sign, or far beyond."""
        own = levels(self._deviations, clear, self._noise.sd)
        region = np.searchsorted(self.bounds, (clear[:-1] + clear[1:]) // 2, "right") - 1
        around = np.where(self.q < 1, self.log2, np.nan)[region]
        beyond = np.abs(own) > np.maximum(1.5 * np.abs(around), 0.6)
        apart = beyond | ((own * around < 0) & (np.abs(own) > self.least))
        ends = np.union1d(clear[:-1][apart], clear[1:][apart])
        low, high = (np.searchsorted(self.bounds, ends + k) for k in (1 - _SAME_STEP, _SAME_STEP))
        return ends[low == high]

    def _measure(self, bounds: Integers) -> None:
        noise, starts = replace(self._noise, waves=self._noise.worst_waves), bounds[:-1]
        self.bounds, self.sizes = bounds, np.diff(bounds)
        self.log2 = levels(self._deviations, bounds, noise.sd)
        self.errors = np.sqrt(noise.mean_variance(self.sizes))
        self.copies, self.counted = self._expected.copies[starts], self._expected.counted[starts]
        offset = _offset_sd(self.log2, self.errors, self.sizes)
        z = z_scores(self._even, bounds, levels(self._even, bounds, noise.sd), noise, offset)
        self.least = max(self._asked, 3 * float(np.hypot(noise.drift, offset)))
        below = np.minimum.reduceat(self._expected.below, starts)
        above = np.minimum.reduceat(self._expected.above, starts)
        least = np.maximum(np.where(self.log2 < 0, below, above), self.least)
        self.q = q_values(np.where(np.abs(self.log2) >= least, z, 0.0), self.sizes, noise)


def _offset_sd(log2: Floats, errors: Floats, sizes: Integers) -> float:
    """How much further than their noise allows the long unchanged regions lie from 0.

    It grows outwards from 0 for as long as regions crowd there, and so stops short of a level.
    """
    long = sizes >= max(0.005 * sizes.sum(), 20)
    log2, variances, excess = log2[long], errors[long] ** 2, _USUAL_OFFSET**2
    for _ in range(8):
        near = log2**2 < 2.5**2 * (variances + excess)
        # A Gaussian keeps 91% of its variance within 2.5 sd.
        seen = max(np.sum(log2[near] ** 2 / 0.91 - variances[near]), 0)
        excess = min((seen + 2 * _USUAL_OFFSET**2) / (near.sum() + 2), _MOST_OFFSET**2)
    return float(excess**0.5)


def _alike(first: float, second: float, expected: int, counter: Counter, least: float) -> bool:
    kind, other = (counter.kind(Level(log2, 0, expected)) for log2 in (first, second))
    broad = {counter.kind(Level(log2, 0, expected, "arm")) for log2 in (first, second)}
    if kind != other or (first > 0 and len(broad) > 1):
        return False
    low, high = sorted((abs(first), abs(second)))
    if kind in ("amplification", "deep_deletion"):
        return kind == "deep_deletion" or high - low < 0.5
    copies_apart = expected * abs(2.0**first - 2.0**second) / counter.spacing
    return low >= max(least, high / 2) and copies_apart < _SAME_COPIES
