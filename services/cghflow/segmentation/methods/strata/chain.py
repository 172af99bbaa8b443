"""The hidden chain of strata: a level from a fixed list, which now and then jumps to another.

Both passes work with probabilities rather than their logarithms, and the noise density is a ratio
of polynomials, so that the loops over levels call no library function and vectorize.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel
from cghflow.numerics.noise import Noise

# The posterior is computed in blocks, so that its memory does not grow with the chromosome.
_BLOCK = 16_384
_MARGIN = 512
# What is kept per level lies in rows of one flat array, at constant offsets. The compiler then sees
# that they do not overlap and vectorizes, which is four times as fast.
_ROW, _ROWS = 200, 9  # no grid has as many as 200 levels
_LEVEL, _PRIOR, _LEAVE, _SCALE, _AHEAD, _BEHIND = range(0, 6 * _ROW, _ROW)
_SINCE, _FAST, _SLOW = range(6 * _ROW, _ROWS * _ROW, _ROW)  # in the search for the best path
_SEEN, _FORWARD, _LEFT = _SINCE, _FAST, _SLOW  # the same rows in the posterior


class Chain(Struct, frozen=True, kw_only=True):
    levels: Floats
    prior: Floats
    """Of each level, as the target of a jump."""
    start: Floats
    """Of each level, at either end of a chromosome."""
    leave: Floats
    """The chance of a jump from each level, over a gap of average length."""
    spread: Floats
    """What each level adds to the sd of a probe."""
    tail: float
    """The share of probes whose noise has heavy tails."""


def wave_filter(noise: Noise) -> Floats:
    """The steady Kalman filter of the waves.

    Two decays, two gains, the sd of a prediction's error, and the weight that turns the sum of a
    forward and a backward prediction into the best estimate from both sides.
    """
    (v1, a1), (v2, a2), *_ = (
        *((wave.variance, float(np.exp(-1 / wave.length))) for wave in noise.waves),
        (0.0, 0.0),
        (0.0, 0.0),
    )
    p11, p12, p22 = v1, 0.0, v2
    for _ in range(400 if noise.waves else 1):
        total = p11 + 2 * p12 + p22 + noise.sd**2
        g1, g2 = (p11 + p12) / total, (p22 + p12) / total
        p11 = a1 * a1 * (p11 - g1 * g1 * total - v1) + v1
        p12 = a1 * a2 * (p12 - g1 * g2 * total)
        p22 = a2 * a2 * (p22 - g2 * g2 * total - v2) + v2
    unexplained = (total - noise.sd**2) / (v1 + v2) if noise.waves else 0.0
    return np.array([a1, a2, g1, g2, total**0.5, 1 / (2 - unexplained)])


def best_path(log2: Floats, gaps: Floats, chain: Chain, waves: Floats) -> Integers:
    """The first probe of each segment on the likeliest path through one chromosome.

    Each level's best path carries its own estimate of the waves, so that a slow swell is followed
    and only a sudden, lasting change is worth a jump.
    """
    began = np.zeros(log2.size, dtype=np.int64)
    _viterbi(log2, gaps, *_table(chain, log2, waves[4]), chain.tail, waves, began)
    starts = [int(began[-1])]
    while starts[-1] > 0:
        starts.append(int(began[starts[-1] - 1]))
    return np.array(starts[::-1])


def posterior(log2: Floats, gaps: Floats, chain: Chain, sd: float) -> tuple[Floats, Floats]:
    """Each probe's expected level, and the chance of a jump just before it."""
    mean, jump = np.empty(log2.size), np.empty(log2.size)
    for first in range(0, log2.size, _BLOCK):
        span = slice(max(0, first - _MARGIN), first + _BLOCK + _MARGIN)
        table, count = _table(chain, log2[span], sd)
        forward = np.empty((log2[span].size, count), dtype=np.float32)
        out = np.zeros((2, log2[span].size))
        _forward_backward(log2[span], gaps[span], table, count, chain.tail, forward, out)
        inner = slice(first - span.start, first - span.start + _BLOCK)
        mean[first : first + _BLOCK], jump[first : first + _BLOCK] = out[:, inner]
    return mean, jump


def wave_estimate(residuals: Floats, waves: Floats) -> Floats:
    """The waves under each probe, as its neighbours on both sides show them."""
    estimate = np.zeros(residuals.size)
    _predict_waves(residuals, waves, estimate)
    return estimate


def _table(chain: Chain, log2: Floats, sd: float) -> tuple[Floats, int]:
    """The kernels' rows, for the levels that these probes reach, and the number of such levels.

    That number is made up to a multiple of 8, so that no loop ends in scalar steps.
    """
    low, high = np.searchsorted(chain.levels, (min(log2.min(), 0), max(log2.max(), 0)))
    low, high = max(int(low) - 1, 0), int(high) + 1
    low = max(low - (low - high) % 8, 0)
    used = slice(low, high + (low - high) % 8)
    scale = 1 / np.hypot(sd, chain.spread)
    # The weight at the far end makes a chromosome read the same both ways.
    ending = chain.start / chain.prior
    rows = np.array([chain.levels, chain.prior, chain.leave, scale, chain.start, ending])[:, used]
    table = np.zeros((_ROWS, _ROW))
    table[: len(rows), : rows.shape[1]] = rows
    return table.ravel(), rows.shape[1]


