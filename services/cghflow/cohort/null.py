"""What chance alone gives, computed exactly: no permutations, so no seed and no floor on p."""

from collections.abc import Iterable

import numpy as np

from cghflow.model.arrays import Floats, Integers

# Smaller probabilities are dropped, which keeps the distributions short.
SMALLEST = 1e-100


def chance_peaks(profiles: Iterable[tuple[Integers, Floats]], score: int) -> float:
    """The expected number of stretches where the summed heights reach `score` by chance.

    Each profile, the heights of its tiles and their shares of the chromosome, is turned round the
    chromosome by its own uniform shift. A stretch begins where one profile steps up and the
    others' sum lifts that step across `score`, so the count is a sum of convolutions.
    """
    chance = np.ones(1)  # of each sum at one place
    crossings = np.zeros(1)  # expected steps from below each sum up to it or beyond
    for heights, shares in profiles:
        own = np.bincount(heights, shares)
        previous = np.roll(heights, 1)
        up = heights > previous
        size = own.size + 1
        steps = np.cumsum(
            np.bincount(previous[up] + 1, minlength=size)
            - np.bincount(heights[up] + 1, minlength=size)
        )[:-1]
        crossings = np.convolve(crossings, own) + np.convolve(chance, steps)
        chance = np.convolve(chance, own)
        kept = np.flatnonzero(chance + crossings > SMALLEST)[-1] + 1
        chance, crossings = chance[:kept], crossings[:kept]
    # A sum that seldom falls below `score` seldom crosses it either.
    return float(max(crossings[score:].max(initial=SMALLEST), chance[score:].sum()))


def chance_count(rates: Floats, count: int) -> float:
    """The probability that at least `count` independent events of these rates happen."""
    chance = np.ones(1)
    for rate in rates[rates > 0].tolist():
        chance = np.convolve(chance, (1 - rate, rate))
    return float(np.clip(chance[count:].sum(), SMALLEST, 1))


def q_values(expected: Floats) -> Floats:
    """Benjamini and Hochberg's, from how many results as strong as each chance would give."""
    order = np.argsort(expected, kind="stable")
    rates = expected[order] / np.arange(1, expected.size + 1)
    q = np.empty(expected.size)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return np.minimum(q, 1)
