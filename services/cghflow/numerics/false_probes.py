"""Rows that look like measurements and are none: dead probes, and rows written twice."""

import numpy as np

from cghflow.model.arrays import Flags, Floats
from cghflow.model.chromosomes import run_bounds
from cghflow.model.profile import Profile
from cghflow.numerics.spread import median, thinned

_BY_CHANCE = 0.02  # per array: how many such runs dead probes must be expected to give
_FEW, _RARE = 10, 0.0025  # so many, or this share, do no harm and may be small deletions
_NO_SIGNAL = 2.5  # log2 below the rest: under a fifth of the DNA, which no loss of one copy gives


def false_probes(profile: Profile) -> dict[str, Flags]:
    """By reason, for the reasons that apply."""
    repeated = _repeated(profile)
    dead = np.zeros_like(repeated)
    rest = ~repeated if repeated.any() else slice(None)
    if repeated.size:
        dead[rest] = _dead(profile.log2[rest])
    return {name: rows for name, rows in (("repeated", repeated), ("dead", dead)) if rows.any()}


def _repeated(profile: Profile) -> Flags:
    """A row with the place and the value of another, which would count its noise twice."""
    follows = (np.diff(profile.position) == 0) & (np.diff(profile.chromosome) == 0)
    repeated = np.zeros(profile.log2.size, dtype=np.bool_)
    if not follows.any():
        return repeated
    tied = np.flatnonzero(np.append(follows, False) | np.append(False, follows))
    opens = np.append(True, ~follows[tied[:-1]])
    order = tied[np.lexsort((profile.log2[tied], np.cumsum(opens)))]
    repeated[order[1:]] = ~opens[1:] & (np.diff(profile.log2[order]) == 0)
    if not repeated.any():
        return repeated
    # Coarse values are often equal by chance, and then also between neighbouring places.
    by_chance = np.mean(np.append(np.diff(profile.log2)[~follows] == 0, True))
    return repeated & (repeated.sum() > max(0.5, 20 * by_chance) * follows.sum())


def _dead(log2: Floats) -> Flags:
    """Where lone probes without signal are common, those and the runs that they explain by chance.

    A longer run is a deletion.
    """
    low = log2 < median(thinned(log2)) - _NO_SIGNAL
    if low.sum() < max(_FEW, _RARE * low.size):
        return np.zeros_like(low)
    bounds = run_bounds(low.astype(np.int32))
    starts, sizes = bounds[:-1], np.diff(bounds)
    padded = np.concatenate(([np.inf], log2, [np.inf]))
    # Within a deletion that lies near the limit, probes cross it to and fro by small steps.
    fall = np.minimum(padded[starts], padded[bounds[1:] + 1]) - np.maximum.reduceat(log2, starts)
    sudden = low[starts] & (fall > _NO_SIGNAL / 2)
    share = np.sum(sudden & (sizes == 1)) / low.size
    return np.repeat(sudden & (low.size * share ** np.maximum(sizes, 2) > _BY_CHANCE), sizes)
