"""The Python steps with B-allele frequencies."""

import numpy as np
import pytest

import cghflow
from tests.snp_samples import snp_case


@pytest.fixture(scope="module")
def shuffled():
    """log2, chromosome and position; and baf. Some ratios are missing."""
    profile = snp_case()[0].profile
    profile.log2[::97] = np.nan
    order = np.random.default_rng(0).permutation(profile.log2.size)
    labels = np.char.add("chr", profile.chromosome.astype(str))
    return (profile.log2[order], labels[order], profile.position[order]), profile.baf[order]


def test_segment_gives_loh_counts_and_bands(shuffled):
    arrays, baf = shuffled
    fit = cghflow.segment(*arrays, baf=baf, genome="hg19")
    [call] = fit.calls.query("chromosome == 'chr13'").itertuples()
    assert (call.call, call.minor_copies) == ("loh", 0)
    [state] = fit.copy_numbers.query("chromosome == 'chr7'").itertuples()
    assert (state.copy_number, state.minor_copies) == (3, 1)
    [band] = fit.bands.query("chromosome == 'chr13'").itertuples()
    assert band.minor_frequency == pytest.approx(0.1, abs=0.02)
    assert not fit.alleles.matched_normal


def test_a_matched_normal_is_passed_on(shuffled):
    arrays, baf = shuffled
    normal = np.where(abs(baf - 0.5) < 0.44, 0.5, baf)
    assert cghflow.segment(*arrays, baf=baf, normal_baf=normal).alleles.matched_normal


def test_without_them_there_are_no_alleles(shuffled):
    fit = cghflow.segment(*shuffled[0])
    assert (fit.alleles, fit.bands, fit.calls.columns[-1]) == (None, None, "extent")
    assert fit.copy_numbers.chromosome.iloc[[0, -1]].tolist() == ["chr1", "chr23"]
    assert cghflow.segment([np.nan]).copy_numbers.empty


@pytest.mark.parametrize("step", [cghflow.segment, cghflow.centralize])
@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"baf": [0, 48, 100]}, "48, which is no frequency"),
        ({"baf": [0, np.inf, 1]}, "inf, which is no frequency"),
        ({"baf": [0.5]}, "one value per probe"),
        ({"normal_baf": [0, 0.5, 1]}, "`baf` too"),
    ],
)
def test_bad_frequencies_are_refused(step, given, words):
    with pytest.raises(cghflow.InputError, match=words):
        step([0, 0.1, 0], **given)
