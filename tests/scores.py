"""Found breakpoints against true ones."""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Integers
from cghflow.model.profile import Profile


class BreakpointErrors(NamedTuple):
    missed: int
    false: int


def breakpoint_errors(
    profile: Profile, bounds: Integers, true: Integers, tolerance: int = 5
) -> BreakpointErrors:
    """Pair segment bounds one to one with true breakpoints at most `tolerance` probes away."""
    found = np.setdiff1d(bounds, profile.bounds())
    paired = i = j = 0
    while i < found.size and j < true.size:
        same = profile.chromosome[found[i]] == profile.chromosome[true[j]]
        if same and abs(found[i] - true[j]) <= tolerance:
            paired, i, j = paired + 1, i + 1, j + 1
        elif found[i] < true[j]:
            i += 1
        else:
            j += 1
    return BreakpointErrors(true.size - paired, found.size - paired)


def share_found(wanted, found, within=2):
    """The share of the `wanted` breakpoints that have one of `found` nearby."""
    if len(wanted) == 0 or len(found) == 0:
        return float(len(wanted) == 0)
    before, after = np.searchsorted(found, [wanted - within, wanted + within + 1])
    return float(np.mean(after > before))
