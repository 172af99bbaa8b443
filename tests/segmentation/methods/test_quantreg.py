import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from tests.lai_reference import fit, profile_of, reference


def check_loss(error, quantile):
    return 2 * error * (quantile - (error < 0))


def objective(y, curve, penalty=1.5, quantile=0.5):
    return check_loss(y - curve, quantile).sum() + penalty * np.abs(np.diff(curve)).sum()


def least_objective(y, penalty, quantile):
    """Some optimal curve takes only the data's own values."""
    cost = np.zeros(y.size)
    for value in y:
        cost = (cost + penalty * np.abs(y[:, None] - y)).min(axis=1) + check_loss(
            value - y, quantile
        )
    return cost.min()


@pytest.mark.parametrize(
    ("name", "least"),
    [("lai_fig1", 103.28835), ("gbm31_chr13", 203.06609), ("gbm29_chr7", 103.64410)],
)
def test_reaches_the_reference_objective(name, least):
    profile = profile_of(reference(name))
    assert least - 2e-4 < objective(profile.log2, fit("quantreg", profile).fitted) < least + 1e-5


@pytest.mark.parametrize("penalty", [0, 0.3, 0.5, 1, 1.5, 2, 3.7, 100])
@pytest.mark.parametrize("quantile", [0.1, 0.25, 0.5])
def test_is_optimal_and_treats_gains_and_losses_alike(penalty, quantile):
    random = np.random.default_rng(0)
    for size in range(1, 40):
        y = random.normal(0, 2, size).round(size % 3)
        curve = fit("quantreg", one_chromosome(y), penalty=penalty, quantile=quantile).fitted
        least = least_objective(y, penalty, quantile)
        assert objective(y, curve, penalty, quantile) == pytest.approx(least)
        mirrored = fit("quantreg", one_chromosome(-y), penalty=penalty, quantile=1 - quantile)
        np.testing.assert_allclose(mirrored.fitted, -curve, atol=1e-12)


def test_cross_validation_follows_the_width_of_the_changes():
    noise = np.random.default_rng(0).normal(0, 0.25, 3000)

    def chosen(width):
        profile = one_chromosome(noise + np.arange(3000) // width % 2)
        estimate = fit("quantreg", profile, cross_validate=True)
        penalty = estimate.statistics["penalty"]
        assert np.array_equal(estimate.fitted, fit("quantreg", profile, penalty=penalty).fitted)
        return penalty

    assert chosen(8) <= 1.5 < 4 <= chosen(500)
