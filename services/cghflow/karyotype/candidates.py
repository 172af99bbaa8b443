"""From the posterior over lattices to the few fits that differ in their copy numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cghflow.karyotype import allelic
from cghflow.karyotype.likelihood import Lattices, Posterior, posterior
from cghflow.karyotype.pieces import LARGE, SAME_LEVEL, Pieces
from cghflow.karyotype.states import mixtures
from cghflow.model.arrays import Flags, Floats
from cghflow.model.karyotype import Candidate

SURE = 0.8
_LISTED = 0.05
_SURELY_ZERO = 0.85
_DOUBLED = 2.9
"""Gains of single chromosomes, as in hyperdiploid leukaemia, take the ploidy no higher."""
_QUIET = 0.9  # of the autosomes at one level
_SAME_COUNTS = 0.75  # of the autosomes
_KNOWN_PURITY = 0.13  # its posterior sd
_CONTRADICTED = 8.0  # nats
_MOST_PLOIDY = 7.5
_LEAST_SPACING = 0.058  # log2 a copy: waves move a level further
_HIGHEST = 12  # copies: fits need not agree on more


@dataclass(frozen=True)
class Given:
    purity: float | None = None
    ploidy: float | None = None
    baseline: float | None = None


class Fits(NamedTuple):
    """On the scale of the pieces."""

    candidates: list[Candidate]
    sure: bool
    zero_below: float
    contradicted: bool
    """The pieces rule out what was given, and were fitted without it."""
    constitutional: float
    """The probability that this is no tumour."""


def fit_copies(pieces: Pieces, given: Given, snp_array: bool, excerpt: bool = False) -> Fits:
    common = pieces.common_levels(0.1, 3)
    anchors = [level for level, _ in common]
    if given.baseline is not None and np.abs(np.array(anchors) - given.baseline).min() > SAME_LEVEL:
        anchors.append(given.baseline)
    weigh: Callable[[Floats], Posterior]
    if pieces.imbalance:
        lattices = Lattices.through(anchors, allelic.RESPONSES)
        weigh = partial(allelic.allelic_posterior, pieces, lattices)
        balanced = pieces.share @ pieces.imbalance.akin(np.array([pieces.noise]))[0]
        quiet = min(balanced, common[0][1]) >= _QUIET
    else:
        lattices = Lattices.through(anchors)
        weigh, quiet = (
            partial(posterior, pieces, lattices, snp_array=snp_array),
            common[0][1] >= _QUIET,
        )
    # A doubling that little has followed cannot be seen, and it is rare.
    free = np.where(quiet, _about(lattices.copies_at(anchors[0]) - 2, 0.4), 1.0)
    found, contradicted = weigh(free), False
    if given != Given():
        credence = _credence(pieces, lattices, given)
        on_main = given.baseline is None or abs(given.baseline - anchors[0]) < SAME_LEVEL
        if pieces.imbalance and excerpt and given.baseline is not None and given.ploidy is None:
            # A few chromosomes cannot show a doubling either.
            credence *= _about(lattices.copies_at(given.baseline) - 2, 0.4)
        elif given.ploidy is None and on_main:
            credence *= free
        told = weigh(credence) if credence.max() > 1e-3 else None
        contradicted = told is None or told.evidence < found.evidence - _CONTRADICTED
        found = found if told is None or contradicted else told

    median = pieces.median()
    middle = min((level for level, _ in common), key=lambda level: abs(level - median))
    candidates = _candidates(pieces, found, middle)
    settled = (given.purity or given.ploidy) is not None
    sure = candidates[0].probability >= (0.5 if settled else SURE) and not contradicted
    sure &= candidates[0].ploidy < _MOST_PLOIDY  # or the baseline given lies below all the data
    first = candidates[0]
    if pieces.imbalance and not settled:
        sure &= first.log2_of(first.baseline_copies + 1) - first.baseline > _LEAST_SPACING
    limits = found.lattices.log2_of(0.5)
    order = np.argsort(limits, kind="stable")
    lowest = order[np.searchsorted(np.cumsum(found.probability[order]), 1 - _SURELY_ZERO)]
    normal = float(found.constitutional.sum())
    return Fits(candidates, sure, float(limits[lowest]), contradicted, normal)


def _about(distance: Floats, tolerance: float) -> Floats:
    """Near 1 within the tolerance, and soon 0 beyond it."""
    return np.exp(-(np.minimum(np.abs(distance) / tolerance, 5) ** 4))


def _credence(pieces: Pieces, lattices: Lattices, given: Given) -> Floats:
    ploidy = _ploidy(pieces, lattices)
    credence = np.ones(ploidy.size)
    if given.purity is not None:  # an estimate, unless it is 1
        credence *= _about(lattices.purity - max(given.purity, 0.1), min(0.05, 1.01 - given.purity))
    if given.ploidy is not None:
        credence *= _about(ploidy - given.ploidy, 0.45)
    if given.baseline is not None:
        copies = np.rint(lattices.copies_at(given.baseline))
        credence *= (copies == 2) | ((copies > 2) & (ploidy >= _DOUBLED - 0.4))
        credence *= _about(lattices.log2_of(copies) - given.baseline, SAME_LEVEL)
    return credence


def _ploidy(pieces: Pieces, lattices: Lattices) -> Floats:
    """The pieces are summed once for each pair of an anchor and a response."""
    pairs, member = np.unique(lattices.anchor + 1j * lattices.response, return_inverse=True)
    heights = np.minimum((pieces.log2 - pairs.real[:, None]) / pairs.imag[:, None], 2)
    return lattices.copies + ((np.exp2(heights) @ pieces.share)[member] - 1) / lattices.step


def _candidates(pieces: Pieces, found: Posterior, middle: float) -> list[Candidate]:
    broad = np.argsort(-pieces.share, kind="stable")[:100]
    share = pieces.share[broad] / pieces.share[broad].sum()
    counts = np.rint(found.lattices.copies_at(pieces.log2[broad, None])).clip(0, _HIGHEST).T
    left, candidates = found.probability.copy(), list[Candidate]()
    while left.sum() > _LISTED or not candidates:
        leaders = np.argsort(-left, kind="stable")[:10]
        alike = (counts[leaders, None] == counts) @ share >= _SAME_COUNTS
        members = alike[np.argmax(alike @ left)] & (left > 0)
        candidates.append(_summary(pieces, found, members, middle))
        left[members] = 0
    candidates.sort(key=lambda each: -each.probability)
    return [candidates[0], *(each for each in candidates[1:] if each.probability >= _LISTED)]


def _summary(pieces: Pieces, found: Posterior, members: Flags, middle: float) -> Candidate:
    """The level `middle` is the baseline of a doubled genome."""
    lattices, total = found.lattices.take(members), float(found.probability[members].sum())
    weight = found.probability[members] / total
    purity = float(weight @ lattices.purity)
    vague = weight @ (lattices.purity - purity) ** 2 > _KNOWN_PURITY**2
    if pieces.imbalance:  # one or two changes may as well be a clone's, or a mosaic's
        changed = ~pieces.imbalance.akin(np.array([pieces.noise]))[0]
        vague |= np.sum(changed & (pieces.size <= LARGE)) <= 2 and pieces.share @ changed < 0.2
    normal = found.constitutional[members].sum() > _LISTED * total
    pure = weight * (lattices.purity == 1)
    if left_open := (vague or normal) and pure.any():
        weight = 1.0 * (np.arange(pure.size) == pure.argmax())
    ploidy = float(weight @ _ploidy(pieces, lattices))
    copies = max(round(float(weight @ lattices.copies_at(middle))), 2) if ploidy >= _DOUBLED else 2
    share = pieces.share
    if pieces.imbalance and not left_open:  # close levels are told apart by their alleles
        mixed = mixtures(copies, 0)
        share = share * pieces.imbalance.akin(
            mixed.spread(purity, pieces.noise)[mixed.total == copies]
        ).any(0)
    return Candidate(
        probability=total,
        purity=None if left_open else purity,
        ploidy=ploidy,
        response=float(weight @ lattices.response),
        baseline=pieces.settled(float(weight @ lattices.log2_of(copies)), share),
        baseline_copies=copies,
    )
