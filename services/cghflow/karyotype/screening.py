"""A quick score of every lattice, which leaves few to be weighed in full.

Each piece is taken to be in the nearest clonal state, or else to hold some subclone.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cghflow.karyotype.likelihood import BROAD, Lattices
from cghflow.karyotype.pieces import Pieces
from cghflow.karyotype.prior import HIGH, allelic_prior
from cghflow.karyotype.states import blurred
from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

_PIECES = 36
_SUBCLONAL = 2.0  # a subclone's density against a clonal peak's, for errors of one copy


def rough_scores(pieces: Pieces, lattices: Lattices) -> Floats:
    """Log likelihoods, indexed [lattice, class]."""
    median = pieces.median()
    pieces = pieces.take(np.argsort(-pieces.share, kind="stable")[:_PIECES])
    assert pieces.imbalance is not None
    spread, _, homozygous = pieces.imbalance
    on_level, on_spread = blurred(pieces.log2 - median, pieces.error, pieces.imbalance)
    low, high = (
        np.sqrt(np.maximum((spread + k * on_spread) ** 2 - pieces.noise**2, 0)) for k in (-1, 1)
    )
    middle = (low + high) / 2 * (low > 0)
    seen: Floats = np.column_stack((on_level, middle, high - middle, homozygous))
    pairs, pair = np.unique(lattices.anchor + 1j * lattices.response, return_inverse=True)
    ratios = np.exp2(np.clip((pieces.log2 - pairs.real[:, None]) / pairs.imag[:, None], -12, 12))
    chances = np.log(allelic_prior().copies, dtype=np.float32, order="C")
    scores = np.zeros((pair.size, chances.shape[2]), dtype=np.float32)
    rows = np.column_stack((lattices.copies, lattices.step, lattices.response))
    _add_nearest(seen, pieces.size, ratios, pair, rows, chances, scores)
    return BROAD * scores.astype(np.float64)


@kernel
def _add_nearest(
    seen: Floats,
    size: Integers,
    ratios: Floats,
    pair: Integers,
    lattices: Floats,
    chances: NDArray[np.float32],
    scores: NDArray[np.float32],
) -> None:
    for row in range(pair.size):
        copies, step, response, product = lattices[row, 0], lattices[row, 1], lattices[row, 2], 1.0
        for piece in range(size.size):
            ratio = ratios[pair[row], piece]
            whole = ratio / step  # all DNA there, in copies of the tumour's
            total, difference = copies + whole - 1 / step, 2 * seen[piece, 1] * whole
            on_total = seen[piece, 0] * whole * (math.log(2) / response)
            on_difference = 2 * seen[piece, 2] * whole + 1e-6
            best, state = 0.0, chances.shape[1] - 1
            below = min(max(int(total), 0), HIGH - 2)
            for n in range(below, below + 2):
                minor = (
                    0 if seen[piece, 3] else min(max(int((n - difference) / 2 + 0.5), 0), n // 2)
                )
                off = (difference - n + 2 * minor) / on_difference
                off = min(max(off, 0.0), 3.0) if seen[piece, 3] else off  # or it is inborn
                base = (1 + 0.2 * ((total - n) / on_total) ** 2) * (1 + 0.2 * off * off)
                if base * best < 1:
                    best, state = 1 / base, (n + 1) // 2 * ((n + 2) // 2) + minor
            possible = total > -2 * on_total and difference < total + 2 * on_difference
            crowded = min(_SUBCLONAL * on_total * on_difference, 0.5)
            if total > HIGH - 0.5:
                best, state = 0.0, chances.shape[1] - 1
            product *= best**3 * max(1.0, 2.5 * on_total) + crowded * (1 if possible else 0.01)
            for k in range(scores.shape[1]):
                scores[row, k] += chances[size[piece], state, k]
        scores[row] += np.float32(math.log(product + 1e-300))
