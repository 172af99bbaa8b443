"""The kernel that merges neighbouring segments, and the variance that waves give their means."""

import numpy as np
from numba.extending import register_jitable

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.numerics.jit import kernel

_CHANCE_PAIRS = 0.1  # per array: two outliers side by side, as far out as the pair in question
# Probes answer a change more strongly in some regions than in others: by up to this share of its
# level, as dilution series show. Beyond a gain of about one copy, that grows no more.
_RESPONSE, _SATURATED = 0.5, 0.45
_PULL = 6.0  # in sd: how far a merged outlier can draw its segment's mean towards itself


@register_jitable
def wave_share(span: Floats | float) -> Floats:
    """Of a wave's variance, what is left in its mean over `span` correlation lengths."""
    return 2 * (span + np.expm1(-span)) / span**2


@register_jitable
def step_share(left: Floats | float, right: Floats | float) -> Floats:
    """And in the difference between two such means, side by side."""
    covariance = np.expm1(-left) * np.expm1(-right) / (left * right)
    return wave_share(left) + wave_share(right) - 2 * covariance


@kernel
def merge(
    bounds: Integers,
    means: Floats,
    movable: Flags,
    sd: float,
    drift: float,
    waves: Floats,
    tables: Floats,
    reach: float,
    threshold: float,
) -> int:
    """In place; returns how many segments are left. Each round merges the locally weakest steps.

    `tables` has rows of deviations, their Gaussian equivalents and the shares beyond them.
    A step's height counts only as far as it is rare for one probe, so a run of a few outliers is
    no segment. One probe never is, and two only if the array's outliers would not pair up so.
    """
    count, probes = means.size, bounds[-1]
    z = np.full(count + 1, -1.0)  # of the step at each bound; negative where still to be found
    while True:
        for k in range(count + 1):
            if not movable[k]:
                z[k] = np.inf
            if z[k] >= 0:
                continue
            left, right = bounds[k] - bounds[k - 1], bounds[k + 1] - bounds[k]
            before, after, shorter = means[k - 1], means[k], min(left, right)
            # Were there no step, the shorter side would be a deviation from the longer.
            deviation = after - before if right <= left else before - after
            variance = sd * sd * (1 / left + 1 / right) + (drift / 2) ** 2
            for w in range(waves.shape[0]):
                variance += waves[w, 0] * step_share(left / waves[w, 1], right / waves[w, 1])
            common = max(-max(before, after), min(before, after, _SATURATED))
            if reach > 0 and common > 0:
                response = _RESPONSE / threshold * common
                variance += response**2 * step_share(left / reach, right / reach)
            z[k] = abs(_looked_up(deviation, tables, 1)) / np.sqrt(variance)
            pairs = probes * _looked_up(deviation, tables, 2) ** 2 if shorter == 2 else 0.0
            if shorter == 1 or pairs > _CHANCE_PAIRS:
                z[k] *= threshold / (z[k] + threshold)
        kept, behind, merged = 1, np.inf, False
        for k in range(1, count):
            score = z[k]
            if score < threshold and score <= min(behind, z[k + 1]) and not merged:
                left, right = bounds[k] - bounds[kept - 1], bounds[k + 1] - bounds[k]
                base, other = means[kept - 1], means[k]
                if right > left:
                    base, other = other, base
                pull = min(max(other - base, -_PULL * sd), _PULL * sd)
                means[kept - 1] = base + pull * min(left, right) / (left + right)
                z[kept - 1], merged = -1.0, True
            else:
                bounds[kept], means[kept], movable[kept] = bounds[k], means[k], movable[k]
                z[kept], merged = -1.0 if merged else score, False
                kept += 1
            behind = score
        if kept == count:
            return count
        bounds[kept], movable[kept], count = probes, False, kept


@kernel
def _looked_up(deviation: float, tables: Floats, row: int) -> float:
    """As `np.interp`, which allocates."""
    low, high = 0, tables.shape[1] - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if tables[0, middle] <= deviation else (low, middle)
    share = (deviation - tables[0, low]) / (tables[0, high] - tables[0, low])
    return tables[row, low] + min(max(share, 0.0), 1.0) * (tables[row, high] - tables[row, low])
