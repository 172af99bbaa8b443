"""What the methods that cut chromosomes into runs have in common."""

from collections.abc import Callable

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.threads import over_chromosomes
from cghflow.segmentation.method import Context, Estimate


def genome_bounds(profile: Profile, cut: Callable[[slice], Integers]) -> Integers:
    """Join each chromosome's own bounds, which run from 0 to its length."""
    return joined_bounds(over_chromosomes(cut, profile.bounds()))


def joined_bounds(parts: list[Integers]) -> Integers:
    return np.cumsum(np.concatenate([[0], *(part[1:] - part[:-1] for part in parts)]))


def segment_means(log2: Floats, bounds: Integers) -> Estimate:
    sizes = np.diff(bounds)
    means = np.add.reduceat(log2, bounds[:-1]) / sizes
    return Estimate(fitted=np.repeat(means, sizes), bounds=bounds, means=means)


def chromosome_seed(profile: Profile, span: slice, context: Context) -> int:
    """A 32-bit seed that is the same whichever other chromosomes come along."""
    return (context.seed * 1_000_003 + int(profile.chromosome[span.start])) % 2**32


def is_flat(log2: Floats) -> bool:
    """Whether the values differ by no more than floating-point error."""
    return bool(log2.max() - log2.min() < 1e-8)


def variance_floor(log2: Floats) -> float:
    """The least variance to credit a run with, so that ties do not look infinitely likely.

    That is the variance of rounding to the data's resolution. It fades as nearly all neighbours
    become equal, for such data are steps without noise. The values must not be flat.
    """
    steps = np.abs(np.diff(log2))
    steps = steps[steps > 0]
    rounding = steps.min() ** 2 / 12 * min(1, 4 * steps.size / log2.size)
    return float(max(rounding, 1e-8 * log2.var()))
