"""Quantile smoothing: a staircase with an L1 penalty on its steps (Eilers and de Menezes 2005).

The median curve z minimises sum |y - z| + penalty * sum |z[i] - z[i - 1]|, exactly.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile
from cghflow.numerics.jit import kernel
from cghflow.numerics.threads import over_chromosomes
from cghflow.segmentation.method import Context, Estimate, MethodParameters

PENALTIES = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0)
# Slopes that differ by less are equal but for rounding.
_TIE = 1e-9


class Parameters(MethodParameters, frozen=True):
    penalty: Annotated[
        float,
        Meta(ge=0, le=1000, description="Changes of fewer than twice this many probes vanish."),
    ] = 1.5
    cross_validate: Annotated[
        bool,
        Meta(description="Choose the penalty, from 0.5 to 64, by two-fold cross-validation."),
    ] = False
    quantile: Annotated[
        float, Meta(ge=0.01, le=0.99, description="The quantile that the curve follows.")
    ] = 0.5


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    bounds, quantile, penalty = profile.bounds(), parameters.quantile, parameters.penalty
    if parameters.cross_validate:
        losses = over_chromosomes(
            lambda span: _held_out_losses(profile.log2[span], quantile), bounds
        )
        penalty = PENALTIES[np.sum(losses, axis=0).argmin()]
    fitted = np.empty(profile.log2.size)
    over_chromosomes(
        lambda span: _staircase(profile.log2[span], float(penalty), quantile, fitted[span]), bounds
    )
    return Estimate(fitted=fitted, statistics={"penalty": penalty})


def _held_out_losses(log2: Floats, quantile: float) -> Floats:
    """For each penalty, how badly the odd probes predict the even ones, and the reverse."""
    losses = np.zeros(len(PENALTIES))
    if log2.size < 2:
        return losses
    probe = np.arange(log2.size)
    for fold in (0, 1):
        known, held_out = probe[fold::2], probe[1 - fold :: 2]
        training, curve = log2[known], np.empty(known.size)
        for index, penalty in enumerate(PENALTIES):
            _staircase(training, penalty, quantile, curve)
            error = log2[held_out] - np.interp(held_out, known, curve)
            losses[index] += np.sum(error * (quantile - (error < 0)))
    return losses


@kernel
def _staircase(log2: Floats, penalty: float, quantile: float, curve: Floats) -> None:
    """Fill in the mean of the lowest and the highest optimal curve: gains and losses fare alike.

    The least cost of the probes so far is a convex, piecewise linear function of the last level.
    Each probe adds a knot, and the penalty clips the slope at both ends, which leaves only a few
    times `penalty` knots: a sorted array holds them.
    """
    size = log2.size
    knot, bend = np.empty(size), np.empty(size)
    # Per probe: the floor and the ceiling of the lowest curve, then those of the highest.
    limits = np.empty((size, 4))
    head = tail = 0
    fall = rise = 0.0
    for i in range(size):
        slot = tail
        while slot > head and knot[slot - 1] > log2[i]:
            knot[slot], bend[slot] = knot[slot - 1], bend[slot - 1]
            slot -= 1
        knot[slot], bend[slot] = log2[i], 2.0
        tail += 1
        fall += 2 * quantile
        rise += 2 - 2 * quantile
        # Nothing follows the last probe, so it takes the minimum itself.
        steepest = penalty if i < size - 1 else 0.0

        outer, excess = -np.inf, fall - steepest
        while tail - head > 1 and bend[head] < excess + _TIE:
            outer, excess = knot[head], excess - bend[head]
            head += 1
        limits[i, 0] = knot[head] if excess > _TIE else outer
        limits[i, 2] = knot[head] if excess > -_TIE else outer
        bend[head] -= max(excess, 0.0)
        fall = min(fall, steepest)

        outer, excess = np.inf, rise - steepest
        while tail - head > 1 and bend[tail - 1] < excess + _TIE:
            tail -= 1
            outer, excess = knot[tail], excess - bend[tail]
        limits[i, 3] = knot[tail - 1] if excess > _TIE else outer
        limits[i, 1] = knot[tail - 1] if excess > -_TIE else outer
        bend[tail - 1] -= max(excess, 0.0)
        rise = min(rise, steepest)

    low, high = limits[size - 1, 0], limits[size - 1, 3]
    curve[size - 1] = (low + high) / 2
    for i in range(size - 2, -1, -1):
        low = min(max(low, limits[i, 0]), limits[i, 1])
        high = min(max(high, limits[i, 2]), limits[i, 3])
        curve[i] = (low + high) / 2
