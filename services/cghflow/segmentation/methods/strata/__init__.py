"""Strata, the default: a Bayesian fit that learns the array's levels, waves and outliers.

A hidden level jumps now and then, more readily over a long gap or a centromere, to one of the
levels that the sample shows elsewhere. The likeliest path gives the segments, and the posterior
mean the fitted curve.
"""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import (
    PLAUSIBLE,
    levels,
    merge_unsupported,
    reported_means,
    survey,
)
from cghflow.numerics.noise import Noise
from cghflow.numerics.scatter import chromosome_scatter
from cghflow.numerics.threads import over_chromosomes
from cghflow.segmentation.method import Context, Estimate, MethodParameters
from cghflow.segmentation.methods.strata.chain import (
    Chain,
    best_path,
    posterior,
    wave_estimate,
    wave_filter,
)
from cghflow.segmentation.methods.strata.faint import with_faint_changes
from cghflow.segmentation.methods.strata.short import with_short_changes

_EXTREME = 10.0  # log2; no true level lies beyond
_BACK_TO_ZERO = 0.5  # the share of jumps that land on 0


class Parameters(MethodParameters, frozen=True):
    """There is nothing to tune."""


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    ends = profile.bounds()
    bounds, noise = survey(profile)
    scatter = chromosome_scatter(profile, noise.sd)
    scatter_from = dict(zip(ends.tolist(), scatter.tolist(), strict=False))
    log2 = np.concatenate(
        over_chromosomes(lambda span: _without_lone_outliers(profile.log2[span], noise.sd), ends)
    )
    gaps = _gap_weights(profile, context.centromeres)
    waves = wave_filter(noise)
    chain = _learn_chain(log2, bounds, ends, noise)

    def path(span: slice) -> Integers:
        sd = waves[4] * scatter_from[span.start]
        return span.start + best_path(log2[span], gaps[span], chain, waves, sd)

    bounds = np.concatenate((*over_chromosomes(path, ends), ends[-1:]))
    # The chain has weighed each step; this removes those that only its grid of levels caused.
    bounds, means = merge_unsupported(
        bounds, levels(log2, bounds, noise.sd), ends, noise, PLAUSIBLE
    )
    residuals = log2 - np.repeat(means, np.diff(bounds))
    # Far levels are noisier than the array's noise says, and are left as they are.
    weights = (np.abs(means) < 1) / scatter[np.searchsorted(ends, bounds[:-1], "right") - 1]
    scanned = residuals * np.repeat(weights, np.diff(bounds))
    bounds = with_short_changes(scanned, bounds, ends, gaps, noise)
    chain = _learn_chain(log2, bounds, ends, noise)

    def curve(span: slice) -> tuple[Floats, Floats]:
        flat = log2[span] - wave_estimate(residuals[span], waves)
        return posterior(flat, gaps[span], chain, noise.sd * scatter_from[span.start])

    fitted, jumps = map(np.concatenate, zip(*over_chromosomes(curve, ends), strict=True))
    bounds = _median_breakpoints(bounds, levels(log2, bounds, noise.sd), ends, jumps, noise.sd)
    fitted = with_faint_changes(fitted, log2, ends, noise.sd)
    fitted = _on_levels(fitted, bounds, levels(log2, bounds, noise.sd), noise)
    means = reported_means(profile.log2, bounds, noise.sd)
    return Estimate(fitted=fitted, bounds=bounds, means=means)


def _without_lone_outliers(log2: Floats, sd: float) -> Floats:
    """Pull in a probe that lies far beyond all four of its nearest neighbours."""
    log2 = np.clip(log2, -_EXTREME, _EXTREME)
    if log2.size < 3:
        return log2
    padded = np.concatenate((log2[[1, 2]], log2, log2[[-3, -2]]))
    low = np.minimum(padded[:-1], padded[1:])
    high = np.maximum(padded[:-1], padded[1:])
    low, high = np.minimum(low[:-3], low[3:]), np.maximum(high[:-3], high[3:])
    return np.clip(log2, low - 3 * sd, high + 3 * sd)


