"""Binning and Gaussian smoothing on regular grids."""

import numpy as np

from cghflow.model.arrays import Floats, Integers


def bin_index(values: Floats, low: float, high: float, bins: int) -> Integers:
    """Values outside the range go to the end bins."""
    scaled = (values - low) * (bins / (high - low))
    return np.clip(scaled, 0, bins - 1, out=scaled).astype(np.int64)


def bin_centres(low: float, high: float, bins: int) -> Floats:
    return low + (np.arange(bins) + 0.5) * ((high - low) / bins)


def plane_counts(
    x: Floats, y: Floats, extent: tuple[float, float, float, float], shape: tuple[int, int]
) -> Floats:
    """Points per cell, indexed [y, x]; those outside `extent` (x, then y) are left out."""
    x_low, x_high, y_low, y_high = extent
    rows, columns = shape
    cells = bin_index(y, y_low, y_high, rows) * columns + bin_index(x, x_low, x_high, columns)
    inside = (x >= x_low) & (x <= x_high) & (y >= y_low) & (y <= y_high)
    return np.bincount(cells, inside, rows * columns).astype(np.float64).reshape(shape)


def gaussian_blur(grid: Floats, *bandwidths: float) -> Floats:
    """Smooth with one bandwidth per axis, in cells; beyond the edges the grid counts as zero."""
    for axis, bandwidth in enumerate(bandwidths):
        reach = int(np.ceil(3.5 * bandwidth))
        taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / bandwidth) ** 2)
        margins = [(reach, reach) if other == axis else (0, 0) for other in range(grid.ndim)]
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(grid, margins), taps.size, axis)
        grid = np.einsum("...k,k->...", windows, taps / taps.sum())
    return grid


def peaks(curve: Floats) -> Integers:
    """The local maxima, ends included; of a plateau, its first cell."""
    padded = np.concatenate(([-np.inf], curve, [-np.inf]))
    return np.flatnonzero((curve > padded[:-2]) & (curve >= padded[2:]))


def peak_shift(curve: Floats, peak: int) -> float:
    """How far the top of a parabola through a peak and its neighbours lies from it, in cells."""
    if not 0 < peak < curve.size - 1:
        return 0.0
    before, top, after = curve[peak - 1 : peak + 2]
    bend = 2 * top - before - after
    return float(np.clip(0.5 * (after - before) / bend, -0.5, 0.5)) if bend > 0 else 0.0
