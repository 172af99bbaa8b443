"""What chance alone gives, computed exactly: no permutations, so no seed and no floor on p."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats, Integers

# Smaller probabilities are dropped, which keeps the distributions short.
SMALLEST = 1e-100


class _Sum(NamedTuple):
    """Of some samples' heights, indexed by its value."""

    chance: Floats
    """Of that value at one place."""
    crossings: Floats
    """The expected number of steps from below that value up to it or beyond."""


def chance_peaks(profiles: Iterable[tuple[Integers, Floats]], score: int) -> float:
    """The expected number of stretches where the summed heights reach `score` by chance.

    Each profile, the heights of its tiles and their shares of the chromosome, is turned round the
    chromosome by its own uniform shift. A stretch begins where one profile steps up and the
    others' sum lifts that step across `score`, so the count is a sum of convolutions.
    """
    sums = [_single(heights, shares) for heights, shares in profiles]
    # Adding in pairs keeps most convolutions short; one by one takes quadratic time.
    while len(sums) > 1:
        pairs = zip(sums[::2], sums[1::2], strict=False)
        sums = [_added(*pair, score) for pair in pairs] + sums[len(sums) // 2 * 2 :]
    chance, crossings = sums[0]
    expected = max(float(crossings[score : score + 1].sum()), SMALLEST)
    # A sum that seldom falls below `score` seldom crosses it either.
    above = 1 - float(chance[:score].sum())
    return max(expected, above) if above > 1e-6 else expected


def _single(heights: Integers, shares: Floats) -> _Sum:
    chance = np.bincount(heights, shares).astype(np.float64)
    previous = np.concatenate((heights[-1:], heights[:-1]))
    up = heights > previous
    begun, ended = (np.bincount(h[up] + 1, minlength=chance.size + 1) for h in (previous, heights))
    return _Sum(chance, (begun - ended).cumsum(dtype=np.float64)[:-1])


def _added(first: _Sum, second: _Sum, score: int) -> _Sum:
    """Only up to `score`: larger sums have no bearing on smaller ones."""
    chance = np.convolve(first.chance, second.chance)[: score + 1]
    crossings = np.convolve(first.crossings, second.chance)[: score + 1]
    crossings += np.convolve(first.chance, second.crossings)[: score + 1]
    kept = chance.size - int(np.argmax((chance + crossings)[::-1] > SMALLEST))
    return _Sum(chance[:kept], crossings[:kept])


def chance_count(rates: Floats, count: int) -> float:
    """The probability that at least `count` independent events of these rates happen."""
    chance = np.ones(1)
    for rate in rates[rates > 0].tolist():
        chance = np.convolve(chance, (1 - rate, rate))
    return float(np.clip(chance[count:].sum(), SMALLEST, 1))
