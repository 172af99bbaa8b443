"""Robust estimates of a standard deviation."""

import numpy as np

from cghflow.model.arrays import Floats


def mad(values: Floats) -> float:
    """The median absolute deviation, scaled to a Gaussian's sd; 0 for no values. No NaN."""
    if values.size == 0:
        return 0.0
    return float(1.4826 * median(np.abs(values - median(values))))


def median(values: Floats) -> float:
    """`np.median` is five times as slow on short runs, and imports numpy.ma."""
    ordered = np.sort(values, axis=None)
    return float(ordered[(values.size - 1) // 2] + ordered[values.size // 2]) / 2


def weighted_median(values: Floats, weights: Floats) -> float:
    """Interpolated, so that it moves smoothly with the weights."""
    order = np.argsort(values, kind="stable")
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, middles, values[order]))


def row_medians(rows: Floats) -> Floats:
    ordered = np.sort(rows)
    return (ordered[:, (rows.shape[1] - 1) // 2] + ordered[:, rows.shape[1] // 2]) / 2


def thinned(values: Floats) -> Floats:
    """At most 20,000, evenly spaced: enough for a median or a spread."""
    return values[:: 1 + values.size // 20_000]


def derivative_spread(log2: Floats) -> float:
    """DLRS: the interquartile range of neighbour differences over 1.349 * sqrt(2)."""
    if log2.size < 2:
        return 0.0
    lower, upper = np.quantile(np.diff(log2), [0.25, 0.75])
    return float((upper - lower) / (1.349 * np.sqrt(2)))
