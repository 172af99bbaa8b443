"""Strata, the default: a Bayesian fit that learns the array's levels, waves and outliers.

A hidden level jumps now and then, more readily over a long gap or a centromere: mostly to one of
the few levels that the sample shows elsewhere, and else for a short while to any. The likeliest
path gives the segments, and the posterior mean the fitted curve. B-allele frequencies add the steps
that the ratios do not show, and help to place the others.
"""

import numpy as np

from cghflow.alleles.snps import read_snps
from cghflow.alleles.steps import joint_bounds
from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import PLAUSIBLE, survey
from cghflow.numerics.levels import LONE_LEVEL, levels, reported_means, shared_levels
from cghflow.numerics.noise import Noise
from cghflow.numerics.threads import over_chromosomes
from cghflow.segmentation.method import Context, Estimate, MethodParameters
from cghflow.segmentation.methods.strata.chain import (
    Chain,
    best_path,
    posterior,
    wave_estimate,
    wave_filter,
)

_EXTREME = 10.0  # log2; no true level lies beyond
_ONE_COPY = 0.6  # log2; most changes are of about this size or less
_BRIEF = 10  # probes: the mean length of a change to a level that nothing else shows
_PATHS = 3  # the likeliest path stands for all those that place a jump slightly otherwise


class Parameters(MethodParameters, frozen=True):
    """There is nothing to tune."""


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    ends = profile.bounds()
    bounds, noise, scale, values = survey(profile)
    log2 = np.concatenate(
        over_chromosomes(lambda span: _without_lone_outliers(values[span], noise.sd), ends)
    )
    gaps, waves = _gap_weights(profile, context.centromeres), wave_filter(noise)

    def path(span: slice) -> Integers:
        return span.start + best_path(log2[span], gaps[span], chain, waves)

    def curve(span: slice) -> tuple[Floats, Floats]:
        flat = log2[span] - wave_estimate(residuals[span], waves)
        mean, jump = posterior(flat, gaps[span], chain, noise.sd)
        return np.clip(mean, flat.min(), flat.max()), jump

    chain = _learn_chain(log2, bounds, ends, noise)
    bounds = np.concatenate((*over_chromosomes(path, ends), ends[-1:]))
    # The chain has weighed each step; this removes those that only its list of levels caused.
    means = levels(log2, bounds, noise.sd)
    bounds, means = noise.merge_unsupported(bounds, means, ends, PLAUSIBLE)
    allelic = ends
    if snps := read_snps(profile):
        bounds, allelic = joint_bounds(profile, snps, log2, bounds, noise)
        means = levels(log2, bounds, noise.sd)
        gaps[np.setdiff1d(allelic, ends)] += log2.size / bounds.size
    residuals = log2 - np.repeat(means, np.diff(bounds))
    chain = _learn_chain(log2, bounds, ends, noise)
    fitted, jumps = map(np.concatenate, zip(*over_chromosomes(curve, ends), strict=True))
    bounds = _median_breakpoints(bounds, means, allelic, jumps, noise.sd)
    means = reported_means(profile.log2, bounds, noise.sd)
    return Estimate(fitted=scale.log2(fitted), bounds=bounds, means=means)


def _learn_chain(log2: Floats, bounds: Integers, ends: Integers, noise: Noise) -> Chain:
    """Each shared level is entered and left as often as the segments show.

    Beside them, every profile is credited with unchanged DNA at 0 and with one brief change.
    """
    sizes, sd = np.diff(bounds), noise.sd
    means = np.append(0, levels(log2, bounds, sd))
    errors = np.append(noise.drift, np.sqrt(noise.mean_variance(sizes)))
    shared, level = shared_levels(means, errors)
    zero, level = level[0], level[1:]
    shared[zero] = 0
    inner = ~np.isin(bounds, ends) / 2
    count, probes, steps = (
        np.bincount(level, each, shared.size) for each in (None, sizes, inner[:-1] + inner[1:])
    )
    weight = np.maximum(count - 1, LONE_LEVEL)
    weight[zero] = count[zero] + 1
    jumps = steps.sum() + 1
    leave = _PATHS * (steps + 2) / (probes + log2.size / jumps)

    grid = _level_grid(sd)
    width = np.gradient(grid)
    fresh = width / (1 + (grid / max(_ONE_COPY, 2 * sd)) ** 2)
    prior = np.append(weight / weight.sum() * jumps, fresh / fresh.sum()) / (jumps + 1)
    leave = np.minimum(np.append(leave, np.full(grid.size, 1 / _BRIEF)), 0.25)
    order = np.argsort(heights := np.append(shared, grid))
    # The share of Student's t on 3 degrees of freedom that gives the heavier tail as it is seen.
    heavy = (2 * noise.share_beyond(np.array([-3.5, 3.5]) * sd).max() - 0.002) / 0.045
    return Chain(
        levels=heights[order],
        prior=prior[order],
        start=(prior / leave / (prior / leave).sum())[order],
        leave=leave[order],
        spread=np.append(np.zeros(shared.size), width / 3)[order],
        tail=float(np.clip(heavy, 0.005, 0.6)),
    )


def _level_grid(sd: float) -> Floats:
    """From the least change that a few probes could show, and ever wider apart."""
    side = [sd]
    while (level := side[-1]) < _EXTREME:
        side.append(level + max(0.7 * sd, 0.25 * level))
    return np.array([-level for level in side[::-1]] + side)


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


def _median_breakpoints(
    bounds: Integers, means: Floats, placed: Integers, jumps: Floats, sd: float
) -> Integers:
    """Each breakpoint at the median of its posterior, which errs less than the mode."""
    inner = np.flatnonzero(~np.isin(bounds, placed))
    at = bounds[inner]
    reach = np.minimum(3 + 8 * (sd / (means[inner] - means[inner - 1])) ** 2, 2000).astype(int)
    first = at - np.clip((at - bounds[inner - 1]) // 2 - 1, 0, reach)
    last = at + np.clip((bounds[inner + 1] - at) // 2 - 1, 0, reach)
    total = np.cumsum(jumps)
    median = np.searchsorted(total, (total[first - 1] + total[last]) / 2)
    moved = bounds.copy()
    moved[inner] = np.where(total[last] - total[first - 1] > 0.2, np.clip(median, first, last), at)
    return moved
