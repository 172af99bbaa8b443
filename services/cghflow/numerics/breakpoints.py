"""Which breakpoints the data support, given the array's own noise."""

import numpy as np

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.jit import kernel
from cghflow.numerics.medians import prefix_sums
from cghflow.numerics.noise import Noise, measure_noise, probe_sd

SUPPORTED = 4.0
"""The least z-score of a step that counts as more than noise."""
PLAUSIBLE = 2.5
"""The least z-score of a step for which there is other evidence."""
_CHANCE_PAIRS = 0.02  # per array: two outliers side by side, as far out as the pair in question
_PULL = 3.0  # in sd: a probe further from its level pulls no harder


def survey(
    profile: Profile, curve: Floats | None = None, *, cautious: bool = False
) -> tuple[Integers, Noise]:
    """The clear steps of a smoother's curve, or of the probes themselves, and the noise between.

    Each needs the other, so the noise is measured between the steps that outlast moderate waves.
    If `cautious`, waves that are strong enough to explain nearly all steps are taken to do so.
    """
    log2, ends = profile.log2, profile.bounds()
    sd = probe_sd(log2)
    marks = np.zeros(log2.size + 1, dtype=np.bool_)
    marks[ends] = True
    _mark_steps(prefix_sums(log2 if curve is None else curve), ends, sd, marks)
    candidates = np.flatnonzero(marks)
    means = levels(log2, candidates, sd)

    def steps(noise: Noise) -> tuple[Integers, Floats]:
        return merge_unsupported(candidates, means, ends, noise, SUPPORTED)

    assumed, merged = steps(Noise(sd).with_moderate_waves())
    noise = measure_noise(log2, assumed, merged, sd)
    bounds, merged = steps(noise)
    taken = assumed.size - ends.size
    if cautious and bounds.size - ends.size < 0.5 * taken:
        # Crests of strong waves were taken for steps, and so left out of the measure. In a much
        # rearranged genome a second measure would swallow true steps, but many outlast it there.
        wider = measure_noise(log2, bounds, merged, sd)
        fewer = steps(wider)
        if fewer[0].size - ends.size < 0.03 * taken:
            noise, (bounds, merged) = wider, fewer
    _relocate(log2, bounds, merged, np.isin(bounds, ends), sd)
    return bounds, noise


def levels(log2: Floats, bounds: Integers, sd: float) -> Floats:
    """Each segment's mean, with outliers reined in (Huber's estimate)."""
    means = np.empty(bounds.size - 1)
    _huber_means(log2, bounds, _PULL * sd, means)
    return means


def reported_means(log2: Floats, bounds: Integers, sd: float) -> Floats:
    """The plain mean of each segment, unless it holds a gross outlier such as a dead probe."""
    return levels(log2, bounds, max(2 * sd, 0.5))


def merge_unsupported(
    bounds: Integers, means: Floats, fixed: Integers, noise: Noise, threshold: float
) -> tuple[Integers, Floats]:
    """Remove the weakest steps until all reach `threshold`. Bounds in `fixed` stay.

    A step's height counts only as far as it is rare for one probe, so a run of a few outliers is
    no segment. One probe never is, and two only if the array's outliers would not pair up so.
    """
    movable = ~np.isin(bounds[1:-1], fixed)
    means = means.copy()
    while movable.any():
        sizes = np.diff(bounds)
        left, right, step = sizes[:-1], sizes[1:], np.diff(means)
        z = np.abs(noise.normal_scores(step)) * noise.sd / np.sqrt(noise.step_variance(left, right))
        shorter = np.minimum(left, right)
        chance_pairs = bounds[-1] * noise.share_beyond(step) ** 2 / 2
        outlying = (shorter == 1) | ((shorter == 2) & (chance_pairs > _CHANCE_PAIRS))
        z = np.where(outlying, threshold * z / (z + threshold), z)
        z[1::2] += 1e-12  # equal steps would go one a round
        z[~movable] = np.inf
        padded = np.concatenate(([np.inf], z, [np.inf]))
        weak = np.flatnonzero((z < threshold) & (z < padded[:-2]) & (z <= padded[2:]))
        if weak.size == 0:
            break
        pull = np.clip(step[weak], -2 * _PULL * noise.sd, 2 * _PULL * noise.sd)
        share = right[weak] / (left[weak] + right[weak])
        means[weak] = np.where(
            share <= 0.5, means[weak] + pull * share, means[weak + 1] - pull * (1 - share)
        )
        keep = np.ones(bounds.size, dtype=np.bool_)
        keep[weak + 1] = False
        bounds, means, movable = bounds[keep], means[keep[:-1]], movable[keep[1:-1]]
    return bounds, means


