"""A robust local straight line through each probe's neighbours (Cleveland 1979).

Probes count as equally spaced. The curve is that of R's `lowess` with `delta = 0`.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile
from cghflow.numerics.jit import kernel
from cghflow.numerics.threads import over_chromosomes
from cghflow.segmentation.method import Context, Estimate, MethodParameters

# Sums for this many probes stay in the first-level cache.
_BLOCK = 512


class Parameters(MethodParameters, frozen=True):
    window: Annotated[int, Meta(ge=2, le=1000, description="Probes in each local fit.")] = 10
    rounds: Annotated[
        int, Meta(ge=0, le=20, description="Refits that weigh outliers down; 0 for none.")
    ] = 3


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    fitted = profile.log2.copy()
    over_chromosomes(
        lambda span: _smooth(profile.log2[span], parameters, fitted[span]), profile.bounds()
    )
    return Estimate(fitted=fitted)


def _smooth(log2: Floats, parameters: Parameters, fitted: Floats) -> None:
    if log2.size < 2:
        return
    window = min(parameters.window, log2.size)
    trust, error, middle = np.ones(log2.size), np.empty(log2.size), log2.size // 2
    _local_lines(log2, trust, window, fitted)
    for _ in range(parameters.rounds):
        np.abs(np.subtract(log2, fitted, out=error), out=error)
        # The spent weights lend their memory to the median, which one partition gives.
        trust[:] = error
        trust.partition(middle)
        limit = 3 * (trust[middle] + trust[: log2.size - middle].max())
        if limit <= 1e-7 * error.sum() / error.size:
            break
        _biweights(error, limit, trust)
        _local_lines(log2, trust, window, fitted)


@kernel
def _biweights(error: Floats, limit: float, trust: Floats) -> None:
    scale = 1 / limit
    for i in range(error.size):
        share = error[i] * scale
        weight = 1.0 if share <= 0.001 else (1 - share * share) ** 2
        trust[i] = 0.0 if share > 0.999 else weight


@kernel
def _local_lines(log2: Floats, trust: Floats, window: int, fitted: Floats) -> None:
    """Fit blocks of probes whose windows have one shape, so that the inner loops vectorize."""
    size, half = log2.size, window // 2
    least_variance = (0.001 * (size - 1)) ** 2
    sums = np.empty((5, _BLOCK))
    mass, total, moment, inertia, cross = sums[0], sums[1], sums[2], sums[3], sums[4]
    start = 0
    while start < size:
        count = min(_BLOCK, size - half - start) if half <= start < size - half else 1
        reach = max(half, window - 1 - start, window - size + start)
        sloped = reach * reach > least_variance
        for i in range(count):
            mass[i] = total[i] = moment[i] = inertia[i] = cross[i] = 0.0
        for offset in range(max(1 - reach, -start), min(reach, size - start)):
            nearness = (1 - (abs(offset) / reach) ** 3) ** 3
            values, weights = log2[start + offset :], trust[start + offset :]
            for i in range(count):
                weight = nearness * weights[i]
                mass[i] += weight
                total[i] += weight * values[i]
            if sloped:
                for i in range(count):
                    lever = nearness * offset * weights[i]
                    moment[i] += lever
                    inertia[i] += lever * offset
                    cross[i] += lever * values[i]
        values, curve = log2[start:], fitted[start:]
        for i in range(count):
            curve[i] = total[i] / mass[i] if mass[i] > 0 else values[i]
        if sloped:
            for i in range(count):
                centre = moment[i] / mass[i]
                variance = inertia[i] / mass[i] - centre * centre
                if variance > least_variance:
                    curve[i] -= centre * (cross[i] / mass[i] - centre * curve[i]) / variance
        start += count
