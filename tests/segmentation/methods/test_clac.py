import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.model.errors import InputError
from cghflow.segmentation.method import Context
from cghflow.segmentation.methods.clac import STRICTNESS
from tests.genomes import genome
from tests.lai_reference import every_reference, fit, profile_of


def with_controls(*controls):
    return Context(controls=np.array(controls))


def test_matches_the_original_given_its_control():
    """The original chooses at random among strictnesses of equal FDR."""
    for table in every_reference():
        profile, context = profile_of(table), with_controls(table["clac_control"])
        fdr = fit("clac", profile, context).statistics["fdr"]
        tried = (fit("clac", profile, context, strictness=float(each)) for each in STRICTNESS)
        assert any(
            each.statistics["fdr"] == fdr and np.abs(each.fitted - table["clac"]).max() < 2e-6
            for each in tried
        )


def test_the_fdr_shows_when_normal_arrays_have_the_same_change():
    test, *normals = np.random.default_rng(0).normal(0, 0.2, (4, 5000))
    artefact = 1.2 * (np.arange(5000) // 200 == 10)
    profile = one_chromosome(test + artefact)
    clean = fit("clac", profile, with_controls(*normals)).statistics
    shared = fit("clac", profile, with_controls(*(normals + artefact))).statistics
    assert clean["controls"] == 3
    assert clean["fdr"] < 0.1 < 0.5 < shared["fdr"]


def test_a_control_of_the_other_sex_or_with_gaps_does_no_harm():
    profile, control = genome(20_000, 1), genome(20_000, 2, events=0).log2
    plain = fit("clac", profile, with_controls(control))
    control = control + 0.7 * (profile.chromosome == 23) - 2 * (profile.chromosome == 24)
    control[::50] = control[profile.chromosome == 21] = np.nan
    other = fit("clac", profile, with_controls(control, np.full(20_000, np.nan)))
    assert other.statistics["fdr"] < 0.03
    assert np.mean((other.fitted != 0) == (plain.fitted != 0)) > 0.98


def test_regions_end_at_the_centromere():
    profile = one_chromosome(np.random.default_rng(0).normal(np.repeat([0, 2, 0], 100), 0.1))
    context = Context(centromeres={1: 151})
    assert 150 in fit("clac", profile, context).bounds
    assert 150 not in fit("clac", profile, context, join_arms=True).bounds


def test_the_seed_alone_decides_the_simulated_control():
    profile = genome(5000, 1)
    first, again, other = (fit("clac", profile, Context(seed=s)).statistics for s in (1, 1, 2))
    assert first == again != other


def test_refuses_an_even_window():
    with pytest.raises(InputError, match="odd"):
        fit("clac", one_chromosome(np.zeros(9)), window=4)
