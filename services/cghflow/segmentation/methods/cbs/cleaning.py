"""DNAcopy's optional steps around CBS: outliers smoothed before it, and splits undone after it."""

import math
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel
from cghflow.numerics.medians import prefix_sums

_KEPT = 0.95
_EDGE = NormalDist().inv_cdf((1 + _KEPT) / 2)
# The share of a Gaussian's variance that is left after trimming.
_TRIMMED_VARIANCE = 1 - 2 * _EDGE * NormalDist().pdf(_EDGE) / _KEPT


def trimmed_noise(log2: Floats) -> float:
    """The noise's sd, from the smallest 95% of the differences between neighbours."""
    kept = round(_KEPT * (log2.size - 1))
    if kept == 0:
        return 0.0
    squares = np.partition(np.square(np.diff(log2)), kept - 1)[:kept]
    return math.sqrt(squares.mean() / (2 * _TRIMMED_VARIANCE))


def smooth_outliers(log2: Floats, chromosomes: Integers, region: int) -> Floats:
    """Move each probe that is 4 sd beyond all within `region` to 2 sd from their median."""
    noise = trimmed_noise(log2)
    smoothed = log2.copy()
    for start, stop in pairwise(chromosomes.tolist()):
        values = log2[start:stop]
        steps = np.abs(np.diff(values)) > 4 * noise
        suspects = np.flatnonzero(np.append(steps, True) & np.append(True, steps))
        for probe in suspects.tolist():
            window = np.sort(values[max(0, probe - region) : probe + region + 1])
            if window.size == 1:
                continue
            median = (window[window.size // 2] + window[(window.size - 1) // 2]) / 2
            if values[probe] > window[-2] + 4 * noise:
                smoothed[start + probe] = median + 2 * noise
            elif values[probe] < window[1] - 4 * noise:
                smoothed[start + probe] = median - 2 * noise
    return smoothed


def undo_by_sd(log2: Floats, bounds: Integers, least_step: float) -> Integers:
    """Join the neighbours with the closest medians until all differ by `least_step`."""
    medians = np.array([np.median(log2[start:stop]) for start, stop in pairwise(bounds)])
    while medians.size > 1:
        steps = np.abs(np.diff(medians))
        if steps.min() >= least_step:
            break
        for left in np.flatnonzero(steps == steps.min())[::-1]:
            bounds, medians = np.delete(bounds, left + 1), np.delete(medians, left + 1)
            medians[left] = np.median(log2[bounds[left] : bounds[left + 1]])
    return bounds


def undo_by_pruning(log2: Floats, bounds: Integers, allowance: float) -> Integers:
    """The fewest of the breakpoints, but at least one, that raise squared error by `allowance`."""
    if bounds.size <= 3:
        return bounds
    centred = log2 - log2.mean()
    sums = prefix_sums(centred)[bounds]
    total = np.square(centred).sum()
    least_error = total - (np.square(np.diff(sums)) / np.diff(bounds)).sum()
    explained = np.append(-np.inf, np.square(sums[1:]) / bounds[1:])
    origins = []
    for _ in range(bounds.size - 3):
        explained, origin = _one_more_cut(explained, sums, bounds)
        origins.append(origin)
        if total - explained[-1] <= (1 + allowance) * least_error:
            kept = [bounds.size - 1]
            for origin in reversed(origins):
                kept.append(origin[kept[-1]])
            return bounds[[0, *reversed(kept)]]
    return bounds


@kernel
def _one_more_cut(explained: Floats, sums: Floats, bounds: Integers) -> tuple[Floats, Integers]:
    """The most that one more segment explains up to each bound, and where that segment starts."""
    most, origin = np.empty(bounds.size), np.zeros(bounds.size, dtype=np.int64)
    for stop in range(bounds.size):
        most[stop] = -np.inf
        for start in range(stop):
            gain = (sums[stop] - sums[start]) ** 2 / (bounds[stop] - bounds[start])
            if explained[start] + gain > most[stop]:
                most[stop], origin[stop] = explained[start] + gain, start
    return most, origin
