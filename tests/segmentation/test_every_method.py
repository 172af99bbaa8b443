"""What every registered method must do, through the Python API."""

import numpy as np
import pytest

import cghflow
from cghflow.evaluation import lai
from cghflow.segmentation.registry import METHODS
from tests.lai_reference import reference

# Mean ROC areas of the paper's curves; for ACE and CLAC, of the original programs run again.
PUBLISHED_AREAS = {"cbs": 0.902, "cghseg": 0.946, "glad": 0.802, "hmm": 0.840, "clac": 0.870}
PUBLISHED_AREAS |= {"charm": 0.651, "ga": 0.820, "ace": 0.774, "quantreg": 0.969}
PUBLISHED_AREAS |= {"wavelet": 0.975, "lowess": 0.972}

every_method = pytest.mark.parametrize("method", METHODS)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def gain(seed=0):
    return np.random.default_rng(seed).normal(np.repeat([0, 1, 0], [120, 40, 140]), 0.15)


def assert_sound(fit, log2):
    known = np.isfinite(log2)
    np.testing.assert_array_equal(np.isfinite(fit.fitted), known)
    assert fit.segments["probes"].sum() == known.sum()
    assert (fit.segments["probes"] > 0).all()
    assert np.isfinite(fit.segments["mean"]).all()


def assert_calls_the_gain(fit):
    assert fit.calls["probes"].sum() == pytest.approx(40, abs=5)
    assert (fit.calls["log2"] > 0.8).all()


@every_method
def test_copes_with_few_probes(method):
    random = np.random.default_rng(0)
    for size in range(13):
        log2 = random.normal(0, 0.2, size)
        assert_sound(cghflow.segment(log2, method=method), log2)
    chromosome = np.repeat([1, 2, 3, 4], [1, 2, 300, 3])
    log2 = np.concatenate(([0.1, -0.1, 0.1], gain(), [0.0, 0.1, -0.1]))
    fit = cghflow.segment(log2, chromosome, method=method)
    assert_sound(fit, log2)
    assert fit.segments["chromosome"].nunique() == 4


@every_method
@pytest.mark.parametrize("value", [0.0, 0.3, -1.0])
@pytest.mark.parametrize("size", [1, 2, 3, 200])
def test_constant_data_are_one_segment(method, value, size):
    fit = cghflow.segment(np.full(size, value), method=method)
    assert fit.segments["mean"].tolist() == pytest.approx([value])
    # The methods that pick out regions fit 0 wherever they pick none.
    unpicked = method in ("ace", "charm", "clac") and not fit.fitted.any()
    assert unpicked or fit.fitted == pytest.approx(value, abs=1e-3)


@every_method
@pytest.mark.parametrize("step", [0.1, 0.25, 0.5, 1.0])
def test_copes_with_ties(method, step):
    for seed in range(5):
        log2 = np.round(gain(seed) / step) * step
        fit = cghflow.segment(log2, method=method)
        assert_sound(fit, log2)
        assert_calls_the_gain(fit)


@every_method
def test_missing_values_are_left_out(method):
    log2 = np.insert(gain(), [0, 50, 50, 130, 300], [np.nan, np.nan, np.inf, np.nan, -np.inf])
    position = np.arange(1, log2.size + 1) * 1000
    known = np.isfinite(log2)
    fit = cghflow.segment(log2, np.ones(log2.size, int), position, method=method)
    without = cghflow.segment(log2[known], np.ones(300, int), position[known], method=method)
    assert_sound(fit, log2)
    np.testing.assert_array_equal(fit.fitted[known], without.fitted)
    nothing = np.full(5, np.nan)
    assert_sound(cghflow.segment(nothing, method=method), nothing)


@every_method
def test_the_order_of_the_input_does_not_matter(method):
    log2, chromosome = np.append(gain(), -gain(1)), np.repeat([1, 2], 300)
    position = np.tile(np.arange(1, 301) * 1000, 2)
    order = np.random.default_rng(0).permutation(600)
    ordered = cghflow.segment(log2, chromosome, position, method=method)
    shuffled = cghflow.segment(log2[order], chromosome[order], position[order], method=method)
    np.testing.assert_array_equal(shuffled.fitted, ordered.fitted[order])
    assert shuffled.segments.equals(ordered.segments)


@every_method
@pytest.mark.parametrize("repeats", [2, 20])
def test_copes_with_repeated_positions(method, repeats):
    position = (1 + np.arange(300) // repeats) * 1000
    fit = cghflow.segment(gain(), np.ones(300, int), position, method=method)
    assert_sound(fit, gain())
    assert_calls_the_gain(fit)


@every_method
def test_an_amplification_within_a_gain_is_called_apart(method):
    truth = np.repeat([0, 0.55, 3, 0.55, 0], [400, 100, 20, 100, 400])
    calls = cghflow.segment(np.random.default_rng(0).normal(truth, 0.15), method=method).calls
    assert calls["call"].tolist() == ["gain", "amplification", "gain"]
    assert calls["probes"].tolist() == pytest.approx([100, 20, 100], abs=4)


@every_method
def test_noise_is_not_called_however_it_is_split(method):
    noise = np.random.default_rng(0).normal(0, 0.25, (20, 400))
    assert sum(len(cghflow.segment(row, method=method).calls) > 0 for row in noise) <= 2


@pytest.mark.parametrize(("method", "published"), PUBLISHED_AREAS.items())
def test_roc_area_is_no_worse_than_the_originals(method, published):
    curves = lai.score_grid(lai.simulate_grid(seed=11, chromosomes=50), lai.estimator(method))
    assert lai.mean_area(curves) >= published - 0.02


def tumour_fit(name, method):
    table = reference(name)
    return cghflow.segment(
        table["log2ratio"], table["chromosome"], table["position"], method=method
    )


@pytest.mark.parametrize("method", ["cghseg", "quantreg", "glad", "wavelet", "ga", "hmm"])
def test_separates_the_three_amplifications_of_gbm29(method):
    fitted = tumour_fit("gbm29_chr7", method).fitted
    for start, stop in ((81, 85), (89, 96), (123, 133)):
        assert np.median(fitted[start:stop]) > 3
    for start, stop in ((60, 81), (85, 89), (96, 123), (133, 160)):
        assert np.median(fitted[start:stop]) < 1.5


@pytest.mark.parametrize("method", ["cghseg", "glad", "cbs", "ga", "hmm"])
def test_finds_the_loss_of_gbm31(method):
    fit = tumour_fit("gbm31_chr13", method)
    assert np.mean(fit.fitted[:538] < -0.2) > 0.95
    assert np.mean(np.abs(fit.fitted[545:]) < 0.1) > 0.95
    assert fit.calls.loc[fit.calls["call"] == "loss", "probes"].sum() == pytest.approx(538, abs=10)