def _gap_weights(profile: Profile, centromeres: dict[int, int]) -> Floats:
    """How much likelier than usual a jump is just before each probe.

    Half of the chance goes by distance and half by probe, as designs crowd probes where changes
    are expected. Probes at one position all but share their level.
    """
    ends = profile.bounds()
    gaps = np.diff(profile.position, prepend=0).astype(np.float64)
    gaps[ends[:-1]] = 0
    if not gaps.any():
        return np.ones(gaps.size)
    usual = gaps.sum() / np.count_nonzero(gaps)
    weights = np.where(gaps > 0, 0.5 + 0.5 / usual * gaps, 1e-4)
    for start, stop in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True):
        if centromere := centromeres.get(int(profile.chromosome[start])):
            at = start + int(np.searchsorted(profile.position[start:stop], centromere, "right"))
            if start < at < stop:
                weights[at] += 0.05 * (stop - start)
    return weights


def _level_grid(sd: float) -> Floats:
    """Under half of the noise apart near 0, and ever wider, as far levels are also noisier."""
    side = [0.0]
    while (level := side[-1]) < _EXTREME:
        side.append(level + max(0.4 * sd, 0.1 * level) + 0.15 * max(level - 1, 0))
    return np.array([-level for level in side[:0:-1]] + side)


def _learn_chain(log2: Floats, bounds: Integers, ends: Integers, noise: Noise) -> Chain:
    """Jumps are as frequent as the segments show, and land on their levels or back on 0."""
    grid = _level_grid(noise.sd)
    width = np.gradient(grid)
    zero = grid == 0
    means = levels(log2, bounds, noise.sd)
    error = np.sqrt(noise.mean_variance(np.diff(bounds)))
    changed = np.abs(means) > 3 * error
    reach = max(0.6, 2 * noise.sd)
    anywhere = width * np.abs(grid) / (np.abs(grid) + noise.sd) / (1 + (grid / reach) ** 2) ** 1.5
    blur = np.hypot(error[changed, None], width / 2)
    shown = width / blur * np.exp(-0.5 * ((grid - means[changed, None]) / blur) ** 2)
    shown /= shown.sum(axis=1, keepdims=True) + 1e-300
    # A lone aberration must not vouch for itself.
    trust = 0.85 * changed.sum() ** 2 / (changed.sum() ** 2 + 50)
    target = (1 - trust) * anywhere / anywhere.sum() + trust * shown.sum(0) / max(changed.sum(), 1)
    target /= target.sum()

    # More than the count shows: one path stands for all that place its jumps slightly otherwise.
    rate = max((bounds.size - ends.size + 1) / (log2.size + 50), 1e-4) * 2.5
    # Changes are shorter than what lies between them, and far levels are the shortest.
    leave = np.where(zero, rate, 5 * rate) + 0.05 * np.clip(np.abs(grid) - 1, 0, 1)
    prior = _BACK_TO_ZERO * zero + (1 - _BACK_TO_ZERO) * target
    start = prior / leave
    return Chain(
        levels=grid,
        prior=prior,
        start=start / start.sum(),
        leave=np.minimum(leave, 0.25),
        spread=np.hypot(width / 3, 0.15 * np.maximum(np.abs(grid) - 1, 0)),
        tail=float(np.clip((noise.share_beyond(3.5 * noise.sd) - 0.002) / 0.045, 0.03, 0.6)),
    )


def _median_breakpoints(
    bounds: Integers, means: Floats, ends: Integers, jumps: Floats, sd: float
) -> Integers:
    """Each breakpoint at the median of its posterior, which errs less than the mode."""
    inner = np.flatnonzero(~np.isin(bounds, ends))
    at = bounds[inner]
    reach = np.minimum(3 + 20 * (sd / (means[inner] - means[inner - 1])) ** 2, 2000).astype(int)
    first = at - np.clip((at - bounds[inner - 1]) // 2 - 1, 0, reach)
    last = at + np.clip((bounds[inner + 1] - at) // 2 - 1, 0, reach)
    total = np.cumsum(jumps)
    median = np.searchsorted(total, (total[first - 1] + total[last]) / 2)
    moved = bounds.copy()
    moved[inner] = np.where(total[last] - total[first - 1] > 0.2, np.clip(median, first, last), at)
    return moved


def _on_levels(fitted: Floats, bounds: Integers, means: Floats, noise: Noise) -> Floats:
    """Shift each clearly changed segment off the grid, onto its own level."""
    sizes = np.diff(bounds)
    clear = means**4 / (means**4 + (16 * noise.mean_variance(sizes)) ** 2)
    shift = clear * (means - np.add.reduceat(fitted, bounds[:-1]) / sizes)
    return fitted + np.repeat(shift, sizes)