@kernel
def _density(z: float, tail: float) -> float:
    """Student's t on 31 degrees of freedom, which is nearly Gaussian, mixed with t on 3."""
    square = z * z
    core = 1 + square * (1 / 29)
    core *= core
    core *= core
    core *= core
    core *= core
    wide = 1 + square * (1 / 4)
    wide *= wide
    return ((1 - tail) * wide + 0.78 * tail * core) / (core * wide)


@kernel
def _viterbi(
    log2: Floats, gaps: Floats, t: Floats, count: int, tail: float, waves: Floats, began: Integers
) -> None:
    """`began[i]` is where the segment starts that is best left after probe i."""
    a1, a2, g1, g2, limit = waves[0], waves[1], waves[2], waves[3], 2.5 * waves[4]
    source, norm, entry, gap = 0, 1.0, 0.0, 0.0
    for i in range(log2.size):
        value, from_fast, from_slow, here = log2[i], t[_FAST + source], t[_SLOW + source], float(i)
        for k in range(count):
            stay = t[_AHEAD + k] * norm * max(1 - gap * t[_LEAVE + k], 0.5)
            jump = entry * t[_PRIOR + k]
            fast, slow, since, scale = t[_FAST + k], t[_SLOW + k], t[_SINCE + k], t[_SCALE + k]
            if jump > stay:
                stay, fast, slow, since = jump, from_fast, from_slow, here
            error = value - t[_LEVEL + k] - fast - slow
            t[_AHEAD + k] = stay * scale * _density(error * scale, tail)
            error = min(limit, max(-limit, error))
            t[_FAST + k] = a1 * (fast + g1 * error)
            t[_SLOW + k] = a2 * (slow + g2 * error)
            t[_SINCE + k] = since
        exits = _LEAVE if i + 1 < log2.size else _BEHIND
        best = 0.0
        for k in range(count):
            if t[_AHEAD + k] * t[exits + k] > best:
                best, source = t[_AHEAD + k] * t[exits + k], k
        began[i] = int(t[_SINCE + source])
        gap = gaps[min(i + 1, log2.size - 1)]
        norm, entry = 1 / best, min(gap, 0.5 / t[_LEAVE + source])


@kernel
def _forward_backward(
    log2: Floats,
    gaps: Floats,
    t: Floats,
    count: int,
    tail: float,
    forward: NDArray[np.float32],
    out: Floats,
) -> None:
    last = log2.size - 1
    for i in range(last + 1):
        value, gap = log2[i], gaps[min(i + 1, last)]
        for k in range(count):
            scale = t[_SCALE + k]
            t[_SEEN + k] = t[_AHEAD + k] * scale * _density((value - t[_LEVEL + k]) * scale, tail)
        total, leaving = 0.0, 0.0
        for k in range(count):
            total += t[_SEEN + k]
            leaving += t[_SEEN + k] * min(gap * t[_LEAVE + k], 0.5)
        norm = 1 / total
        for k in range(count):
            seen = t[_SEEN + k] * norm
            t[_AHEAD + k] = (
                seen * max(1 - gap * t[_LEAVE + k], 0.5) + leaving * norm * t[_PRIOR + k]
            )
        # A loop that touches a second array stays apart, or the others would not vectorize.
        for k in range(count):
            forward[i, k] = t[_SEEN + k] * norm + 1e-30
    landing, gap, norm = 0.0, 0.0, 1.0
    for i in range(last, -1, -1):
        value = log2[i]
        for k in range(count):
            t[_FORWARD + k] = forward[i, k]
        for k in range(count):
            chance, scale = min(gap * t[_LEAVE + k], 0.5), t[_SCALE + k]
            later = t[_BEHIND + k] * norm * (1 - chance) + landing * chance
            t[_SEEN + k], t[_LEFT + k] = t[_FORWARD + k] * later, t[_FORWARD + k] * chance
            t[_BEHIND + k] = later * scale * _density((value - t[_LEVEL + k]) * scale, tail)
        total, mean, jumped, arriving = 0.0, 0.0, 0.0, 0.0
        for k in range(count):
            total += t[_SEEN + k]
            mean += t[_SEEN + k] * t[_LEVEL + k]
            jumped += t[_LEFT + k]
            arriving += t[_BEHIND + k] * t[_PRIOR + k]
        out[0, i] = mean / total
        if i < last:
            out[1, i + 1] = jumped / total
        landing, gap, norm = 1.0, gaps[i], 1 / arriving


@kernel
def _predict_waves(residuals: Floats, waves: Floats, estimate: Floats) -> None:
    a1, a2, g1, g2, limit, weight = waves[0], waves[1], waves[2], waves[3], 2.5 * waves[4], waves[5]
    for direction in range(2):
        fast, slow = 0.0, 0.0
        for step in range(residuals.size):
            i = residuals.size - 1 - step if direction else step
            estimate[i] += weight * (fast + slow)
            error = min(limit, max(-limit, residuals[i] - fast - slow))
            fast, slow = a1 * (fast + g1 * error), a2 * (slow + g2 * error)
