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
    strong: Flags
    """Whether the mean alone, beyond 1 or three times the array's sd, gets it selected."""
    size: Floats
    """The log of its probes over the log of the largest node's."""


def grow_trees(smooth: Floats, arms: Integers, spread: float, offset: float = 0.0) -> Nodes:
    """The nodes that can matter: the strong ones, and those of relative size above 0.24."""
    largest = max(int(np.diff(arms).max()), 2)
    buffers = _close_gaps(smooth, arms, largest**0.24, offset, min(1.0, 3 * spread))
    size = np.log(buffers[1] - buffers[0]) / np.log(largest)
    # Copies free the unused rest of the buffers.
    return Nodes._make([*(column.copy() for column in buffers), size])


@kernel
def _gap(smooth: Floats, probe: int, last: int) -> float:
    """To the next probe: near 0 between large and like values, and 1 at an arm's end."""
    if probe == last - 1:
        return 1.0
    left, right = smooth[probe], smooth[probe + 1]
    if (left == 0) != (right == 0):
        return 1.0  # a noiseless baseline never changes sign, and would join the changes beside it
    return abs(left - right) / (abs(left) + abs(right) + abs(left + right) + 0.001)


@kernel
def short_piece_noise(smooth: Floats, arms: Integers) -> tuple[float, float]:
    """The sd and mean of the pieces of at most 31 probes between wide gaps; zeros if too few."""
    count, total, squares = 0, 0.0, 0.0
    for arm in range(arms.size - 1):
        start, last = arms[arm], arms[arm + 1]
        for i in range(arms[arm], last):
            if _gap(smooth, i, last) > 0.5:
                if i - start < 31:
                    for j in range(start, i + 1):
                        count, total, squares = (
                            count + 1,
                            total + smooth[j],
                            squares + smooth[j] ** 2,
                        )
                start = i + 1
    if count < 2:
        return 0.0, 0.0
    return np.sqrt(max(squares - total * total / count, 0.0) / (count - 1)), total / count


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
    smooth: Floats, arms: Integers, least_probes: float, offset: float, strong_from: float
) -> tuple[Integers, Integers, Floats, Floats, Flags]:
    """A gap's node reaches to the gaps that close after it, so one stack finds them all."""
    size = smooth.size
    start, stop = np.empty(size, np.int64), np.empty(size, np.int64)
    height, mean, strong = np.empty(size), np.empty(size), np.empty(size, np.bool_)
    cuts, gaps, sums = np.empty(size + 1, np.int64), np.empty(size + 1), np.empty(size + 1)
    count = 0
    for arm in range(arms.size - 1):
        first, last = arms[arm], arms[arm + 1]
        if last - first < _SMALLEST_ARM:
            continue
        depth, total = 0, 0.0
        cuts[0], sums[0] = first, 0.0
        for i in range(first, last):
            total += smooth[i]
            gap = _gap(smooth, i, last)
            while depth > 0 and gaps[depth] <= gap:
                height[count] = gaps[depth]
                depth -= 1
                probes = i + 1 - cuts[depth]
                start[count], stop[count] = cuts[depth], i + 1
                mean[count] = (total - sums[depth]) / probes
                strong[count] = abs(mean[count] + offset) > strong_from
                count += strong[count] | (probes > least_probes)
            depth += 1
            cuts[depth], gaps[depth], sums[depth] = i + 1, gap, total
    return start[:count], stop[:count], height[:count], mean[:count], strong[:count]


@kernel
def select_nodes(
    nodes: Nodes, strictness: Floats, offset: float, intercept: float, slope: float
) -> tuple[Integers, Integers]:
    """Per node, a bit for each strictness that calls it; per strictness, the probes called.

    A node is selected if it is strong, or if it is long, even and beyond the line of normal
    means. It is called if no selected node holds it.
    """
    called_at = np.zeros(nodes.start.size, np.int64)
    probes, called_from = np.zeros(strictness.size, np.int64), np.empty(strictness.size, np.int64)
    for level in range(strictness.size):
        called_from[level] = np.iinfo(np.int64).max
    for node in range(nodes.start.size - 1, -1, -1):
        magnitude, size = abs(nodes.mean[node] + offset), nodes.size[node]
        for level in range(strictness.size):
            highest = 0.55 * (1 - ((1.001 - size) / (1.001 - strictness[level])) ** 2)
            even = nodes.height[node] < highest and magnitude > intercept + slope * size
            if not even and not nodes.strong[node]:
                break
            if nodes.stop[node] <= called_from[level]:
                called_at[node] |= 1 << level
                called_from[level] = nodes.start[node]
                probes[level] += nodes.stop[node] - nodes.start[node]
    return called_at, probes
