import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.numerics.breakpoints import survey
from cghflow.numerics.levels import shared_levels
from cghflow.numerics.merging import step_share
from cghflow.numerics.noise import Noise, Wave, measure_noise
from cghflow.numerics.scatter import EvenScale, probe_sd
from tests.genomes import Conditions, simulate_genome
from tests.profiles import planted, with_log2


def measured(**conditions):
    profile, truth, steps = simulate_genome(Conditions(**conditions), seed=1)
    bounds = np.union1d(profile.bounds(), steps)
    noise = measure_noise(profile.log2, bounds, truth[bounds[:-1]], Noise(probe_sd(profile.log2)))
    return noise, profile.log2 - truth


def test_variances_match_the_covariance_matrix():
    noise = Noise(0.2, (Wave(0.003, 16.0), Wave(0.001, 200.0)))
    lag = np.abs(np.subtract.outer(np.arange(130), np.arange(130)))
    covariance = 0.04 * (lag == 0) + 0.003 * np.exp(-lag / 16) + 0.001 * np.exp(-lag / 200)
    contrast = np.repeat([1 / 30, -1 / 100], [30, 100])
    waves = (w.variance * step_share(30 / w.length, 100 / w.length) for w in noise.waves)
    step = 0.04 * (1 / 30 + 1 / 100) + sum(waves)
    assert step == pytest.approx(contrast @ covariance @ contrast, rel=0.01)
    mean = noise.mean_variance(np.array([130]))[0] - noise.drift**2
    assert mean == pytest.approx(covariance.mean(), rel=0.01)


@pytest.mark.parametrize("shape", ["sines", "smooth", "rough"])
def test_waves_and_scatter_are_told_apart(shape):
    noise, _ = measured(noise=0.2, waves=0.4, wave_shape=shape)
    assert noise.sd == pytest.approx(0.2, rel=0.1)
    assert noise.waviness == pytest.approx(0.08, rel=0.3)


def test_white_noise_has_no_waves():
    assert measured(waves=0, outliers=0, degrees_of_freedom=None)[0].waviness < 0.01


def test_normal_scores_tame_heavy_tails():
    noise, errors = measured(waves=0, degrees_of_freedom=3)
    assert np.mean(np.abs(errors) > 3.29 * noise.sd) > 0.01
    assert np.mean(np.abs(noise.normal_scores(errors)) > 3.29) == pytest.approx(0.001, rel=0.5)


@pytest.mark.parametrize("growth", [0.0, 0.4, 0.8])
def test_the_even_scale_evens_the_noise_and_turns_back(growth):
    exact = planted((1, 0, 200, -0.8), (2, 0, 100, -3), (3, 0, 200, 0.5), sd=0, spacing=50_000)
    sd = 0.15 * (1 - growth * np.minimum(exact.log2, 0)) * np.where(exact.chromosome == 24, 3, 1)
    log2 = np.random.default_rng(0).normal(exact.log2, sd)
    scale = EvenScale.of(with_log2(exact, log2), 0.15)
    even = scale.even(log2)
    for probes in (exact.log2 == -0.8, exact.log2 == -3, exact.chromosome == 24):
        assert even[probes].std() == pytest.approx(0.15, rel=0.25)
    np.testing.assert_allclose(scale.log2(even), log2, atol=1e-4)


def test_weak_steps_are_not_taken_for_waves_nor_waves_for_steps():
    random = np.random.default_rng(0)
    truth = np.repeat(0.18 * (np.cumsum(random.integers(1, 3, 100)) % 3 - 1), 300)
    steps, noise, *_ = survey(one_chromosome(random.normal(truth, 0.25)))
    assert noise.waviness < 0.03 and steps.size == pytest.approx(101, abs=8)
    waves = truth.std() * np.sqrt(2) * np.sin(np.arange(truth.size) * np.pi / 150)
    steps, noise, *_ = survey(one_chromosome(random.normal(waves, 0.25)))
    assert noise.waviness > 0.1 and steps.size <= 4


def test_shared_levels_are_the_true_few():
    random = np.random.default_rng(0)
    true, errors = random.choice([-0.6, 0, 0.4, 0.7], 60), random.uniform(0.02, 0.05, 60)
    heights, level = shared_levels(true + errors * random.uniform(-2, 2, 60), errors)
    assert heights == pytest.approx([-0.6, 0, 0.4, 0.7], abs=0.02)
    assert heights[level] == pytest.approx(true, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_merging_keeps_the_means_and_leaves_only_supported_steps(seed):
    random, noise = np.random.default_rng(seed), Noise(0.2, (Wave(0.002, 16.0),))
    log2 = random.normal(np.repeat(random.choice([-0.4, 0, 0.4], 30), 100), 0.2)
    cuts, fixed = np.arange(0, 3001, 10), np.array([0, 1250, 3000])
    means = log2.reshape(-1, 10).mean(axis=1)
    bounds, means = noise.merge_unsupported(cuts, means, fixed, 4.0, uneven=False)
    sizes = np.diff(bounds)
    assert means == pytest.approx(np.add.reduceat(log2, bounds[:-1]) / sizes)
    assert np.isin(fixed, bounds).all() and 10 < sizes.size < 30
    left, right = sizes[:-1], sizes[1:]
    variance = 0.04 * (1 / left + 1 / right) + 0.002 * step_share(left / 16, right / 16)
    assert (np.abs(np.diff(means)) > 4 * np.sqrt(variance))[bounds[1:-1] != 1250].all()
