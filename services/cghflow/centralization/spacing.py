"""Which level is unchanged DNA, judged by what each choice makes of the other levels.

With the baseline at two copies, `n` copies lie at `log2(1 + response * (n - 2) / 2)`. The response
is at most 1: normal cells and the array itself only ever compress ratios. A choice costs, per share
of the genome, roughly the negative log of how usual the implied copy number is.
"""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats

_RESPONSES = np.linspace(0.2, 1.0, 81)[:, None]
# Losses are rarer than gains, no cell lives without a large part of its genome, and nothing lies
# below zero copies. With two levels only, the lower is the baseline from 38% of the genome up.
_COPIES = np.array([-1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 8.0])
_COST = np.array([14.0, 10.0, 1.4, 0.0, 0.6, 1.5, 2.2, 3.0])
_SUBCLONE_COST = 1.5
"""The most that a level pays for lying between whole copy numbers."""
_SKIPPED_STEP_COST = 2.0
"""For higher gains beyond the share of single gains: they suggest that the baseline is a loss."""
_SMALL_BASELINE_COST = 0.3
_LEAST_SHARE = 0.1
_RIVAL_SHARE = 0.25
# The costs lean towards the lower of two levels, so doubt reaches further upwards.
_MARGIN_ABOVE, _MARGIN_BELOW, _CLOSE = 1.0, 0.35, 0.25


class Choice(NamedTuple):
    level: int
    rivals: list[int]
    """Other plausible levels, the best first."""
    close: bool
    """A rival is nearly as good, or nearly as common."""


def choose_level(height: Floats, share: Floats) -> Choice:
    candidates = np.flatnonzero(share >= min(_LEAST_SHARE, share.max() / 2)).tolist()
    cost = {
        level: _cost(height - height[level], share) - _SMALL_BASELINE_COST * np.log(share[level])
        for level in candidates
    }
    best, *others = sorted(candidates, key=cost.__getitem__)

    def plausible(level: int) -> bool:
        excess = cost[level] - cost[best]
        margin = _MARGIN_ABOVE if height[level] > height[best] else _MARGIN_BELOW
        large = share[level] >= min(_RIVAL_SHARE, 0.75 * share[best])
        return bool(excess < _CLOSE / 2 or (large and excess < margin))

    rivals = [level for level in others if plausible(level)]
    close = (cost[r] - cost[best] < _CLOSE or share[r] > 0.75 * share[best] for r in rivals)
    return Choice(best, rivals, any(close))


def _cost(log2: Floats, share: Floats) -> float:
    """Of the levels at `log2` from the baseline, under the response that suits them best."""
    copies = 2 + 2 * (2**log2 - 1) / _RESPONSES
    whole = np.maximum(np.rint(copies), 0)
    expected = np.log2(np.maximum(1 + _RESPONSES * (whole - 2) / 2, 0.05))
    misfit = 0.5 * ((log2 - expected) / (0.03 + 0.04 * np.abs(log2))) ** 2
    cost = np.interp(copies, _COPIES, _COST) + np.minimum(misfit, _SUBCLONE_COST)
    higher = (share * np.clip((copies - 3.05) / 0.15, 0, 1)).sum(axis=1)
    single = (share * (copies > 2.5)).sum(axis=1) - higher
    skipped = _SKIPPED_STEP_COST * np.maximum(higher - single, 0)
    return float(np.min((share * cost).sum(axis=1) + skipped))