@kernel
def _mark_steps(sums: Floats, ends: Integers, sd: float, marks: Flags) -> None:
    """Mark the peaks, above 3 sd, of the step between adjacent windows of 2, 4, ... probes."""
    for chromosome in range(ends.size - 1):
        first, last = ends[chromosome], ends[chromosome + 1]
        window = 2
        while window < last - first:
            stride = max(1, window // 4)
            best, peak = 9 * sd * sd, 0
            for at in range(first + stride, last + stride, stride):
                score = 0.0
                if first + window <= at <= last - window:
                    score = (sums[at + window] - 2 * sums[at] + sums[at - window]) ** 2
                    score *= 0.5 / window
                elif at < last:
                    left, right = min(window, at - first), min(window, last - at)
                    step = (sums[at + right] - sums[at]) / right
                    step -= (sums[at] - sums[at - left]) / left
                    score = step * step * left * right / (left + right)
                if score > best:
                    best, peak = score, at
                elif peak > 0 and (score < 0.5 * best or at >= last):
                    marks[
                        _best_split(sums, max(first, peak - window), min(last, peak + window))
                    ] = 1
                    best, peak = max(9 * sd * sd, score), 0
                elif peak == 0:
                    best = max(9 * sd * sd, score)
            window *= 2


@kernel
def _best_split(sums: Floats, start: int, stop: int) -> int:
    mean = (sums[stop] - sums[start]) / (stop - start)
    best, split = -1.0, start
    for at in range(start + 1, stop):
        score = (sums[at] - sums[start] - mean * (at - start)) ** 2 / ((at - start) * (stop - at))
        if score > best:
            best, split = score, at
    return split


@kernel
def _huber_means(log2: Floats, bounds: Integers, limit: float, means: Floats) -> None:
    for segment in range(means.size):
        start, stop = bounds[segment], bounds[segment + 1]
        mean = 0.0
        for i in range(start, stop):
            mean += log2[i]
        mean /= stop - start
        for _ in range(30):
            pull, weight = 0.0, float(stop - start)
            for i in range(start, stop):
                deviation = log2[i] - mean
                if abs(deviation) > limit:
                    share = limit / abs(deviation)
                    weight -= 1 - share
                    deviation *= share
                pull += deviation
            mean += pull / weight
            if abs(pull) < 3e-3 * limit * weight:
                break
        means[segment] = mean


@kernel
def _relocate(log2: Floats, bounds: Integers, means: Floats, fixed: Flags, sd: float) -> None:
    """Move each breakpoint to where the levels on its two sides fit the probes best."""
    for k in range(1, bounds.size - 1):
        if fixed[k]:
            continue
        middle, step = (means[k - 1] + means[k]) / 2, means[k] - means[k - 1]
        limit = abs(step) / 2 + 2 * sd
        reach = 10 + int(min(40 * sd * sd / (step * step + 1e-12), 5000.0))
        start = max(bounds[k - 1] + 2, bounds[k] - reach)
        stop = min(bounds[k + 1] - 2, bounds[k] + reach)
        cost, best = 0.0, np.inf
        for at in range(start, stop + 1):
            if cost < best:
                best, bounds[k] = cost, at
            cost += step * min(limit, max(-limit, log2[at] - middle))
