"""The four curves of Chen et al., fitted to ridge points by weighted least squares."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.normalization.bias import TABLE_POINTS, Bias
from cghflow.normalization.ridge import Ridge

_SPLINE_PIECES = 5


def spline_basis(place: Floats, pieces: int) -> Floats:
    """Cubic B-splines on even knots, one row per `place` from 0 to 1."""
    scaled = place * pieces
    piece = np.clip(scaled.astype(np.int64), 0, pieces - 1)
    t = scaled - piece
    u = 1 - t
    basis = np.zeros((place.size, pieces + 3))
    rows = np.arange(place.size)
    for shift, weight in enumerate((u**3, 4 + t * t * (3 * t - 6), 4 + u * u * (3 * u - 6), t**3)):
        basis[rows, piece + shift] = weight / 6
    return basis


def _least_squares(design: Floats, values: Floats, weight: Floats) -> tuple[Floats, float]:
    root = np.sqrt(weight)
    coefficients = np.linalg.lstsq(design * root[:, None], values * root)[0].astype(np.float64)
    return coefficients, float(np.sum(weight * (design @ coefficients - values) ** 2))


def _polynomial(degree: int, place: Floats, test: Floats, weight: Floats, grid: Floats) -> Floats:
    coefficients, _ = _least_squares(np.vander(place, degree + 1), test, weight)
    return np.vander(grid, degree + 1) @ coefficients


def _spline(place: Floats, test: Floats, weight: Floats, grid: Floats) -> Floats:
    # A trace of stiffness settles the pieces that hold few points, such as the ridge's ends.
    bends = np.diff(np.eye(_SPLINE_PIECES + 3), 2, axis=0)
    coefficients, _ = _least_squares(
        np.vstack((spline_basis(place, _SPLINE_PIECES), bends)),
        np.append(test, np.zeros(len(bends))),
        np.append(weight, np.full(len(bends), 1e-4 * weight.sum())),
    )
    return spline_basis(grid, _SPLINE_PIECES) @ coefficients


def _logistic(place: Floats, test: Floats, weight: Floats, grid: Floats) -> Floats:
    """Floor and height are linear, so only midpoint and steepness are searched, on shrinking grids.

    Unlike a gradient method this cannot diverge on straight data: it ends at a gentle slope.
    """

    def design(at: Floats, midpoint: float, log_steepness: float) -> Floats:
        rise = np.tanh(np.exp(log_steepness) * (at - midpoint))
        return np.column_stack((np.ones(at.size), rise))

    def misfit(shape: tuple[float, float]) -> float:
        return _least_squares(design(place, *shape), test, weight)[1]

    best, reach = (0.5, -0.5), 1.0
    for _ in range(9):
        moves = reach * np.linspace(-1, 1, 5)
        best = min(((best[0] + a, best[1] + 1.5 * b) for a in moves for b in moves), key=misfit)
        reach /= 2
    return design(grid, *best) @ _least_squares(design(place, *best), test, weight)[0]


CURVES: dict[str, Callable[[Floats, Floats, Floats, Floats], Floats]] = {
    "line": partial(_polynomial, 1),
    "quadratic": partial(_polynomial, 2),
    "logistic": _logistic,
    "spline": _spline,
}


def fit_curve(ridge: Ridge, curve: str) -> Bias:
    """Fit test against reference intensity. Points count by the root of the ridge's height."""
    low, high = ridge.reference.min(), ridge.reference.max()
    grid = np.linspace(0, 1, TABLE_POINTS)
    weight = np.sqrt(ridge.height / ridge.height.max())
    fitted = CURVES[curve]((ridge.reference - low) / (high - low), ridge.test, weight, grid)
    return Bias.inverse_of(low + grid * (high - low), fitted)
