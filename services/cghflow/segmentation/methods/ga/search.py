"""Genetic local search for the runs that minimize sum(size * log sd) + penalty * breakpoints.

A solution is a row of bounds, from 0 to the chromosome's size, and the number of them in use.
"""

import math
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

_NOTHING = 1e-9


class Problem(NamedTuple):
    sums: Floats
    squares: Floats
    """Both are partial sums from 0, of centred values."""
    floor: float
    penalty: float
    min_length: int


@kernel
def evolve(
    problem: Problem, given: Integers, members: int, patience: int, generations: int, seed: int
) -> Integers:
    """The fittest bounds found, starting from the `given` ones and random ones."""
    np.random.seed(seed)
    size = problem.sums.size - 1
    room = min(size // problem.min_length + 1, 2 * given.size + 200) + 2
    # The last two rows are for the children.
    rows = np.empty((members + 2, room), dtype=np.int64)
    counts, fitness = np.empty(members + 2, dtype=np.int64), np.empty(members + 2)
    costs, gains = np.empty(room), np.empty(room)
    for member in range(members):
        row, count = rows[member], 1
        row[0] = 0
        for bound in given[1:]:
            count = _append(row, count, bound, size, problem.min_length)
        for _ in range(member % 8):
            count = _insert(row, count, np.random.randint(0, size), problem.min_length)
        counts[member], fitness[member] = _improve(problem, row, count, costs, gains)

    best, stale = float(fitness[:members].min()), 0
    for _ in range(generations):
        mother, father = np.random.randint(0, members), np.random.randint(0, members)
        _cross(rows, counts, mother, father, problem.min_length)
        stale += 1
        for child in range(members, members + 2):
            count = _mutate(problem, rows[child], counts[child])
            count, score = _improve(problem, rows[child], count, costs, gains)
            worst, known = 0, False
            for member in range(members):
                known |= abs(fitness[member] - score) < _NOTHING
                if fitness[member] > fitness[worst]:
                    worst = member
            # A copy of a member would only crowd out the variety that crossover feeds on.
            if not known:
                counts[worst], fitness[worst] = count, score
                for i in range(count):
                    rows[worst, i] = rows[child, i]
            if score < best - _NOTHING:
                best, stale = score, 0
        if stale >= patience:
            break
    fittest = fitness[:members].argmin()
    return rows[fittest, : counts[fittest]].copy()


@kernel
def _cost(problem: Problem, start: int, stop: int) -> float:
    share = 1 / (stop - start)
    mean = (problem.sums[stop] - problem.sums[start]) * share
    variance = (problem.squares[stop] - problem.squares[start]) * share - mean * mean
    return (stop - start) * math.log(max(variance, problem.floor)) / 2


@kernel
def _append(row: Integers, count: int, bound: int, size: int, min_length: int) -> int:
    """Add the chromosome's end, or a breakpoint for which there is room."""
    fits = row[count - 1] + min_length <= bound <= size - min_length and count < row.size - 1
    if fits or bound == size:
        row[count] = bound
        return count + 1
    return count


@kernel
def _insert(row: Integers, count: int, cut: int, min_length: int) -> int:
    at = 1
    while at < count - 1 and row[at] < cut:
        at += 1
    if count == row.size or not row[at - 1] + min_length <= cut <= row[at] - min_length:
        return count
    for i in range(count, at, -1):
        row[i] = row[i - 1]
    row[at] = cut
    return count + 1


@kernel
def _cross(rows: Integers, counts: Integers, mother: int, father: int, min_length: int) -> None:
    """Uniform crossover: a shared breakpoint goes to both children, any other to one."""
    first = len(rows) - 2
    size = rows[mother, counts[mother] - 1]
    counts[first] = counts[first + 1] = i = j = 1
    rows[first, 0] = rows[first + 1, 0] = bound = 0
    while bound < size:
        hers, his = rows[mother, i], rows[father, j]
        bound = min(hers, his)
        i += hers == bound
        j += his == bound
        heir = first if hers == his else first + (np.random.random() < 0.5)
        for child in range(heir, heir + 1 + (hers == his)):
            counts[child] = _append(rows[child], counts[child], bound, size, min_length)


@kernel
def _mutate(problem: Problem, row: Integers, count: int) -> int:
    """Delete the cheapest breakpoint, halve the noisiest run, move a breakpoint or cut a stretch.

    The last two are additions. Without them the search seldom reaches a short change inside a long
    run, or the best end of a shallow one.
    """
    kind = np.random.random()
    chosen, best = 0, -np.inf
    if kind < 0.1 and count > 2:
        for i in range(1, count - 1):
            parts = _cost(problem, row[i - 1], row[i]) + _cost(problem, row[i], row[i + 1])
            gain = parts - _cost(problem, row[i - 1], row[i + 1])
            if gain > best:
                chosen, best = i, gain
        for i in range(chosen, count - 1):
            row[i] = row[i + 1]
        return count - 1
    if kind < 0.2:
        for i in range(count - 1):
            log_sd = _cost(problem, row[i], row[i + 1]) / (row[i + 1] - row[i])
            if log_sd > best:
                chosen, best = i, log_sd
        return _insert(row, count, (row[chosen] + row[chosen + 1]) // 2, problem.min_length)
    if kind < 0.4 and count > 2:
        i = np.random.randint(1, count - 1)
        way = 1 if kind < 0.3 else -1
        free = abs(row[i + way] - row[i]) - problem.min_length
        row[i] += way * int(free ** np.random.random()) * (free > 0)
        return count

    # A tournament among stretches of every scale, within a random probe's run.
    probe = np.random.randint(0, row[count - 1])
    while row[chosen + 1] <= probe:
        chosen += 1
    low, high, least = row[chosen], row[chosen + 1], problem.min_length
    left = right = low
    for _ in range(8):
        length = int(least * ((high - low) / least) ** (np.random.random() ** 2))
        start = low + int(np.random.random() * (high - low - length + 1))
        start = low if start - low < least else start
        stop = high if high - start - length < least else start + length
        gain = -_cost(problem, start, stop)
        if start > low:
            gain -= _cost(problem, low, start) + problem.penalty
        if stop < high:
            gain -= _cost(problem, stop, high) + problem.penalty
        if gain > best and stop - start < high - low:
            left, right, best = start, stop, gain
    return _insert(row, _insert(row, count, left, least), right, least)


@kernel
def _improve(
    problem: Problem, row: Integers, count: int, costs: Floats, gains: Floats
) -> tuple[int, float]:
    """Move and delete breakpoints until neither helps; give their number and the fitness."""
    for i in range(count - 1):
        costs[i] = _cost(problem, row[i], row[i + 1])
    while True:
        _slide(problem, row, count, costs, gains)
        fewer = _thin(problem, row, count, costs, gains)
        if fewer == count:
            return count, costs[: count - 1].sum() + problem.penalty * (count - 2)
        count = fewer


@kernel
def _slide(problem: Problem, row: Integers, count: int, costs: Floats, restless: Floats) -> None:
    """Move each breakpoint either way, in strides that double while they help."""
    for i in range(count):
        restless[i] = 1.0
    moved = count > 2
    while moved:
        moved = False
        offset = int(np.random.random() * count)
        for turn in range(count - 2):
            i = 1 + (turn + offset) % (count - 2)
            if not restless[i]:
                continue
            restless[i] = 0.0
            stride = 1 if np.random.random() < 0.5 else -1
            failures = 0
            while failures < 2:
                cut = row[i] + stride
                if row[i - 1] + problem.min_length <= cut <= row[i + 1] - problem.min_length:
                    left, right = _cost(problem, row[i - 1], cut), _cost(problem, cut, row[i + 1])
                    if left + right < costs[i - 1] + costs[i] - _NOTHING:
                        row[i], costs[i - 1], costs[i] = cut, left, right
                        restless[i - 1] = restless[i + 1] = 1.0
                        moved, failures, stride = True, 0, 2 * stride
                        continue
                failures += abs(stride) == 1
                stride = -1 if stride > 0 else 1


@kernel
def _thin(problem: Problem, row: Integers, count: int, costs: Floats, joined: Floats) -> int:
    """Delete breakpoints, best first, while that helps; failing that, both ends of a run."""
    for i in range(1, count - 1):
        joined[i] = _cost(problem, row[i - 1], row[i + 1])
    before = count
    while count > 2:
        chosen, deleted, best, cost = 0, 1, 0.0, 0.0
        for i in range(1, count - 1):
            gain = costs[i - 1] + costs[i] + problem.penalty - joined[i]
            if gain > best:
                chosen, best, cost = i, gain, joined[i]
        if chosen == 0 and count == before:
            for i in range(1, count - 2):
                whole = _cost(problem, row[i - 1], row[i + 2])
                gain = costs[i - 1] + costs[i] + costs[i + 1] + 2 * problem.penalty - whole
                if gain > best:
                    chosen, deleted, best, cost = i, 2, gain, whole
        if chosen == 0:
            break
        count -= deleted
        costs[chosen - 1] = cost
        for i in range(chosen, count):
            row[i], costs[i], joined[i] = row[i + deleted], costs[i + deleted], joined[i + deleted]
        for i in range(max(1, chosen - 1), min(chosen + 1, count - 1)):
            joined[i] = _cost(problem, row[i - 1], row[i + 1])
    return count
