from itertools import pairwise

import numpy as np
import pytest

from cghflow.numerics.medians import moving_mean, moving_median, quantiles


@pytest.mark.parametrize("width", [1, 2, 5, 10, 51])
@pytest.mark.parametrize(("fast", "slow"), [(moving_median, np.median), (moving_mean, np.mean)])
def test_windows_match_the_obvious_version(width, fast, slow):
    values = np.random.default_rng(width).normal(size=200).round(1)
    bounds = np.array([0, 1, 3, 10, 120, 200])
    expected = [
        slow(values[max(start, i - width // 2) : min(stop, i - width // 2 + width)])
        for start, stop in pairwise(bounds)
        for i in range(start, stop)
    ]
    assert fast(values, bounds, width) == pytest.approx(expected)


@pytest.mark.parametrize("size", [1, 2, 1001])
def test_quantiles_are_numpys(size):
    values, shares = np.random.default_rng(size).normal(size=size), [0, 0.013, 0.5, 0.9, 1]
    assert quantiles(values, *shares) == pytest.approx(np.quantile(values, shares))
