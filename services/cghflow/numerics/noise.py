"""An array's noise: probe-to-probe scatter, heavy tails and waves.

Waves are a sum of at most two stationary components whose correlation decays exponentially along
the probes. They are fitted to the variance of the difference between adjacent windows, at window
sizes 1, 2, 4, ... up to the reach of waves, leaving out the windows that a breakpoint cuts.
"""

import math
from functools import cached_property, partial
from itertools import combinations
from statistics import NormalDist

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.medians import prefix_sums
from cghflow.numerics.merging import merge, step_share, wave_share
from cghflow.numerics.scatter import LEAST_SD, rounding_sd

_WAVE_LENGTHS = 2.0 ** np.arange(14)
WAVES_FROM = 300  # probes; fewer cannot tell a wave from an aberration
_MOST_WINDOWS = 6000

# Deviations from a level, in sd, at which the tails are tabulated.
_DISTANCES = np.concatenate(([0.0], np.geomspace(0.5, 200.0, 40)))
# What is assumed beyond the data: Student's t on 3 degrees of freedom, with unit variance.
_ASSUMED_TAIL = 0.5 - (np.arctan(_DISTANCES) + _DISTANCES / (1 + _DISTANCES**2)) / np.pi
_ASSUMED_PROBES = 50
_SIGNED = np.concatenate((-_DISTANCES[:0:-1], _DISTANCES))


class Wave(Struct, frozen=True):
    variance: float
    length: float
    """In probes: the distance over which the correlation falls to 1/e."""


class Noise(Struct, frozen=True, dict=True):
    sd: float
    """Of one probe, without the waves."""
    waves: tuple[Wave, ...] = ()
    tails: Floats = field(default_factory=lambda: np.append(_ASSUMED_TAIL[:0:-1], _ASSUMED_TAIL))
    """The share of probes beyond each tabulated deviation, on its side. Real noise is skewed."""
    worst_waves: tuple[Wave, ...] = ()
    """As they would be if they went on growing past their reach. A call must outlast these."""

    @property
    def waviness(self) -> float:
        """The sd that waves add to the mean of 20 probes."""
        return math.sqrt(sum(w.variance * float(wave_share(20 / w.length)) for w in self.waves))

    @property
    def drift(self) -> float:
        """The sd of an offset shared by a whole region: no length averages it away."""
        return min(0.02, 0.3 * self.sd)

    def with_waves(self, share: float) -> Noise:
        """With waves of a usual length, whose sd is this share of a probe's."""
        return replace(self, waves=(Wave((share * self.sd) ** 2, 64.0),))

    def mean_variance(self, probes: Integers) -> Floats:
        """Of the mean of so many adjacent probes."""
        variance = self.sd**2 / probes + self.drift**2
        for wave in self.waves:
            variance += wave.variance * wave_share(probes / wave.length)
        return variance

    def merge_unsupported(
        self,
        bounds: Integers,
        means: Floats,
        fixed: Integers,
        threshold: float,
        uneven: bool = True,
    ) -> tuple[Integers, Floats]:
        """Remove the weakest steps until all reach `threshold`. Bounds in `fixed` stay.

        If `uneven`, a step within a change must also exceed that change's regional variation.
        """
        bounds, means, movable = bounds.copy(), means.copy(), ~np.isin(bounds, fixed)
        waves = np.array([(wave.variance, wave.length) for wave in self.waves]).reshape(-1, 2)
        tables = np.array([_SIGNED * self.sd, self._scores * self.sd, self.tails])
        reach = float(wave_reach(bounds[-1]) * uneven)
        left = merge(bounds, means, movable, self.sd, self.drift, waves, tables, reach, threshold)
        return bounds[: left + 1], means[:left]

    def share_beyond(self, deviations: Floats | float) -> Floats:
        return np.asarray(np.interp(deviations / self.sd, _SIGNED, self.tails))

    def normal_scores(self, deviations: Floats) -> Floats:
        """The Gaussian deviates that are as rare as these deviations are on this array."""
        return np.interp(deviations / self.sd, _SIGNED, self._scores)

    @cached_property
    def _scores(self) -> Floats:
        scores = [-NormalDist().inv_cdf(min(share, 0.5)) for share in self.tails.tolist()]
        return np.copysign(np.minimum(scores, np.abs(_SIGNED)), _SIGNED)


def wave_reach(probes: int) -> int:
    """The longest wave, in probes. Waves follow the make-up of DNA, which changes within a few Mb.

    On a sparse array they are allowed up to 2% of the genome, and on a dense one 1.5 Mb.
    """
    return max(min(probes // 50, 128), probes // 2000, 16)


def measure_noise(log2: Floats, bounds: Integers, levels: Floats, first: Noise) -> Noise:
    """The noise about known segments, given a first estimate."""
    sizes, sd = np.diff(bounds), first.sd
    residuals = np.repeat(levels, sizes)
    np.subtract(log2, residuals, out=residuals)
    ordered = np.sort(residuals[:: 1 + log2.size // 40_000])
    np.clip(residuals, -4 * sd, 4 * sd, out=residuals)
    windows, variances, counts = _window_variances(residuals, bounds)
    least, waves, worst = rounding_sd(log2), first.waves, first.with_waves(0.25).waves
    if log2.size >= WAVES_FROM and windows.size >= 3:
        fit = partial(_fit_waves, windows, np.maximum(variances, 2 * least**2 / windows), counts)
        (sd, waves), (_, worst) = fit(windows[-1] / 2), fit(2 * windows[-1])
    elif (freedom := log2.size - sizes.size) >= _ASSUMED_PROBES:
        sd = max(math.sqrt(residuals @ residuals / freedom), least)
    # A rounded value stands for all within half a unit, or its own ties would not count as beyond.
    half_unit = least * math.sqrt(3) if least > LEAST_SD else 0
    below = np.searchsorted(ordered, _SIGNED * sd - np.sign(_SIGNED) * half_unit)
    beyond = np.where(_SIGNED < 0, below, ordered.size - below)
    tails = (beyond + _ASSUMED_PROBES * first.tails) / (ordered.size + _ASSUMED_PROBES)
    return Noise(sd, waves, tails, worst)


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
        if independent < 8 or window > 2 * wave_reach(residuals.size):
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
    windows: Floats, variances: Floats, counts: Floats, longest: float
) -> tuple[float, tuple[Wave, ...]]:
    """Non-negative weighted least squares, over every choice of up to two wave lengths."""
    lengths = _WAVE_LENGTHS[longest >= _WAVE_LENGTHS]
    spans = windows / lengths[:, None]
    precision = 1 / np.sqrt(2 / counts + 0.03**2)
    columns = np.vstack((2 / windows, step_share(spans, spans))) * precision / variances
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
    return max(math.sqrt(best[1]), LEAST_SD), best[2]
