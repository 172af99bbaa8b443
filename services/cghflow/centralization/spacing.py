"""Which level is unchanged DNA, judged by what each choice makes of the other levels.

With the baseline at two copies, `n` copies lie at `log2(1 + response * (n - 2) / 2)`. The response
is at most 1: normal cells and the array itself only ever compress ratios. A choice costs, per share
of the genome, roughly the negative log of how usual the implied copy number is.

Of two levels that fit either way, the lower is the baseline from 46% of the genome up, which is
about the paper's rule. A rarer one needs evidence: a level below it, or tetrasomies.
"""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats

_RESPONSES = np.linspace(0.2, 1.0, 81)[:, None]
# Losses are rarer than gains, no cell lives without a large part of its genome, and nothing lies
# below zero copies.
_COPIES = np.array([-1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 8.0])
_COST = np.array([14.0, 10.0, 0.8, 0.0, 0.6, 1.5, 2.2, 3.0])
_SUBCLONE_COST = 1.5
"""The most that a level pays for lying between whole copy numbers."""
_SKIPPED_STEP_COST = 2.0
"""For higher gains beyond the share of single gains: they suggest that the baseline is a loss."""
_SMALL_BASELINE_COST = 0.3
# Two levels are evidence by being there at all, in full from these shares on.
_NULLISOMY_COST, _BEYOND_FOCAL = 0.25, 0.004
"""A tumour's homozygous deletions add up to a few Mb, and not to 12."""
_TETRASOMY_CREDIT, _SMALLEST_CHROMOSOME = 0.2, 0.015
"""A tumour that has gained many chromosomes once has gained a few twice, and fewer still thrice."""
_LEAST_SHARE = 0.1
_RIVAL_SHARE = 0.25
_NEARLY_AS_COMMON = 0.55
"""Even beside the ten largest chromosomes, all lost, the rest is more than this."""
_CLOSE, _MARGIN, _MARGIN_IF_COMMON = 0.25, 0.4, 0.75


class Choice(NamedTuple):
    level: int
    rivals: list[int]
    """Other plausible levels, the best first. The commonest level always is one."""
    close: bool
    """A rival is nearly as good, or nearly as common."""


def choose_level(height: Floats, share: Floats) -> Choice:
    candidates = np.flatnonzero(share >= min(_LEAST_SHARE, share.max() / 2)).tolist()
    cost = {
        level: _cost(height - height[level], share) - _SMALL_BASELINE_COST * np.log(share[level])
        for level in candidates
    }
    best, *others = sorted(candidates, key=cost.__getitem__)

    def is_close(level: int) -> bool:
        margin = _MARGIN_IF_COMMON if share[level] > _NEARLY_AS_COMMON * share[best] else _CLOSE
        return bool(level == np.argmax(share) or cost[level] - cost[best] < margin)

    def is_plausible(level: int) -> bool:
        excess = cost[level] - cost[best]
        if share[level] > min(_RIVAL_SHARE, _NEARLY_AS_COMMON * share[best]):
            return is_close(level) or bool(excess < _MARGIN)
        return bool(excess < _CLOSE / 2)

    rivals = [level for level in others if is_plausible(level)]
    return Choice(best, rivals, any(map(is_close, rivals)))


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
    absent = _presence((share * (whole == 0)).sum(axis=1), _BEYOND_FOCAL)
    twice = (share * ((whole == 4) & (misfit < _SUBCLONE_COST))).sum(axis=1)
    tapering = (single > twice) & (twice > 2 * (share * (whole > 4)).sum(axis=1))
    credit = _TETRASOMY_CREDIT * tapering * _presence(twice, _SMALLEST_CHROMOSOME)
    return float(np.min((share * cost).sum(axis=1) + skipped + _NULLISOMY_COST * absent - credit))


def _presence(share: Floats, full: float) -> Floats:
    return np.minimum(share / full, 1) ** 2
