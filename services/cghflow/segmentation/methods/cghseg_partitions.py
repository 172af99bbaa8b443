"""The best way to cut a chromosome into 1, 2, ... runs, by dynamic programming."""

import math
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Codes, Floats, Integers
from cghflow.numerics.jit import kernel
from cghflow.segmentation.methods.staircase import prefix_sums

# With a variance per run, chromosomes longer than this are cut at candidate places only.
EXACT_UP_TO = 2000
_GRID = 400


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
    """`origins[k, j]` is where the last of k + 1 runs that end at j starts."""
    most = len(origins)
    table = np.zeros((most, most + 1), dtype=np.int64)
    for k in range(most):
        table[k, k + 1] = origins.shape[1] - 1
        for run in range(k, 0, -1):
            table[k, run] = origins[run, table[k, run + 1]]
    return table


@kernel
def _pruned_search(sums: Floats, least: float, greatest: float, most: int) -> tuple[Floats, Codes]:
    """Rigaill's functional pruning; costs are less the total sum of squares.

    The range of possible levels of the last run is kept as pieces, each owned by the start that is
    best for those levels. A start that owns no piece can never win again, so about log n remain.
    """
    size = sums.size - 1
    costs, origins = np.empty(most), np.zeros((most, size + 1), dtype=np.int32)
    before, after, inverse = np.zeros(size + 1), np.zeros(size + 1), np.zeros(size + 1)
    for stop in range(1, size + 1):
        inverse[stop] = 1 / stop
        before[stop] = -(sums[stop] ** 2) / stop
    costs[0] = before[size]
    # Two lists of pieces, read and written in turn. Unsigned indices spare a test for negatives.
    half = np.uint64(2 * size + 4)
    one = np.uint64(1)
    owners, edges = np.empty(4 * size + 8, dtype=np.uint64), np.empty(4 * size + 8)
    for k in range(1, most):
        first, last = np.uint64(0), one
        owners[0], edges[0], edges[1] = k, least, greatest
        for stop in range(np.uint64(k + 1), np.uint64(size + 1)):
            here, rival = sums[stop], before[stop]
            best, origin = np.inf, stop
            written = half - first
            reached = least
            for piece in range(first, last):
                start = owners[piece]
                rise, share = here - sums[start], inverse[stop - start]
                mean = rise * share
                cost = before[start] - rise * mean
                if cost < best:
                    best, origin = cost, start
                # Within this radius of its mean the run still beats one that starts here.
                radius = math.sqrt(max(0.0, (rival - cost) * share))
                low, high = max(edges[piece], mean - radius), min(edges[piece + one], mean + radius)
                # No branches: whether a piece survives is unpredictable.
                survives = low < high
                owners[written], edges[written] = stop, reached
                written += np.uint64(survives & (low > reached))
                owners[written], edges[written] = start, low
                written += np.uint64(survives)
                reached = high if survives else reached
            owners[written], edges[written] = stop, reached
            written += np.uint64(reached < greatest)
            edges[written] = greatest
            first, last = half - first, written
            after[stop], origins[k, stop] = best, origin
        costs[k] = after[size]
        before, after = after, before
    return costs, origins


@kernel
def _full_search(
    places: Integers, sums: Floats, squares: Floats, floor: float, most: int
) -> tuple[Floats, Codes]:
    count = places.size
    table, origins = np.empty((count, most)), np.zeros((most, count), dtype=np.int32)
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
                    table[stop, k], origins[k, stop] = table[start, k - 1] + cost, start
    return table[count - 1], origins
