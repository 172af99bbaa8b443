from math import isnan

import numpy as np
import pytest

from tests.annotation.cases import END, MB, analyse, case
from tests.genomes import grid


def rows(analysis, symbol):
    genes = analysis.genes
    return [
        {
            "log2": genes.log2[index],
            "call": genes.call[index].as_py(),
            "role": genes.role[index].as_py(),
            "probes": genes.probes[index],
            "probe_mean": genes.probe_mean[index],
            "breakpoint": genes.breakpoint[index],
        }
        for index, name in enumerate(genes.gene.to_pylist())
        if name == symbol
    ]


def test_a_gene_between_two_probes_of_a_segment_gets_its_value():
    analysis = analyse(*case([(2, 0, 60 * MB, 0.6)], grid(3 * MB)))
    [mycn] = rows(analysis, "MYCN")
    assert (mycn["log2"], mycn["call"], mycn["role"], mycn["probes"]) == (
        0.6,
        "gain",
        "oncogene",
        0,
    )
    assert isnan(mycn["probe_mean"])
    assert rows(analysis, "TP53")[0]["call"] == "neutral"


def test_uncovered_genes_get_no_value_and_are_in_no_call():
    chromosome, position = grid(50_000, [7, 8])
    keep = (chromosome == 8) | (position < 40 * MB) | ((position > 70 * MB) & (position < 100 * MB))
    analysis = analyse(*case([(7, 0, END, 0.6)], (chromosome[keep], position[keep])))
    for symbol in ("EGFR", "MET", "PTEN"):  # in a hole, past the last probe, on another chromosome
        [gene] = rows(analysis, symbol)
        assert isnan(gene["log2"])
        assert gene["call"] == ""
        assert symbol not in analysis.calls[0].genes
    assert "CDK6" in analysis.calls[0].genes


def test_a_cut_gene_is_marked_and_takes_its_altered_part():
    analysis = analyse(*case([(10, 89_710_000, 91 * MB, -2.0)], grid(10_000, [10])))
    [pten] = rows(analysis, "PTEN")
    assert (pten["log2"], pten["call"], pten["probes"]) == (-2.0, "deep_deletion", 11)
    assert pten["breakpoint"]
    assert pten["probe_mean"] == pytest.approx(-2 * 2 / 11, abs=0.1)
    assert analysis.genes.breakpoint.sum() <= 2


@pytest.mark.parametrize(("beyond", "call"), [(0.0, ""), (-0.6, ""), (0.5, "gain"), (3.0, "gain")])
def test_a_gene_in_the_gap_at_a_breakpoint_gets_only_what_both_sides_support(beyond, call):
    analysis = analyse(*case([(2, 0, 16 * MB, 0.6), (2, 16 * MB, 30 * MB, beyond)], grid(MB)))
    assert rows(analysis, "MYCN")[0]["call"] == call
    assert [each.call.call for each in analysis.calls if "MYCN" in each.genes] == [call] * bool(
        call
    )


def test_each_locus_of_a_gene_has_its_own_row():
    analysis = analyse(*case([(5, 69 * MB, 69_600_000, -0.9)]))
    assert [locus["call"] for locus in rows(analysis, "SMN1")] == ["loss", "neutral"]


@pytest.mark.parametrize("seed", range(4))
def test_values_agree_with_a_slow_count(seed):
    random = np.random.default_rng(seed)
    position = np.sort(random.integers(20 * MB, 45 * MB, 1500) // 5000 * 5000)
    starts = random.integers(20 * MB, 45 * MB, 30)
    events = [(22, s, s + random.integers(MB), random.choice([-2, -0.5, 0.5, 2])) for s in starts]
    sample, fit = case(events, (np.full(1500, 22, dtype=np.int32), position))
    analysis = analyse(sample, fit)
    genes, symbols = analysis.genes, analysis.genes.gene.to_pylist()
    held = {each.call: set() for each in analysis.calls}
    for row in np.flatnonzero(genes.chromosome == 22):
        inside = (position >= genes.start[row]) & (position <= genes.end[row])
        levels = fit.fitted[inside]
        assert genes.probes[row] == inside.sum()
        assert genes.breakpoint[row] == (np.unique(levels).size > 1)
        if inside.any():
            assert genes.probe_mean[row] == pytest.approx(sample.profile.log2[inside].mean())
            assert abs(genes.log2[row]) == np.abs(levels).max()
        for call, found in held.items():
            if genes.start[row] <= call.end and genes.end[row] >= call.start:
                found.add(symbols[row])
    without_probes = {symbols[row] for row in np.flatnonzero(genes.probes == 0)}
    for each in analysis.calls:
        assert held[each.call] <= set(each.genes) <= held[each.call] | without_probes
