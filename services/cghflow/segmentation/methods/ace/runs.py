"""ACE's candidates: runs of probes whose moving average keeps one sign."""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

# A real change, even of one probe, lifts the moving average over its whole window. Shorter runs
# come from noise alone, and however high they are, they are never called.
SHORTEST_RUN = 5


class Runs(NamedTuple):
    """Run k holds the probes `bounds[k]:bounds[k + 1]`, and `start[k]:stop[k]` once trimmed."""

    bounds: Integers
    height: Floats
    start: Integers
    stop: Integers


def find_runs(log2: Floats, chromosomes: Integers) -> Runs:
    bounds = _sign_changes(log2, chromosomes)
    return Runs(bounds, *_trim(log2, bounds))


@kernel
def _sign_changes(log2: Floats, chromosomes: Integers) -> Integers:
    bounds = np.empty(log2.size + 1, np.int64)
    count = 0
    for chromosome in range(chromosomes.size - 1):
        first = chromosomes[chromosome]
        y = log2[first : chromosomes[chromosome + 1]]
        sign = np.empty(y.size, np.int8)
        for i in range(y.size):
            total = (
                y[i - 2] + y[i - 1] + y[i] + y[i + 1] + y[i + 2] if 2 <= i < y.size - 2 else y[i]
            )
            # A noiseless baseline has no sign, or it would join the gains beside it.
            sign[i] = 0 if total == 0 and y[i] == 0 else 2 * (total >= 0) - 1
        previous = 2
        for i in range(y.size):
            voted = sign[i]
            if 2 <= i < y.size - 2:
                votes = sign[i - 2] + sign[i - 1] + sign[i + 1] + sign[i + 2]
                voted = sign[i - 1] if abs(votes) == 4 else voted
            bounds[count] = first + i
            count += voted != previous
            previous = voted
    bounds[count] = log2.size
    return bounds[: count + 1]


@kernel
def _trim(log2: Floats, bounds: Integers) -> tuple[Floats, Integers, Integers]:
    """Cut from each end the probes that 0 explains better than the run's height does."""
    count = bounds.size - 1
    height, start, stop = np.empty(count), np.empty(count, np.int64), np.empty(count, np.int64)
    for run in range(count):
        first, last = bounds[run], bounds[run + 1]
        total = 0.0
        for i in range(first, last):
            total += log2[i]
        mean = total / (last - first)
        left = right = least_left = least_right = 0.0
        cut_left = cut_right = 0
        for cut in range(1, min(16, (last - first - 1) // 2)):
            left += mean * (2 * log2[first + cut - 1] - mean)
            right += mean * (2 * log2[last - cut] - mean)
            if left < least_left:
                least_left, cut_left = left, cut
            if right < least_right:
                least_right, cut_right = right, cut
        height[run], start[run], stop[run] = mean, first + cut_left, last - cut_right
    return height, start, stop


@kernel
def strictest_level(bounds: Integers, height: Floats, noise: float, wedges: Floats) -> Integers:
    """Per run, the first of the nested wedges that it lies outside; their number if none.

    A wedge is a row: the intercept and slope of its upper line, then those of its lower line.
    """
    strictest = np.empty(height.size, np.int64)
    for run in range(height.size):
        length, magnitude = bounds[run + 1] - bounds[run], abs(height[run])
        level = wedges.shape[0]
        while level > 0 and length >= SHORTEST_RUN and magnitude > 0:
            upper = wedges[level - 1, 0] + wedges[level - 1, 1] * length
            lower = wedges[level - 1, 2] + wedges[level - 1, 3] * length
            if noise * lower <= magnitude <= noise * upper:
                break
            level -= 1
        strictest[run] = level
    return strictest
