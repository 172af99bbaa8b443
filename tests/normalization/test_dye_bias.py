import numpy as np
import pytest

from cghflow.model import codec
from cghflow.model.sample import Sample
from cghflow.normalization.bias import Bias
from cghflow.normalization.curves import fit_curve
from cghflow.normalization.ridge import Ridge, trace_ridge
from tests.normalization.cases import (
    aneuploid,
    codes,
    group_error,
    limma_loess,
    prepared,
    raw_sample,
    rearranged,
    simulated,
    with_spots,
)


def test_aneuploid_tumours_keep_their_levels_at_every_brightness():
    arrays = [aneuploid(seed, 40_000) for seed in range(6)]
    ours = [group_error(prepared(array.raw()).profile.log2, array) for array in arrays]
    peers = limma_loess([array.raw() for array in arrays])
    loess = [group_error(log2, array) for (log2, _), array in zip(peers, arrays, strict=True)]
    assert max(ours) < 0.035
    assert np.mean(ours) < np.mean(loess) / 5


def test_a_bias_in_the_reference_dye_is_found_there():
    array = simulated(probes=40_000, altered=0.5, dye_bias=0.0)
    raw = array.raw()
    reference = np.log2(raw.hybridizations[0].reference)
    raw = with_spots(raw, reference=2 ** (reference + 0.45 * np.tanh(reference - 9.8)))
    assert group_error(prepared(raw).profile.log2, array) < 0.03
    assert group_error(prepared(raw, normalization="spline").profile.log2, array) > 0.05


@pytest.mark.parametrize("curve", ["line", "quadratic", "logistic", "spline"])
def test_each_ridge_curve_removes_a_linear_bias(curve):
    array = simulated(probes=40_000, altered=0.35, purity=1.0, dye_bias=1.0)
    sample = prepared(array.raw(), normalization=curve)
    assert sample.normalizations[0].method == curve
    assert group_error(sample.profile.log2, array) < 0.04
    assert group_error(prepared(array.raw(), normalization="median").profile.log2, array) > 0.1


@pytest.mark.parametrize(
    ("curve", "response"),
    [
        ("line", lambda x: 1.1 * x - 0.5),
        ("quadratic", lambda x: x + 0.04 * (x - 10) ** 2),
        ("logistic", lambda x: 10 + 5 * np.tanh((x - 10.5) / 4)),
        ("logistic", lambda x: x + 0.3),
        ("spline", lambda x: x + 0.3 * np.tanh((x - 10) / 1.5)),
    ],
)
def test_a_curve_is_inverted_so_that_a_gain_keeps_its_height(curve, response):
    x = np.linspace(7, 13, 100)
    bias = fit_curve(Ridge(x, response(x), np.ones(100)), curve)
    reference, test = x[:80], response(x[:80] + 1)
    assert bias.correct((test + reference) / 2, test - reference) == pytest.approx(1, abs=0.015)


def test_the_curve_continues_linearly_beyond_its_ends():
    bias = Bias(8.0, 10.0, np.array([0.0, 0.1, 0.4]), 1.0)
    assert bias.at(np.array([5.0, 7.5, 9.5, 12.0])) == pytest.approx([-0.3, -0.05, 0.25, 1.0])


def test_the_walk_stays_on_its_ridge_where_a_brighter_one_takes_over():
    rng = np.random.default_rng(0)
    gained = rng.random(60_000) < 0.4
    mean = rng.normal(10 + 1.5 * gained, 1)
    ridge = trace_ridge(mean, rng.normal(0.8 * gained, 0.12), 0.12)
    assert ridge.reference.max() > 12
    assert np.abs(ridge.test - ridge.reference).max() < 0.12


def test_lowess_is_limmas():
    raw = aneuploid(1, 20_000).raw(slide=False)
    [(theirs, _)] = limma_loess([raw])
    sample = prepared(raw, normalization="lowess", keep_gc_waves=True)
    difference = sample.profile.log2 + sample.centring.offset - theirs
    assert np.quantile(np.abs(difference), 0.99) < 0.005


def test_the_moving_median_is_chosen_for_a_narrow_and_straight_array_only():
    def used(raw, **options):
        return "moving median" in prepared(raw, **options).normalizations[0].steps[0]

    def narrowed(raw):
        spots = raw.hybridizations[0]
        factor = (spots.test * spots.reference / 1e6) ** -0.2
        return with_spots(raw, test=spots.test * factor, reference=spots.reference * factor)

    straight = simulated(dye_bias=0.0, altered=0.5).raw()
    assert used(narrowed(straight))
    assert not used(straight)
    assert not used(narrowed(simulated(condition="s-shaped", dye_bias=0.9).raw()))
    assert used(straight, ridge_median="on")
    assert not used(narrowed(straight), ridge_median="off")


