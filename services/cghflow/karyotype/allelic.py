"""How well each lattice explains pieces that have an allelic imbalance beside their level.

The imbalance does not depend on the array's response, so it fixes the purity, and tells an odd
number of copies from an even one.
"""

import math

import numpy as np

from cghflow.karyotype.likelihood import BROAD, NARROW, Lattices, Posterior, weighed
from cghflow.karyotype.pieces import LARGE, Pieces
from cghflow.karyotype.prior import HIGH, NORMAL_TISSUE, PURITIES, allelic_prior
from cghflow.karyotype.screening import rough_scores
from cghflow.karyotype.states import amount, blurred, mixtures
from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

RESPONSES: Floats = np.power(0.91, np.arange(13.0))
_RESPONSE_PRIOR = 0.05 + np.exp(-0.5 * (np.log(RESPONSES / 0.55) / 0.2) ** 2)
_STEPS = 7
_SUBCLONAL = np.array([0.07, 0.35])
# How a sample's subclones are spread over the steps: evenly, or mostly about one of them.
_SHARES, _PEAKS = np.linspace(0, 0.5, _STEPS + 1)[1:], np.array([0.2, 0.3, 0.39, 0.48])[:, None]
_SHAPES = np.vstack((np.ones(_STEPS), 0.08 + np.exp(-0.5 * ((_SHARES - _PEAKS) / 0.05) ** 2)))
_SHAPES /= _SHAPES.sum(axis=1, keepdims=True)
# A subclone in half of the cells looks like a doubling, and the learnt classes count it as one.
_SHAPE_PRIOR = np.array([0.5, 0.17, 0.17, 0.13, 0.03])
_TIGHT = 0.4  # half of the arrays stray from the model by only this share of the usual
# Densities per unit of spread: of bands that no state explains, and of homozygosity that is inborn.
_UNEXPLAINED, _INBORN = 0.03, 0.5
_STRAY = np.array([1e-3, 1e-3, 1e-2, 1e-1])  # by size, per log2 and unit of spread
_NEAR, _HOPELESS, _MOST_REFINED = 7.0, 22.0, 16  # nats; nats; lattices with one count at an anchor


@kernel
def _student(distance: float, scale: float) -> float:
    """The density on 5 degrees of freedom."""
    base = 1 + distance * distance / (5 * scale * scale)
    return 0.3796 / (scale * base * base * base)


def allelic_posterior(pieces: Pieces, lattices: Lattices, credence: Floats) -> Posterior:
    """All lattices are tried roughly, and then the best with each count at each anchor in full."""
    known = allelic_prior()
    credence = credence * np.interp(-lattices.response, -RESPONSES, _RESPONSE_PRIOR)
    lattices, credence = lattices.take(credence > 1e-9), credence[credence > 1e-9]
    chance = np.log(known.purity + 1e-300)[np.searchsorted(PURITIES, lattices.purity)]
    chance += np.log(credence)[:, None]
    rough = rough_scores(pieces, lattices) + chance
    rows, stands_for = _promising(lattices, rough.max(axis=1))
    near = (rough[rows] > rough[rows].max(axis=1, keepdims=True) - _NEAR).any(axis=0)
    classes = np.flatnonzero(near | (np.arange(near.size) < NORMAL_TISSUE))
    lattices, chance = lattices.take(rows), chance[rows][:, classes] + np.log(stands_for)[:, None]
    pieces = weighed(pieces)
    loose = _scores(pieces, lattices, classes, 1.0) + chance[:, None, None]
    # An array that follows the model closely favours only lattices that fit it loosely too.
    tight, close = np.full_like(loose, -np.inf), loose.max(axis=(1, 2, 3)) > loose.max() - _NEAR
    tight[close] = (
        _scores(pieces, lattices.take(close), classes, _TIGHT) + chance[close, None, None]
    )
    scores = np.array([loose, tight])
    top = float(scores.max())
    joint = np.einsum("flsuc,s->lc", np.exp(scores - top), _SHAPE_PRIOR)
    total = float(joint.sum())
    normal = joint[:, :NORMAL_TISSUE].sum(axis=1)
    return Posterior(lattices, joint.sum(axis=1) / total, normal / total, top + math.log(total))


def _promising(lattices: Lattices, score: Floats) -> tuple[Integers, Floats]:
    """Rows, and how many like it each stands for. Pure diploid ones stay, for normal tissue."""
    group = np.unique(lattices.anchor + 1j * lattices.copies, return_inverse=True)[1]
    stands_for = np.zeros(score.size)
    for own in (np.flatnonzero(group == each) for each in range(group.max() + 1)):
        if (best := score[own].max()) > score.max() - _HOPELESS:
            near = own[np.argsort(-score[own], kind="stable")][: np.sum(score[own] > best - _NEAR)]
            first, rest = near[:_MOST_REFINED], near[_MOST_REFINED:]
            stride = 1 + 2 * rest.size // _MOST_REFINED
            stands_for[rest[::stride]] = stride
            stands_for[first] = 1
            stands_for[own[(lattices.purity[own] == 1) & (lattices.copies[own] == 2)]] = 1
    rows = np.flatnonzero(stands_for)
    return rows, stands_for[rows]


