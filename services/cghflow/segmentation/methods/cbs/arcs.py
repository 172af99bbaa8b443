"""The arc of a segment that differs most from the rest, and how often long arcs do so by chance."""

import math

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.numerics.jit import kernel

_LEAF = 4


@kernel
def best_arc(log2: Floats, min_width: int) -> tuple[int, int, float, float]:
    """Start and stop of the best arc, the sum of squares that it explains, and the total one.

    The search is exact. A binary tree holds the extremes of the partial sums, which bound every
    arc from one block to another, and only pairs of blocks that could win are opened. The segment
    is a circle, so an arc that reaches its end is given as the complement, with start 0.
    """
    size = log2.size
    mean = 0.0
    for i in range(size):
        mean += log2[i]
    mean /= size
    sums = np.empty(size)
    running = total = 0.0
    for i in range(size):
        sums[i] = running
        running += log2[i] - mean
        total += (log2[i] - mean) ** 2

    leaves = 1
    while leaves * _LEAF < size:
        leaves *= 2
    low, high = np.empty(2 * leaves), np.empty(2 * leaves)
    for leaf in range(leaves):
        least, most = np.inf, -np.inf
        for i in range(leaf * _LEAF, min(size, (leaf + 1) * _LEAF)):
            least, most = min(least, sums[i]), max(most, sums[i])
        low[leaves + leaf], high[leaves + leaf] = least, most
    for node in range(leaves - 1, 0, -1):
        low[node] = min(low[2 * node], low[2 * node + 1])
        high[node] = max(high[2 * node], high[2 * node + 1])

    best, start, stop = 0.0, 0, min_width
    stack = np.empty((256, 3), dtype=np.int64)
    stack[0, 0], stack[0, 1], stack[0, 2] = 1, 1, leaves * _LEAF
    # The sums' two extremes are nearly always a good arc, which prunes from the outset.
    lowest = highest = 1
    while lowest < leaves:
        lowest = 2 * lowest + (low[2 * lowest + 1] < low[2 * lowest])
        highest = 2 * highest + (high[2 * highest + 1] > high[2 * highest])
    stack[1, 0], stack[1, 1], stack[1, 2] = min(lowest, highest), max(lowest, highest), _LEAF
    depth = 2
    while depth:
        depth -= 1
        left, right, width = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        if width == _LEAF:
            first, second = (left - leaves) * _LEAF, (right - leaves) * _LEAF
            for i in range(first, first + _LEAF):
                last = min(second + _LEAF, size, i + size - min_width + 1)
                for j in range(max(second, i + min_width), last):
                    square, spread = (sums[j] - sums[i]) ** 2, (j - i) * (size - j + i)
                    if square > best * spread:
                        best, start, stop = square / spread, i, j
            continue
        width //= 2
        for a in range(2 * left, 2 * left + 2):
            for b in range(max(a, 2 * right), 2 * right + 2):
                shortest = max(min_width, (b - a - 1) * width + 1)
                longest = min(size - min_width, (b - a + 1) * width - 1)
                rise = max(high[b] - low[a], high[a] - low[b], 0.0)
                spread = min(shortest * (size - shortest), longest * (size - longest))
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = a, b, width
                depth += (rise * rise > best * spread) & (shortest <= longest)
    return start, stop, best * size, total


@kernel
def long_arc_p_value(t: float, size: int, shortest: int) -> float:
    """The chance that noise gives `t` on an arc whose sides both have `shortest` probes or more.

    Siegmund's approximation, on DNAcopy's grid of 100 steps.
    """
    step = (0.5 - shortest / size) / 100
    integral = before = 0.0
    for i in range(100):
        middle, end = 0.5 + (i + 0.5) * step, 0.5 + (i + 1) * step
        # The antiderivative of 1 / (u (1 - u))^2.
        after = 1 / (1 - end) - 1 / end + 2 * math.log(end / (1 - end))
        integral += overshoot(t / math.sqrt(size * middle * (1 - middle))) ** 2 * (after - before)
        before = after
    return t**3 * math.exp(-t * t / 2) * integral / math.sqrt(8 * math.pi)


@kernel
def overshoot(x: float) -> float:
    """Siegmund's nu. Its defining series is slow for small x, where a zeta expansion is quick."""
    if x < 3:
        u = x * x / 8
        series = -1.4603545 + u * (0.2078862 / 3 - u * (0.0254852 / 10 + u * 0.0085169 / 42))
        return math.exp(x * series / math.sqrt(2 * math.pi))
    series = 0.0
    for term in range(1, 9):
        series += math.erfc(x * math.sqrt(term / 8)) / term
    return 2 * math.exp(-series) / (x * x)
