"""What a result says first, and drivers that lie just beside an amplicon's probes."""

import numpy as np
import pandas as pd
import pytest

import cghflow
from tests.genomes import MB, grid, plant
from tests.reporting.samples import rows

END = 300 * MB
ERBB2 = 37_844_000, 37_885_000


def run(changes, probes=None, genome="hg19", **columns):
    profile = plant(changes, probes or grid(200_000, range(1, 23))).profile
    frame = pd.DataFrame({n: getattr(profile, n) for n in ("chromosome", "position", "log2")})
    return cghflow.run(frame.assign(**columns), genome=genome)[0]


def test_trisomies_are_named_by_chromosome_and_by_no_gene():
    summary = run([(code, 0, END, 0.15) for code in (2, 7, 11)]).summary
    assert (summary["top_findings"], summary["top_driver_genes"]) == ("+2; +7; +11", "")


def test_focal_changes_lead_and_an_amplicon_does_not_hide_its_arm():
    broad = [
        (7, 0, END, 0.5),
        (10, 41 * MB, END, -0.7),
        (13, 0, END, -0.7),
        (17, 25 * MB, END, 0.5),
    ]
    narrow = [(17, 37 * MB, 39 * MB, 3), (3, 150 * MB, 185 * MB, 0.5)]
    summary = run(broad + narrow).summary
    assert summary["top_findings"] == "ERBB2 amplification; +7; -10q; -13; +17q; 3q25.1-q27.2 gain"
    assert summary["top_driver_genes"].startswith("ERBB2")
    assert not {"EGFR", "PTEN", "RB1", "PIK3CA"} & set(summary["top_driver_genes"].split(","))


def test_without_a_build_places_stand_for_bands():
    found = run([(7, 0, END, 0.5), (1, 50 * MB, 53 * MB, -1)], genome=None).summary["top_findings"]
    assert found == "+7; 1:50100000-52900000 loss"


def clones():
    """One a Mb. The nearest to ERBB2 starts 140 kb before it."""
    codes, positions = grid(MB, range(1, 23))
    return codes, positions + 204_000 * (codes == 17)


@pytest.mark.parametrize("around", [0, 0.5])
def test_a_driver_between_the_bounds_counts_and_is_marked(around):
    result = run([(17, 25 * MB, END, around), (17, 35 * MB, ERBB2[0], 2.5)], clones())
    first = rows(result.files["calls.tsv"])[0]
    assert first["driver_genes"].startswith("ERBB2") and "ERBB2" in first["flanking_genes"]
    assert "ERBB2" not in first["genes"].split(",")
    assert result.summary["top_findings"].startswith("ERBB2 amplification (possible)")


def test_a_clone_that_reaches_the_gene_settles_it():
    codes, starts = clones()
    result = run([(17, 35 * MB, ERBB2[0], 2.5)], (codes, starts), end=starts + 170_000)
    [call] = result.document["calls"]
    assert (call["end"], "ERBB2" in call["flanking_genes"]) == (37_874_000, False)
    assert result.summary["top_findings"] == "ERBB2 amplification"
    assert result.genes.set_index("gene").call["ERBB2"] == "amplification"


def test_an_end_far_from_its_start_is_not_believed():
    codes, starts = clones()
    result = run(
        [(17, 35 * MB, ERBB2[0], 2.5)], (codes, starts), end=np.where(codes == 17, END, starts)
    )
    assert result.document["calls"][0]["end"] == 37_704_000
