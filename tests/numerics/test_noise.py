import numpy as np
import pytest

from cghflow.numerics.noise import Noise, Wave, measure_noise, probe_sd
from tests.genomes import Conditions, simulate_genome


def measured(**conditions):
    profile, truth, steps = simulate_genome(Conditions(**conditions), seed=1)
    bounds = np.union1d(profile.bounds(), steps)
    noise = measure_noise(profile.log2, bounds, truth[bounds[:-1]], probe_sd(profile.log2))
    return noise, profile.log2 - truth


def test_variances_match_the_covariance_matrix():
    noise = Noise(0.2, (Wave(0.003, 16.0), Wave(0.001, 200.0)))
    lag = np.abs(np.subtract.outer(np.arange(130), np.arange(130)))
    covariance = 0.04 * (lag == 0) + 0.003 * np.exp(-lag / 16) + 0.001 * np.exp(-lag / 200)
    contrast = np.repeat([1 / 30, -1 / 100], [30, 100])
    step = noise.step_variance(np.array([30]), np.array([100]))[0] - 2 * noise.drift**2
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
