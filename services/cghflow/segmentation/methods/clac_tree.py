"""CLAC's trees: neighbouring probes joined in order of their likeness."""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.numerics.jit import kernel

_SMALLEST_ARM = 6


class Nodes(NamedTuple):
    """Node k holds the probes `start[k]:stop[k]`. Children come before parents, left to right."""

    start: Integers
    stop: Integers
    height: Floats
    mean: Floats
    size: Floats
    """The log of its probes over the log of the largest node's."""


def neighbour_gaps(smooth: Floats, arms: Integers) -> Floats:
    """Gap i follows probe i: near 0 between large and like values, and 1 at an arm's end."""
    left, right = smooth[:-1], smooth[1:]
    gaps = np.empty(smooth.size)
    gaps[:-1] = np.abs(left - right) / (np.abs(left) + np.abs(right) + np.abs(left + right) + 0.001)
    gaps[arms[1:] - 1] = 1.0
    return gaps


def grow_trees(smooth: Floats, arms: Integers) -> Nodes:
    start, stop, height, mean = _close_gaps(smooth, neighbour_gaps(smooth, arms), arms)
    probes = stop - start
    return Nodes(start, stop, height, mean, np.log(probes) / np.log(probes.max(initial=2)))


@kernel
def moving_average(log2: Floats, chromosomes: Integers, half: int) -> Floats:
    """Of the values that are there; missing values stay missing."""
    smooth = np.empty(log2.size)
    for chromosome in range(chromosomes.size - 1):
        first, last = chromosomes[chromosome], chromosomes[chromosome + 1]
        for i in range(first, last):
            total, count = 0.0, 0
            for j in range(max(first, i - half), min(last, i + half + 1)):
                if not np.isnan(log2[j]):
                    total += log2[j]
                    count += 1
            smooth[i] = np.nan if np.isnan(log2[i]) else total / count
    return smooth


@kernel
def _close_gaps(
    smooth: Floats, gaps: Floats, arms: Integers
) -> tuple[Integers, Integers, Floats, Floats]:
    """A gap's node reaches to the gaps that close after it, so one stack finds them all."""
    size = smooth.size
    start, stop = np.empty(size, np.int64), np.empty(size, np.int64)
    height, mean = np.empty(size), np.empty(size)
    open_gaps, sums = np.empty(size + 1, np.int64), np.empty(size + 1)
    count = 0
    for arm in range(arms.size - 1):
        first, last = arms[arm], arms[arm + 1]
        if last - first < _SMALLEST_ARM:
            continue
        depth, total = 0, 0.0
        open_gaps[0], sums[0] = first - 1, 0.0
        for i in range(first, last):
            total += smooth[i]
            while depth > 0 and gaps[open_gaps[depth]] <= gaps[i]:
                height[count] = gaps[open_gaps[depth]]
                depth -= 1
                start[count], stop[count] = open_gaps[depth] + 1, i + 1
                mean[count] = (total - sums[depth]) / (i - open_gaps[depth])
                count += 1
            depth += 1
            open_gaps[depth], sums[depth] = i, total
    return start[:count], stop[:count], height[:count], mean[:count]


@kernel
def outermost(start: Integers, stop: Integers, depth: Integers, levels: int) -> Flags:
    """Per level, which nodes deeper than it lie inside no other such node."""
    chosen = np.zeros((levels, start.size), np.bool_)
    for level in range(levels):
        covered_from = np.iinfo(np.int64).max
        for node in range(start.size - 1, -1, -1):
            if depth[node] > level and stop[node] <= covered_from:
                chosen[level, node] = True
                covered_from = start[node]
    return chosen
