"""The crest of the density of probes in the plane of the two intensities (Chen et al. 2008).

The plane is turned by 45 degrees, to mean intensity against log ratio. A ridge then runs along one
axis, and the kernel can be long along it and narrow across.
"""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.numerics.density import bin_centres, gaussian_blur, peak_shift, plane_counts
from cghflow.numerics.medians import quantiles

_ALONG, _ACROSS = 160, 192
_LEAST_PROBES = 25
"""Within reach of the kernel along the ridge; sparser parts of the grid are left out."""
_STEEPEST = 0.8
"""The walk's greatest slope, in log ratio per log2 intensity."""


class Ridge(NamedTuple):
    reference: Floats
    test: Floats
    height: Floats


def trace_ridge(mean: Floats, ratio: Floats, noise: float) -> Ridge:
    """Walk from the density's top towards dim and bright probes, while there are enough."""
    low, lower, upper, high = quantiles(mean, 0.0005, 0.16, 0.84, 0.9995)
    bottom, top = quantiles(ratio, 0.005, 0.995) + np.array([-0.25, 0.25])
    along, across = (high - low) / _ALONG, (top - bottom) / _ACROSS
    shrink = mean.size ** (-1 / 6)
    length = max(0.3 * (upper - lower) * shrink / along, 1.0)
    width = float(np.clip(2 * noise * shrink / across, 1.0, 16.0))

    counts = plane_counts(ratio, mean, (bottom, top, low, high), (_ALONG, _ACROSS))
    density = gaussian_blur(counts, length, width)
    # Smoothing drags each row towards the denser side, so a row stands at its probes' mean.
    probes = counts.sum(axis=1)
    support = gaussian_blur(probes, length)
    places = gaussian_blur(probes * bin_centres(low, high, _ALONG), length)
    usable = support * length * np.sqrt(2 * np.pi) >= _LEAST_PROBES

    start, summit = np.unravel_index(np.argmax(density), density.shape)
    stride = max(1, round(_STEEPEST * along / across))
    crest = {int(start): int(summit)}
    for direction in (-1, 1):
        row, cell = int(start) + direction, int(summit)
        while 0 <= row < _ALONG and usable[row]:
            cell = crest[row] = _climb(density[row], cell, stride)
            row += direction

    rows = np.array(sorted(crest))
    cells = np.array([crest[row] for row in rows])
    shifts = np.array([peak_shift(density[row], crest[row]) for row in rows])
    level = bottom + (cells + shifts + 0.5) * across
    centre = places[rows] / support[rows]
    return Ridge(centre - level / 2, centre + level / 2, density[rows, cells])


def _climb(row: Floats, cell: int, stride: int) -> int:
    """Go uphill for at most `stride` cells. Never going down keeps the walk on its own ridge."""
    for _ in range(stride):
        first = max(cell - 1, 0)
        best = first + int(row[first : cell + 2].argmax())
        if row[best] <= row[cell]:
            break
        cell = best
    return cell
