import numpy as np
import pytest
import pywt

from cghflow.evaluation.lai import one_chromosome
from cghflow.model.errors import InputError
from tests.lai_reference import every_reference, fit, profile_of


def plain_shrinkage(y, name, levels, shrinkage):
    """The circular transform, as matrices."""
    low, high = np.array(pywt.Wavelet(name).filter_bank[:2]) / np.sqrt(2)
    smoothing, curve = np.eye(y.size), 0
    for level in range(levels):
        shifts = np.array([np.roll(smoothing, k << level, axis=0) for k in range(low.size)])
        smoothing, detailing = np.tensordot(low, shifts, 1), np.tensordot(high, shifts, 1)
        detail = detailing @ y
        size = np.abs(detail)
        noise = np.median(size) / 0.6745
        risk = [np.sum(np.minimum(size, t) ** 2 - 2 * noise**2 * (size <= t)) for t in size]
        threshold = size[np.argmin(risk)]
        kept = pywt.threshold(detail, threshold, shrinkage) * (size > threshold)
        curve += detailing.T @ kept
    return curve + smoothing.T @ smoothing @ y


def test_matches_waveslim_at_every_probe():
    for table in every_reference():
        assert np.abs(fit("wavelet", profile_of(table)).fitted - table["wavelet"]).max() < 2e-6


@pytest.mark.parametrize("name", ["haar", "db2", "sym4", "coif2"])
@pytest.mark.parametrize(("size", "shrinkage"), [(19, "soft"), (101, "hard")])
def test_other_wavelets_give_the_circular_transform_of_any_length(name, size, shrinkage):
    y = np.random.default_rng(size).normal(2.0 * (np.arange(size) > 9), 0.3)
    fitted = fit("wavelet", one_chromosome(y), wavelet=name, levels=4, shrinkage=shrinkage).fitted
    np.testing.assert_allclose(fitted, plain_shrinkage(y, name, 4, shrinkage), atol=1e-8)


def test_reflection_keeps_a_change_at_one_end_from_the_other():
    y = np.random.default_rng(0).normal(0, 0.2, (200, 100)) + 0.5 * (np.arange(100) < 20)

    def last_probe(boundary):
        return np.mean([fit("wavelet", one_chromosome(r), boundary=boundary).fitted[-1] for r in y])

    assert abs(last_probe("reflection")) < 0.02 < 0.1 < last_probe("periodic")


@pytest.mark.parametrize("name", ["bior2.2", "morl", "db99"])
def test_refuses_unsuitable_wavelets(name):
    with pytest.raises(InputError, match="no orthogonal wavelet"):
        fit("wavelet", one_chromosome(np.zeros(9)), wavelet=name)
