"""ChARM's windows: edges found by a filter, moved by EM, and dropped when weak.

An edge at p makes probe p the first of a window. Arrays of edges begin with 0 and end with the
chromosome's size.
"""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

_REACH = 20
_ROUNDS = 20
_LEAST_MEMBERSHIP = 1e-5


def find_windows(log2: Floats) -> Integers:
    edges = _candidate_edges(log2)
    # Per probe, the radius with which EM has left an edge there; the same fit need not be redone.
    settled = np.zeros(log2.size, dtype=np.int64)
    for _ in range(_ROUNDS):
        refined = _strong_edges(log2, _moved_edges(log2, edges, settled), 0.5)
        if np.array_equal(refined, edges):
            break
        edges = refined
    return _unlike_neighbours(log2, _strong_edges(log2, edges, 0.75))


def _candidate_edges(log2: Floats) -> Integers:
    """The middles of the chains of probes where the filtered profile is steepest."""
    size = log2.size
    if size < 6:
        return np.array([0, size])
    slope = np.abs(_filtered_slope(log2))
    ranked = np.sort(slope)
    edges = np.empty(0, dtype=np.int64)
    for percent in range(5, 30, 2):
        least = ranked[size - max(1, size * percent // 100)]
        steep = np.sort(np.concatenate((edges, np.flatnonzero((slope >= least) & (slope > 0)))))
        chains = np.flatnonzero(np.diff(np.concatenate(([-3], steep, [size + 3]))) > 2)
        edges = steep[(chains[:-1] + chains[1:]) // 2]
        if edges.size >= max(10, size / 5):
            break
    return np.concatenate(([0], edges[edges > 0], [size]))


@kernel
def _filtered_slope(log2: Floats) -> Floats:
    """A running median of four, a running mean of two, then central differences."""
    size = log2.size
    smooth, slope = np.empty(size), np.empty(size)
    previous = 0.0
    for i in range(size):
        first, last = max(0, i - 2), min(size, i + 2)
        total, low, high = 0.0, np.inf, -np.inf
        for j in range(first, last):
            total, low, high = total + log2[j], min(low, log2[j]), max(high, log2[j])
        median = (total - low - high) / (last - first - 2) if last - first > 2 else total / 2
        smooth[i] = (median + previous) / 2 if i else median
        previous = median
    for i in range(size):
        slope[i] = smooth[min(i + 1, size - 1)] - smooth[max(i - 1, 0)]
    return slope


@kernel
def _moved_edges(log2: Floats, edges: Integers, settled: Integers) -> Integers:
    """Move each edge to where a mixture of two Gaussians divides its surroundings.

    An edge goes if that leaves fewer than two probes on a side. In the original such fits
    degenerate and push the edge against its neighbour, to the same end.
    """
    moved, count = edges.copy(), 1
    odds = np.empty(2 * _REACH + 1)
    for k in range(1, edges.size - 1):
        edge = edges[k]
        left = edge if count == 1 else (edge - moved[count - 1]) // 2
        right = log2.size - 1 - edge if k == edges.size - 2 else (edges[k + 1] - edge) // 2
        radius = cut = min(_REACH, left, right)
        if radius >= 2 and settled[edge] != radius:
            region = log2[edge - radius : edge + radius + 1]
            _fit_mixture(region, radius, odds)
            cut = _best_cut(odds[: region.size], radius)
        if 2 <= cut < 2 * radius:
            moved[count] = edge - radius + cut
            settled[edge] = radius if cut == radius else 0
            count += 1
    moved[count] = log2.size
    return moved[: count + 1]


@kernel
def _fit_mixture(region: Floats, cut: int, odds: Floats) -> None:
    """Fill `odds` with each probe's log odds of belonging to the left of two Gaussians."""
    size = region.size
    centre = total = squares = 0.0
    for i in range(size):
        centre += region[i] / size
    for i in range(size):
        total += region[i] - centre
        squares += (region[i] - centre) ** 2
        odds[i] = np.inf if i < cut else -np.inf
    # Keeps a component from collapsing onto one value.
    least_variance = 1e-6 * squares / size + 1e-300
    fit = -np.inf
    for iteration in range(41):
        mass = total_left = squares_left = 0.0
        for i in range(size):
            membership, value = 1 / (1 + np.exp(-odds[i])), region[i] - centre
            mass += membership
            total_left += membership * value
            squares_left += membership * value * value
        if not 1e-6 < mass < size - 1e-6:
            return
        mean_left, mean_right = total_left / mass, (total - total_left) / (size - mass)
        variance_left = max(squares_left / mass - mean_left**2, least_variance)
        variance_right = max(
            (squares - squares_left) / (size - mass) - mean_right**2, least_variance
        )
        peak_left, peak_right = -0.5 * np.log(variance_left), -0.5 * np.log(variance_right)
        prior = np.log(mass / (size - mass)) if iteration else 0.0
        previous, fit = fit, 0.0
        for i in range(size):
            left = peak_left - (region[i] - centre - mean_left) ** 2 * (0.5 / variance_left)
            right = peak_right - (region[i] - centre - mean_right) ** 2 * (0.5 / variance_right)
            odds[i] = prior + left - right
            fit += max(left, right)
        if fit - previous <= 1e-4:
            return


@kernel
def _best_cut(odds: Floats, present: int) -> int:
    """The cut that best agrees with the memberships; the present one on a tie."""
    floor = np.log(_LEAST_MEMBERSHIP)
    score, best_score, best = 0.0, 0.0, 0
    for cut in range(1, odds.size + 1):
        # Moving the cut past a probe changes the term that it adds.
        score += max(odds[cut - 1], floor) - max(-odds[cut - 1], floor)
        if score > best_score or (score == best_score and cut == present):
            best_score, best = score, cut
    return best


@kernel
def _median(values: Floats) -> float:
    """By Hoare's selection, which reorders the values."""
    middle, low, high = values.size // 2, 0, values.size - 1
    while low < high:
        pivot, i, j = values[middle], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high
    below = values[middle] if values.size % 2 else values[0]
    for i in range(middle):
        below = max(below, values[i])
    return (below + values[middle]) / 2


@kernel
def _strong_edges(log2: Floats, edges: Integers, least_ratio: float) -> Integers:
    """Keep the edges whose step between medians stands out from the scatter about them."""
    values, kept = log2.copy(), edges.copy()
    count, left_median, left_scatter = 1, 0.0, 0.0
    for k in range(edges.size - 1):
        window = values[edges[k] : edges[k + 1]]
        median, scatter = _median(window), 0.0
        for value in window:
            scatter += abs(value - median)
        if k > 0 and edges[k] - edges[k - 1] > 2 and (k < edges.size - 2 or window.size > 2):
            step = abs(median - left_median) * (edges[k + 1] - edges[k - 1])
            if step > 0 and step >= least_ratio * (scatter + left_scatter):
                kept[count] = edges[k]
                count += 1
        left_median, left_scatter = median, scatter
    kept[count] = log2.size
    return kept[: count + 1]


@kernel
def _unlike_neighbours(log2: Floats, edges: Integers) -> Integers:
    """From left to right, unite windows whose Welch statistic is below 1.5."""
    kept = edges.copy()
    count, left_size, left_mean, left_scatter = 0, 0, 0.0, 0.0
    for k in range(edges.size - 1):
        size, mean, scatter = edges[k + 1] - edges[k], 0.0, 0.0
        for i in range(edges[k], edges[k + 1]):
            mean += log2[i] / size
        for i in range(edges[k], edges[k + 1]):
            scatter += (log2[i] - mean) ** 2
        step = mean - left_mean
        variance = left_scatter / max(left_size * (left_size - 1), 1)
        variance += scatter / max(size * (size - 1), 1)
        if k > 0 and step * step < 1.5**2 * variance:
            left_scatter += scatter + step * step * left_size * size / (left_size + size)
            left_size += size
            left_mean += step * size / left_size
        else:
            kept[count] = edges[k]
            count += 1
            left_size, left_mean, left_scatter = size, mean, scatter
    kept[count] = log2.size
    return kept[: count + 1]
