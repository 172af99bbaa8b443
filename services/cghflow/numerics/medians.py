"""Quantiles, and medians and means in windows that never cross a chromosome's end."""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel


def prefix_sums(values: Floats) -> Floats:
    """`sums[stop] - sums[start]` is the sum of `values[start:stop]`."""
    sums = np.zeros(values.size + 1)
    _accumulate(np.require(values, np.float64, ["C", "W"]), sums)
    return sums


@kernel
def _accumulate(values: Floats, sums: Floats) -> None:
    """Three times as fast as `np.cumsum`."""
    total = 0.0
    for i in range(values.size):
        total += values[i]
        sums[i + 1] = total


def quantiles(values: Floats, *shares: float) -> Floats:
    """As `np.quantile`, but by sorting, which NumPy vectorizes: three times as fast at 244K."""
    ordered, ranks = np.sort(values), np.array(shares) * (values.size - 1)
    below, above = ordered[np.floor(ranks).astype(int)], ordered[np.ceil(ranks).astype(int)]
    return below + (ranks % 1) * (above - below)


def moving_median(values: Floats, bounds: Integers, width: int) -> Floats:
    """The median of finite `values[i - width // 2 :][:width]`; windows are cut at the bounds.

    Time grows with `width`, so this is for windows of up to a few hundred probes.
    """
    medians = np.empty(values.size)
    _slide(np.require(values, np.float64, ["C", "W"]), bounds, width, np.empty(width), medians)
    return medians


def moving_mean(values: Floats, bounds: Integers, width: int) -> Floats:
    """The mean over the same windows as `moving_median`."""
    sizes = np.diff(bounds)
    first = np.arange(values.size) - width // 2
    stop = np.minimum(first + width, np.repeat(bounds[1:], sizes))
    first = np.maximum(first, np.repeat(bounds[:-1], sizes))
    sums = prefix_sums(values)
    return (sums[stop] - sums[first]) / (stop - first)


@kernel
def _slide(values: Floats, bounds: Integers, width: int, window: Floats, medians: Floats) -> None:
    """`window[:held]` stays sorted. Both updates are free of branches that noise could upset."""
    behind = width // 2
    ahead = width - behind - 1
    for run in range(bounds.size - 1):
        start, stop = bounds[run], bounds[run + 1]
        held = 0
        for centre in range(start - ahead, stop):
            if centre - behind > start:
                leaving = values[centre - behind - 1]
                held -= 1
                for slot in range(held):
                    window[slot] = window[slot] if window[slot] < leaving else window[slot + 1]
            if centre + ahead < stop:
                carried = values[centre + ahead]
                for slot in range(held):
                    kept = window[slot]
                    window[slot] = kept if kept < carried else carried
                    carried = carried if kept < carried else kept
                window[held] = carried
                held += 1
            if centre >= start:
                medians[centre] = 0.5 * (window[(held - 1) // 2] + window[held // 2])
