import numpy as np
import pytest
from scipy.stats import t as student

from cghflow.karyotype import likelihood
from cghflow.karyotype.likelihood import Lattices, multiply_densities, posterior
from cghflow.karyotype.pieces import Pieces
from cghflow.karyotype.prior import HIGH, prior


def random_pieces(seed, count=30):
    random = np.random.default_rng(seed)
    copies = random.choice([1, 2, 3, 4], count, p=[0.2, 0.5, 0.2, 0.1])
    log2 = 0.86 * np.log2(1 + 0.3 * (copies - 2)) + random.normal(0, 0.03, count)
    return Pieces(
        log2, np.full(count, 0.02), np.full(count, 1 / count), random.integers(4, size=count)
    )


@pytest.mark.parametrize("fraction", [0.0, 0.35])
def test_the_kernel_agrees_with_the_formula(fraction):
    pieces, random = random_pieces(0), np.random.default_rng(1)
    pieces.log2[:2] = -3, 3
    lattices = Lattices.through([0.0]).take(random.integers(1000, size=40))
    chances, products = random.random((2, 4, HIGH + 1, 3)), np.ones((2, 40, 3))
    ratio = 2 ** (pieces.log2 / lattices.response[:, None])
    rows = np.column_stack((lattices.copies, lattices.step, lattices.response))
    multiply_densities(ratio, pieces.error, pieces.size, rows, chances, 0.05, fraction, products)

    expected = np.ones_like(products)
    for log2, error, size in zip(pieces.log2, pieces.error, pieces.size, strict=True):
        count = lattices.copies_at(log2)[:, None]
        slope = (lattices.copies_at(log2 + 1e-6)[:, None] - count) / 1e-6
        sd, off = np.hypot(slope * error, 0.05 * (count - rows[:, :1])), count - np.arange(HIGH + 1)
        between = np.clip(0.5 - (np.abs(off) - 0.5) / (3 * sd), 0, 1)
        if fraction:
            peaks = (student.pdf(off, 5, side * fraction, np.hypot(sd, 0.03)) for side in (1, -1))
            between = 0.25 * between + 0.75 * sum(peaks) / 2
        weight = slope * (np.abs(off) <= 0.6 + 3 * sd)
        density = (weight * student.pdf(off, 5, 0, sd)) @ chances[0, size]
        density += (weight * between * (count > 0)) @ chances[1, size]
        density += (count > HIGH + 0.5) * chances[:, size, HIGH].sum(axis=0) / 2
        expected[int(size > 1)] *= density + likelihood._STRAY[size]
    assert products == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_trying_only_the_best_spacings_loses_little(seed, monkeypatch):
    pieces, lattices = random_pieces(seed), Lattices.through([0.0])

    def by_copies():
        found = posterior(pieces, lattices, np.ones(lattices.copies.size), False)
        return np.bincount(found.lattices.copies.astype(int), found.probability, 7)

    quick = by_copies()
    monkeypatch.setattr(likelihood, "_REFINED", 10**6)
    monkeypatch.setattr(likelihood, "_HOPELESS", 1e6)
    assert quick == pytest.approx(by_copies(), abs=0.06)


def test_each_class_is_a_distribution_without_large_homozygous_deletions():
    copies = prior().copies
    assert copies.sum(axis=1) == pytest.approx(1)
    assert copies[0, 0].max() < 0.01
