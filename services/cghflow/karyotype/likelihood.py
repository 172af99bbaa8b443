"""How well each lattice of whole copy numbers explains a profile's pieces.

If the level `anchor` has `copies` copies, then `n` copies lie at

    anchor + response * log2(1 + step * (n - copies)),

where `step = purity / (purity * copies + 2 * (1 - purity))`.

A piece is clonal and lies on the lattice, or a subclone moves it up to half a copy off. Its copy
number is drawn from the karyotype's class, and the likelihood sums over the classes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from cghflow.karyotype.pieces import LARGE, SIZES, Pieces
from cghflow.karyotype.prior import CONSTITUTIONAL, HIGH, PURITIES, prior
from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.numerics.jit import kernel

RESPONSES = np.array([1.0, 0.93, 0.86, 0.79, 0.72, 0.64, 0.55, 0.46])
# SNP arrays show about half of a change, and two-colour arrays most of it.
_RESPONSE_PRIOR = {
    False: np.array([0.22, 0.27, 0.25, 0.15, 0.07, 0.03, 0.008, 0.002]),
    True: np.array([0.04, 0.04, 0.05, 0.07, 0.12, 0.22, 0.28, 0.18]),
}
_MOST_COPIES = 6  # of an anchor
# Each sample has one of each of these: how far its levels stray, in log2; its share of subclonal
# pieces; and the fraction of cells that most of those lie in, 0 if they have none in common.
_BLURS = (0.012, 0.04)
_SUBCLONAL = np.array([0.07, 0.35])
_FRACTIONS = {0.0: 0.4, 0.22: 0.2, 0.35: 0.2, 0.48: 0.2}
# Pieces are not quite independent, so broad and narrow ones count by this much.
BROAD, NARROW = 0.75, 0.25
# By size: the most pieces that are weighed, and the density per log2 of those that no copy number
# of the tumour explains, such as germline variants.
_MOST_PIECES = (30, 40, 16, 16)
_STRAY = np.array([1e-7, 1e-7, 2e-3, 2e-2])
_REFINED, _HOPELESS = 40, 12.0  # spacings; nats


class Lattices(NamedTuple):
    anchor: Floats
    copies: Floats
    purity: Floats
    response: Floats

    @classmethod
    def through(cls, anchors: list[float], responses: Floats = RESPONSES) -> Self:
        """All that pass through the first anchor, then the others that pass through the next."""
        copies = np.arange(1.0, _MOST_COPIES + 1)
        grid = np.meshgrid(anchors, copies, PURITIES, responses, indexing="ij")
        every = cls(*(each.ravel() for each in grid))
        place = np.repeat(np.arange(len(anchors)), grid[0][0].size)
        new = np.ones(place.size, dtype=np.bool_)
        for earlier, anchor in enumerate(anchors[:-1]):
            count = every.copies_at(anchor)
            new &= (place <= earlier) | (np.abs(count - np.rint(count)) > 0.15)
        return every.take(new)

    def take(self, rows: Flags | Integers) -> Self:
        return type(self)(*(each[rows] for each in self))

    @property
    def step(self) -> Floats:
        return self.purity / (self.purity * self.copies + 2 * (1 - self.purity))

    def copies_at(self, log2: Floats | float) -> Floats:
        """For an array of levels, give it a last axis of length 1."""
        ratio = np.exp2(np.minimum((log2 - self.anchor) / self.response, 30))
        return self.copies + (ratio - 1) / self.step

    def log2_of(self, copies: Floats | float) -> Floats:
        ratio = np.maximum(1 + self.step * (copies - self.copies), 1e-3)
        return self.anchor + self.response * np.log2(ratio)


class Posterior(NamedTuple):
    lattices: Lattices
    probability: Floats
    constitutional: Floats
    """The part of `probability` that is owed to normal tissue."""
    evidence: float
    """In nats, but for a constant."""


def posterior(pieces: Pieces, lattices: Lattices, credence: Floats, snp_array: bool) -> Posterior:
    """`credence` is how far each lattice agrees with what else is known, from 0 to 1.

    Lattices of one spacing fit about alike, so one of each is tried first, and only the best
    spacings in full.
    """
    known = prior()
    credence = credence * np.interp(-lattices.response, -RESPONSES, _RESPONSE_PRIOR[snp_array])
    lattices, credence = lattices.take(credence > 1e-9), credence[credence > 1e-9]
    chance = credence[:, None] * known.purity[np.searchsorted(PURITIES, lattices.purity)]
    spacing = np.rint(np.log(lattices.step * lattices.response) / 0.06)
    keys = np.unique(lattices.anchor, return_inverse=True)[1] * 8 + lattices.copies
    keys = (keys * 2 + (lattices.purity == 1)) * 1000 + spacing
    order = np.argsort(-chance.sum(axis=1), kind="stable")
    _, first, group = np.unique(keys[order], return_index=True, return_inverse=True)

    pieces, classes = weighed(pieces), np.arange(chance.shape[1])
    tried = lattices.take(order[first])
    rough = _scorer(pieces, tried, classes)(chance[order[first]], max(_BLURS), 0.0)
    best = rough.max(axis=1) + np.log(np.bincount(group))
    kept = np.argsort(-best, kind="stable")[:_REFINED]
    kept = kept[best[kept] > best.max() - _HOPELESS]
    near = (rough[kept] > rough[kept].max(axis=1, keepdims=True) - _HOPELESS / 3).any(axis=0)
    classes = np.flatnonzero(near | (classes == CONSTITUTIONAL))

    rows = np.sort(order[np.isin(group, kept)])
    lattices, chance = lattices.take(rows), chance[rows][:, classes]
    score = _scorer(pieces, lattices, classes)
    scores = np.array(
        [
            score(share * chance, blur, fraction)
            for blur in _BLURS
            for fraction, share in _FRACTIONS.items()
        ]
    )
    joint = np.exp(scores - scores.max()).sum(axis=0)
    total = float(joint.sum())
    evidence = float(scores.max()) + math.log(total)
    joint /= total
    return Posterior(lattices, joint.sum(axis=1), joint[:, CONSTITUTIONAL], evidence)


def weighed(pieces: Pieces) -> Pieces:
    """Of each size, all pieces or else some from every part of the range of their levels."""
    rows = []
    for size, most in zip(SIZES, _MOST_PIECES, strict=True):
        own = np.flatnonzero(pieces.size == size)
        ranks = np.linspace(0, own.size - 1, min(own.size, most)).round().astype(np.int64)
        rows.append(own[np.argsort(pieces.log2[own], kind="stable")[ranks]])
    return pieces.take(np.concatenate(rows))


def _scorer(
    pieces: Pieces, lattices: Lattices, classes: Integers
) -> Callable[[Floats, float, float], Floats]:
    """The function gives the log of likelihood times `chance`, indexed [lattice, class]."""
    known = prior()
    copies = np.tile(known.copies[..., classes], _SUBCLONAL.size)
    subclonal = np.outer(_SUBCLONAL, known.subclonality[classes]).ravel()
    chances = np.ascontiguousarray([copies * (1 - subclonal), copies * subclonal])
    heights = (pieces.log2 - lattices.anchor[:, None]) / lattices.response[:, None]
    ratio = np.exp2(np.clip(heights, -12, 12))
    rows = np.column_stack((lattices.copies, lattices.step, lattices.response))

    def score(chance: Floats, blur: float, fraction: float) -> Floats:
        error, products = np.hypot(pieces.error, blur), np.ones((2, len(rows), subclonal.size))
        multiply_densities(
            ratio, error, pieces.size, rows, chances, 0.02 + blur, fraction, products
        )
        broad, narrow = np.log(products + 1e-300)
        scores = (BROAD * broad + NARROW * narrow).reshape(-1, _SUBCLONAL.size, classes.size)
        top = scores.max(axis=1)
        return top + np.log(np.exp(scores - top[:, None]).sum(axis=1) * chance + 1e-300)

    return score


@kernel
def multiply_densities(
    ratio: Floats,
    error: Floats,
    size: Integers,
    lattices: Floats,
    chances: Floats,
    unevenness: float,
    fraction: float,
    products: Floats,
) -> None:
    """Into `products[0 for broad pieces and 1 for narrow ones, lattice, class]`.

    `ratio[lattice, piece]` is to the anchor, with the response undone. `chances` are indexed
    [0 if clonal and 1 if not, size, copies, class]. `unevenness` is how much the response varies
    among regions. Errors follow Student's t on 5 degrees of freedom.
    """
    density = np.empty(chances.shape[3])
    for row in range(ratio.shape[0]):
        copies, step, response = lattices[row]
        for piece in range(size.size):
            kind = size[piece]
            count = copies + (ratio[row, piece] - 1) / step
            slope = ratio[row, piece] * math.log(2) / (response * step)  # copies per log2
            variance = (slope * error[piece]) ** 2 + (unevenness * (count - copies)) ** 2
            sd, shared_sd = math.sqrt(variance), math.sqrt(variance + 0.03**2)
            density.fill(_STRAY[kind])
            low = max(math.ceil(count - 0.6 - 3 * sd), 0)
            for whole in range(low, min(math.floor(count + 0.6 + 3 * sd), HIGH) + 1):
                off = count - whole
                clonal = slope * 0.3796 / sd / (1 + off * off / (5 * variance)) ** 3
                between = min(max(0.5 - (abs(off) - 0.5) / (3 * sd), 0.0), 1.0)
                if fraction > 0:
                    apart = (abs(off) - fraction) / shared_sd
                    mirror = (abs(off) + fraction) / shared_sd
                    peaks = 1 / (1 + apart * apart / 5) ** 3 + 1 / (1 + mirror * mirror / 5) ** 3
                    between = 0.25 * between + 0.75 * 0.1898 / shared_sd * peaks
                between *= slope * (count > 0)
                on, off_lattice = chances[0, kind, whole], chances[1, kind, whole]
                for k in range(density.size):
                    density[k] += clonal * on[k] + between * off_lattice[k]
            if count > HIGH + 0.5:  # amplicons spread over about two log2
                for k in range(density.size):
                    density[k] += 0.5 * (chances[0, kind, HIGH, k] + chances[1, kind, HIGH, k])
            product = products[int(kind > LARGE), row]
            for k in range(density.size):
                product[k] *= density[k]
