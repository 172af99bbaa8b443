import numpy as np
import pytest

import cghflow
from cghflow.model.chromosomes import X, Y
from cghflow.model.raw import Brightness, Source
from tests import real_arrays
from tests.profiles import analysed, planted
from tests.support import shared


def hybridized(x, y, par, noisy_y=False):
    """With X's pseudoautosomal probes at `par`, and none of Y's; None leaves X's out too."""
    profile = planted((X, 0, 999, x), (Y, 0, 999, y), (X, 0, 2.69, par or 0))
    on_y = profile.chromosome == Y
    profile.log2[on_y] += np.random.default_rng(0).normal(0, 0.5 * noisy_y, on_y.sum())
    tips = (profile.position < 2.7e6) | (profile.position > np.where(on_y, 28e6, 154.9e6))
    tips &= profile.chromosome >= X
    return profile.take(~tips | (~on_y & (profile.position < 2.7e6) & (par is not None)))


def outcome(profile, source=None, **options):
    analysis = analysed(profile, "hg19", (Source(format="any", **source or {}),), **options)
    calls = [(c.chromosome, c.extent, c.copy_number) for c in analysis.fit.calls]
    return analysis.fit.sexes.sample, calls, analysis.quality.review_reasons


SNP, MALES = {"snp_array": True}, {"sex": "male", "reference_sex": "male"}


@pytest.mark.parametrize(
    ("levels", "source", "options", "expected"),
    [
        ((0, -3, 0, True), None, {}, ("female", [], ())),
        ((0, -3, None, True), SNP, {}, ("female", [], ())),
        ((0, -3, None, True), None, {}, (None, [], ("sex_uncertain",))),
        ((0, -3, -0.9, True), None, {}, (None, [], ("sex_uncertain",))),
        ((0, -3, -0.9, True), None, {"sex": "female"}, ("female", [(X, "chromosome", 1)], ())),
        ((-0.5, 0, 0), SNP, {}, ("male", [], ())),
        ((-0.5, 0, 0), SNP, {"sex": "male", "reference_sex": "female"}, ("male", [], ())),
        ((0.85, 0, 0.5), None, {"reference_sex": "male"}, ("male", [(X, "chromosome", 2)], ())),
        ((0, 0.75, 0.45), None, MALES, ("male", [(Y, "chromosome", 2)], ())),
        ((0, 0, 0), {"sex": "male"}, {}, ("male", [], ())),
        ((0, 0, 0), {"brightness": Brightness(x=-0.85, y=-0.5, spread=0.06)}, {}, ("male", [], ())),
        (
            (0, 0, 0, True),
            {"brightness": Brightness(x=-0.1, y=-2, spread=0.06)},
            {},
            ("female", [], ()),
        ),
    ],
)
def test_pairings(levels, source, options, expected):
    assert outcome(hybridized(*levels), source, **options) == expected


def test_triploidy_goes_to_review():
    sex, _, reasons = outcome(hybridized(0.37, -0.5, 0))
    assert (sex, reasons) == (None, ("triploid_or_mixed",))


def test_the_reference_channel_exposes_a_wrong_declaration():
    females = {"brightness": Brightness(x=-0.1, y=-2.5, spread=0.06)}
    assert outcome(hybridized(0, 0, 0), females, **MALES)[2] == ("sex_conflict",)


@pytest.mark.parametrize(
    ("x", "y", "sex", "reference", "swapped"),
    [
        (-0.7, 1.2, "female", "male", True),
        (0.7, -1.2, "male", "female", True),
        (-0.7, 1.2, "female", None, True),
        (-0.7, 1.2, None, "male", True),
        (0.7, -1.2, "female", "male", False),
        (-0.7, 1.2, "male", "female", False),
        (-0.7, 1.2, None, None, False),
    ],
)
def test_declared_sexes_expose_a_swap(x, y, sex, reference, swapped):
    reasons = outcome(hybridized(x, y, 0, True), sex=sex, reference_sex=reference)[2]
    assert ("possible_dye_swap" in reasons) == swapped


def test_no_breast_line_is_read_as_male():
    results = cghflow.run(shared("data/breast-lines-neve2006/NeveCGH.zip"))
    assert not [result.name for result in results if result.summary["sex"] == "male"]
    calls = [result.calls for result in results]
    assert sum(own.cell_fraction.count() for own in calls) < 0.03 * sum(map(len, calls))


@pytest.mark.parametrize(
    ("file", "sex"), [("cytoScan.cyhd.CN5.CNCHP", "male"), ("snp6_cnchp", "female")]
)
def test_affymetrix_files_state_the_sex(file, sex):
    [sample] = real_arrays.centred_samples(f"affymetrix-rcgh/Affy_{file}.txt.bz2")
    assert sample.sources[0].sex == sex


@pytest.mark.parametrize(
    ("file", "options", "iscn"),
    [
        ("sex/snp_normal_female.txt", {}, "arr(X,1-22)x2"),
        ("sex/snp_normal_female.txt", {"sex": "female"}, "arr(X,1-22)x2"),
        ("sex/snp_normal_male.txt", {}, "arr(X,Y)x1,(1-22)x2"),
        ("sex/snp_normal_male.txt", {"sex": "male"}, "arr(X,Y)x1,(1-22)x2"),
        ("sex/male_tumour_gain_x_loss_y.tsv", {"reference_sex": "male"}, None),
        ("sex/xxy_on_male.tsv", {"reference_sex": "male"}, "arr(X)x2,(Y)x1"),
        ("sex/triploid_xxy_on_male.tsv", {}, None),
        ("sex/turner_on_male.tsv", {}, None),
        ("sex/turner_on_male.tsv", {"sex": "female"}, "arr(X)x1"),
        ("sex/xyy_compressed.tsv", MALES, "arr(X)x1,(Y)x2"),
        ("sex/control_trisomy21_compressed.tsv", {}, "arr(21)x3"),
        ("sex/xy_code_shox_deletion.txt", {}, "Xp22.33(100000_1159322)x1"),
        ("calls/mosaics_and_germline.tsv", {}, "_27385069)x3,(20)x3[0.3"),
        ("calls/mosaics_and_germline.tsv", {}, "22q11.21(18985000_21217317)x1\n"),
        ("calls/purity_impossible.tsv", {"purity": 0.3}, None),
    ],
)
def test_reported_cases(file, options, iscn):
    """None stands for a review."""
    [result] = cghflow.run(shared(f"cases/{file}.gz"), genome="hg19", exports=["iscn"], **options)
    assert result.summary["qc_verdict"] == ("pass" if iscn else "review")
    assert iscn is None or iscn in result.files["exports/iscn.txt"].decode()
