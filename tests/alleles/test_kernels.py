"""The alleles' numerics, against slow versions and known truth."""

import itertools

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from cghflow.alleles import steps
from cghflow.alleles.bands import BINS
from cghflow.alleles.snps import NO_SNP, read_snps
from cghflow.centralization.stage import _surveyed
from cghflow.karyotype import allelic
from cghflow.karyotype.likelihood import BROAD, NARROW, Lattices
from cghflow.karyotype.pieces import LARGE
from cghflow.karyotype.prior import HIGH, allelic_prior
from cghflow.karyotype.screening import rough_scores
from cghflow.karyotype.states import amount, blurred, mixtures, states
from cghflow.model.chromosomes import X
from cghflow.normalization.allele_difference import allele_frequencies
from cghflow.numerics.products import product
from tests.alleles.cases import snp_array

CHANGES = (1, 0, 250, 2, 1), (2, 0, 244, 1, 0), (3, 0, 199, 2, 0), (4, 0, 192, 3, 1)


@pytest.mark.parametrize("shapes", [((4, 3), (3, 5)), ((3,), (3, 5)), ((4, 3), (3,))])
def test_the_product_is_numpys(shapes):
    left, right = (np.random.default_rng(0).integers(-1, 3, shape) / 4 for shape in shapes)
    np.testing.assert_array_equal(product(left, right), left @ right)


@pytest.mark.parametrize("seed", range(20))
def test_the_path_is_the_best_of_all(seed):
    random, size, cost = np.random.default_rng(seed), 7, 3.0
    table = random.normal(0, 2, (NO_SNP + 1, 3)).astype(np.float32)
    codes, known = random.integers(BINS, size=size).astype(np.uint8), random.random(size + 1) < 0.3
    costs, marks = np.where(known[1:-1], steps._AT_RATIO_STEP, cost), np.zeros(size + 1, bool)
    steps._mark_path(codes, table, np.array([0, size]), known, cost, np.empty(size, int), marks)
    best = max(
        itertools.product(range(3), repeat=size),
        key=lambda path: table[codes, path].sum() - costs @ (np.diff(path) != 0),
    )
    assert marks.tolist() == [True, *(np.diff(best) != 0), True]


@pytest.mark.parametrize("seed", range(10))
def test_a_breakpoint_moves_to_the_median_of_its_posterior(seed):
    random, means = np.random.default_rng(seed), np.array([0, 0.2])
    log2 = random.normal(np.repeat(means, 40), 0.2)
    codes, table = random.integers(5, size=80).astype(np.uint8), random.normal(0, 0.3, (5, 2))
    bounds = np.array([0, 40, 80])
    steps._place(log2, codes, table, bounds, means, np.array([False, True, False]), 0.2)
    scores = stats.t.logpdf(log2[:, None], 7, means, 0.2) + table[codes]
    posterior = np.exp([scores[:at, 0].sum() + scores[at:, 1].sum() for at in range(20, 61)])
    assert bounds[1] == 20 + np.searchsorted(np.cumsum(posterior), posterior.sum() / 2)


@pytest.mark.parametrize("purity", [0.3, 0.55, 0.8])
def test_bands_give_the_true_imbalance_without_genotypes(purity):
    profile = snp_array(*CHANGES, purity=purity, normal=True)
    snps = read_snps(replace(profile, normal_baf=None))
    seen = snps.imbalance(snps.counts(profile.bounds()[:5]))
    true = [purity * (a - b) / 2 / (purity * (a + b) + 2 - 2 * purity) for *_, a, b in CHANGES]
    np.testing.assert_allclose(snps.distance(seen.spread), true, atol=0.006)
    share = np.mean(np.abs(profile.normal_baf - 0.5) < 0.25)
    assert snps.bands.heterozygosity == pytest.approx(share, abs=0.015)
    assert snps.noise == pytest.approx(0.035, abs=0.004)


def test_an_allele_difference_gives_back_the_frequencies():
    profile = snp_array(*CHANGES, purity=0.6)
    copies = np.choose(np.minimum(profile.chromosome, 5), [0, 2.6, 1.4, 2, 3.2, 2])
    found = allele_frequencies(profile, (0.5 - profile.baf) * copies)
    assert np.abs(found - profile.baf).mean() < 0.01


def tumour_pieces():
    profile = snp_array(*CHANGES, (5, 0, 30, 2, 0), (6, 10, 12, 9, 3), purity=0.6)
    autosomes = profile.take(profile.chromosome < X)
    return _surveyed(autosomes, read_snps(autosomes))[0]


def test_the_likelihood_is_the_plain_sum_over_mixtures():
    pieces, classes, known = tumour_pieces(), np.array([0, 7, 20]), allelic_prior()
    lattices = Lattices(*np.array([(0, 2, 0.6, 0.55), (0, 4, 0.425, 0.6), (0, 2, 1, 0.5)]).T.copy())
    mixed, seen = mixtures(HIGH - 1, allelic._STEPS), pieces.imbalance
    on_level, on_spread = blurred(pieces.log2 - pieces.median(), pieces.error, seen)
    found = allelic._scores(pieces, lattices, classes, 1.0)
    for row, (anchor, copies, purity, response) in enumerate(zip(*lattices, strict=True)):
        levels = anchor + response * np.log2(amount(purity, mixed.total) / amount(purity, copies))
        z = (pieces.log2[:, None] - levels) / on_level[:, None]
        density = stats.t.pdf(z, 5) / on_level[:, None] * (np.abs(z) <= 5)
        bands = stats.t.pdf(
            seen.spread[:, None], 5, mixed.spread(purity, pieces.noise), on_spread[:, None]
        )
        density *= bands + allelic._UNEXPLAINED
        for at in np.ndindex(found.shape[1:]):
            shape, own = allelic._SHAPES[at[0]], known.copies[pieces.size, :, classes[at[2]]]
            share = allelic._SUBCLONAL[at[1]] * known.subclonality[classes[at[2]]]
            weight = mixed.weight * np.append(1 - share, share * shape)[mixed.step]
            each = (density * weight * own[:, mixed.state]).sum(axis=1) + allelic._STRAY[
                pieces.size
            ]
            each += own[:, -1] * (pieces.log2 > levels[-1])
            expected = np.log(each) @ np.where(pieces.size > LARGE, NARROW, BROAD)
            assert found[row][at] == pytest.approx(expected, abs=0.02)


def test_screening_favours_the_true_lattice():
    pieces = tumour_pieces()
    lattices = Lattices.through([pieces.median()], allelic.RESPONSES)
    best = lattices.take(rough_scores(pieces, lattices).max(axis=1).argmax())
    assert (best.copies, best.purity) == (2, pytest.approx(0.6, abs=0.03))


def test_mixtures_add_up():
    mixed = mixtures(6, 4)
    sums = np.zeros((len(states(6)), 5))
    np.add.at(sums, (mixed.state, mixed.step), mixed.weight)
    np.testing.assert_allclose(sums, 1)
    assert (np.diff(mixed.total) >= 0).all() and (mixed.difference <= mixed.total + 1e-9).all()
