import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from tests.genomes import genome
from tests.lai_reference import PROFILES, fit, profile_of, reference
from tests.scores import share_found
from tests.segmentation.methods.oracles import chromosomes_that_differ


def test_matches_the_version_compared_at_every_probe():
    assert chromosomes_that_differ("glad", "glad_2005") == 0


@pytest.mark.parametrize("name", PROFILES)
def test_coarser_rounding_gives_the_current_version(name):
    table = reference(name)
    fitted = fit("glad", profile_of(table), rounding=0.05).fitted
    np.testing.assert_allclose(fitted, table["glad"], atol=1e-5)


@pytest.mark.parametrize("name", ["lai_fig1", "gbm31_chr13"])
def test_keeping_outliers_gives_the_papers_curve(name):
    table = reference(name)
    estimate = fit("glad", profile_of(table), keep_outliers=True)
    np.testing.assert_allclose(estimate.fitted, table["paper_glad"], atol=0.002)
    assert estimate.statistics["outliers"] == np.count_nonzero(table["glad_2005_outlier"])


def test_the_shortcuts_keep_the_breakpoints():
    profile = genome(15_000, 2, events=50, rough=True)
    quick, exact = (
        np.setdiff1d(fit("glad", profile, exact_up_to=limit).bounds, profile.bounds())
        for limit in (0, 10**6)
    )
    assert min(share_found(exact, quick), share_found(quick, exact)) >= 0.95


def test_lone_outliers_on_a_long_chromosome_are_no_segments():
    y = np.random.default_rng(0).normal(0, 0.2, 20_000) + np.linspace(0, 0.1, 20_000)
    y[50::100] += 2
    # The drift is worth one step, which may fall at an outlier.
    assert fit("glad", one_chromosome(y)).bounds.size <= 4
