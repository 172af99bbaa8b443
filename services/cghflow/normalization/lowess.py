"""Lowess of log ratio on mean intensity through all probes: the method of expression arrays."""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.normalization.bias import TABLE_POINTS, Bias
from cghflow.numerics.density import bin_index
from cghflow.numerics.medians import quantiles

_SPAN = 0.3
_ROUNDS = 4
_BINS = 1024


def lowess_bias(mean: Floats, ratio: Floats) -> Bias:
    """Cleveland's robust local lines, with limma's span, on narrow bins of intensity."""
    ordered = np.sort(mean)
    low, high = float(ordered[0]), float(ordered[-1])
    anchors = np.linspace(low, high, TABLE_POINTS)
    size = max(2, round(_SPAN * mean.size))
    first = np.searchsorted((ordered[:-size] + ordered[size:]) / 2, anchors)
    reach = np.maximum(anchors - ordered[first], ordered[first + size - 1] - anchors) + 1e-9

    cell = bin_index(mean, low, high, _BINS)
    places = np.bincount(cell, mean) / np.maximum(np.bincount(cell), 1)
    distance = places - anchors[:, None]
    near = np.minimum(np.abs(distance) / reach[:, None], 1)
    near = 1 - near * near * near
    near *= near * near
    kernels = (near, near * distance, near * distance * distance)

    trust = np.ones(mean.size)
    for _ in range(_ROUNDS):
        weight, total = np.bincount(cell, trust), np.bincount(cell, trust * ratio)
        w0, w1, w2 = (np.einsum("ij,j->i", kernel, weight) for kernel in kernels)
        t0, t1 = (np.einsum("ij,j->i", kernel, total) for kernel in kernels[:2])
        w2 += 1e-9
        bias = Bias(low, high, (w2 * t0 - w1 * t1) / (w2 * w0 - w1 * w1 + 1e-30), 0.5)
        misfit = np.abs(ratio - bias.at(mean))
        trust = (1 - np.minimum(misfit / (6 * quantiles(misfit, 0.5) + 1e-12), 1) ** 2) ** 2
    return bias
