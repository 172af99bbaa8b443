import numpy as np
import pyarrow as pa
import pytest
from msgspec.structs import replace

from cghflow.centralization.mixture import best_mixture, mixture_density
from cghflow.centralization.parameters import CentralizationParameters
from cghflow.centralization.stage import centralize
from cghflow.model.centring import Component
from cghflow.model.errors import InputError
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from tests.genomes import grid, plant
from tests.normalization.cases import codes, prepared, rearranged, simulated

SHIFT = 0.37


def tumour(copies, purity=0.8, *, dense=(), seed=0, only=range(1, 25)):
    """Whole chromosomes at `copies`, one probe per 500 kb or ten on the `dense` ones."""
    grids = [grid(50_000 if code in dense else 500_000, [code]) for code in only]
    ratios = {code: 1 + purity * (copies.get(code, 2) - 2) / 2 for code in only}
    changes = [(code, 0, 10**9, np.log2(ratio) + SHIFT) for code, ratio in ratios.items()]
    profile = plant(
        changes, tuple(map(np.concatenate, zip(*grids, strict=True))), 0.18, seed
    ).profile
    return Sample(name="tumour", probe=pa.nulls(profile.log2.size), profile=profile)


def centred(sample, **options):
    return centralize(sample, CentralizationParameters(**options))


def at(copies, chromosomes):
    return dict.fromkeys(chromosomes, copies)


@pytest.mark.parametrize(
    "copies",
    [
        {},
        at(3, [1, 7, 8, 20]) | at(1, [10, 13]),
        at(1, range(13, 23)),
    ],
)
def test_a_clear_baseline_is_found_without_a_finding(copies):
    sample = centred(tumour(copies))
    assert sample.centring.offset == pytest.approx(SHIFT, abs=0.015)
    assert sample.findings == ()
    assert sample.profile.log2 + sample.centring.offset == pytest.approx(
        tumour(copies).profile.log2
    )


def test_nothing_lies_below_zero_copies():
    """Gains are twice as common, but as the baseline they would leave the losses no copy."""
    sample = centred(tumour(at(3, range(1, 10)) | at(1, [10, 11, 12])))
    assert sample.centring.offset == pytest.approx(SHIFT, abs=0.015)


def test_with_most_of_the_genome_gained_the_lower_level_is_chosen_and_both_are_listed():
    sample = centred(tumour(at(3, range(1, 9))))
    assert sample.centring.offset == pytest.approx(SHIFT, abs=0.015)
    assert sample.centring.alternatives == pytest.approx([SHIFT + np.log2(1.4)], abs=0.015)
    [finding] = sample.findings
    assert finding.code == "ambiguous_baseline"
    assert f"{sample.centring.alternatives[0]:.3f}" in finding.message


def needs_review(sample):
    return [(f.code, f.severity) for f in sample.findings] == [("ambiguous_baseline", "review")]


@pytest.mark.parametrize("purity", [0.3, 0.5, 0.65, 0.8, 1.0])
@pytest.mark.parametrize("seed", range(6))
def test_ten_lost_chromosomes_are_no_baseline_without_a_review(purity, seed):
    """Below a purity of 0.7, the other twelve may as well be gained."""
    lost = np.random.default_rng(seed).permutation(22)[:10] + 1 if seed else range(1, 11)
    sample = centred(tumour(at(1, lost), purity, seed=seed))
    if sample.centring.offset != pytest.approx(SHIFT, abs=0.02):
        assert purity < 0.7 and needs_review(sample)
        assert min(abs(level - SHIFT) for level in sample.centring.alternatives) < 0.02


def test_a_level_below_shows_that_a_rarer_level_is_the_baseline():
    """Chromosomes 1 to 5 and 8 hold 42% of the autosomes, one copy below the rest."""
    sample = centred(tumour(at(3, [6, 7, *range(9, 23)]) | at(1, [21])))
    assert sample.centring.offset == pytest.approx(SHIFT, abs=0.02)


@pytest.mark.parametrize("twice", [0.15, 0.3, 0.45])
def test_three_fifths_gained_once_or_twice_are_not_the_baseline(twice):
    shares = np.array([0.4, 0.6 * (1 - twice), 0.6 * twice])
    chromosomes = np.random.default_rng(0).permutation(22) + 1
    copies = 2 + np.searchsorted(np.cumsum(shares), (np.arange(22) + 0.5) / 22)
    sample = centred(tumour(dict(zip(chromosomes, copies, strict=True)), 0.7))
    assert sample.centring.offset == pytest.approx(SHIFT, abs=0.02)


