import numpy as np
import pytest

from cghflow.model.fit import Fit, Segments
from cghflow.numerics.levels import levels
from cghflow.segmentation.calling.calls import with_calls
from cghflow.segmentation.parameters import SegmentationParameters
from tests.genomes import Conditions, simulate_genome, varied_conditions
from tests.profiles import MB, analyse, planted, sample_of, with_log2


def level(copies, purity=1.0):
    return np.log2(1 + purity * (copies / 2 - 1))


def cut_every(profile, probes):
    """The calls of a method that splits everywhere."""
    bounds = np.union1d(np.arange(0, profile.log2.size, probes), profile.bounds())
    segments = Segments(bounds, np.add.reduceat(profile.log2, bounds[:-1]) / np.diff(bounds))
    fit = Fit(method="cuts", fitted=profile.log2, segments=segments)
    return with_calls(fit, sample_of(profile), None, SegmentationParameters()).calls


@pytest.mark.parametrize(("probes", "waves"), [(10_000, 0), (10_000, 0.25), (30_000, 1.0)])
def test_few_normal_arrays_get_a_call(probes, waves):
    arrays = (varied_conditions(seed, probes=probes, events=0, waves=waves) for seed in range(60))
    called = [bool(analyse(simulate_genome(c, s).profile).calls) for s, c in enumerate(arrays)]
    assert np.mean(called) <= 0.05


def test_strong_periodic_waves_are_neither_cut_nor_called():
    conditions = Conditions(events=0, noise=0.23, waves=0.6, wave_shape="sines", wave_period=170)
    fit = analyse(simulate_genome(conditions, seed=0).profile)
    assert fit.calls == ()
    assert fit.segments.mean.size <= 22 + 4


def test_two_outliers_in_a_row_are_an_event_only_on_a_clean_array():
    for outliers, calls in ((0.0, 1), (0.01, 0)):
        conditions = Conditions(events=0, degrees_of_freedom=None, outliers=outliers)
        profile = simulate_genome(conditions, seed=0).profile
        profile.log2[500:502] = -1.7
        assert len(analyse(profile).calls) == calls


@pytest.mark.parametrize("probes", [1, 7, 50])
def test_splitting_noise_calls_nothing_and_breaks_no_call(probes):
    (gain,) = cut_every(planted((1, 50, 150, 0.5)), probes)
    assert gain.start == pytest.approx(50 * MB, abs=MB)
    assert gain.end == pytest.approx(150 * MB, abs=MB)


def test_bounds_come_from_the_flanking_probes():
    inner, tip = analyse(planted((2, 50, 60, -1), (3, 190, 999, -1)), genome="hg19").calls
    assert (inner.outer_start, inner.start) == (49_900_000, 50_100_000)
    assert (inner.end, inner.outer_end) == (59_900_000, 60_100_000)
    assert tip.outer_end == 198_022_430


@pytest.mark.parametrize("genome", ["hg19", None])
def test_extents(genome):
    profile = planted((1, 10, 19, 0.58), (2, 10, 22, 0.58), (8, 45, 999, 0.58), (21, 0, 999, 0.58))
    assert [c.extent for c in analyse(profile, genome=genome).calls] == [
        "focal",
        "regional",
        "arm",
        "chromosome",
    ]


def test_an_excerpt_is_no_whole_chromosome():
    whole = planted((1, 0, 999, 0.58))
    excerpt = type(whole)(whole.chromosome[:100], whole.position[:100], whole.log2[:100])
    assert [c.extent for c in analyse(excerpt, genome="hg19").calls] == ["regional"]


@pytest.mark.parametrize(("purity", "given"), [(0.95, None), (0.5, None), (0.5, 0.5), (0.7, 0.7)])
def test_kinds_and_copies_follow_the_samples_spacing(purity, given):
    copies = [3, 1, 4, 0, 8, 1]
    ends = [999, 999, 100, 55, 55, 100]
    changes = [(k + 1, 50, ends[k], level(n, purity)) for k, n in enumerate(copies)]
    calls = analyse(planted(*changes), purity=given).calls
    kinds = ["gain", "loss", "gain", "deep_deletion", "amplification", "loss"]
    assert [c.call for c in calls] == kinds
    assert [c.copy_number for c in calls] == pytest.approx(copies, abs=0.35)
    assert all(call.cell_fraction is None for call in calls)


@pytest.mark.parametrize("fraction", [0.2, 0.35, 0.5])
def test_a_mosaic_gets_its_cell_fraction(fraction):
    (mosaic,) = analyse(planted((8, 0, 999, level(3, fraction)))).calls
    assert mosaic.cell_fraction == pytest.approx(fraction, abs=0.05)
    assert mosaic.copy_number == pytest.approx(2 + fraction, abs=0.05)


def test_copy_number_is_never_negative():
    (deletion,) = analyse(planted((9, 20, 25, -4)), purity=0.3).calls
    assert (deletion.call, deletion.copy_number) == ("deep_deletion", 0)


def test_a_stricter_q_value_drops_the_weaker_call():
    profile = planted((1, 50, 100, 0.58), (2, 50, 54, 0.3))
    strong, weak = analyse(profile).calls
    assert strong.q_value < weak.q_value
    assert analyse(profile, max_q_value=weak.q_value).calls == (strong,)


def test_a_noisy_chromosome_is_judged_by_its_own_noise():
    profile = planted()
    noisy = with_log2(profile, profile.log2 * np.where(profile.chromosome == 5, 4, 1))
    assert analyse(noisy).calls == ()


def test_levels_solve_hubers_equation():
    log2 = np.random.default_rng(0).standard_cauchy(300) * 0.1
    bounds = np.array([0, 7, 100, 300])
    for start, stop, mean in zip(bounds, bounds[1:], levels(log2, bounds, 0.1), strict=False):
        assert np.clip(log2[start:stop] - mean, -0.3, 0.3).mean() == pytest.approx(0, abs=1e-3)


def test_the_least_level_follows_the_samples_spacing():
    def arms(purity):
        return [(code, 0, 90, level(copies, purity)) for code, copies in enumerate([1, 4] * 4, 1)]

    faint = (12, 0, 999, level(3, 0.13))
    for purity, called in ((0.13, True), (0.9, False)):
        calls = analyse(planted(*arms(purity), faint, sd=0.05)).calls
        assert any(call.chromosome == 12 for call in calls) is called


@pytest.mark.parametrize("limit", [{"min_probes": 20}, {"min_size": 5 * MB}, {"min_log2": 0.7}])
def test_each_filter_drops_the_smaller_call(limit):
    profile = planted((1, 50, 100, -1), (2, 50, 52, 0.58))
    large, _ = analyse(profile).calls
    assert [c.start for c in analyse(profile, **limit).calls] == [large.start]
