"""Recurrent focal events.

The score is GISTIC's, frequency times amplitude (Beroukhim et al. 2007). The null shifts each
sample's focal events round their own chromosome, much as DiNAMIC does (Walter et al. 2011).
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from cghflow.cohort.null import chance_peaks
from cghflow.cohort.tiles import Regions, Tiles, pile_up
from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.numerics.significance import benjamini_hochberg

Direction = Literal["gain", "loss"]
SIGNS: dict[Direction, int] = {"gain": 1, "loss": -1}

# Amplitudes are counted in steps of log2, and capped so that one amplicon cannot set a summit.
_STEP = 0.05
_CAP = 1.5
# A peak ends where its score is this many standard errors below the summit's.
_BOUND_Z = 2.0
# A search stops at a peak that chance gives this often, however lax the q-value asked for.
_CHANCE = 0.25


class Peak(Struct, frozen=True, kw_only=True):
    """Positions are 1-based and inclusive."""

    chromosome: int
    start: int
    end: int
    summit: int
    call: Direction
    samples: Integers
    """Those with a focal event in the bounds."""
    assessed: Integers
    """Those that have the chromosome."""
    score: float
    """The mean focal amplitude at the summit, log2, over the assessed samples."""
    q_value: float


def find_peaks(
    tiles: dict[int, Tiles], focal: dict[int, Floats], mask: dict[int, Regions], max_q_value: float
) -> list[Peak]:
    """The most significant first."""
    searches = [
        (code, call, _heights(sign * focal[code])) for code in tiles for call, sign in SIGNS.items()
    ]
    # A search among one sample's events cannot succeed, so it does not count as a test.
    searches = [
        (code, call, heights)
        for code, call, heights in searches
        if np.unique(tiles[code].sample[heights > 0]).size > 1
    ]
    found = [
        (peak, expected * len(searches))
        for code, call, heights in searches
        for peak, expected in _peel(code, call, tiles[code], heights, min(max_q_value, _CHANCE))
        if code not in mask or not mask[code].cover_most(*np.array([[peak.start - 1], [peak.end]]))
    ]
    q = benjamini_hochberg(np.array([expected for _, expected in found])).tolist()
    peaks = [replace(peak, q_value=value) for (peak, _), value in zip(found, q, strict=True)]
    significant = [peak for peak in peaks if peak.q_value < max_q_value]
    return sorted(significant, key=lambda peak: (peak.q_value, -peak.score))


def _heights(amplitude: Floats) -> Integers:
    steps = np.maximum(np.rint(np.minimum(amplitude, _CAP) / _STEP), 1)
    return np.where(amplitude > 0, steps, 0).astype(np.int64)


def _peel(
    code: int, call: Direction, tiles: Tiles, heights: Integers, limit: float
) -> Iterator[tuple[Peak, float]]:
    """Take the highest peak and the events under it away until chance explains what is left.

    Yields each with the number of such peaks that chance gives on this chromosome, below `limit`.
    """
    spans = {int(tiles.sample[span.start]): span for span in tiles.spans()}
    assessed = np.array(list(spans))
    original, heights = heights, heights.copy()
    taken: list[tuple[int, int]] = []
    floor = 0.0  # a peak is no surer than a higher one
    while (active := np.flatnonzero(heights)).size:
        sample, start, stop, height = (
            column[active] for column in (tiles.sample, tiles.start, tiles.stop, heights)
        )
        edges = np.unique(np.concatenate((start, stop)))
        score = pile_up(edges, start, stop, height)
        top = int(np.argmax(score))
        covering = (start <= edges[top]) & (stop > edges[top])
        shares, terminal = _shares(tiles, heights, taken)
        # Events that run out at a telomere gather there whatever the genes, so a peak made of
        # them is tested as if each had only the two ends to choose from.
        telomeric = 2 * height[covering & (terminal[active] > 0)].sum() > score[top]
        if telomeric:
            shares = np.maximum(shares, terminal / 2)
        shares /= np.bincount(tiles.sample, shares)[tiles.sample].clip(1)
        profiles = (_ring(heights[spans[s]], shares[spans[s]]) for s in np.unique(sample).tolist())
        expected = max(floor, chance_peaks(profiles, int(score[top])))
        if not telomeric:
            floor = expected
        if floor >= limit:
            return
        at_summit = np.zeros(assessed[-1] + 1, dtype=np.int64)
        at_summit[sample[covering]] = height[covering]
        # Sums over samples of (height at the summit - height here) squared.
        variance = (at_summit**2).sum() + pile_up(
            edges, start, stop, height * (height - 2 * at_summit[sample])
        )
        drop = score[top] - score
        outside = np.flatnonzero((drop**2 > _BOUND_Z**2 * variance) | (drop >= score))
        first = int(edges[outside[outside < top].max(initial=-1) + 1])
        last = int(edges[outside[outside > top].min(initial=score.size)])
        inside = (tiles.start < last) & (tiles.stop > first)
        for carrier in np.unique(tiles.sample[inside & (heights > 0)]).tolist():
            _remove_events(heights[spans[carrier]], inside[spans[carrier]])
        # What is left on the flank of a stronger peak is no peak of its own.
        if expected < limit and not any(first <= end and begin <= last for begin, end in taken):
            peak = Peak(
                chromosome=code,
                start=first + 1,
                end=last,
                summit=int(edges[top] + edges[top + 1] + 1) // 2,
                call=call,
                samples=np.unique(tiles.sample[inside & (original > 0)]),
                assessed=assessed,
                score=float(score[top]) * _STEP / assessed.size,
                q_value=1.0,
            )
            yield peak, expected
        taken.append((first, last))


def _shares(tiles: Tiles, heights: Integers, taken: list[tuple[int, int]]) -> tuple[Floats, Floats]:
    """The chance that a shift puts each altered tile over a given place.

    It errs high. An event neither wraps round the chromosome nor, if it is still here, touches a
    peak that was taken, so it has less room than the chromosome's length. And a short event among
    dense probes is as likely as its probes make it.

    Also returns each tile's share of its event if that reaches an end of the chromosome, else 0.
    """
    sample, altered, length = tiles.sample, heights > 0, tiles.stop - tiles.start
    opens = np.diff(sample, prepend=-1) != 0
    event = np.cumsum(~altered | opens)
    free = 1 - sum(last - first for first, last in taken) / np.bincount(sample, length)[sample]
    shares = np.zeros(heights.size)
    for size in (length, tiles.probes):
        width = np.bincount(event, size * altered)[event]
        room = free * np.bincount(sample, size)[sample] - (1 + len(taken)) * width
        shares = np.maximum(shares, altered * size / np.maximum(room, width).clip(1))
    terminal = altered & np.isin(event, event[altered & (opens | np.roll(opens, -1))])
    return shares, terminal * length / np.bincount(event, length * altered)[event].clip(1)


def _ring(heights: Integers, shares: Floats) -> tuple[Integers, Floats]:
    """A neutral tile joins the chromosome's ends and takes the remaining chance."""
    return np.concatenate((heights, [0])), np.concatenate((shares, [max(1 - shares.sum(), 0)]))


def _remove_events(heights: Integers, inside: Flags) -> None:
    """Subtract the layers that reach into the bounds; a taller event beside them stays."""
    rows = np.flatnonzero(inside)
    left, right = heights[: rows[0] + 1][::-1], heights[rows[-1] :]
    left[1:] -= np.minimum.accumulate(left)[1:]
    right[1:] -= np.minimum.accumulate(right)[1:]
    heights[rows] = 0
