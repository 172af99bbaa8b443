"""GLAD's penalized likelihood: it prunes breakpoints, and groups regions to judge outliers."""

import heapq
import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.numerics.spread import median

_JUDGED_FROM = 5
_MOST_GROUPS = 8
# On a long chromosome a region's outliers are found afresh only after it has grown by this factor.
_REGROWTH = 1.25


class Moments(NamedTuple):
    """Of the probes that are no outliers."""

    probes: int
    mean: float
    squares: float

    def joined(self, other: Moments) -> Moments:
        count, step = self.probes + other.probes, other.mean - self.mean
        squares = self.squares + other.squares + step * step * self.probes * other.probes / count
        return Moments(count, self.mean + step * other.probes / count, squares)


@dataclass(frozen=True)
class Criterion:
    penalty: float
    free_step: float
    """A step of this height costs nothing."""
    outlier_mads: float
    variance_floor: float

    def outliers(self, values: Floats) -> Flags:
        if values.size < _JUDGED_FROM:
            return np.zeros(values.size, dtype=np.bool_)
        distance = np.abs(values - median(values))
        spread = max(1.4826 * median(distance), math.sqrt(self.variance_floor))
        return distance > self.outlier_mads * spread

    def moments(self, values: Floats) -> Moments:
        kept = values[~self.outliers(values)]
        mean = float(kept.sum()) / kept.size
        return Moments(kept.size, mean, float(np.square(kept - mean).sum()))

    def misfit(self, region: Moments) -> float:
        if region.probes == 1:
            return 0.0
        return region.probes * math.log(max(region.squares / region.probes, self.variance_floor))

    def steps(self, means: list[float]) -> float:
        """The number of steps between these levels, a high step counting for less."""
        heights = (abs(right - left) / self.free_step for left, right in pairwise(means))
        return sum((1 - height**3) ** 3 for height in heights if height < 1)


def prune(log2: Floats, bounds: Integers, criterion: Criterion, lazy: bool) -> Integers:
    """Delete the breakpoint whose deletion lowers the criterion most, until none does."""
    size = log2.size
    # Regions go by their first probe.
    after = dict(pairwise(bounds.tolist()))
    before = {stop: start for start, stop in after.items()}
    regions = {start: criterion.moments(log2[start:stop]) for start, stop in after.items()}
    judged = {start: stop - start for start, stop in after.items()}
    kept = sum(region.probes for region in regions.values())
    changes: dict[int, float] = {}
    queue: list[tuple[float, int]] = []

    def assess(cut: int) -> None:
        left, right = regions[before[cut]], regions[cut]
        joined = left.joined(right)
        head = [regions[before[before[cut]]].mean] if before[cut] > 0 else []
        tail = [regions[after[cut]].mean] if after[cut] < size else []
        steps = criterion.steps([*head, joined.mean, *tail])
        steps -= criterion.steps([*head, left.mean, right.mean, *tail])
        misfit = criterion.misfit(joined) - criterion.misfit(left) - criterion.misfit(right)
        changes[cut] = misfit + criterion.penalty * math.log(kept) * steps
        heapq.heappush(queue, (changes[cut], cut))

    for cut in bounds[1:-1].tolist():
        assess(cut)
    while queue and queue[0][0] < 0:
        change, cut = heapq.heappop(queue)
        if changes.get(cut) != change:
            continue
        del changes[cut]
        start, stop = before.pop(cut), after.pop(cut)
        after[start], before[stop] = stop, start
        regions[start] = joined = regions[start].joined(regions.pop(cut))
        judged[start] = max(judged[start], judged.pop(cut))
        if not lazy or stop - start > _REGROWTH * judged[start]:
            regions[start], judged[start] = criterion.moments(log2[start:stop]), stop - start
        # The price of every step moves with the number of outliers, but only a little if lazy.
        regained = regions[start].probes - joined.probes
        kept += regained
        touched = {before.get(start), start, stop, after.get(stop)}
        for other in list(changes) if regained and not lazy else touched:
            if other is not None and other in changes:
                assess(other)
    return np.array([0, *sorted(before)])


def grouped_outliers(log2: Floats, bounds: Integers, criterion: Criterion) -> Flags:
    """Outliers within groups of regions at one level, by centroid linkage and the criterion."""
    groups = [criterion.moments(log2[start:stop]) for start, stop in pairwise(bounds.tolist())]
    means = np.array([group.mean for group in groups])
    groups.sort(key=lambda group: group.mean)
    price = criterion.penalty * math.log(sum(group.probes for group in groups))
    lowest = np.sort(means).tolist()
    gaps = np.diff(lowest)
    cuts = []
    while True:
        if len(groups) <= _MOST_GROUPS:
            steps = criterion.steps([group.mean for group in groups])
            cuts.append((sum(map(criterion.misfit, groups)) + price * steps, lowest[1:]))
        if len(groups) == 1:
            break
        left = int(gaps.argmin())
        groups[left] = groups[left].joined(groups.pop(left + 1))
        del lowest[left + 1]
        gaps = np.delete(gaps, left)
        for gap in range(max(0, left - 1), min(left + 1, gaps.size)):
            gaps[gap] = groups[gap + 1].mean - groups[gap].mean
    labels = np.repeat(np.searchsorted(min(cuts)[1], means, side="right"), np.diff(bounds))
    flags = np.empty(log2.size, dtype=np.bool_)
    for label in range(labels.max() + 1):
        members = labels == label
        flags[members] = criterion.outliers(log2[members])
    return flags
