"""Gaussian mixtures fitted by EM to a density on a grid."""

from collections.abc import Sequence

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.centring import Component

MOST_COMPONENTS = 6
_MOST_ROUNDS = 200
_TOLERANCE = 1e-5


def mixture_density(mixture: Sequence[Component], x: Floats) -> Floats:
    weight, mean, sd = _columns(mixture)
    return _densities(weight, mean, sd, x).sum(axis=0)


def fit_mixture(
    x: Floats, density: Floats, start: Sequence[Component]
) -> tuple[tuple[Component, ...], float]:
    """The components, by rising mean, and the mean log-likelihood."""
    mass = density / density.sum()
    weight, mean, sd = _columns(start)
    likelihood = -np.inf
    for _ in range(_MOST_ROUNDS):
        parts = _densities(weight, mean, sd, x)
        total = parts.sum(axis=0) + 1e-12
        previous, likelihood = likelihood, float(np.sum(mass * np.log(total)))
        if likelihood - previous < _TOLERANCE:
            break
        parts *= mass / total
        weight = parts.sum(axis=1, keepdims=True) + 1e-12
        mean = (parts * x).sum(axis=1, keepdims=True) / weight
        variance = (parts * (x - mean) ** 2).sum(axis=1, keepdims=True) / weight
        sd = np.maximum(np.sqrt(variance), x[1] - x[0])
    rows = np.hstack((weight / weight.sum(), mean, sd))[np.argsort(mean[:, 0], kind="stable")]
    return tuple(Component(*row) for row in rows.tolist()), likelihood


def best_mixture(x: Floats, density: Floats, observations: float) -> tuple[Component, ...]:
    """Of one to six components, by BIC. Each new one starts where the last fit fell shortest."""
    mean = float(np.average(x, weights=density))
    sd = float(np.sqrt(np.average((x - mean) ** 2, weights=density)))
    start: Sequence[Component] = [Component(1.0, mean, sd)]
    scored = []
    for size in range(1, MOST_COMPONENTS + 1):
        mixture, likelihood = fit_mixture(x, density, start)
        penalty = (3 * size - 1) * np.log(max(observations, 2))
        scored.append((penalty - 2 * observations * likelihood, mixture))
        missed = float(x[np.argmax(density - mixture_density(mixture, x))])
        start = [*mixture, Component(0.2, missed, min(part.sd for part in mixture) / 2)]
    return min(scored, key=lambda pair: pair[0])[1]


def _columns(mixture: Sequence[Component]) -> Floats:
    table = np.array([(part.weight, part.mean, part.sd) for part in mixture])
    table[:, 0] /= table[:, 0].sum()
    return table.T[:, :, None]


def _densities(weight: Floats, mean: Floats, sd: Floats, x: Floats) -> Floats:
    return weight / (sd * np.sqrt(2 * np.pi)) * np.exp(-0.5 * ((x - mean) / sd) ** 2)
