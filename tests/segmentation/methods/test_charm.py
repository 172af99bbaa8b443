import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.segmentation.methods import charm
from tests.lai_reference import fit, profile_of, reference


def test_calls_the_two_widest_aberrations_of_the_papers_first_figure():
    table = reference("lai_fig1")
    called = fit("charm", profile_of(table)).fitted != 0
    assert np.mean(called == (table["paper_charm"] != 0)) > 0.98
    assert not called[:335].any()
    assert called[340:360].all()
    assert called[430:470].all()


def test_the_sign_test_is_the_binomial_tail():
    log2 = np.zeros(100)
    log2[:10] = [1] * 8 + [-1] * 2
    log2[50:56] = -1
    p_values = charm.sign_test(log2, np.array([0, 10, 50, 100]))
    np.testing.assert_allclose(p_values, [(45 + 10 + 1) / 1024, 1, 1 / 64])


def test_the_mean_test_scans_the_whole_chromosome_on_the_windows_side():
    random = np.random.default_rng(0)
    log2 = random.exponential(1, 4000) - 1
    sliding = [np.convolve(random.permutation(log2), np.ones(30) / 30, "valid") for _ in range(400)]
    high, low = np.max(sliding, axis=1), np.min(sliding, axis=1)
    means = np.array([high.mean() + high.std(), low.mean()])
    p_values = charm.mean_test(
        log2, np.array([30, 30]), means, charm.Parameters(shuffles=400), random
    )
    assert p_values == pytest.approx([0.159, 0.5], abs=0.07)


def test_interpolating_between_widths_barely_moves_the_p_values():
    log2 = np.random.default_rng(0).standard_normal(5000)
    widths = np.arange(20, 1000, 7)

    def p_values(max_widths):
        parameters = charm.Parameters(max_widths=max_widths)
        random = np.random.default_rng(1)
        return charm.mean_test(log2, widths, 3.3 / np.sqrt(widths), parameters, random)

    np.testing.assert_allclose(p_values(24), p_values(1000), atol=0.05)


def test_a_missed_change_is_not_averaged_with_its_surroundings():
    log2 = np.random.default_rng(0).normal(np.repeat([0, 3, 0], [50, 8, 42]), 0.2)
    estimate = fit("charm", one_chromosome(log2))
    assert not estimate.fitted.any()
    assert estimate.bounds.tolist() == [0, 50, 58, 100]


def test_a_whole_chromosome_is_judged_by_the_sign_test():
    table = reference("coriell_05296")
    on_x = table["chromosome"] == 23
    fitted = fit("charm", profile_of(table)).fitted
    np.testing.assert_allclose(fitted[on_x], table["charm"][on_x], atol=1e-5)
