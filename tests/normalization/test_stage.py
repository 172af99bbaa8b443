import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cghflow.model.errors import InputError
from cghflow.normalization.parameters import Method, NormalizationParameters
from cghflow.normalization.quantiles import quantile_target, shift_to_target
from cghflow.normalization.stage import normalize
from tests.normalization.cases import (
    codes,
    group_error,
    prepared,
    raw_sample,
    rearranged,
    saved,
    simulated,
    with_spots,
)

DEFAULTS = NormalizationParameters()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(1, 2), st.integers(1, 4), st.sampled_from("abc"), st.floats(-3, 3)),
        min_size=1,
        max_size=40,
    )
)
def test_ratios_are_sorted_and_replicates_merged_by_name_and_place(spots):
    chromosome, position, probe, log2 = map(list, zip(*spots, strict=True))
    sample = normalize(raw_sample(chromosome, position, probe, log2=log2), DEFAULTS)
    groups = {}
    for *key, value in spots:
        groups.setdefault(tuple(key), []).append(value)
    profile = sample.profile
    keys = list(zip(profile.chromosome, profile.position, sample.probe.to_pylist(), strict=True))
    assert keys == sorted(groups, key=lambda key: key[:2])
    assert profile.log2 == pytest.approx([np.median(groups[key]) for key in keys])
    assert sample.normalizations[0].method == "none"


def test_replicate_spread_is_the_sd_among_spots():
    rng = np.random.default_rng(0)
    position = np.repeat(np.arange(2000), 3)
    log2 = rng.normal(np.repeat(rng.normal(0, 1, 2000), 3), 0.1)
    raw = raw_sample(np.ones(6000), position, position.astype(str), log2=log2)
    spread = normalize(raw, DEFAULTS).normalizations[0].replicate_spread
    assert spread == pytest.approx(0.1, rel=0.06)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1, 2, 7, 120, 1500])
@pytest.mark.parametrize("kind", ["constant", "exact", "few values", "wild", "saturated"])
def test_odd_input_gives_finite_ratios(size, kind):
    rng = np.random.default_rng(size)
    bright = 2 ** rng.normal(10, 1.5, size)
    test, reference = {
        "constant": (np.full(size, 500.0), np.full(size, 400.0)),
        "exact": (bright * (1 + 0.5 * (np.arange(size) < size / 3)), bright),
        "few values": 2.0 ** rng.integers(1, 4, (2, size)),
        "wild": 2 ** np.clip(rng.standard_cauchy((2, size)), -300, 300),
        "saturated": (np.minimum(bright, 700), np.minimum(bright * rng.uniform(1, 2, size), 700)),
    }[kind]
    places = {name: rng.integers(0, 40, size, dtype=np.int32) for name in ("row", "column")}
    chromosome, gc = np.arange(size) * 30 // size + 1, rng.uniform(0.3, 0.6, size)
    raw = raw_sample(chromosome, range(size), test=test, reference=reference, gc=gc, **places)
    for method in Method.__args__:
        sample = prepared(raw, normalization=method)
        assert sample.profile.log2.size + sum(sample.sources[0].dropped.values()) == size
        assert np.isfinite(sample.profile.log2).all()


def test_exact_intensities_give_exact_ratios():
    reference = 2 ** np.random.default_rng(0).normal(10, 1, 5000)
    chromosome = np.arange(5000) // 250 + 1
    truth = np.log2(1 + 0.5 * (chromosome % 5 == 0))
    raw = raw_sample(chromosome, range(5000), test=1.7 * reference * 2**truth, reference=reference)
    assert prepared(raw).profile.log2 == pytest.approx(truth, abs=0.002)


def test_no_probes_is_an_input_error():
    with pytest.raises(InputError, match="no usable probe"):
        normalize(raw_sample([], [], log2=[]), DEFAULTS)


def pair(first, second):
    return replace(first, hybridizations=first.hybridizations + second.hybridizations)


def test_replicate_hybridizations_are_averaged_over_all_their_probes():
    one = simulated(altered=0.5, outliers=0)
    other = simulated(2, one.karyotype, dye_bias=-0.6, outliers=0)
    sample = prepared(pair(rearranged(one.raw(), np.arange(2000, 20_000)), other.raw()))
    error = sample.profile.log2 - one.truth
    assert len(sample.sources) == len(sample.normalizations) == 2
    assert error[2000:].std() < 0.8 * error[:2000].std()
    assert abs(error[:2000].mean()) < 0.02
    assert "replicates_disagree" not in codes(sample)


def test_replicates_of_opposite_sign_are_a_finding_but_opposite_waves_are_not():
    def swapped(raw):
        spots = raw.hybridizations[0]
        return with_spots(raw, test=spots.reference, reference=spots.test)

    one = simulated()
    wrong = prepared(pair(one.raw(), swapped(simulated(2, one.karyotype).raw())))
    assert "replicates_disagree" in codes(wrong)
    first, second = (simulated(number, model="flat", waves=0.06).raw() for number in (1, 2))
    assert codes(prepared(pair(first, swapped(second)))) == []


@pytest.mark.parametrize("other", [{"seed": 5}, {"seed": 6, "altered": 0.05}, {"model": "flat"}])
def test_unrelated_arrays_are_no_replicates(other):
    sample = prepared(pair(simulated().raw(), simulated(2, **other).raw()))
    [finding] = [each for each in sample.findings if each.code == "replicates_disagree"]
    assert finding.severity == "fail" and "not of one sample" in finding.message


def test_a_replicate_may_answer_half_as_strongly():
    one = simulated(purity=0.9)
    weak = simulated(2, one.karyotype, purity=0.5)
    assert "replicates_disagree" not in codes(prepared(pair(one.raw(), weak.raw())))


def test_arrays_of_two_designs_are_no_replicates():
    with pytest.raises(InputError, match="share few probes"):
        prepared(pair(simulated().raw(), simulated(design_seed=1).raw()))


def test_a_quantile_target_gives_every_reference_one_distribution(tmp_path):
    arrays = [simulated(number, condition="nonlinear") for number in (1, 2, 3)]
    raws = [array.raw() for array in arrays]
    target = quantile_target(iter(raws))
    assert np.array_equal(target.quantiles, quantile_target(raws[::-1]).quantiles)
    references = [np.log2(raw.hybridizations[0].reference) for raw in raws]
    expected = np.mean([np.quantile(own, [0.1, 0.5, 0.9]) for own in references], axis=0)
    for own in references:
        mapped = own + shift_to_target(own, target)
        assert np.quantile(mapped, [0.1, 0.5, 0.9]) == pytest.approx(expected, abs=0.002)

    file = saved(target, tmp_path / "batch.target")
    assert group_error(prepared(raws[0], quantile_target=file).profile.log2, arrays[0]) < 0.03
    ratios, plain = (
        prepared(raws[0], normalization="none", quantile_target=given) for given in (file, None)
    )
    assert ratios.profile.log2 == pytest.approx(plain.profile.log2)


def test_log_ratios_have_no_use_for_a_quantile_target(tmp_path):
    ratios = raw_sample([1, 1], [1, 2], log2=[0.1, 0.2])
    with pytest.raises(InputError, match="needs intensities"):
        quantile_target([ratios])
    file = saved(quantile_target([simulated().raw()]), tmp_path / "batch.target")
    assert "quantile_target_unused" in codes(prepared(ratios, quantile_target=file))
    with pytest.raises(InputError, match="cghflow panel"):
        prepared(ratios, normal_panel=file)
