"""From a method's segments to the regions that are tested and reported."""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.chromosomes import run_bounds
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import PLAUSIBLE, SUPPORTED, levels, merge_unsupported
from cghflow.numerics.noise import Noise
from cghflow.numerics.scatter import chromosome_scatter
from cghflow.numerics.significance import q_values, z_scores
from cghflow.segmentation.calling.copies import call_kind
from cghflow.segmentation.calling.sex import Expectation

# One copy in 15% of cells. Dye and GC biases move whole chromosomes by nearly as much.
_LEAST_LOG2 = 0.1
# Neighbouring regions of one kind are one call, unless they differ by this many copies.
_SAME_COPIES = 0.6


class Regions:
    """Runs that tile the profile, each measured against what normal cells would give."""

    def __init__(
        self, profile: Profile, bounds: Integers, expected: Expectation, noise: Noise
    ) -> None:
        ends = profile.bounds()
        self._expected, self._noise = expected, noise
        self._deviations = profile.log2 - expected.log2
        self._scatter = np.repeat(chromosome_scatter(profile, noise.sd), np.diff(ends))
        self._fixed = np.union1d(ends, run_bounds(expected.copies))
        self._fixed = np.union1d(self._fixed, np.flatnonzero(np.diff(expected.log2)) + 1)
        self._measure(self._supported(np.union1d(bounds, self._fixed)))

    def join_alike(self, spacing: float) -> None:
        """Make one of neighbours that changed the same way by about as much."""
        keep = np.isin(self.bounds, self._fixed)
        log2, size = 0.0, 0
        for k, (level, probes) in enumerate(zip(self.log2, self.sizes, strict=True)):
            if keep[k] or not _alike(log2, level, max(int(self.copies[k]), 1), spacing):
                keep[k], log2, size = True, level, probes
            else:
                size += probes
                log2 += (level - log2) * probes / size
        if not keep.all():
            self._measure(self.bounds[keep])

    def _supported(self, bounds: Integers) -> Integers:
        """Merge the splits that noise explains.

        Between two changed levels the doubt goes to merging, which only blurs a call. At the edge
        of a change it goes to the split, lest a call spread over DNA that may be unchanged.
        """
        noise, fixed = self._noise, self._fixed
        means = levels(self._deviations, bounds, noise.sd) / self._scatter[bounds[:-1]]
        bounds, means = merge_unsupported(bounds, means, fixed, noise, PLAUSIBLE)
        sizes = np.diff(bounds)
        left, right = means[:-1], means[1:]
        steep = np.abs(right - left) > 0.6 * np.maximum(np.abs(left), np.abs(right))
        step = np.abs(noise.normal_scores(right - left))
        sharp = step / np.sqrt(1 / sizes[:-1] + 1 / sizes[1:]) > 1.5 * SUPPORTED
        edges = np.union1d(fixed, bounds[1:-1][steep & sharp])
        return merge_unsupported(bounds, means, edges, noise, SUPPORTED)[0]

    def _measure(self, bounds: Integers) -> None:
        noise, starts = self._noise, bounds[:-1]
        self.bounds, self.sizes = bounds, np.diff(bounds)
        self.log2 = levels(self._deviations, bounds, noise.sd)
        self.errors = np.sqrt(noise.mean_variance(self.sizes))
        self.copies = self._expected.copies[starts]
        z = z_scores(
            self._deviations / self._scatter,
            bounds,
            self.log2 / self._scatter[starts],
            noise,
            _offset_sd(self.log2, self.errors, self.sizes),
        )
        below = np.minimum.reduceat(self._expected.below, starts)
        above = np.minimum.reduceat(self._expected.above, starts)
        least = np.maximum(np.where(self.log2 < 0, below, above), _LEAST_LOG2)
        self.q = q_values(np.where(np.abs(self.log2) >= least, z, 0.0), self.sizes, bounds[-1])


def _offset_sd(log2: Floats, errors: Floats, sizes: Integers) -> float:
    """How much further than their noise allows the long unchanged regions lie from 0."""
    unchanged = (sizes >= 0.005 * sizes.sum()) & (sizes >= 20) & (np.abs(log2) < 1.5 * _LEAST_LOG2)
    if unchanged.sum() < 5:
        return 0.0
    excess = np.median(log2[unchanged] ** 2) / 0.455 - np.median(errors[unchanged] ** 2)
    return float(np.sqrt(np.clip(excess, 0, 0.04**2)))


def _alike(first: float, second: float, expected: int, spacing: float) -> bool:
    kind = call_kind(first, expected, spacing)
    if kind != call_kind(second, expected, spacing):
        return False
    low, high = sorted((abs(first), abs(second)))
    if kind in ("amplification", "deep_deletion"):
        return kind == "deep_deletion" or high - low < 0.5
    copies_apart = expected * abs(2.0**first - 2.0**second) / spacing
    return low >= max(_LEAST_LOG2, high / 2) and copies_apart < _SAME_COPIES
