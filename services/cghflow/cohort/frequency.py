"""How many samples are gained and lost at each place."""

from typing import NamedTuple

import numpy as np

from cghflow.cohort.tiles import Tiles, pile_up
from cghflow.model.arrays import Flags, Floats, Integers


class Frequency(NamedTuple):
    """Of one chromosome. Cell k is `edges[k]:edges[k + 1]`, 0-based and half-open."""

    edges: Integers
    gained: Floats
    lost: Floats
    assessed: int
    """The samples that have the chromosome."""


def frequencies(tiles: dict[int, Tiles], chosen: Flags) -> dict[int, Frequency]:
    """Among the chosen samples."""
    found = {}
    for code, on in tiles.items():
        rows = chosen[on.sample]
        start, stop, level = on.start[rows], on.stop[rows], on.level[rows]
        if not rows.any():
            continue
        edges = np.union1d(start, stop)
        gained, lost = (pile_up(edges, start[side], stop[side]) for side in (level > 0, level < 0))
        new = np.append(True, (np.diff(gained) != 0) | (np.diff(lost) != 0))
        assessed = np.unique(on.sample[rows]).size
        found[code] = Frequency(edges[np.append(new, True)], gained[new], lost[new], assessed)
    return found
