import numpy as np
import pytest

from tests.normalization.cases import (
    chromosome_medians,
    codes,
    limma_loess,
    manor,
    prepared,
    real,
    swap_agreement,
)


@pytest.fixture(scope="module")
def leukemia():
    return [prepared(raw) for raw in real("leukemia-intensities/Leukemia.txt.gz")]


def test_leukemia_case_1_has_its_seven_gains(leukemia):
    medians = chromosome_medians(leukemia[0].profile)
    gained = [code for code in range(1, 23) if medians[code] > 0.25]
    assert gained == [4, 6, 10, 14, 17, 18, 21]
    assert "ambiguous_baseline" not in codes(leukemia[0])


def test_leukemia_case_2_is_centred_on_its_minority_of_normal_chromosomes(leukemia):
    medians = chromosome_medians(leukemia[1].profile)
    assert [medians[code] for code in (2, 3, 7, 13)] == pytest.approx([0] * 4, abs=0.04)
    assert np.mean(leukemia[1].profile.log2 > 0.18) > 0.5


def test_normalization_lowers_the_noise(leukemia):
    for sample in leukemia:
        assert sample.normalizations[0].noise_after < 0.9 * sample.normalizations[0].noise_before


def test_the_dye_swap_agrees_better_than_after_loess():
    raws = [real(f"agilent-44b-cghmcr/sample{number}.agi.gz")[0] for number in (1, 2)]
    samples = [prepared(raw) for raw in raws]
    correlation, spread = swap_agreement(samples, [sample.profile.log2 for sample in samples])
    loess = swap_agreement(samples, [log2 for log2, _ in limma_loess(raws)])
    assert correlation > loess[0]
    assert spread < loess[1]


def test_the_flat_array_stays_flat():
    sample = prepared(real("agilent-44k-pycgh/test_agilent.txt.gz")[0])
    assert max(map(abs, chromosome_medians(sample.profile).values())) < 0.06
    assert sample.normalizations[0].noise_after <= sample.normalizations[0].noise_before


def test_the_corner_of_one_slide_is_levelled_and_its_changes_stay():
    sample, kept = (prepared(manor("edge"), keep_slide_bias=keep) for keep in (False, True))
    image = sample.normalizations[0].slide
    assert np.nanmean(image.before[:3, -3:]) > 0.3
    assert abs(np.nanmean(image.after[:3, -3:])) < 0.06
    before, after = (chromosome_medians(own.profile) for own in (kept, sample))
    assert before[9] < -0.5
    assert after == pytest.approx(before, abs=0.05)


def test_the_gradient_of_the_other_is_removed():
    done = prepared(manor("gradient")).normalizations[0]
    assert done.noise_after < done.noise_before / 3


def test_a_single_chromosome_keeps_its_loss():
    sample = prepared(real("gbm-lai2005/Lai2005fig3.tsv.gz")[0])
    assert sample.centring.offset == 0
    assert sample.profile.log2[:500].mean() < -0.25
