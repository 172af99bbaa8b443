"""Which breakpoints the data support, given the array's own noise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.jit import kernel
from cghflow.numerics.levels import LONE_LEVEL, PULL, levels, shared_levels
from cghflow.numerics.medians import prefix_sums
from cghflow.numerics.noise import WAVES_FROM, Noise, measure_noise, wave_reach
from cghflow.numerics.scatter import LEAST_SD, EvenScale, probe_sd

SUPPORTED = 4.0
"""The least z-score of a step that counts as more than noise."""
PLAUSIBLE = 2.5
"""The least z-score of a step for which there is other evidence."""
# The sd of waves, as shares of a probe's, under which the rival sets of steps are drawn up.
_RIVAL_WAVES = (0.0, 0.15, 0.3, 0.6, 1.2, 2.4)
_MOST_BINS = 8192


class Survey(NamedTuple):
    bounds: Integers
    """Of the segments between the clear steps."""
    noise: Noise
    scale: EvenScale
    values: Floats
    """The probes on that scale, which is also the noise's."""


def survey(profile: Profile, curve: Floats | None = None) -> Survey:
    """The clear steps of a smoother's curve, or of the probes themselves, and the noise between.

    Each needs the other, and measuring them by turns runs away: steps taken for waves hide more
    steps. So rival sets of steps are weighed, from all that white noise allows to next to none.
    """
    scale = EvenScale.of(profile, probe_sd(profile.log2))
    log2, ends = scale.even(profile.log2), profile.bounds()
    sd = probe_sd(log2)
    noise, marks = Noise(sd), np.zeros(log2.size + 1, dtype=np.bool_)
    marks[ends] = True
    _mark_steps(prefix_sums(log2 if curve is None else scale.even(curve)), ends, sd, marks)
    candidates = np.flatnonzero(marks)
    rival = finest = noise.merge_unsupported(
        candidates, levels(log2, candidates, sd), ends, PLAUSIBLE
    )
    rivals = {}
    for share in _RIVAL_WAVES if log2.size >= WAVES_FROM else [0.0]:
        rival = noise.with_waves(share).merge_unsupported(*rival, ends, SUPPORTED)
        rivals[rival[0].size] = rival
    best = min(rivals.values(), key=_description_length(log2, *rivals[max(rivals)], ends, noise))
    noise = measure_noise(log2, *best, noise)
    bounds, means = noise.merge_unsupported(*finest, ends, SUPPORTED)
    _relocate(log2, bounds, means, np.isin(bounds, ends), sd)
    return Survey(bounds, noise, scale, log2)


def _description_length(
    log2: Floats, finest: Integers, heights: Floats, ends: Integers, noise: Noise
) -> Callable[[tuple[Integers, Floats]], float]:
    """Of the probes, in nats, given some of the `finest` steps and waves of any spectrum.

    A step is cheap if it is sharp and lands on a level that other segments share; the crests of
    waves are neither. Beyond their reach, waves gain no more power.
    """
    sd, sizes = noise.sd, np.diff(finest)
    residuals = log2 - np.repeat(heights, sizes)
    edges = np.arange(0, log2.size + 1, 1 + log2.size // _MOST_BINS)
    sums = prefix_sums(np.clip(residuals, -PULL * sd, PULL * sd))[edges]

    def length(rival: tuple[Integers, Floats]) -> float:
        bounds, means = rival
        missed = heights - means[np.searchsorted(bounds, finest[:-1], "right") - 1]
        total, nats = sums + np.interp(edges, finest, prefix_sums(missed * sizes)), 0.0
        window, variance = 1, 0.0
        while 4 * window < total.size:  # each scale of Haar's basis has a variance of its own
            halves = total[window:] - total[:-window]
            seen = np.mean((halves[window:] - halves[:-window]) ** 2) / window + LEAST_SD**2
            if window * edges[1] <= wave_reach(log2.size):
                variance = seen
            nats += total.size / (4 * window) * (np.log(variance) + seen / variance)
            window *= 2
        inner = np.flatnonzero(~np.isin(bounds[1:-1], ends))
        # A weak step could lie anywhere nearby, so its place takes fewer digits.
        blur = 1 + 2 * (sd / np.diff(means)[inner]) ** 2
        nats += np.maximum(1 + np.log(log2.size / max(inner.size, 1) / blur), 1).sum()
        errors = sd / np.sqrt(np.diff(bounds))
        _, level = shared_levels(means, np.hypot(errors, noise.drift))
        others = np.maximum(np.bincount(level)[level] - 1, LONE_LEVEL)
        return float(nats + np.log(means.size / others).sum())

    return length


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
