"""Lowess of log ratio on mean intensity through all probes: the method of expression arrays."""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.normalization.bias import TABLE_POINTS, Bias

_SPAN = 0.3
_ROUNDS = 4
_ANCHORS = 60


def lowess_bias(mean: Floats, ratio: Floats) -> Bias:
    """Cleveland's robust local lines, with limma's span, fitted at anchors and joined up."""
    order = np.argsort(mean, kind="stable")
    mean, ratio = mean[order], ratio[order]
    size = max(2, round(_SPAN * mean.size))
    evenly = np.linspace(mean[0], mean[-1], _ANCHORS // 2)
    anchors = np.union1d(evenly, np.quantile(mean, np.linspace(0, 1, _ANCHORS // 2)))
    starts = np.searchsorted((mean[:-size] + mean[size:]) / 2, anchors)
    trust = np.ones(mean.size)
    for _ in range(_ROUNDS):
        fitted = [
            _local_line(mean[near] - anchor, ratio[near], trust[near])
            for anchor, near in zip(anchors, (slice(at, at + size) for at in starts), strict=True)
        ]
        misfit = np.abs(ratio - np.interp(mean, anchors, fitted))
        trust = (1 - np.minimum(misfit / (6 * np.median(misfit) + 1e-12), 1) ** 2) ** 2
    grid = np.linspace(mean[0], mean[-1], 4 * TABLE_POINTS)
    return Bias(float(grid[0]), float(grid[-1]), np.interp(grid, anchors, fitted), 0.5)


def _local_line(distance: Floats, ratio: Floats, trust: Floats) -> float:
    near = np.abs(distance) / (max(-distance[0], distance[-1]) + 1e-12)
    near = 1 - near * near * near
    weight = trust * near * near * near + 1e-12
    weight /= weight.sum()
    centre = np.sum(weight * distance)
    leverage = weight * (distance - centre)
    slope = np.sum(leverage * ratio) / (np.sum(leverage * distance) + 1e-12)
    return float(np.sum(weight * ratio) - slope * centre)
