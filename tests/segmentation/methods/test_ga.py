import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome, simulate_grid
from tests.lai_reference import fit, profile_of, reference
from tests.segmentation.methods.oracles import ga_fitness, ga_optimum


def share_optimal(rows):
    gaps = [
        ga_fitness(y, fit("ga", one_chromosome(y)).bounds) - ga_fitness(y, ga_optimum(y))
        for y in rows
    ]
    assert min(gaps) > -1e-6
    return np.mean(np.array(gaps) < 1e-6)


def test_reaches_the_exact_optimum_on_the_papers_grid():
    grid = simulate_grid(seed=3, chromosomes=15, anywhere=True)
    assert share_optimal(y for cell in grid.values() for y in cell.log2) >= 0.95


def test_reaches_the_exact_optimum_with_many_levels_and_heavy_tails():
    random = np.random.default_rng(0)
    rows = random.standard_t(3, (100, 100)) + np.repeat(random.normal(0, 3, (100, 10)), 10, axis=1)
    assert share_optimal(rows) >= 0.95


def test_gives_the_interior_breakpoints_of_the_papers_first_figure():
    table = reference("lai_fig1")
    drawn = np.flatnonzero(np.abs(np.diff(table["paper_ga"])) > 0.01) + 1
    assert fit("ga", profile_of(table)).bounds[1:-1].tolist() == drawn[drawn < 499].tolist()


def test_windows_lose_neither_a_change_at_their_edge_nor_a_long_shallow_one():
    y = np.random.default_rng(0).normal(0, 0.2, 4000)
    y[497:503] += 1
    y[1500:3000] += 0.07
    optimum = ga_optimum(y)
    assert optimum.size == 6
    found = fit("ga", one_chromosome(y)).bounds
    assert found[:3].tolist() == [0, 497, 503]
    assert ga_fitness(y, found) < ga_fitness(y, optimum) + 1


@pytest.mark.parametrize("step", [0.1, 0.35])
def test_ties_from_rounding_are_no_segments(step):
    y = step * np.round(np.random.default_rng(0).normal(0, 0.2, 3000) / step)
    assert fit("ga", one_chromosome(y)).bounds.tolist() == [0, 3000]
