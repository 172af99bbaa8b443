from itertools import pairwise

import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.model import codec
from cghflow.model.errors import InputError
from cghflow.model.fit import Fit
from cghflow.model.profile import Profile
from tests.profiles import analyse, planted


def awkward_profile(seed):
    """Few probes, tiny chromosomes, repeated positions, ties, constants and wild values."""
    random = np.random.default_rng(seed)
    size = int(random.choice([0, 1, 2, 3, 4, 9, 50, 320, 1200]))
    codes = random.choice([[0], [7], [1, 2, 23, 24], [23, 24, 30], range(1, 25)][seed % 5], size)
    position = random.integers(1, random.choice([2, 20, 200_000_000]), size)
    log2 = random.standard_t(2, size) * random.choice([0, 1e-9, 0.2, 0.2, 50])
    log2 += random.choice([0, 0, 1, -25]) * (np.arange(size) > size * random.uniform(-1, 1))
    order = np.lexsort((position, codes))
    return Profile(
        codes[order].astype(np.int32), position[order], log2.round(random.choice([0, 12]))
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["strata", "lowess"])
def test_any_profile_gives_a_sound_result(method):
    for seed in range(400):
        profile = awkward_profile(seed)
        fit = analyse(profile, method, genome="hg19" if seed % 2 else None)
        bounds = fit.segments.bounds
        assert fit.fitted.size == profile.log2.size
        assert np.isfinite([*fit.fitted, *fit.segments.mean, fit.noise, fit.waviness]).all()
        assert (np.diff(bounds) > 0).all()
        assert np.isin(profile.bounds(), bounds).all()
        for before, after in pairwise(fit.states):
            assert after.chromosome > before.chromosome or after.start == before.end + 1
        stop = 0
        for call in fit.calls:
            assert call.first_probe >= stop
            assert call.outer_start <= call.start <= call.end <= call.outer_end
            assert call.copy_number is None or call.copy_number >= 0
            assert 0 < call.q_value < 0.05
            stop = call.first_probe + call.probes


@pytest.mark.parametrize("method", ["lowess", "wavelet", "quantreg"])
def test_a_smoothers_curve_becomes_segments_and_calls(method):
    log2 = np.repeat([0, 0.8, 0], [300, 60, 300]) + np.random.default_rng(0).normal(0, 0.15, 660)
    fit = analyse(one_chromosome(log2), method)
    assert fit.segments.bounds.tolist() == [0, 300, 360, 660]
    assert fit.segments.mean[1] == pytest.approx(log2[300:360].mean())
    assert [(call.first_probe, call.probes) for call in fit.calls] == [(300, 60)]


def test_options_reach_only_their_own_method():
    options = {"Quantreg.penalty": "4", "cbs.alpha": "0.05"}
    assert analyse(planted(), "quantreg", method_options=options).parameters["penalty"] == 4


@pytest.mark.parametrize("key", ["alpha", "cbz.alpha", "strata.alpha"])
def test_a_mistyped_option_is_refused(key):
    with pytest.raises(InputError, match=r"alpha|cbz"):
        analyse(planted(), method_options={key: "1"})


def test_a_fit_survives_storage():
    fit = analyse(planted((1, 0, 50, 0.2), (2, 0, 5, -3)), genome="hg19")
    assert codec.decode(codec.encode(fit), Fit).calls == fit.calls