def _scores(
    pieces: Pieces,
    lattices: Lattices,
    classes: Integers,
    fault: float,
) -> Floats:
    """Log likelihoods, indexed [lattice, shape, subclonality, class]."""
    assert pieces.imbalance is not None
    mixed, imbalance = mixtures(HIGH - 1, _STEPS), pieces.imbalance
    subclonal = np.outer(_SUBCLONAL, allelic_prior().subclonality[classes])
    errors = blurred(pieces.log2 - pieces.median(), pieces.error, imbalance, fault)
    floor = _UNEXPLAINED + _INBORN * imbalance.homozygous * (not pieces.matched)
    seen: Floats = np.column_stack(
        (pieces.log2, imbalance.spread, *errors, imbalance.homozygous, floor)
    )
    zero = lattices.anchor - lattices.response * np.log2(amount(lattices.purity, lattices.copies))
    products = np.ones((2, zero.size, len(_SHAPES), *subclonal.shape))
    _multiply_densities(
        seen,
        pieces.size,
        np.column_stack((zero, lattices.response)),
        np.searchsorted(PURITIES, lattices.purity),
        np.log2(amount(PURITIES[:, None], mixed.total)),
        mixed.spread(PURITIES[:, None], pieces.noise),
        np.column_stack((mixed.state, mixed.step)),
        mixed.weight,
        np.ascontiguousarray(allelic_prior().copies[..., classes]),
        subclonal,
        _SHAPES,
        products,
    )
    broad, narrow = np.log(products + 1e-300)
    return np.asarray(BROAD * broad + NARROW * narrow)


@kernel
def _multiply_densities(
    seen: Floats,
    size: Integers,
    lines: Floats,
    purity: Integers,
    heights: Floats,
    spreads: Floats,
    member: Integers,
    weight: Floats,
    chances: Floats,
    subclonal: Floats,
    shapes: Floats,
    products: Floats,
) -> None:
    """Into `products[0 for broad pieces and 1 for narrow ones]`.

    A mixture lies at `zero + response * heights[purity, mixture]`, the two being a row of `lines`.
    `chances` are indexed [size, state, class], and their last state is of many copies.
    """
    high, classes, steps = chances.shape[1] - 1, chances.shape[2], shapes.shape[1]
    by_state, by_class = np.zeros((high, steps + 1)), np.empty((len(shapes) + 1, classes))
    for row in range(purity.size):
        zero, response, own = lines[row, 0], lines[row, 1], purity[row]
        for piece in range(size.size):
            kind, spread, on_spread = size[piece], seen[piece, 1], seen[piece, 3]
            height, on_level = (seen[piece, 0] - zero) / response, seen[piece, 2] / response
            first, stop = 0, weight.size
            while first < stop:
                middle = (first + stop) // 2
                if heights[own, middle] < height - 5 * on_level:
                    first = middle + 1
                else:
                    stop = middle
            lowest, highest = high, -1
            for at in range(first, weight.size):
                if heights[own, at] > height + 5 * on_level:
                    break
                off = spread - spreads[own, at]
                off = max(off, 0.0) if seen[piece, 4] else off
                density = _student(height - heights[own, at], on_level) / response
                state = member[at, 0]
                by_state[state, member[at, 1]] += (
                    weight[at] * density * (_student(off, on_spread) + seen[piece, 5])
                )
                lowest, highest = min(lowest, state), max(highest, state)
            beyond = 1.0 * (height > heights[own, -1])  # amplicons spread over about two log2
            for k in range(classes):
                base = _STRAY[kind] + beyond * chances[kind, high, k]
                for shape in range(len(by_class)):
                    by_class[shape, k] = base
            for state in range(lowest, highest + 1):
                for shape in range(len(by_class)):
                    density = by_state[state, 0] * (shape == len(shapes))
                    for step in range(steps * (shape < len(shapes))):
                        density += shapes[shape, step] * by_state[state, step + 1]
                    if density > 1e-4:
                        for k in range(classes):
                            by_class[shape, k] += density * chances[kind, state, k]
                for step in range(steps + 1):
                    by_state[state, step] = 0
            product, clonal = products[int(kind > LARGE), row], by_class[len(shapes)]
            for shape in range(len(shapes)):
                for share in range(len(subclonal)):
                    for k in range(classes):
                        product[shape, share, k] *= clonal[k] + subclonal[share, k] * (
                            by_class[shape, k] - clonal[k]
                        )
