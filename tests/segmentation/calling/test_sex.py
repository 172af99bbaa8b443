from itertools import product

import numpy as np
import pytest

from cghflow.model.chromosomes import X, Y
from cghflow.references.builds import load_genome
from tests.profiles import MB, analyse, planted

SEXES = ("female", "male")


def tips(log2):
    return [(c, a / MB, b / MB, log2) for c, a, b in load_genome("hg19").pseudoautosomal]


def hybridization(sample, reference, *changes, response=0.85, **options):
    sign = (sample == "female") - (reference == "female")
    sexes = (X, 0, 999, sign * response), (Y, 0, 999, -3 * sign * response)
    profile = planted(*sexes, *tips(0), *changes, **options)
    if sample == reference == "female":
        on_y = profile.chromosome == Y
        profile.log2[on_y] += np.random.default_rng(1).normal(0.3, 0.5, on_y.sum())
    return profile


@pytest.mark.parametrize("genome", ["hg19", None])
@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("response", [0.4, 1.0])
@pytest.mark.parametrize(("sample", "reference"), list(product(SEXES, SEXES)))
def test_no_pairing_is_an_aberration(sample, reference, response, declared, genome):
    given = {"sex": sample, "reference_sex": reference} if declared else {}
    fit = analyse(hybridization(sample, reference, response=response), genome=genome, **given)
    assert fit.calls == ()
    assert fit.findings == ()
    # Ratios cannot tell two males from two females whose Y probes happen to be quiet.
    known = declared or "female" in (sample, reference)
    assert fit.sexes.sample == (sample if known else None)
    # A weak mismatch is also what a pooled reference gives.
    assert fit.sexes.reference in ({reference} if known and response == 1 else {reference, None})


@pytest.mark.parametrize(
    ("sample", "reference", "log2", "kind", "copies"),
    [
        ("female", "male", 0, "loss", 1),
        ("female", "female", -1, "loss", 1),
        ("male", "female", 0, "gain", 2),
        ("male", "male", 1, "gain", 2),
        ("male", "female", -4, "deep_deletion", 0),
    ],
)
def test_a_change_on_x_is_counted_from_the_samples_sex(sample, reference, log2, kind, copies):
    profile = hybridization(sample, reference, (X, 30, 35, log2), response=1)
    (call,) = analyse(profile, genome="hg19", sex=sample).calls
    assert (call.chromosome, call.call, round(call.copy_number)) == (X, kind, copies)


def test_a_pseudoautosomal_loss_starts_from_two_copies():
    profile = hybridization("male", "female", (X, 0, 2.69, -0.9))
    (call,) = analyse(profile, genome="hg19").calls
    assert (call.call, call.expected_copies, round(call.copy_number)) == ("loss", 2, 1)


def test_the_part_of_x_that_y_shares_is_no_gain_in_a_male():
    assert analyse(hybridization("male", "female", (X, 88.5, 92.3, -0.3))).calls == ()


@pytest.mark.parametrize(
    ("truth", "declared"),
    [(("male", "female"), ("female", "female")), (("male", "male"), ("female", "male"))],
)
def test_a_declared_sex_wins_and_the_conflict_is_found(truth, declared):
    fit = analyse(hybridization(*truth), sex=declared[0], reference_sex=declared[1])
    assert (fit.sexes.sample, fit.sexes.sample_source) == ("female", "declared")
    assert [(f.code, f.severity) for f in fit.findings] == [("sex_conflict", "review")]
    assert {(c.chromosome, c.call) for c in fit.calls} == {(X, "loss")}


def test_turner_syndrome_on_a_male_reference():
    fit = analyse(hybridization("female", "male", (X, 0, 999, 0), *tips(-0.85)), sex="female")
    assert [(c.chromosome, c.call, c.extent) for c in fit.calls] == [(X, "loss", "chromosome")]


def test_without_y_probes_the_assumption_is_stated():
    fit = analyse(hybridization("female", "male", chromosomes=23))
    assert fit.calls == ()
    assert [f.code for f in fit.findings] == ["sex_from_x_alone"]


def test_without_y_probes_x_at_the_tumours_own_level_is_a_gain():
    profile = planted((2, 0, 999, 0.35), (X, 0, 999, 0.35), chromosomes=23)
    assert [c.chromosome for c in analyse(profile).calls] == [2, X]


def test_x_and_y_raised_together_mark_no_male():
    """Between two females, Y's probes follow X."""
    raised = planted((X, 0, 999, 0.5), (Y, 0, 999, 0.55), (8, 0, 999, 0.5), spacing=1_000_000)
    assert analyse(raised).sexes.sample is None
    assert [call.chromosome for call in analyse(raised).calls] == [8, X]
    assert [call.chromosome for call in analyse(raised, sex="male").calls] == [8, X, Y]


@pytest.mark.parametrize(("sample", "reference", "y"), [(*SEXES, -3), (*SEXES[::-1], 3)])
def test_tips_of_y_that_follow_the_rest_of_it_are_no_aberration(sample, reference, y):
    profile = hybridization(sample, reference, (Y, 0, 999, y))
    assert analyse(profile, genome="hg19").calls == ()
