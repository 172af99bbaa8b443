"""CBS's permutation test, decided without shuffling whole segments.

The p-value is the chance that some arc of a shuffled segment explains as much as the data's best.
With N the number of arcs that do, it equals (Karp and Luby)

    size * sum over k of E[ 1(the first k probes are such an arc) / N ].

So only one arc and its surroundings need drawing, and the arc can be drawn from a *tilt*, which
takes each probe with odds exp(slope * value + offset) and so nearly always comes close to the
threshold. Each tilt also gives a Chernoff bound, which settles clear splits with no draw at all.
Nothing is assumed of the values' distribution, so outliers and ties count as in plain shuffling.
"""

import math

import numpy as np
from numpy.random import Generator

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

# The columns of a table of tilts.
_SIGN, _SLOPE, _OFFSET, _LOG_NORM, _SHARE = range(5)
_MOST_BINS = 4096
# Drawing stops when the level is this many standard errors away, or the estimate is this precise
# (10,000 shuffles give 10% at p = 0.01).
_CLEAR = 3.5
_PRECISE = 0.08


@kernel
def is_significant(
    log2: Floats,
    between: float,
    shortest: int,
    longest: int,
    anywhere: bool,
    level: float,
    draws: int,
    random: Generator,
) -> bool:
    """Whether shuffling explains the sum of squares `between` with a chance of at most `level`.

    It may do so with an arc of `shortest` to `longest` probes, `anywhere` on the circle or else
    at its start. The values must not be constant.
    """
    size = log2.size
    values, edges, tops = _binned(log2)
    limits, log_subsets = np.empty(longest + 1), np.zeros(longest + 1)
    for k in range(1, longest + 1):
        limits[k] = math.sqrt(between * k * (size - k) / size)
        log_subsets[k] = log_subsets[k - 1] + math.log((size - k + 1) / k)
    tilts, bound = _tilts(edges, tops, limits, log_subsets, shortest)
    starts = size if anywhere else 1
    if bound * starts <= level:
        return True

    rates = _rates(tilts, edges, tops)
    ring = np.empty(4 * longest + 1)
    order, taken = np.arange(size), np.zeros(size, dtype=np.int64)
    total = squares = 0.0
    hits = 0
    for draw in range(1, draws + 1):
        tilt, point = 0, random.random()
        while tilt < len(tilts) - 1 and point > tilts[tilt, _SHARE]:
            point -= tilts[tilt, _SHARE]
            tilt += 1

        # A Poisson process over the probes, at rates that give each its odds of being hit.
        k = group = 0
        arc = upper = lower = 0.0
        point = random.standard_exponential()
        while point < rates[tilt, -1] and k <= longest:
            while point >= rates[tilt, group + 1]:
                group += 1
            count = edges[group + 1] - edges[group]
            each = (rates[tilt, group + 1] - rates[tilt, group]) / count
            passed = min(count - 1, int((point - rates[tilt, group]) / each))
            probe = edges[group] + passed
            point = rates[tilt, group] + (passed + 1) * each + random.standard_exponential()
            taken[probe] = draw
            ring[k] = values[probe]
            arc += values[probe]
            upper += tops[0, group]
            lower += tops[1, group]
            k += 1

        if shortest <= k <= longest and abs(arc) >= limits[k]:
            density = 0.0
            for t in range(len(tilts)):
                tilted = tilts[t, _SLOPE] * (lower if tilts[t, _SIGN] else upper)
                exponent = tilted + k * tilts[t, _OFFSET] - tilts[t, _LOG_NORM] + log_subsets[k]
                density += tilts[t, _SHARE] * math.exp(exponent)
            weight = starts / density
            if anywhere:
                weight /= _arcs_around(
                    ring, k, values, order, taken, draw, limits, shortest, random
                )
            total += weight
            squares += weight * weight
            hits += 1
            error = math.sqrt(squares) / total
            excess = math.log(total / (draw * level)) / error
            # Heavy draws are rare, so an early estimate errs low: a split needs twice the margin.
            if hits >= 20 and (error < _PRECISE or not -2 * _CLEAR < excess < _CLEAR):
                return total <= level * draw
    return total <= level * draws


@kernel
def _binned(log2: Floats) -> tuple[Floats, Integers, Floats]:
    """Centred values in order of narrow bins, the bins' edges, and their greatest x and -x.

    Tilts see only a bin's extreme, which keeps their bounds true and their cost small.
    """
    size = log2.size
    mean = deviation = 0.0
    least = most = log2[0]
    for i in range(size):
        mean += log2[i]
        least, most = min(least, log2[i]), max(most, log2[i])
    mean /= size
    for i in range(size):
        deviation += abs(log2[i] - mean)
    scale = min(16 * size / deviation, _MOST_BINS / (most - least))
    places = np.zeros(int((most - least) * scale) + 1, dtype=np.int64)
    for i in range(size):
        places[int((log2[i] - least) * scale)] += 1
    edges = np.zeros(places.size + 1, dtype=np.int64)
    bins = 0
    for cell in range(places.size):
        if places[cell]:
            edges[bins + 1] = edges[bins] + places[cell]
            places[cell] = edges[bins]
            bins += 1
    values = np.empty(size)
    for i in range(size):
        cell = int((log2[i] - least) * scale)
        values[places[cell]] = log2[i] - mean
        places[cell] += 1
    tops = np.empty((2, bins))
    for group in range(bins):
        least = most = values[edges[group]]
        for i in range(edges[group], edges[group + 1]):
            least, most = min(least, values[i]), max(most, values[i])
        tops[0, group], tops[1, group] = most, -least
    return values, edges, tops