@pytest.mark.parametrize("period", [6e6, 20e6])
def test_the_troughs_of_strong_waves_are_no_level(period):
    sample = tumour(at(3, [1, 8]), dense=range(1, 25))
    waves = 0.15 * np.sin(2 * np.pi * sample.profile.position / period)
    wavy = replace(sample, profile=replace(sample.profile, log2=sample.profile.log2 + waves))
    assert centred(wavy).centring.offset == pytest.approx(SHIFT, abs=0.015)
    assert centred(wavy).findings == ()


def test_length_counts_and_not_probes():
    sample = tumour(at(1, [8, 17, 20]), 0.6, dense=(8, 17, 20))
    assert centred(sample).centring.offset == pytest.approx(SHIFT, abs=0.015)
    assert centred(sample, centring="peak").centring.offset < SHIFT - 0.4


def test_sex_chromosomes_have_no_say():
    sample = tumour(at(1, [23, 24]), only=[18, 19, 20, 21, 22, 23, 24])
    assert centred(sample).centring.offset == pytest.approx(SHIFT, abs=0.025)
    assert centred(sample).findings == ()


@pytest.mark.parametrize("purity", [0.25, 0.35, 0.5])
def test_zero_lands_on_a_level_even_where_levels_are_close(purity):
    offset = centred(tumour(at(3, range(1, 22, 2)), purity)).centring.offset
    assert min(abs(offset - SHIFT - np.log2([1, 1 + purity / 2]))) < 0.015


@pytest.mark.parametrize("rule", ["levels", "peak"])
def test_shifting_the_ratios_shifts_the_baseline(rule):
    sample = tumour(at(3, [2, 3, 4]))
    moved = replace(sample, profile=replace(sample.profile, log2=sample.profile.log2 - 5.3))
    before, after = (centred(own, centring=rule).centring.offset for own in (sample, moved))
    assert after == pytest.approx(before - 5.3, abs=1e-6)


@pytest.mark.parametrize(("lower_share", "expected"), [(0.49, 0.0), (0.43, 0.6)])
def test_the_papers_rule_takes_the_left_peak_from_nine_tenths_of_the_highest(lower_share, expected):
    place = np.arange(60_000)
    log2 = np.random.default_rng(0).normal(0.6 * (place > lower_share * place.size), 0.2)
    profile = Profile(np.zeros(place.size, np.int32), place, log2)
    centring = centred(replace(tumour({}), profile=profile), centring="peak").centring
    assert centring.offset == pytest.approx(expected, abs=0.01)
    assert centring.rule == "peak"


def test_em_recovers_a_mixture_and_its_size():
    truth = [Component(0.2, -0.6, 0.08), Component(0.5, 0.0, 0.06), Component(0.3, 0.35, 0.1)]
    x = np.linspace(-1.2, 1, 300)
    found = best_mixture(x, mixture_density(truth, x), 5000)
    assert np.array([(c.weight, c.mean, c.sd) for c in found]) == pytest.approx(
        np.array([(c.weight, c.mean, c.sd) for c in truth]), abs=0.005
    )


def test_ratios_of_a_few_chromosomes_are_not_recentred():
    sample = centred(tumour(at(1, [7, 8]), only=[7, 8, 9]))
    assert sample.centring.offset == 0
    assert codes(sample) == ["not_centred"]


def test_intensities_of_a_few_chromosomes_are_centred_with_a_warning():
    raw = simulated(model="flat").raw()
    sample = prepared(rearranged(raw, np.flatnonzero(raw.hybridizations[0].chromosome < 3)))
    assert abs(np.median(sample.profile.log2)) < 0.01
    assert codes(sample) == ["few_chromosomes"]


def test_the_user_can_set_the_baseline():
    sample = tumour(at(1, range(1, 11)), 0.5)
    assert centred(sample, baseline=0.25).centring.offset == 0.25
    assert centred(sample, centring="none").centring.offset == 0
    for regions in (("11", "chr12"), ("11,12",), ("chr11:1,000,000-130,000,000",)):
        result = centred(sample, normal_regions=regions)
        assert result.centring.offset == pytest.approx(SHIFT, abs=0.03)
        assert result.findings == ()


@pytest.mark.parametrize("regions", [("10", "11"), ("11:1-3000000",)])
def test_uneven_or_tiny_normal_regions_are_doubted(regions):
    sample = centred(tumour(at(1, [10])), normal_regions=regions)
    assert codes(sample) == ["doubtful_normal_regions"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"normal_regions": ("2p",)}, "no normal region"),
        ({"normal_regions": ("2:900-100",)}, "start first"),
        ({"normal_regions": ("21:90000000-99000000",)}, "no probe"),
        ({"normal_regions": ("2",), "baseline": 0.0}, "not both"),
        ({"baseline": float("nan")}, "finite"),
    ],
)
def test_bad_baselines_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        centred(tumour({}), **options)
