"""The copy-number levels of a profile, and the share of the genome's length at each."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cghflow.centralization.mixture import MOST_COMPONENTS, fit_mixture
from cghflow.model.arrays import Floats
from cghflow.model.centring import Component
from cghflow.model.fit import Segments
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import survey
from cghflow.numerics.density import bin_index, gaussian_blur, peaks
from cghflow.numerics.levels import levels
from cghflow.numerics.spread import median, thinned

_LONGEST_GAP = 5_000_000
"""A probe says nothing of DNA that is further away, such as across a centromere."""
_BANDWIDTH = 0.03
_STEP = 0.01
_REACH = 4.0
_DISTINCT = 0.12
"""Peaks that are closer are one level, split by waves."""
_SETTLING = 0.1


class Levels(NamedTuple):
    height: Floats
    share: Floats
    x: Floats
    density: Floats
    mixture: tuple[Component, ...]


def probe_lengths(profile: Profile) -> Floats:
    """The bases that each probe stands for: half of the way to both neighbours."""
    gaps = np.clip(np.diff(profile.position), 0, _LONGEST_GAP) / 2
    gaps[profile.bounds()[1:-1] - 1] = 0
    lengths = np.full(profile.position.size, 1e-3)
    lengths[1:] += gaps
    lengths[:-1] += gaps
    return lengths


def weighted_median(values: Floats, weights: Floats) -> float:
    """Interpolated, so that it moves smoothly with the weights."""
    order = np.argsort(values, kind="stable")
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, middles, values[order]))


def find_levels(profile: Profile) -> Levels:
    """Peaks in the density of segment means, which are far sharper than those of the probes."""
    log2 = profile.log2
    shift = median(thinned(log2))
    bounds, noise, *_ = survey(replace(profile, log2=log2 - shift))
    segments = Segments(bounds, levels(log2, bounds, noise.sd))
    length = np.add.reduceat(probe_lengths(profile), segments.bounds[:-1])
    length /= length.sum()
    # The grid hangs on the data, so shifting the ratios shifts the levels by just as much.
    middle = float(segments.mean[np.argmax(length)])
    means = np.clip(segments.mean, middle - _REACH, middle + _REACH)
    bins = 2 * round((_REACH + 0.2) / _STEP) + 1
    x = middle + _STEP * (np.arange(bins) - bins // 2)
    counts = np.bincount(bin_index(means, x[0] - _STEP / 2, x[-1] + _STEP / 2, bins), length, bins)
    density = gaussian_blur(counts.astype(np.float64), _BANDWIDTH / _STEP) / _STEP

    tops: list[float] = []
    for top in sorted(peaks(density), key=lambda top: -density[top]):
        if density[top] > 1e-4 * density.max():
            level = _settle(x[top], means, length)
            if all(abs(level - other) > _DISTINCT for other in tops):
                tops.append(level)
    height = np.sort(tops)
    member = np.searchsorted((height[1:] + height[:-1]) / 2, means)
    share = np.bincount(member, length, height.size).astype(np.float64)

    shown = np.flatnonzero(density > 1e-3 * density.max())
    x, density = (values[shown[0] : shown[-1] + 1].copy() for values in (x, density))
    start = [
        Component(share[level], height[level], 2 * _BANDWIDTH)
        for level in np.argsort(-share, kind="stable")[:MOST_COMPONENTS]
        if share[level] >= min(0.005, share.max())
    ]
    return Levels(height, share, x, density, fit_mixture(x, density, start)[0])


def _settle(level: float, means: Floats, length: Floats) -> float:
    """Move to the middle of the segments nearby, with a weight that ends short of other levels."""
    for _ in range(8):
        weight = length * np.maximum(1 - ((means - level) / _SETTLING) ** 2, 0) ** 2
        level = float(np.sum(weight * means) / weight.sum())
    return level