@pytest.mark.parametrize("seed", range(4))
def test_a_few_hundred_probes_fall_back_safely_and_say_so(seed):
    array = simulated(probes=400, seed=seed, altered=0.3, condition="s-shaped")
    sample, plain = prepared(array.raw()), prepared(array.raw(), normalization="median")
    error = sample.profile.log2 - array.truth
    assert "few_probes" in codes(sample)
    assert abs(np.median(error[array.truth > 0])) < 0.1
    assert np.median(np.abs(error)) < np.median(np.abs(plain.profile.log2 - array.truth))


@pytest.mark.parametrize("brightness_sd", [0.0, 0.1, 0.2])
def test_noise_in_one_channel_is_not_taken_for_a_dye_bias(brightness_sd):
    rng = np.random.default_rng(1)
    chromosome = np.repeat(np.arange(1, 21), 500)
    truth = 0.58 * (chromosome % 4 == 0)
    reference = 2 ** rng.normal(10, brightness_sd, truth.size)
    test = reference * 2 ** rng.normal(truth, 0.2)
    sample = prepared(raw_sample(chromosome, range(truth.size), test=test, reference=reference))
    assert sample.profile.log2[truth > 0].mean() == pytest.approx(0.58, abs=0.05)


def test_a_steep_bias_on_a_narrow_noisy_array_is_not_taken_for_noise():
    rng = np.random.default_rng(1)
    chromosome = np.repeat(np.arange(1, 21), 1000)
    truth, brightness = 0.58 * (chromosome % 3 == 0), rng.normal(0, 0.6, chromosome.size)
    channels = {
        "test": brightness + truth - 0.6 * np.tanh((brightness + truth / 2) / 0.9),
        "reference": brightness,
    }
    noisy = {name: 2 ** rng.normal(10 + own, 0.18) for name, own in channels.items()}
    error = prepared(raw_sample(chromosome, range(truth.size), **noisy)).profile.log2 - truth
    groups = 2 * (truth > 0) + (brightness > 0)
    assert np.abs(np.bincount(groups, error) / np.bincount(groups)).max() < 0.06


def test_probes_in_no_order_keep_to_the_ridge():
    array = simulated(probes=40_000, altered=0.4, gain_share=1.0, purity=1.0, condition="s-shaped")
    order = np.random.default_rng(0).permutation(array.usable.sum())
    channels = {name: getattr(array, name)[array.usable][order] for name in ("test", "reference")}
    sample = prepared(raw_sample(np.zeros(order.size), range(order.size), **channels))
    log2 = (sample.profile.log2 + sample.centring.offset)[np.argsort(order)]
    assert sample.normalizations[0].method == "spline"
    assert group_error(log2, array) < 0.08


def test_neither_the_order_of_spots_nor_the_scanners_gain_matters():
    raw = aneuploid(2, 20_000).raw()
    expected = prepared(raw)
    spots = raw.hybridizations[0]
    shuffled = rearranged(raw, np.random.default_rng(0).permutation(spots.test.size))
    assert codec.encode(prepared(shuffled)) == codec.encode(expected)
    brighter = prepared(with_spots(raw, test=3 * spots.test))
    assert brighter.profile.log2 == pytest.approx(expected.profile.log2, abs=0.005)


def test_two_dead_probes_change_nothing_elsewhere():
    raw = aneuploid(3, 20_000).raw()
    test = raw.hybridizations[0].test.copy()
    test[[500, 9000]] *= 2.0**-20
    change = prepared(with_spots(raw, test=test)).profile.log2 - prepared(raw).profile.log2
    assert np.quantile(np.abs(change), 0.99) < 0.005


def test_the_result_keeps_its_pictures_through_storage():
    array = simulated(condition="nonlinear")
    sample = codec.decode(codec.encode(prepared(array.raw())), Sample)
    trace = sample.normalizations[0].trace
    assert trace.density_before.sum() == pytest.approx(array.usable.sum(), rel=0.02)
    assert trace.ridge_x.size > 100
    assert trace.curve_y == pytest.approx(array.response(trace.curve_x), abs=0.08)
    assert sum(part.weight for part in sample.centring.mixture) == pytest.approx(1)
