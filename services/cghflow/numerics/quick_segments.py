"""A rough segmentation in linear time, for steps that need copy-number levels and not calls."""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.fit import Segments
from cghflow.numerics.jit import kernel
from cghflow.numerics.medians import moving_median, quantiles

LEAST_STEP = 0.08
_OUTLIER_SDS = 2.5
_NOISE_FLOOR = 1e-4
_NOISE_PROBES = 30_000


def quick_segments(log2: Floats, bounds: Integers, least_step: float = LEAST_STEP) -> Segments:
    """Merge neighbours from the bottom up until every remaining step is significant.

    Outliers are first pulled in towards a moving median, so events of one or two probes are not
    seen. Steps below `least_step` are merged however long the segments: they are waves.
    """
    if log2.size == 0:
        return Segments(bounds, np.empty(0))
    noise = _neighbour_noise(log2)
    local = moving_median(log2, bounds, 5)
    sums = np.clip(log2 - local, -_OUTLIER_SDS * noise, _OUTLIER_SDS * noise)
    sums += local
    sizes = np.ones(log2.size)
    limit = 2 * np.log(log2.size) + 4
    found = _merge(sums, sizes, bounds, limit * noise**2, least_step**2)
    sizes = sizes[:found]
    return Segments(np.append(0, np.cumsum(sizes)).astype(np.int64), sums[:found] / sizes)


def probe_levels(segments: Segments) -> Floats:
    """Each probe's segment mean."""
    return np.repeat(segments.mean, np.diff(segments.bounds))


def _neighbour_noise(log2: Floats) -> float:
    """From the upper part of the differences, which rounding and repeated values leave intact."""
    if log2.size < 2:
        return _NOISE_FLOOR
    stride = 1 + log2.size // _NOISE_PROBES
    steps = np.abs(log2[1::stride] - log2[:-1:stride])
    return max(float(quantiles(steps, 0.75)[0]) / (1.1503 * np.sqrt(2)), _NOISE_FLOOR)


@kernel
def _merge(sums: Floats, sizes: Floats, bounds: Integers, limit: float, least: float) -> int:
    """Compact `sums` and `sizes` into segments, in place, and return how many there are.

    The tolerance rises over the sweeps, which approximates merging the closest pair first.
    """
    found = 0
    for run in range(bounds.size - 1):
        first, stop = bounds[run], bounds[run + 1]
        share = 1 / 32
        while True:
            top = found
            sums[top], sizes[top] = sums[first], sizes[first]
            for item in range(first + 1, stop):
                left, right = sizes[top], sizes[item]
                scaled_step = sums[top] * right - sums[item] * left
                allowed = left * right * (limit * (left + right) + least * left * right)
                if scaled_step * scaled_step < share * allowed:
                    sums[top] += sums[item]
                    sizes[top] += right
                else:
                    top += 1
                    sums[top], sizes[top] = sums[item], right
            settled = top + 1 - found == stop - first
            first, stop = found, top + 1
            if settled and share == 1:
                break
            share = min(1.0, share * 1.5)
        found = stop
    return found