@kernel
def _tilts(
    edges: Integers, tops: Floats, limits: Floats, log_subsets: Floats, shortest: int
) -> tuple[Floats, float]:
    """Tilts that cover every arc length able to reach its limit, and the sum of their bounds."""
    bins = tops.shape[1]
    tilts = np.empty((2 * limits.size, 5))
    count = 0
    bound = shares = 0.0
    for sign in range(2):
        group, inward = (0, 1) if sign else (bins - 1, -1)
        used = covered = 0
        reach = slope = offset = log_norm = own = 0.0
        for k in range(1, limits.size):
            if used == edges[group + 1] - edges[group]:
                group, used = group + inward, 0
            used += 1
            reach += tops[sign, group]
            if k < shortest or reach < limits[k]:
                continue
            # A tilt also serves the next few lengths, for as long as it bounds them about as well.
            log_chance = log_norm - slope * limits[k] - k * offset - log_subsets[k]
            if k > covered or log_chance > own + 0.7:
                slope, offset, log_norm = _saddle(edges, tops[sign], k, limits[k])
                own = log_chance = log_norm - slope * limits[k] - k * offset - log_subsets[k]
                covered = k + int(math.sqrt(k - 2))
                tilts[count, _SIGN], tilts[count, _SLOPE] = sign, slope
                tilts[count, _OFFSET], tilts[count, _LOG_NORM] = offset, log_norm
                tilts[count, _SHARE] = 0.0
                count += 1
            chance = math.exp(log_chance)
            bound += chance
            # Long arcs have looser bounds and come in larger clumps, so they deserve fewer draws.
            tilts[count - 1, _SHARE] += chance / k**1.5
            shares += chance / k**1.5
    for tilt in range(count):
        tilts[tilt, _SHARE] /= shares
    return tilts[:count], bound


@kernel
def _saddle(edges: Integers, tops: Floats, k: int, limit: float) -> tuple[float, float, float]:
    """Slope, offset and log normalizer of the tilt that expects k probes summing to `limit`.

    Newton's method on the convex log bound. Any slope from 0 up is valid; the best is efficient.
    """
    size = edges[tops.size]
    slope, offset = 0.0, math.log(k / (size - k))
    best_slope, best_offset, best_norm, best = slope, offset, 0.0, np.inf
    for _ in range(60):
        log_norm = probes = first = weight = cross = second = 0.0
        for group in range(tops.size):
            count, value = edges[group + 1] - edges[group], tops[group]
            odds = slope * value + offset
            small = math.exp(-abs(odds))
            chance = (1.0 if odds > 0 else small) / (1 + small)
            log_norm += count * (max(odds, 0.0) + math.log(1 + small))
            probes += count * chance
            first += count * chance * value
            variance = count * chance * (1 - chance)
            weight += variance
            cross += variance * value
            second += variance * value * value
        log_bound = log_norm - slope * limit - k * offset
        if not log_bound < best:
            slope, offset = (slope + best_slope) / 2, (offset + best_offset) / 2
            continue
        best_slope, best_offset, best_norm, best = slope, offset, log_norm, log_bound
        determinant = max(weight * second - cross * cross, 1e-9 * weight * second)
        to_slope = (weight * (limit - first) - cross * (k - probes)) / determinant
        to_offset = (second * (k - probes) - cross * (limit - first)) / determinant
        if not to_slope * (limit - first) + to_offset * (k - probes) > 0.05:
            break
        slope, offset = max(0.0, slope + to_slope), offset + to_offset
    return best_slope, best_offset, best_norm


@kernel
def _rates(tilts: Floats, edges: Integers, tops: Floats) -> Floats:
    """Per tilt, the Poisson rate accumulated over the bins."""
    rates = np.zeros((len(tilts), tops.shape[1] + 1))
    for t in range(len(tilts)):
        for group in range(tops.shape[1]):
            odds = tilts[t, _SLOPE] * tops[int(tilts[t, _SIGN]), group] + tilts[t, _OFFSET]
            rate = max(odds, 0.0) + math.log(1 + math.exp(-abs(odds)))
            rates[t, group + 1] = rates[t, group] + rate * (edges[group + 1] - edges[group])
    return rates


@kernel
def _arcs_around(
    ring: Floats,
    k: int,
    values: Floats,
    order: Integers,
    taken: Integers,
    draw: int,
    limits: Floats,
    shortest: int,
    random: Generator,
) -> int:
    """Shuffle the k probes in `ring`, surround them, and count the arcs that reach their limit.

    A long segment is stood for by the probes that can share an arc with these. Distant arcs would
    change the count only where the p-value is far above any usual level.
    """
    longest = limits.size - 1
    length = min(values.size, k + 2 * longest)
    for i in range(1, k):
        other = int(random.random() * (i + 1))
        ring[i], ring[other] = ring[other], ring[i]
    for i in range(order.size):
        if k == length:
            break
        other = i + int(random.random() * (order.size - i))
        probe = order[other]
        order[i], order[other] = probe, order[i]
        if taken[probe] != draw:
            ring[k] = values[probe]
            k += 1
    for i in range(longest):
        ring[length + i] = ring[i]
    running = 0.0
    for i in range(length + longest + 1):
        ring[i], running = running, running + ring[i]
    count = 0
    for width in range(shortest, longest + 1):
        limit, ahead = limits[width], ring[width:]
        for i in range(length):
            count += abs(ahead[i] - ring[i]) >= limit
    return max(count, 1)
