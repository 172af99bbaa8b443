"""An array's noise: probe-to-probe scatter, heavy tails and waves.

Waves are a sum of at most two stationary components whose correlation decays exponentially along
the probes. They are fitted to the variance of the difference between adjacent windows, at window
sizes 1, 2, 4, ..., leaving out the windows that a breakpoint cuts.
"""

import math
from functools import cached_property
from itertools import combinations
from statistics import NormalDist

import numpy as np
from msgspec import Struct, field

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.medians import prefix_sums
from cghflow.numerics.spread import derivative_spread

_LEAST_SD = 0.002
_WAVE_LENGTHS = 2.0 ** np.arange(14)
WAVES_FROM = 300  # probes; fewer cannot tell a wave from an aberration
_MOST_WINDOWS = 6000

# Distances from a level, in sd, at which the tails are tabulated.
_DISTANCES = np.concatenate(([0.0], np.geomspace(0.5, 200.0, 40)))
# What is assumed beyond the data: Student's t on 3 degrees of freedom, with unit variance.
_ASSUMED_TAIL = 1 - 2 / np.pi * (np.arctan(_DISTANCES) + _DISTANCES / (1 + _DISTANCES**2))
_ASSUMED_PROBES = 50


class Wave(Struct, frozen=True):
    variance: float
    length: float
    """In probes: the distance over which the correlation falls to 1/e."""


class Noise(Struct, frozen=True, dict=True):
    sd: float
    """Of one probe, without the waves."""
    waves: tuple[Wave, ...] = ()
    tail: Floats = field(default_factory=_ASSUMED_TAIL.copy)
    """The share of probes beyond each tabulated distance from their level."""

    @property
    def waviness(self) -> float:
        """The sd that waves add to the mean of 20 probes."""
        return math.sqrt(sum(w.variance * float(_kept(20 / w.length)) for w in self.waves))

    @property
    def drift(self) -> float:
        """The sd of an offset shared by a whole region: no length averages it away."""
        return min(0.02, 0.15 * self.sd)

    def with_moderate_waves(self) -> "Noise":
        """What to assume where the waves have not been measured."""
        return Noise(self.sd, (Wave((0.25 * self.sd) ** 2, 64.0),), self.tail)

    def mean_variance(self, probes: Integers) -> Floats:
        """Of the mean of so many adjacent probes."""
        variance = self.sd**2 / probes + self.drift**2
        for wave in self.waves:
            variance += wave.variance * _kept(probes / wave.length)
        return variance

    def step_variance(self, left: Integers, right: Integers) -> Floats:
        """Of the difference between the means of two runs that touch."""
        variance = self.sd**2 * (1 / left + 1 / right) + 2 * self.drift**2
        for wave in self.waves:
            variance += wave.variance * _stepped(left / wave.length, right / wave.length)
        return variance

    def share_beyond(self, deviations: Floats | float) -> Floats:
        """Of the probes: how many lie further from their level than this, on either side."""
        return np.asarray(np.interp(np.abs(deviations) / self.sd, _DISTANCES, self.tail))

    def normal_scores(self, deviations: Floats) -> Floats:
        """The Gaussian deviates that are as rare as these deviations are on this array."""
        distance = np.abs(deviations) / self.sd
        scores = np.minimum(distance, np.interp(distance, _DISTANCES, self._scores))
        return np.copysign(scores, deviations)

    @cached_property
    def _scores(self) -> Floats:
        quantile = NormalDist().inv_cdf
        return np.array([-quantile(share / 2) for share in self.tail.tolist()])


def _kept(span: Floats | float) -> Floats:
    """The share of a wave's variance left in its mean over `span` correlation lengths."""
    return 2 * (span + np.expm1(-span)) / span**2


def _stepped(left: Floats, right: Floats) -> Floats:
    return _kept(left) + _kept(right) - 2 * np.expm1(-left) * np.expm1(-right) / (left * right)


def probe_sd(log2: Floats) -> float:
    """A first estimate that needs no segments. Never 0, even for rounded or constant values."""
    if log2.size < 2:
        return _LEAST_SD
    stride = 1 + log2.size // 20_000
    steps = log2[1::stride] - log2[:-1:stride]
    floor = float(np.minimum(np.abs(steps), 1).mean()) / 2
    return max(derivative_spread(np.cumsum(np.append(0, steps))), floor, _least_sd(log2))


