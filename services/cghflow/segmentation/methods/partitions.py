"""The best way to cut a chromosome into 1, 2, ... runs, by dynamic programming."""

import math
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Codes, Floats, Integers
from cghflow.numerics.jit import kernel
from cghflow.numerics.medians import prefix_sums

# With a variance per run, chromosomes longer than this are cut at candidate places only.
EXACT_UP_TO = 2000
_GRID = 400
# A last run's start, the cost up to there, and the lowest level at which that start is the best.
_PIECE = np.dtype([("start", np.uint64), ("before", np.float64), ("low", np.float64)])


class Partitions(NamedTuple):
    """Entry k is the best partition into k + 1 runs."""

    costs: Floats
    bounds: list[Integers]


def common_variance_partitions(log2: Floats, most: int) -> Partitions:
    """Exact at any length; the cost is the residual sum of squares. `most` is at most the size."""
    centred = log2 - log2.mean()
    costs, origins = _pruned_search(prefix_sums(centred), centred.min(), centred.max(), most)
    return Partitions(costs + np.square(centred).sum(), _traced(origins))


def own_variance_partitions(log2: Floats, most: int, floor: float) -> Partitions:
    """Runs hold two probes or more and cost size * log(variance). `most` is at most size / 2.

    On a long chromosome the candidates begin as a grid and the common-variance breakpoints. They
    are renewed twice from the breakpoints just found, with ever finer steps towards each.
    """
    size = log2.size
    centred = log2 - log2.mean()
    sums, squares = prefix_sums(centred), prefix_sums(np.square(centred))

    def among(places: Integers) -> Partitions:
        costs, origins = _full_search(places, sums[places], squares[places], floor, most)
        return Partitions(costs, [places[bounds] for bounds in _traced(origins)])

    if size <= EXACT_UP_TO:
        return among(np.arange(size + 1))
    grid = np.linspace(0, size, min(max(_GRID, most), size // 2) + 1).astype(np.int64)
    steps = 2 ** np.arange((size // _GRID).bit_length())
    offsets = np.concatenate((-steps, [0], steps))
    best = common_variance_partitions(log2, most)
    for _ in range(3):
        nearby = np.add.outer(np.unique(np.concatenate(best.bounds)), offsets)
        best = among(np.union1d(grid, nearby.clip(0, size)))
    return best


def _traced(origins: Codes) -> list[Integers]:
    table = _trace(origins)
    return [table[k, : k + 2] for k in range(len(table))]


@kernel
def _trace(origins: Codes) -> Integers:
    """`origins[j, k]` is where the last of k + 1 runs that end at j starts."""
    most = origins.shape[1]
    table = np.zeros((most, most + 1), dtype=np.int64)
    for k in range(most):
        table[k, k + 1] = len(origins) - 1
        for run in range(k, 0, -1):
            table[k, run] = origins[table[k, run + 1], run]
    return table


@kernel
def _pruned_search(sums: Floats, least: float, greatest: float, most: int) -> tuple[Floats, Codes]:
    """Rigaill's functional pruning; costs are less the total sum of squares.

    The range of possible levels of the last run is kept as pieces, each owned by the start that is
    best for those levels. A start that owns no piece can never win again, so about log n remain.
    """
    size = sums.size - 1
    costs, origins = np.empty(most), np.zeros((size + 1, most), dtype=np.int32)
    inverse = np.zeros(size + 1)
    # The pieces of every number of runs lie end to end, in two lists that are used in turn.
    pieces, renewed = np.zeros(64, dtype=_PIECE), np.zeros(64, dtype=_PIECE)
    ends = np.zeros(most, dtype=np.uint64)
    # Unsigned indices spare a test for negatives.
    one, used = np.uint64(1), np.uint64(0)
    for stop in range(one, np.uint64(size + 1)):
        needed = 2 * int(used) + 4
        if renewed.size < needed:
            renewed = np.zeros(2 * needed, dtype=_PIECE)
        inverse[stop] = 1 / stop
        here = sums[stop]
        costs[0] = rival = -here * here / stop
        first = written = np.uint64(0)
        # All numbers of runs advance together, which takes a third of the time of one by one.
        for k in range(1, min(most, int(stop) + 1)):
            best, origin, reached = np.inf, stop, least
            last = ends[k]
            for index in range(first, last):
                start, before = pieces[index].start, pieces[index].before
                rise, share = here - sums[start], inverse[stop - start]
                mean = rise * share
                cost = before - rise * mean
                origin = start if cost < best else origin
                best = cost if cost < best else best
                # Within this radius of its mean the run still beats one that starts here.
                square = (rival - cost) * share
                radius = math.sqrt(square if square > 0 else 0.0)
                low, high = pieces[index].low, pieces[index + one].low
                low = low if low > mean - radius else mean - radius
                high = high if high < mean + radius else mean + radius
                # No branches: whether a piece survives is unpredictable.
                survives = low < high
                piece = renewed[written]
                piece.start, piece.before, piece.low = stop, rival, reached
                written += np.uint64(survives & (low > reached))
                piece = renewed[written]
                piece.start, piece.before, piece.low = start, before, low
                written += np.uint64(survives)
                reached = high if survives else reached
            piece = renewed[written]
            piece.start, piece.before, piece.low = stop, rival, reached
            written += np.uint64(reached < greatest)
            ends[k], renewed[written].low = written, greatest
            first, written = last + one, written + one
            costs[k] = rival = best
            origins[stop, k] = origin
        pieces, renewed, used = renewed, pieces, written
    return costs, origins


@kernel
def _full_search(
    places: Integers, sums: Floats, squares: Floats, floor: float, most: int
) -> tuple[Floats, Codes]:
    count = places.size
    table, origins = np.empty((count, most)), np.zeros((count, most), dtype=np.int32)
    for stop in range(count):
        for k in range(most):
            table[stop, k] = np.inf
        for start in range(stop):
            probes = places[stop] - places[start]
            if probes < 2:
                continue
            mean = (sums[stop] - sums[start]) / probes
            variance = (squares[stop] - squares[start]) / probes - mean * mean
            cost = probes * math.log(max(variance, floor))
            if start == 0:
                table[stop, 0] = cost
            for k in range(1, most):
                if table[start, k - 1] + cost < table[stop, k]:
                    table[stop, k], origins[stop, k] = table[start, k - 1] + cost, start
    return table[count - 1], origins
