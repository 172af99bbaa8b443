"""Levels: that of each segment, and the few that a genome's segments share."""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

PULL = 3.0  # in sd: a probe further from its level pulls no harder
LONE_LEVEL = 0.02
"""The weight of a level that only one segment shows, which cannot vouch for itself."""
_SAME_LEVEL = 2.5  # in sd of a segment's mean


def levels(log2: Floats, bounds: Integers, sd: float) -> Floats:
    """Each segment's mean, with outliers reined in (Huber's estimate)."""
    means = np.empty(bounds.size - 1)
    _huber_means(log2, bounds, PULL * sd, means)
    return means


def reported_means(log2: Floats, bounds: Integers, sd: float) -> Floats:
    """The plain mean of each segment, unless it holds a gross outlier such as a dead probe."""
    return levels(log2, bounds, max(2 * sd, 0.5))


def shared_levels(means: Floats, errors: Floats) -> tuple[Floats, Integers]:
    """As few levels as leave no segment clearly off all of them, and each segment's level.

    The most precise segment that has none founds the next.
    """
    heights = np.sort(_founded_levels(means, errors))
    return heights, np.searchsorted((heights[1:] + heights[:-1]) / 2, means)


@kernel
def _founded_levels(means: Floats, errors: Floats) -> Floats:
    found, count = np.empty(means.size), 0
    weights, near = errors**-2.0, np.zeros(means.size, dtype=np.bool_)
    for founder in np.argsort(errors, kind="mergesort"):
        if weights[founder] == 0:
            continue
        level = means[founder]
        for _ in range(3):
            total = weight = 0.0
            for k in range(means.size):
                near[k] = k == founder or abs(means[k] - level) < _SAME_LEVEL * errors[k]
                total += near[k] * weights[k] * means[k]
                weight += near[k] * weights[k]
            level = total / weight
        for k in range(means.size):
            if near[k]:
                weights[k] = 0
        found[count] = level
        count += 1
    return found[:count]


@kernel
def _huber_means(log2: Floats, bounds: Integers, limit: float, means: Floats) -> None:
    for segment in range(means.size):
        start, stop = bounds[segment], bounds[segment + 1]
        mean = 0.0
        for i in range(start, stop):
            mean += log2[i]
        mean /= stop - start
        for _ in range(30):
            pull, weight = 0.0, float(stop - start)
            for i in range(start, stop):
                deviation = log2[i] - mean
                if abs(deviation) > limit:
                    share = limit / abs(deviation)
                    weight -= 1 - share
                    deviation *= share
                pull += deviation
            mean += pull / weight
            if abs(pull) < 3e-3 * limit * weight:
                break
        means[segment] = mean
