"""Allele-specific copies of tumours."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import cghflow
from cghflow.model.chromosomes import X
from cghflow.segmentation.registry import METHODS
from tests import karyotypes
from tests.alleles.cases import brief, codes, snp6_loh, snp_array
from tests.peers import ascat
from tests.profiles import analyse, analysed
from tests.real_arrays import diluted_snp_genome
from tests.scores import breakpoint_errors
from tests.support import shared

DIPLOID = (
    *((1, 140, 250, 2, 1), (3, 0, 90, 1, 0), (7, 0, 160, 2, 1), (8, 50, 147, 3, 1)),
    *((10, 0, 136, 1, 0), (13, 0, 116, 1, 0), (17, 0, 22, 2, 0)),
)
DOUBLED = (
    *((1, 0, 120, 2, 1), (2, 0, 244, 2, 1), (3, 0, 90, 2, 0), (4, 0, 192, 2, 0)),
    *((5, 0, 181, 3, 2), (6, 0, 172, 2, 1), (8, 50, 147, 4, 1), (9, 0, 142, 2, 0)),
    *((10, 0, 136, 2, 1), (12, 0, 134, 3, 1), (14, 0, 108, 2, 1), (17, 0, 82, 4, 0)),
    *((18, 0, 79, 1, 0), (20, 0, 64, 4, 2)),
)


def states_at(fit, changes):
    return [
        next(
            (s.copy_number, s.minor_copies)
            for s in fit.states
            if s.chromosome == code and s.start <= (start + end) * 500_000 <= s.end
        )
        for code, start, end, *_ in changes
    ]


@pytest.mark.parametrize("normal", [False, True])
@pytest.mark.parametrize("purity", [0.3, 0.6, 0.9, 1.0])
@pytest.mark.parametrize(("changes", "usual"), [(DIPLOID, (1, 1)), (DOUBLED, (2, 2))])
def test_both_alleles_are_counted(changes, usual, purity, normal):
    fit = analysed(snp_array(*changes, usual=usual, purity=purity, normal=normal), "hg19").fit
    assert states_at(fit, changes) == [(a + b, b) for *_, a, b in changes]
    assert (fit.model.leading.purity or 1) == pytest.approx(purity, abs=0.04)
    assert (fit.alleles.doubled, fit.alleles.matched_normal) == (usual == (2, 2), normal)
    assert [call.chromosome for call in fit.calls if call.call == "loh"] == [17]
    assert fit.alleles.homozygous_share is None and not codes(fit)


def test_loh_names_its_suppressors():
    analysis = analysed(snp_array(*DIPLOID, purity=0.6), "hg19")
    [loh] = [each for each in analysis.calls if each.call.call == "loh"]
    assert loh.cancer_genes[0].symbol == "TP53" and "17p LOH" in analysis.top_findings


@pytest.mark.parametrize("method", METHODS)
def test_every_method_calls_loh(method):
    profile = snp_array(*DIPLOID, purity=0.7, spacing=200_000)
    [loh] = [call for call in analyse(profile, method, "hg19").calls if call.call == "loh"]
    assert (loh.chromosome, loh.end / 1e6) == (17, pytest.approx(22, abs=2))


def test_only_strata_segments_on_alleles():
    profile = snp_array((17, 0, 22, 2, 0), purity=0.7, spacing=200_000)
    for method, added in (("strata", 1), ("cbs", 0)):
        fits = analyse(profile, method), analyse(replace(profile, baf=None), method)
        assert fits[0].segments.mean.size - fits[1].segments.mean.size == added


@pytest.mark.parametrize("normal", [False, True])
def test_inborn_homozygosity_is_no_loh_of_an_impure_tumour(normal):
    profile = snp_array(*DIPLOID, purity=0.6, normal=True)
    run = (profile.chromosome == 5) & (profile.position < 25e6)
    inborn = np.where(
        run, np.resize(profile.baf[np.abs(profile.normal_baf - 0.5) > 0.4], run.size), np.nan
    )
    profile = replace(
        profile,
        baf=np.where(run, inborn, profile.baf),
        normal_baf=np.where(run, inborn, profile.normal_baf) if normal else None,
    )
    fit = analysed(profile, "hg19").fit
    assert 5 not in {call.chromosome for call in fit.calls}
    assert states_at(fit, [(5, 0, 25)])[0] in [(2, None), (2, 1)]


def test_another_persons_normal_is_not_used():
    profile = replace(snp_array(*DIPLOID, purity=0.6), normal_baf=snp_array(seed=1).baf)
    fit = analysed(profile, "hg19").fit
    assert codes(fit) == {"normal_mismatch"} and not fit.alleles.matched_normal
    assert (17, "loh", 2, 0) in brief(fit.calls)


def test_a_males_copied_x_has_no_second_allele():
    fit = analysed(
        snp_array(*DIPLOID, (X, 3, 156, 2, 0), purity=1, male=True),
        "hg19",
        sex="male",
        reference_sex="pooled",
    ).fit
    assert (X, "gain", 2, 0) in brief(fit.calls)


def test_a_long_wave_with_balanced_alleles_is_no_call():
    profile = snp_array()
    wavy = replace(profile, log2=profile.log2 + 0.13 * np.isin(profile.chromosome, (19, 22)))
    assert len(analysed(replace(wavy, baf=None), "hg19").fit.calls) == 2
    assert analysed(wavy, "hg19").fit.calls == ()


@pytest.mark.parametrize(
    "altered",
    [
        lambda baf: np.maximum(baf, 1 - baf),
        lambda baf: 0.5 + 0.7 * (baf - 0.5),
        lambda baf: np.round(baf, 2),
        lambda baf: np.where(np.arange(baf.size) % 3, np.nan, baf),
        lambda baf: np.where(np.abs(baf - 0.5) > 0.42, np.nan, baf),
    ],
    ids=["mirrored", "compressed", "rounded", "few SNPs", "heterozygous only"],
)
def test_other_forms_of_the_frequencies_give_the_same_counts(altered):
    profile = snp_array(*DIPLOID, purity=0.6)
    fit = analysed(replace(profile, baf=altered(profile.baf)), "hg19").fit
    assert states_at(fit, DIPLOID) == [(a + b, b) for *_, a, b in DIPLOID]
    assert fit.model.leading.purity == pytest.approx(0.6, abs=0.05) and not codes(fit)


@pytest.mark.parametrize("kind", ["uniform", "constant", "few"])
def test_frequencies_without_bands_leave_the_ratios_calls(kind):
    profile = snp_array(*DIPLOID, purity=0.6)
    index = np.arange(profile.baf.size)
    junk = {
        "uniform": np.random.default_rng(0).random(index.size),
        "constant": np.full(index.size, 0.5),
        "few": np.where(index < 100, profile.baf, np.nan),
    }
    fit = analysed(replace(profile, baf=junk[kind]), "hg19").fit
    assert fit.calls == analysed(replace(profile, baf=None), "hg19").fit.calls
    assert fit.alleles is None and "alleles_unusable" in codes(fit)


def test_real_karyotypes_beside_ascat():
    pool = [each for each in karyotypes.drawn(60, 1) if each.purity >= 0.3][:40]
    simulated = [karyotypes.simulate_snp_tumour(each, 1, subclonal=0.1) for each in pool]
    scores = pd.DataFrame(karyotypes.score(tumour) for tumour, *_ in simulated)
    assert (scores.right > 0.8).mean() >= 0.75 and scores.loh_right.mean() > 0.97
    tumour, germline, response = simulated[scores.right.argmax()]
    states, _ = ascat(tumour.profile, germline, response, tumour.karyotype.male)
    assert np.mean(karyotypes.counts_at(tumour.profile, states)[0] == tumour.copies) > 0.9


@pytest.mark.parametrize("percent", [30, 50, 79, 100])
def test_real_probes_show_the_copy_neutral_state(percent):
    for seed in range(2):
        profile, truth, _ = diluted_snp_genome(percent, seed)
        minor = karyotypes.counts_at(profile, analysed(profile).fit.states)[1]
        assert np.mean(minor[(truth == (0, 2)).all(axis=1)] == 0) > 0.9
        assert np.mean(minor[truth[:, 0] > 0] == 0) < 0.02


def test_real_alleles_place_breakpoints():
    errors = np.zeros(2)
    for percent in (30, 34, 50, 79):
        profile, _, true = diluted_snp_genome(percent, 0)
        for k, own in enumerate((profile, replace(profile, baf=None))):
            errors[k] += sum(breakpoint_errors(own, analysed(own).fit.segments.bounds, true))
    assert errors[0] < 0.75 * errors[1]


def test_the_snp6_tumour_agrees_with_its_files_own_loh():
    probes = snp6_loh()
    assert np.mean(probes.ours == probes.theirs) > 0.9
    assert probes.groupby("chromosome").ours.mean()[["2", "4", "11", "18"]].min() > 0.9


def test_ascats_example_gets_ascats_fits():
    paths = [shared(f"truth/ascat-example/Tumor_{name}.tsv.gz") for name in ("LogR", "BAF")]
    fits = pd.read_csv(shared("truth/ascat-example/ascat_fits.tsv.gz"), sep="\t", index_col=0)
    results = cghflow.run(paths, samples=["S1", "S2", "S7", "S11", "S19"])
    for result in results:
        own, theirs = result.summary, fits.loc[result.name]
        assert own["purity"] == pytest.approx(theirs.purity, abs=0.05)
        assert own["ploidy"] == pytest.approx(theirs.ploidy, abs=0.15)
    assert len(results) == 5
