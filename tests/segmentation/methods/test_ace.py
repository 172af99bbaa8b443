from itertools import pairwise

import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.segmentation.methods.ace import FALSE_SHARES, WEDGES
from cghflow.segmentation.methods.ace.runs import find_runs, strictest_level
from tests.lai_reference import PROFILES, fit, profile_of, reference


def test_every_region_of_the_original_is_a_trimmed_run():
    for name in PROFILES:
        table = reference(name)
        profile, theirs = profile_of(table), table["ace"].to_numpy()
        runs = find_runs(profile.log2, profile.bounds())
        rebuilt = np.zeros(theirs.size)
        for start, stop in zip(runs.start, runs.stop, strict=True):
            if theirs[start]:
                rebuilt[start:stop] = profile.log2[start:stop].mean()
        np.testing.assert_allclose(rebuilt, theirs, atol=2e-6)


def test_levels_call_their_stated_share_of_fresh_noise():
    noise = np.random.default_rng(99).standard_normal(3_000_000)
    runs = find_runs(noise, np.array([0, noise.size]))
    strictest = strictest_level(runs.bounds, runs.height, 1.0, WEDGES)
    shares = np.bincount(strictest, runs.stop - runs.start)[:-1].cumsum() / noise.size
    common = FALSE_SHARES > 5e-4
    np.testing.assert_allclose(shares[common], FALSE_SHARES[common], rtol=0.25)
    assert shares[10] < 1e-4


@pytest.mark.parametrize("sd", [0.05, 0.6])
def test_the_reported_fdr_is_the_true_one_at_any_noise(sd):
    truth = np.tile(np.repeat([0, 3 * sd, 0, -3 * sd], [475, 25, 475, 25]), 300)
    estimate = fit("ace", one_chromosome(np.random.default_rng(1).normal(truth, sd)), fdr=0.05)
    bounds = np.flatnonzero(np.diff(estimate.fitted, prepend=1, append=1))
    false = sum(
        stop - start
        for start, stop in pairwise(bounds)
        if estimate.fitted[start] and not truth[start:stop].any()
    )
    assert estimate.statistics["sigma"] == pytest.approx(sd, rel=0.02)
    assert estimate.statistics["fdr"] == pytest.approx(0.05, rel=0.2)
    assert false / np.count_nonzero(estimate.fitted) == pytest.approx(0.05, rel=0.35)


def test_a_call_on_pure_noise_comes_with_a_high_fdr():
    noise = np.random.default_rng(2).normal(0, 0.2, (30, 2000))
    assert np.median([fit("ace", one_chromosome(row)).statistics["fdr"] for row in noise]) > 0.2
