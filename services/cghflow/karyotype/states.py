"""The allele-specific states that a region can be in, and the two signals that each gives.

Most of the tumour's cells have `major` and `minor` copies of the two alleles. In a subclone, one
allele may have a copy more or less, or have taken the other's place.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from cghflow.alleles.snps import Imbalance
from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.spread import weighted_median

_MOVES = {(1, 0): 1.0, (-1, 0): 1.0, (0, 1): 1.0, (0, -1): 1.0, (1, -1): 0.4, (-1, 1): 0.4}
_WANDERING = 0.22  # log2: no further
_BACKGROUND = 0.03  # copies that a probe sees where there is none


def wander(log2: Floats, error: Floats, imbalance: Imbalance, share: Floats) -> float:
    """How far the commonest state's level strays among its regions, beyond their errors.

    Long waves look like changes in the ratios alone, but leave the alleles as they are.
    """
    akin, apart = imbalance.akin(imbalance.spread), log2[:, None] - log2
    seed = np.argmax((share * akin * (np.abs(apart) < _WANDERING / 2)).sum(axis=1))
    own = akin[seed] & (np.abs(apart[seed]) < _WANDERING)
    off = np.abs(log2[own] - weighted_median(log2[own], share[own]))
    variance = (1.48 * weighted_median(off, share[own])) ** 2
    return max(variance - weighted_median(error[own], share[own]) ** 2, 0.015**2) ** 0.5


def blurred(
    change: Floats, error: Floats, imbalance: Imbalance, fault: float = 1.0
) -> tuple[Floats, Floats]:
    """How far a region's level and spread may lie from its state's.

    `change` is in log2 from the commonest level. No array answers every change quite as the model
    has it, least of all those halfway to LOH.
    """
    on_level = np.hypot(error, 0.11 * fault**0.5 * change)
    own = 0.003 + 0.08 * imbalance.spread * (1 - 1.6 * imbalance.spread)
    return on_level, np.hypot(imbalance.error, fault * own)


def states(most_copies: int) -> list[tuple[int, int]]:
    """Major and minor copies, by their total."""
    return [(n - minor, minor) for n in range(most_copies + 1) for minor in range(n // 2 + 1)]


class Mixtures(NamedTuple):
    """States with and without a subclone, by their mean copies."""

    total: Floats
    difference: Floats
    """Between the two alleles."""
    state: Integers
    step: Integers
    """0 if clonal, and else the subclone's share of the cells, in steps up to a half."""
    weight: Floats
    """It adds up to 1 for each state and step."""

    def spread(self, purity: Floats | float, noise: float) -> Floats:
        imbalance = (
            0.5 * purity * self.difference / (amount(purity, self.total) - _BACKGROUND + 1e-9)
        )
        return np.hypot(imbalance, noise)


def amount(purity: Floats | float, copies: Floats | float) -> Floats:
    """Of DNA, in copies a cell."""
    return np.asarray(purity * copies + 2 * (1 - purity) + _BACKGROUND)


@cache
def mixtures(most_copies: int, steps: int) -> Mixtures:
    rows: list[tuple[float, ...]] = []
    for state, (major, minor) in enumerate(states(most_copies)):
        rows.append((major + minor, major - minor, state, 0, 1.0))
        moves = {(a, b): w for (a, b), w in _MOVES.items() if min(major + a, minor + b) >= 0}
        if major == minor:  # the alleles cannot be told apart
            moves = {(a, b): w for (a, b), w in moves.items() if a > b}
        for (a, b), weight in moves.items():
            for step in range(1, steps + 1):
                share = min(step / steps / 2, 0.49)
                total, difference = major + minor + share * (a + b), major - minor + share * (a - b)
                rows.append((total, abs(difference), state, step, weight / sum(moves.values())))
    total, difference, which, steps_of, weights = np.array(sorted(rows)).T.copy()
    return Mixtures(total, difference, which.astype(np.int64), steps_of.astype(np.int64), weights)