def _least_sd(log2: Floats) -> float:
    """The error of rounding, which robust estimates miss when most neighbours are equal.

    Noise shows as a step that the next probe takes back; exact steps between levels do not.
    """
    steps = np.diff(log2[:20_000])
    sizes = np.abs(steps)
    unit = float(sizes.min(initial=1.0, where=sizes > _LEAST_SD))
    steps = np.clip(steps, -unit, unit)
    taken_back = max(-float(np.sum(steps[1:] * steps[:-1])), 0.0) / max(steps.size, 1)
    return max(min(unit / math.sqrt(12), 3 * math.sqrt(taken_back)), _LEAST_SD)


def measure_noise(log2: Floats, bounds: Integers, levels: Floats, sd: float) -> Noise:
    """The noise about known segments; `sd` is a first estimate."""
    sizes = np.diff(bounds)
    residuals = np.repeat(levels, sizes)
    np.subtract(log2, residuals, out=residuals)
    ordered = np.sort(residuals[:: 1 + log2.size // 40_000])
    waves: tuple[Wave, ...] = ()
    if log2.size >= WAVES_FROM:
        np.clip(residuals, -4 * sd, 4 * sd, out=residuals)
        windows, variances, counts = _window_variances(residuals, bounds)
        if windows.size >= 3:
            least = 2 * _least_sd(log2) ** 2 / windows
            sd, waves = _fit_waves(windows, np.maximum(variances, least), counts)
    below = np.searchsorted(ordered, -_DISTANCES * sd)
    above = ordered.size - np.searchsorted(ordered, _DISTANCES * sd)
    # Real noise is skewed; the heavier side stands for both.
    beyond = np.minimum(2 * np.maximum(below, above), ordered.size)
    tail = (beyond + _ASSUMED_PROBES * _ASSUMED_TAIL) / (ordered.size + _ASSUMED_PROBES)
    return Noise(sd, waves, tail)


def _window_variances(residuals: Floats, bounds: Integers) -> tuple[Floats, Floats, Floats]:
    """Window sizes, the variance of adjacent windows' difference, and its degrees of freedom."""
    sums = prefix_sums(residuals)
    sizes = np.diff(bounds)
    rows = []
    for window in (2**power for power in range(15)):
        stride = max(1, window // 4, residuals.size // _MOST_WINDOWS)
        places = np.maximum((sizes - 2 * window) // stride + 1, 0)
        total = int(places.sum())
        independent = total * min(1, stride / window)
        if independent < 8:
            break
        first = bounds[:-1] - stride * (np.cumsum(places) - places)
        start = np.repeat(first, places) + stride * np.arange(total)
        squares = (sums[start + 2 * window] - 2 * sums[start + window] + sums[start]) ** 2
        # Capped at 2 sd, as steps too weak to have been found are still among them.
        variance = squares.mean()
        for _ in range(5):
            variance = np.minimum(squares, 4 * variance).mean() / 0.9205
        rows.append((window, variance / window**2, independent))
    windows, variances, counts = np.array(rows).reshape(-1, 3).T
    # Periodic waves cancel in long windows. The model cannot, and would lower their peak to try.
    variances = np.maximum.accumulate(variances * windows) / windows
    return windows, variances, counts


def _fit_waves(
    windows: Floats, variances: Floats, counts: Floats
) -> tuple[float, tuple[Wave, ...]]:
    """Non-negative weighted least squares, over every choice of up to two wave lengths."""
    # A wave that still grows at the widest window is longer than that window.
    lengths = _WAVE_LENGTHS[2 * windows[-1] >= _WAVE_LENGTHS]
    spans = windows / lengths[:, None]
    precision = 1 / np.sqrt(2 / counts + 0.03**2)
    columns = np.vstack((2 / windows, _stepped(spans, spans))) * precision / variances
    best: tuple[float, float, tuple[Wave, ...]] = (math.inf, variances[0] / 2, ())
    for count in range(3):
        choices = np.array([(0, *c) for c in combinations(range(1, lengths.size + 1), count)])
        design = columns[choices]
        gram = design @ design.transpose(0, 2, 1) + 1e-9 * np.eye(count + 1)
        solutions = np.linalg.solve(gram, (design @ precision)[..., None])[..., 0]
        misfit = ((np.einsum("ck,ckw->cw", solutions, design) - precision) ** 2).sum(axis=1)
        # Some white noise must remain, and each wave must earn its place.
        allowed = (solutions > 0).all(axis=1) & (solutions[:, 0] > variances[0] / 8)
        cost = np.where(allowed, misfit + 3 * count, math.inf)
        pick = int(cost.argmin())
        if cost[pick] < best[0]:
            found = zip(solutions[pick, 1:], lengths[choices[pick, 1:] - 1], strict=True)
            best = cost[pick], solutions[pick, 0], tuple(Wave(float(v), float(n)) for v, n in found)
    return max(math.sqrt(best[1]), _LEAST_SD), best[2]
