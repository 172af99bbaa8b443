from itertools import combinations, pairwise

import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.segmentation.methods import partitions
from cghflow.segmentation.methods.partitions import (
    common_variance_partitions,
    own_variance_partitions,
)
from tests.lai_reference import fit
from tests.segmentation.methods.oracles import chromosomes_that_differ


@pytest.mark.parametrize(("column", "selection"), [("cghseg", "lavielle"), ("cghseg_mbic", "mbic")])
def test_matches_the_original_at_every_probe(column, selection):
    assert chromosomes_that_differ("cghseg", column, selection=selection) == 0


@pytest.mark.parametrize("kind", ["noise", "ties", "ramp"])
def test_pruning_loses_no_optimum(kind):
    size = 150
    y = np.random.default_rng(0).standard_t(3, size)
    y = {"noise": y, "ties": np.round(y), "ramp": np.arange(size) / 10}[kind]
    cost = np.full((size + 1, size + 1), np.inf)
    for start, stop in combinations(range(size + 1), 2):
        cost[start, stop] = y[start:stop].var() * (stop - start)
    least = cost[0]
    for found, bounds in zip(*common_variance_partitions(y, 40), strict=True):
        assert found == pytest.approx(least[-1]) == cost[bounds[:-1], bounds[1:]].sum()
        least = (least[:, None] + cost).min(axis=0)


def test_own_variances_reach_the_optimum_of_all_partitions():
    y = np.random.default_rng(0).normal(size=14)

    def cost(cuts):
        runs = [y[a:b] for a, b in pairwise([0, *cuts, y.size])]
        return sum(run.size * np.log(run.var()) if run.size > 1 else np.inf for run in runs)

    for count, bounds in enumerate(own_variance_partitions(y, 5, 1e-12).bounds):
        assert tuple(bounds[1:-1]) == min(combinations(range(1, y.size), count), key=cost)


@pytest.mark.parametrize("selection", ["lavielle", "mbic"])
def test_own_variances_see_a_change_of_noise_with_or_without_the_shortcut(selection, monkeypatch):
    y = np.random.default_rng(0).normal(0, 0.1, 2100)
    y[777:1203] *= 5
    options = {"variance": "heteroscedastic", "selection": selection}
    quick = fit("cghseg", one_chromosome(y), **options).bounds
    np.testing.assert_allclose(quick, [0, 777, 1203, 2100], atol=4)
    monkeypatch.setattr(partitions, "EXACT_UP_TO", y.size)
    np.testing.assert_array_equal(fit("cghseg", one_chromosome(y), **options).bounds, quick)
