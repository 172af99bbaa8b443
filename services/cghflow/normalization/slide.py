"""Artefacts of a spot's place on the slide: trends across it, and local patches.

They are measured on what the genome's segments leave over, so a real change stays even where the
probes of a region were printed side by side.
"""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Codes, Floats, Integers
from cghflow.model.fit import Segments
from cghflow.model.normalization import SlideImage
from cghflow.normalization.spot_groups import SpotGroups
from cghflow.numerics.density import gaussian_blur
from cghflow.numerics.spread import mad, thinned

_LEAST_PROBES = 300
_SPOTS_PER_CELL = 6
_MOST_CELLS = 6000
_LONGEST_SIDE = 200
_BANDWIDTHS = (8.0, 4.0, 2.0, 1.0)
"""In cells. Even the finest spans dozens of spots, so that no single probe corrects itself."""
_THRESHOLD = 3.0
_DETECTION = 5.5
"""Standard errors. An artefact must reach this somewhere, and is then followed to `_THRESHOLD`."""


class SlideFit(NamedTuple):
    bias: Floats | None
    """Per spot; None if the slide is even."""
    image: SlideImage


class _Grid:
    """Square cells that hold several spots each."""

    def __init__(self, row: Codes, column: Codes) -> None:
        row, column = row - row.min(), column - column.min()
        height, width = int(row.max()) + 1, int(column.max()) + 1
        cells = min(row.size / _SPOTS_PER_CELL, _MOST_CELLS)
        side = max(1, round(np.sqrt(height * width / cells)))
        tall, wide = (max(side, -(-length // _LONGEST_SIDE)) for length in (height, width))
        self.shape = (-(-height // tall), -(-width // wide))
        self.cell: Integers = (row // tall).astype(np.int64) * self.shape[1] + column // wide
        self.spots = self.sums(None)

    def sums(self, values: Floats | None) -> Floats:
        sums = np.bincount(self.cell, values, self.shape[0] * self.shape[1])
        return sums.astype(np.float64).reshape(self.shape)

    def robust_means(self, values: Floats) -> Floats:
        """Huber's estimate for each cell, by a few steps from zero; NaN where a cell is empty."""
        limit = 2.5 * mad(thinned(values)) + 1e-3
        spots = np.maximum(self.spots, 1)
        means = self.sums(np.clip(values, -4 * limit, 4 * limit)) / spots
        means += self.sums(np.clip(values - means.ravel()[self.cell], -limit, limit)) / spots
        return np.where(self.spots > 0, means, np.nan)


def fit_slide(
    log2: Floats, row: Codes, column: Codes, groups: SpotGroups, segments: Segments | None
) -> SlideFit | None:
    """None if the array is too small to tell an artefact from its probes."""
    if groups.probes < _LEAST_PROBES:
        return None
    grid = _Grid(row, column)
    if min(grid.shape) < 3:
        return None
    before = grid.robust_means(groups.residuals(log2, segments))
    surface = _surface(before, grid.spots)
    if surface is None:
        return SlideFit(None, SlideImage(before=before, after=before))
    # The artefact blurred the first segments, and they took up a part of it.
    bias = surface.ravel()[grid.cell]
    before = surface + grid.robust_means(groups.residuals(log2 - bias))
    better = _surface(before, grid.spots)
    surface = surface if better is None else better
    bias = surface.ravel()[grid.cell]
    return SlideFit(bias - bias.mean(), SlideImage(before=before, after=before - surface))


def _surface(means: Floats, spots: Floats) -> Floats | None:
    """A plane, then ever finer detail, each kept only where it stands out from the noise."""
    noise = _spot_noise(means, spots)
    left = np.nan_to_num(means)
    surface, strongest = _plane(left, spots, noise)
    for bandwidth in _BANDWIDTHS:
        weight = gaussian_blur(spots, bandwidth, bandwidth) + 1e-9
        # The square of a Gaussian kernel is a narrower one, times a constant.
        narrow = bandwidth / np.sqrt(2)
        variance = noise**2 * (gaussian_blur(spots, narrow, narrow) + 1e-9) / weight**2
        variance /= 4 * np.pi * bandwidth**2
        for _ in range(2):
            detail = gaussian_blur((left - surface) * spots, bandwidth, bandwidth) / weight
            score = detail**2 / variance
            strongest = max(strongest, float(score.max()))
            surface += detail * _kept_share(score)
    # A ramp, so that a tiny change of the input cannot switch the whole correction on.
    strength = min(np.sqrt(strongest) - _DETECTION, 1.0)
    return surface * strength if strength > 0 else None


def _kept_share(score: Floats | float) -> Floats:
    """The non-negative garrotte, from squared z-scores."""
    return 1 - _THRESHOLD**2 / np.maximum(score, _THRESHOLD**2)


def _plane(means: Floats, spots: Floats, noise: float) -> tuple[Floats, float]:
    plane = np.full(means.shape, np.average(means, weights=spots))
    strongest = 0.0
    for index in np.indices(means.shape):
        place = index - np.average(index, weights=spots)
        leverage = np.sum(spots * place**2) + 1e-9
        slope = np.sum(spots * place * (means - plane)) / leverage
        score = slope**2 * leverage / noise**2
        plane += slope * place * _kept_share(score)
        strongest = max(strongest, float(score))
    return plane, strongest


def _spot_noise(means: Floats, spots: Floats) -> float:
    """From neighbouring cells, so it includes the error that adjacent replicates share."""
    inverse = 1 / np.maximum(spots, 1)
    steps = np.concatenate(
        [
            (np.diff(values, axis=0) / np.sqrt(scale[1:] + scale[:-1])).ravel()
            for values, scale in ((means, inverse), (means.T, inverse.T))
        ]
    )
    steps = steps[np.isfinite(steps)]
    return max(mad(steps), 1e-3) if steps.size >= 10 else np.inf
