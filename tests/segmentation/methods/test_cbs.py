from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import ndtr

from cghflow.evaluation.lai import one_chromosome
from cghflow.segmentation.methods.cbs.arcs import best_arc, overshoot
from cghflow.segmentation.methods.cbs.cleaning import smooth_outliers, undo_by_pruning
from cghflow.segmentation.methods.cbs.permutation import is_significant
from tests.genomes import genome
from tests.lai_reference import PROFILES, fit, profile_of, reference
from tests.peers import dnacopy
from tests.scores import share_found
from tests.segmentation.methods.oracles import chromosomes_that_differ


def explained(rows, shortest, longest, anywhere=True):
    """For each row, the most that an arc of these lengths explains."""
    size = rows.shape[1]
    centred = rows - rows.mean(axis=1, keepdims=True)
    sums = np.cumsum(np.hstack([np.zeros((len(rows), 1)), centred, centred[:, :longest]]), axis=1)
    starts = size if anywhere else 1
    return np.max(
        [
            ((sums[:, k : k + starts] - sums[:, :starts]) ** 2).max(axis=1) * size / k / (size - k)
            for k in range(shortest, longest + 1)
        ],
        axis=0,
    )


def test_agrees_with_the_stored_runs_but_for_borderline_splits():
    assert chromosomes_that_differ("cbs", "dnacopy") <= 4


@pytest.mark.parametrize("rough", [False, True])
def test_finds_the_breakpoints_of_dnacopy_and_no_others(rough):
    profile = genome(30_000, 5, events=60, rough=rough)
    theirs = dnacopy(profile).breakpoints
    ours = np.setdiff1d(fit("cbs", profile).bounds, profile.bounds())
    assert min(share_found(theirs, ours), share_found(ours, theirs)) >= 0.95


@pytest.mark.parametrize("min_width", [2, 5])
def test_the_best_arc_is_the_best_of_all(min_width):
    random = np.random.default_rng(0)
    for size in [*range(2 * min_width, 40), 64, 65, 257, 600]:
        for y in (random.standard_t(2, size), random.normal(size=size).cumsum()):
            start, stop, between, _ = best_arc(y, min_width)
            assert between == pytest.approx(explained(y[None], min_width, size // 2)[0])
            width = stop - start
            arc = np.roll(y, -start)[None]
            assert between == pytest.approx(explained(arc, width, width, anywhere=False)[0])


@pytest.mark.parametrize("x", [0.05, 0.5, 2.9, 3.1, 8])
def test_overshoot_is_its_series(x):
    terms = np.arange(1, 100_000)
    series = (ndtr(-x * np.sqrt(terms) / 2) / terms).sum()
    assert overshoot(x) == pytest.approx(2 / x**2 * np.exp(-2 * series), rel=1e-3)


@pytest.mark.parametrize("kind", ["gaussian", "heavy", "dead probe", "ties"])
@pytest.mark.parametrize(
    ("size", "shortest", "longest", "anywhere"),
    [(30, 2, 15, True), (210, 2, 25, True), (90, 4, 4, False)],
)
def test_the_p_value_is_that_of_plain_shuffling(kind, size, shortest, longest, anywhere):
    random = np.random.default_rng(1)
    y = random.standard_t(3, size) if kind == "heavy" else random.normal(size=size)
    y = np.round(y) if kind == "ties" else y
    y[0] = -80 if kind == "dead probe" else y[0]
    shuffled = explained(
        random.permuted(np.tile(y, (20_000, 1)), axis=1), shortest, longest, anywhere
    )
    between = 0.99999 * np.quantile(shuffled, 0.98)
    p_value = np.mean(shuffled >= between)
    for level, expected in ((p_value * 1.35, True), (p_value / 1.35, False)):
        assert (
            is_significant(y, between, shortest, longest, anywhere, level, 10_000, random)
            == expected
        )


@pytest.mark.parametrize("name", PROFILES)
def test_smoothing_and_sdundo_match_dnacopy(name):
    table = reference(name)
    profile = profile_of(table)
    smoothed = smooth_outliers(profile.log2, profile.bounds(), 10)
    np.testing.assert_allclose(smoothed, table["smooth_cna"], atol=1e-5)
    undone = fit("cbs", profile, undo="sdundo")
    np.testing.assert_allclose(undone.fitted, table["dnacopy_sdundo"], atol=1e-4)


def test_smoothing_lets_a_change_be_seen_past_a_dead_probe():
    y = np.random.default_rng(0).normal(0, 0.1, 150)
    y[40:60] += 0.5
    y[100] = -20
    assert fit("cbs", one_chromosome(y)).bounds.tolist() == [0, 150]
    assert fit("cbs", one_chromosome(y), smooth=True).bounds.tolist() == [0, 40, 60, 150]


@pytest.mark.parametrize("seed", range(12))
def test_pruning_keeps_the_best_of_the_smallest_subsets(seed):
    random = np.random.default_rng(seed)
    y = random.normal(size=140) + np.repeat(random.normal(0, 0.1 * seed, 7), 20)

    def error(cuts):
        return sum(y[a:b].var() * (b - a) for a, b in pairwise([0, *cuts, 140]))

    cuts = range(20, 140, 20)
    bests = (min(combinations(cuts, count), key=error) for count in range(1, 7))
    wanted = next(best for best in bests if error(best) <= 1.05 * error(cuts))
    assert undo_by_pruning(y, np.arange(0, 141, 20), 0.05).tolist() == [0, *wanted, 140]
