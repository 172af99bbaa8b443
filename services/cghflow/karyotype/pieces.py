"""A profile as the model sees it: each autosome's levels, and how much DNA lies at each.

One level of one chromosome is one piece, however often smaller changes interrupt it. So the pieces
are nearly independent, and an array of any density gives about the same ones.
"""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.chromosomes import X, Y
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import Survey
from cghflow.numerics.levels import levels, shared_levels

WHOLE, LARGE, SMALL, FOCAL = SIZES = range(4)
SAME_LEVEL = 0.08
"""In log2: waves and dye bias move one copy number's pieces this far apart."""
_LONGEST_GAP = 5_000_000
"""A probe says nothing of DNA that is further away, such as across a centromere."""
_APART = 100.0  # in log2: keeps the levels of two chromosomes from being shared


class Pieces(NamedTuple):
    log2: Floats
    error: Floats
    share: Floats
    """Of the autosomes' length."""
    size: Integers

    def settled(self, level: float, share: Floats | None = None) -> float:
        """The middle of the pieces nearby, by a weight that ends short of other levels."""
        share = self.share if share is None else share
        for _ in range(8):
            weight = share * np.maximum(1 - ((self.log2 - level) / SAME_LEVEL) ** 2, 0) ** 2
            level = float(weight @ self.log2 / weight.sum()) if weight.any() else level
        return level

    def common_levels(self, least_share: float, most: int) -> list[tuple[float, float]]:
        """Each with its share, the commonest first."""
        found: list[tuple[float, float]] = []
        left = self.share.copy()
        broad = self.log2[np.argsort(-left, kind="stable")[:200]]
        closeness = np.exp(-0.5 * ((broad[:, None] - self.log2) / (SAME_LEVEL / 2)) ** 2)
        while len(found) < most:
            level = self.settled(float(broad[np.argmax(closeness @ left)]), left)
            near = np.abs(self.log2 - level) < SAME_LEVEL
            if found and left[near].sum() < least_share:
                break
            found.append((level, float(left[near].sum())))
            left[near] = 0
        return found

    def median(self) -> float:
        return weighted_median(self.log2, self.share)


def pieces_of(profile: Profile, surveyed: Survey) -> Pieces:
    """X and Y count only if there is nothing else."""
    bounds, noise = surveyed.bounds, surveyed.noise
    code, probes = profile.chromosome[bounds[:-1]], np.diff(bounds)
    log2 = levels(profile.log2, bounds, noise.sd)
    length = np.add.reduceat(probe_lengths(profile), bounds[:-1])
    if (autosomal := (code != X) & (code != Y)).any():
        code, probes, log2, length = (each[autosomal] for each in (code, probes, log2, length))
    # Probes scatter more within a loss.
    growth = 1 + surveyed.scale.growth_below * np.maximum(weighted_median(log2, length) - log2, 0)
    errors = np.hypot(growth * np.sqrt(noise.mean_variance(probes)), 0.015)
    piece = np.unique(shared_levels(log2 + _APART * code, errors)[1], return_inverse=True)[1]

    count = np.bincount(piece, probes)
    log2, growth, home = (np.bincount(piece, v * probes) / count for v in (log2, growth, code))
    length = np.bincount(piece, length).astype(np.float64)
    error = growth * np.sqrt(noise.mean_variance(count.astype(np.int64)) - noise.drift**2)
    return Pieces(log2, error, length / length.sum(), sizes(np.rint(home).astype(np.int64), length))


def sizes(chromosome: Integers, length: Floats) -> Integers:
    """Measured against the mean chromosome, so that positions may be in any unit, or ranks."""
    whole = np.bincount(chromosome, length)
    megabases = 125 * length * np.count_nonzero(whole) / whole.sum()
    limits = [length >= 0.85 * whole[chromosome], megabases >= 20, megabases >= 3]
    return np.select(limits, [WHOLE, LARGE, SMALL], FOCAL)


def probe_lengths(profile: Profile) -> Floats:
    """The bases that each probe stands for: half of the way to both neighbours."""
    gaps = np.clip(np.diff(profile.position), 0, _LONGEST_GAP) / 2
    gaps[profile.bounds()[1:-1] - 1] = 0
    lengths = np.full(profile.position.size, 1e-3)
    lengths[1:] += gaps
    lengths[:-1] += gaps
    return lengths


def weighted_median(values: Floats, weights: Floats) -> float:
    """Interpolated, so that it moves smoothly with the weights."""
    order = np.argsort(values, kind="stable")
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, middles, values[order]))
