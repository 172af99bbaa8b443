"""All samples' segments, a chromosome at a time. Tiles are 0-based and half-open."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from cghflow.cohort.members import Member
from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.chromosomes import run_bounds

# A breakpoint lies somewhere between two probes, so each segment reaches half-way to the next, but
# no further than this into a centromere or another stretch without probes.
_REACH = 2_500_000
# Log2 limits for segments that come without calls.
AMPLIFICATION = 1.0
DEEP_DELETION = -1.3


class Tiles(Struct, frozen=True, kw_only=True):
    """Of one chromosome, sorted by sample and then position."""

    sample: Integers
    start: Integers
    stop: Integers
    inner_start: Integers
    """From the first probe to the last, as the segment was given."""
    inner_stop: Integers
    probes: Integers
    log2: Floats
    level: Integers
    """From -2, a deep deletion, to 2, an amplification."""

    def spans(self) -> Iterator[slice]:
        """Each sample's tiles."""
        bounds = run_bounds(self.sample.astype(np.int32)).tolist()
        return (slice(first, last) for first, last in pairwise(bounds))


class Regions:
    """The union of some intervals of one chromosome."""

    def __init__(self, start: Integers, stop: Integers) -> None:
        self._edges = np.unique(np.concatenate(([0], start, stop)))
        inside = pile_up(self._edges, start, stop) > 0
        self._covered = np.concatenate(([0], np.cumsum(np.diff(self._edges) * inside)))

    def cover_most(self, start: Integers, stop: Integers) -> Flags:
        before, through = (np.interp(at, self._edges, self._covered) for at in (start, stop))
        return 2 * (through - before) >= stop - start


def pile_up(
    edges: Integers, start: Integers, stop: Integers, weight: Integers | None = None
) -> Floats:
    """The summed weight of the intervals that cover each cell. Their ends are among `edges`."""
    opened, closed = (
        np.bincount(np.searchsorted(edges, at), weight, minlength=edges.size)
        for at in (start, stop)
    )
    return np.cumsum(opened - closed, dtype=np.float64)[:-1]


def lay_tiles(
    members: Sequence[Member], threshold: float, mask: dict[int, Regions]
) -> dict[int, Tiles]:
    chromosome, start, stop, probes, log2, ignored = (
        np.concatenate([getattr(member, name) for member in members])
        for name in ("chromosome", "start", "end", "probes", "log2", "ignored")
    )
    start = start - 1
    level = np.concatenate([_levels(member, threshold) for member in members])
    sample = np.repeat(np.arange(len(members)), [member.log2.size for member in members])
    tiles = {}
    for code in np.unique(chromosome).tolist():
        rows = np.flatnonzero(chromosome == code)
        hidden = ignored[rows]
        if code in mask:
            hidden |= mask[code].cover_most(start[rows], stop[rows])
        source = _stand_ins(sample[rows], log2[rows], hidden)
        gap = np.where(np.diff(sample[rows]) == 0, start[rows][1:] - stop[rows][:-1], 0)
        tiles[code] = Tiles(
            sample=sample[rows],
            start=start[rows] - np.concatenate(([0], np.minimum(gap // 2, _REACH))),
            stop=stop[rows] + np.concatenate((np.minimum(gap - gap // 2, _REACH), [0])),
            inner_start=start[rows],
            inner_stop=stop[rows],
            probes=probes[rows],
            log2=np.where(source < 0, 0.0, log2[rows][source]),
            level=np.where(source < 0, 0, level[rows][source]),
        )
    return tiles


def _levels(member: Member, threshold: float) -> Integers:
    log2, level = member.log2, member.level
    if level is None:
        level = np.sign(log2).astype(np.int64) + (log2 >= AMPLIFICATION) - (log2 <= DEEP_DELETION)
    return np.where(np.abs(log2) >= threshold, level, 0)


def _stand_ins(sample: Integers, log2: Floats, hidden: Flags) -> Integers:
    """For each segment, itself or, if hidden, its more neutral visible neighbour; -1 for none."""
    index = np.arange(sample.size)
    left = np.maximum.accumulate(np.where(hidden, 0, index))
    right = np.minimum.accumulate(np.where(hidden, index[-1], index)[::-1])[::-1]
    left_size, right_size = (
        np.where(~hidden[side] & (sample[side] == sample), np.abs(log2[side]), np.inf)
        for side in (left, right)
    )
    chosen = np.where(left_size <= right_size, left, right)
    return np.where(np.isinf(np.minimum(left_size, right_size)), -1, chosen)
