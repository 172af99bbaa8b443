import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from tests.lai_reference import every_reference, fit, profile_of


def plain_lowess(y, window, rounds):
    x, trust = np.arange(y.size), np.ones(y.size)
    for _ in range(rounds + 1):
        curve = y.copy()
        for i in x:
            distance = np.abs(x - i)
            reach = np.partition(distance, window - 1)[window - 1]
            weight = np.maximum(1 - (distance / reach) ** 3, 0) ** 3 * trust
            if weight.any():
                weight /= weight.sum()
                lever = x - weight @ x
                curve[i] = weight @ y
                if np.sqrt(weight @ lever**2) > 0.001 * (y.size - 1):
                    curve[i] += lever[i] * (weight @ (lever * y)) / (weight @ lever**2)
        share = np.abs(y - curve) / (6 * np.median(np.abs(y - curve)))
        trust = np.select([share <= 0.001, share <= 0.999], [1, (1 - share**2) ** 2])
    return curve


def test_matches_r_at_every_probe():
    for table in every_reference():
        assert np.abs(fit("lowess", profile_of(table)).fitted - table["lowess"]).max() < 2e-6


@pytest.mark.parametrize(
    ("size", "window", "rounds"),
    [(12, 12, 1), (61, 7, 3), (700, 25, 2), (1950, 10, 1), (5100, 10, 0)],
)
def test_matches_the_definition(size, window, rounds):
    y = np.random.default_rng(size).standard_t(3, size)
    fitted = fit("lowess", one_chromosome(y), window=window, rounds=rounds).fitted
    np.testing.assert_allclose(fitted, plain_lowess(y, window, rounds), atol=1e-8)
