"""GLAD's adaptive weights smoothing (Polzehl and Spokoiny 2000).

Each sweep averages a probe with ever more distant ones, as long as their levels agree. That is
quadratic, so on long chromosomes neighbours that already agree closely travel on as one *cell*.
"""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.numerics.jit import kernel

_GROWTH = 1.25
# A cell spans at most this share of the bandwidth, and its parts had at most this penalty.
_CELL_SHARE = 0.125
_CELL_PENALTY = 0.0005
# exp(-5u), interpolated as in the original. A level on the edge of rounding shows the difference.
_KERNEL = np.exp(-5 * np.arange(102) / 100)

# The rows of the table of cells.
_PROBES, _CENTRE, _SUM, _LEVEL, _MASS = range(5)


@kernel
def adaptive_weights(log2: Floats, tolerance: float, widest: float, pooled: bool) -> Floats:
    """The level at each probe. `tolerance` is 20 * variance * the chi-squared quantile."""
    count = log2.size
    cells = np.empty((5, count))
    for i in range(count):
        cells[_PROBES, i], cells[_CENTRE, i], cells[_MASS, i] = 1.0, i, 1.0
        cells[_SUM, i] = cells[_LEVEL, i] = log2[i]
    bandwidth = _GROWTH
    while bandwidth <= widest:
        if pooled and _CELL_SHARE * bandwidth >= 2:
            count = _pool(cells, count, _CELL_SHARE * bandwidth, _CELL_PENALTY * tolerance)
        _sweep(cells, count, bandwidth, tolerance)
        bandwidth *= _GROWTH
    levels = np.empty(log2.size)
    probe = 0
    for i in range(count):
        for _ in range(int(cells[_PROBES, i])):
            levels[probe] = cells[_LEVEL, i]
            probe += 1
    return levels


@kernel
def _sweep(cells: Floats, count: int, bandwidth: float, tolerance: float) -> None:
    probes, centre, sums = cells[_PROBES], cells[_CENTRE], cells[_SUM]
    level, mass = cells[_LEVEL], cells[_MASS]
    new_level, new_mass = np.empty(count), np.empty(count)
    per_distance, per_level = 1 / bandwidth**2, 1 / tolerance
    first = last = 0
    for i in range(count):
        while centre[i] - centre[first] >= bandwidth:
            first += 1
        while last < count and centre[last] - centre[i] < bandwidth:
            last += 1
        weights = total = 0.0
        for j in range(first, last):
            penalty = (level[i] - level[j]) ** 2 * (mass[i] + mass[j]) * per_level
            if penalty < 1:
                weight = _weight(penalty) * _weight((centre[i] - centre[j]) ** 2 * per_distance)
                weights += weight * probes[j]
                total += weight * sums[j]
        new_level[i] = (mass[i] * level[i] + total) / (mass[i] + weights)
        new_mass[i] = (mass[i] + weights) / 2
        # As in the original, later probes of this sweep see the raw sum of weights.
        mass[i] = weights
    for i in range(count):
        level[i], mass[i] = new_level[i], new_mass[i]


@kernel
def _weight(u: float) -> float:
    step = int(100 * u)
    return _KERNEL[step] + (_KERNEL[step + 1] - _KERNEL[step]) * (100 * u - step)


@kernel
def _pool(cells: Floats, count: int, longest: float, closest: float) -> int:
    last = 0
    for i in range(1, count):
        probes = cells[_PROBES, last] + cells[_PROBES, i]
        masses = cells[_MASS, last] + cells[_MASS, i]
        if probes <= longest and (cells[_LEVEL, last] - cells[_LEVEL, i]) ** 2 * masses < closest:
            for row in (_CENTRE, _LEVEL, _MASS):
                cells[row, last] += (cells[row, i] - cells[row, last]) * cells[_PROBES, i] / probes
            cells[_SUM, last] += cells[_SUM, i]
            cells[_PROBES, last] = probes
        else:
            last += 1
            for row in range(5):
                cells[row, last] = cells[row, i]
    return last + 1
