"""The hidden chain of strata: a level from a fixed list, which now and then jumps to another.

Both passes work with probabilities rather than their logarithms, and the noise density is a ratio
of polynomials, so that the loops over levels call no library function and vectorize.
"""

import numpy as np
from msgspec import Struct

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel
from cghflow.numerics.noise import Noise

# The posterior is computed in blocks, so that its memory does not grow with the chromosome.
_BLOCK = 16_384
_MARGIN = 512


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


def best_path(log2: Floats, gaps: Floats, chain: Chain, waves: Floats, sd: float) -> Integers:
    """The first probe of each segment on the likeliest path through one chromosome.

    Each level's best path carries its own estimate of the waves, so that a slow swell is followed
    and only a sudden, lasting change is worth a jump.
    """
    began = np.zeros(log2.size, dtype=np.int64)
    work = np.zeros((4, chain.levels.size))
    work[0] = chain.start
    _viterbi(log2, gaps, _table(chain, sd), chain.tail, waves, work, began)
    starts = [int(began[-1])]
    while starts[-1] > 0:
        starts.append(int(began[starts[-1] - 1]))
    return np.array(starts[::-1])


def posterior(log2: Floats, gaps: Floats, chain: Chain, sd: float) -> tuple[Floats, Floats]:
    """Each probe's expected level, and the chance of a jump just before it."""
    table = _table(chain, sd)
    mean, jump = np.empty(log2.size), np.empty(log2.size)
    rows = min(log2.size, _BLOCK + 2 * _MARGIN)
    forward = np.empty((rows, chain.levels.size), dtype=np.float32)
    for first in range(0, log2.size, _BLOCK):
        span = slice(max(0, first - _MARGIN), first + _BLOCK + _MARGIN)
        out = np.zeros((2, log2[span].size))
        work = np.array([chain.start, table[4], chain.prior])
        _forward_backward(log2[span], gaps[span], table, chain.tail, work, forward, out)
        inner = slice(first - span.start, first - span.start + _BLOCK)
        mean[first : first + _BLOCK], jump[first : first + _BLOCK] = out[:, inner]
    return mean, jump


def wave_estimate(residuals: Floats, waves: Floats) -> Floats:
    """The waves under each probe, as its neighbours on both sides show them."""
    estimate = np.zeros(residuals.size)
    _predict_waves(residuals, waves, estimate)
    return estimate


def _table(chain: Chain, sd: float) -> Floats:
    """What the kernels need of each level. The last row makes a chromosome's two ends alike."""
    scale = 1 / np.hypot(sd, chain.spread)
    return np.array([chain.levels, chain.prior, chain.leave, scale, chain.start / chain.prior])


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
    log2: Floats,
    gaps: Floats,
    table: Floats,
    tail: float,
    waves: Floats,
    work: Floats,
    began: Integers,
) -> None:
    """`began[i]` is where the segment starts that is best left after probe i."""
    levels, prior, leave, scale, ending = table[0], table[1], table[2], table[3], table[4]
    score, since, fast, slow = work[0], work[1], work[2], work[3]
    a1, a2, g1, g2, limit = waves[0], waves[1], waves[2], waves[3], 2.5 * waves[4]
    source, norm, entry, gap = 0, 1.0, 0.0, 0.0
    for i in range(log2.size):
        value, from_fast, from_slow, here = log2[i], fast[source], slow[source], float(i)
        for k in range(levels.size):
            stay = score[k] * norm * max(1 - gap * leave[k], 0.5)
            jump = entry * prior[k]
            jumped = jump > stay
            w1 = from_fast if jumped else fast[k]
            w2 = from_slow if jumped else slow[k]
            since[k] = here if jumped else since[k]
            error = value - levels[k] - w1 - w2
            score[k] = max(jump, stay) * scale[k] * _density(error * scale[k], tail)
            error = min(limit, max(-limit, error))
            fast[k] = a1 * (w1 + g1 * error)
            slow[k] = a2 * (w2 + g2 * error)
        exits = leave if i + 1 < log2.size else ending
        best = 0.0
        for k in range(levels.size):
            if score[k] * exits[k] > best:
                best, source = score[k] * exits[k], k
        began[i] = int(since[source])
        gap = gaps[min(i + 1, log2.size - 1)]
        norm, entry = 1 / best, min(gap, 0.5 / leave[source])


@kernel
def _forward_backward(
    log2: Floats,
    gaps: Floats,
    table: Floats,
    tail: float,
    work: Floats,
    forward: Floats,
    out: Floats,
) -> None:
    levels, prior, leave, scale = table[0], table[1], table[2], table[3]
    ahead, behind, seen = work[0], work[1], work[2]
    last = log2.size - 1
    for i in range(last + 1):
        value, gap = log2[i], gaps[min(i + 1, last)]
        for k in range(levels.size):
            seen[k] = ahead[k] * scale[k] * _density((value - levels[k]) * scale[k], tail)
        total, leaving = 0.0, 0.0
        for k in range(levels.size):
            total += seen[k]
            leaving += seen[k] * min(gap * leave[k], 0.5)
        norm = 1 / total
        for k in range(levels.size):
            forward[i, k] = seen[k] * norm + 1e-30
            ahead[k] = (seen[k] * (1 - min(gap * leave[k], 0.5)) + leaving * prior[k]) * norm
    landing, gap = 0.0, 0.0
    for i in range(last, -1, -1):
        value = log2[i]
        for k in range(levels.size):
            seen[k] = scale[k] * _density((value - levels[k]) * scale[k], tail)
        total, mean, jumped, arriving = 0.0, 0.0, 0.0, 0.0
        for k in range(levels.size):
            chance = min(gap * leave[k], 0.5)
            later = behind[k] * (1 - chance) + landing * chance
            total += forward[i, k] * later
            mean += forward[i, k] * later * levels[k]
            jumped += forward[i, k] * chance
            behind[k] = later * seen[k]
            arriving += behind[k] * prior[k]
        out[0, i] = mean / total
        if i < last:
            out[1, i + 1] = jumped * landing / total
        norm = 1 / arriving
        for k in range(levels.size):
            behind[k] *= norm
        landing, gap = 1.0, gaps[i]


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
