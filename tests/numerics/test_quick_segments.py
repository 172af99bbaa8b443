from itertools import pairwise

import numpy as np
import pytest

from cghflow.numerics.quick_segments import probe_levels, quick_segments


@pytest.mark.parametrize("seed", range(5))
def test_steps_are_found_and_outliers_are_tamed(seed):
    rng = np.random.default_rng(seed)
    sizes, levels = [900, 40, 1060, 500, 8, 1492], [0, 0.6, 0, -0.5, 2, -0.5]
    log2 = rng.normal(np.repeat(levels, sizes), 0.15)
    log2[[300, 1500, 1501, 3000]] = -20
    segments = quick_segments(log2, np.array([0, 2000, 4000]))
    assert np.abs(segments.bounds - np.cumsum(sizes)[:, None]).min(axis=1).max() <= 4
    assert segments.mean.size <= 10
    error = probe_levels(segments) - np.repeat(levels, sizes)
    assert np.abs(error).mean() < 0.01
    assert np.abs(error[[300, 1500, 1501, 3000]]).max() < 0.6


def test_without_noise_the_means_are_exact_and_chromosomes_stay_apart():
    log2 = np.repeat([0.0, 1.0, 1.0, 0.3], [50, 30, 1, 19])
    segments = quick_segments(log2, np.array([0, 80, 81, 100]))
    assert segments.bounds.tolist() == [0, 50, 80, 81, 100]
    assert probe_levels(segments) == pytest.approx(log2)


def test_means_are_those_of_the_probes_and_small_steps_are_merged():
    log2 = np.random.default_rng(0).uniform(-0.1, 0.1, 30_000) + np.repeat([0, 0.05, 0.4], 10_000)
    segments = quick_segments(log2, np.array([0, 30_000]))
    assert segments.bounds.tolist() == [0, 20_000, 30_000]
    slow = [log2[start:stop].mean() for start, stop in pairwise(segments.bounds)]
    assert segments.mean == pytest.approx(slow, abs=1e-3)
