"""Calls of LOH, which are no losses."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.annotation import cases
from tests.annotation.cases import MB
from tests.snp_samples import END, Event, analysed, snp_case


def drivers(annotated):
    return [gene.symbol for gene in annotated.cancer_genes if gene.driver]


def gene_call(analysis, symbol):
    return analysis.genes.call[analysis.genes.gene.to_pylist().index(symbol)].as_py()


def as_loh(fit, *indices):
    calls = (replace(c, call="loh") if i in indices else c for i, c in enumerate(fit.calls))
    return replace(fit, calls=tuple(calls))


def test_its_drivers_are_suppressors_and_it_follows_gains_and_losses():
    analysis = analysed(*snp_case())
    kinds = [each.call.call for each in analysis.calls]
    assert kinds[3:] == ["loh"] * 4  # though one is focal, and of a classic driver
    assert drivers(analysis.calls[3])[0] == "PTEN"
    [mosaic] = [each for each in analysis.calls if each.call.chromosome == 11]
    assert "WT1" in drivers(mosaic)
    assert {gene.symbol for gene in mosaic.cancer_genes} - {*drivers(mosaic)} >= {"HRAS"}
    assert [gene_call(analysis, gene) for gene in ("TP53", "VHL", "ERBB2")] == [
        *("loh", "loss", "neutral")
    ]
    assert analysis.top_findings == (
        *("-3p", "+7", "+8q", "PTEN LOH", "chr13 LOH", "17p LOH", "11p15.5-p13 LOH"),
    )


def test_half_an_arm_lost_and_half_in_loh_is_no_lost_arm():
    halves = Event(3, 1, 45 * MB, 1, 0), Event(3, 45 * MB + 1, 90 * MB, 2, 0)
    found = analysed(*snp_case(halves)).top_findings
    assert found == ("3p26.3-p21.31 loss", "3p21.31-p11.1 LOH")


def test_inborn_homozygosity_drives_nothing_but_a_mosaic_does():
    events = (
        Event(10, 87 * MB, 93 * MB, 2, 0),
        Event(11, 1, 35 * MB, 2, 0, 0.4),
        Event(15, 1, END, 2, 0),
    )
    analysis = analysed(*snp_case(events, purity=1, homozygous_share=0.04, disomies=(15,)))
    assert [(each.call.chromosome, bool(drivers(each))) for each in analysis.calls] == [
        *((11, True), (15, False), (10, False))
    ]
    assert analysis.calls[2].cancer_genes[0].symbol == "PTEN"
    assert analysis.top_findings == (
        *("possible UPD 15", "chr15 homozygosity", "11p15.5-p13 LOH"),
        "10q23.1-q23.32 homozygosity",
    )


@pytest.mark.parametrize(
    ("facts", "first"),
    [({"triploid": True}, "triploidy"), ({"doubled": True}, "genome doubled"), ({}, "-3p")],
)
def test_what_holds_for_the_whole_genome_leads(facts, first):
    assert analysed(*snp_case(**facts)).top_findings[0] == first


def test_a_gene_between_probes_has_loh_only_if_both_do():
    """TP53 lies at 7.57 Mb."""
    places = np.array([6.5, 7.0, 7.5, 7.7, 8.0, 8.5]) * MB
    probes = np.full(6, 17, np.int32), places.astype(np.int64)
    for end, expected in ((9 * MB, "loh"), (7.55 * MB, "neutral")):
        sample, fit = cases.case([(17, 1, end, 0.01)], probes)
        analysis = cases.analyse(sample, as_loh(fit, 0))
        assert gene_call(analysis, "TP53") == expected
        assert ("TP53" in drivers(analysis.calls[0])) == (expected == "loh")


def test_a_gene_cut_between_loh_and_a_loss_is_lost():
    """RB1 spans 48.88 to 49.06 Mb."""
    sample, fit = cases.case([(13, 40 * MB, 49 * MB, -0.6), (13, 49 * MB + 1, 60 * MB, -0.3)])
    assert gene_call(cases.analyse(sample, as_loh(fit, 0)), "RB1") == "loss"
