from itertools import product

import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.model.profile import Profile
from cghflow.segmentation.methods.hmm.chain import baum_welch, viterbi
from tests.genomes import genome
from tests.lai_reference import fit, profile_of, reference


def test_the_recursions_agree_with_a_sum_over_all_paths():
    random = np.random.default_rng(0)
    y, moves, means = random.normal(size=6), random.random(6), np.array([-1.0, 0.0, 1.0])
    transitions = random.dirichlet(np.ones(3), 3)
    paths = np.array(list(product(range(3), repeat=6)))
    before, after = paths[:, :-1], paths[:, 1:]
    steps = moves[:-1] * transitions[before, after] + (1 - moves[:-1]) * (before == after)
    densities = np.exp(-((y - means[paths]) ** 2)) / np.sqrt(np.pi)
    chance = steps.prod(axis=1) * densities.prod(axis=1) / 3

    chain = baum_welch(y, np.arange(6), moves, tuple(means.tolist()), 0.5, transitions, 0.0, 0, 0.0)
    likelihood, _, _, filtered, posterior = chain
    assert likelihood == pytest.approx(np.log(chance.sum()))
    marginals = [np.bincount(states, chance) / chance.sum() for states in paths.T]
    np.testing.assert_allclose(posterior, marginals)
    np.testing.assert_allclose(
        filtered[0], np.bincount(paths[:, 0], densities[:, 0] / densities[::243, 0].sum()) / 243
    )
    np.testing.assert_array_equal(
        viterbi(y, moves, means, 0.5, transitions), paths[chance.argmax()]
    )


def test_baum_welch_recovers_the_chain_that_made_the_data():
    random = np.random.default_rng(0)
    moves = random.random(20_000)
    states = np.append(0, np.cumsum(random.random(moves.size) < 0.1 * moves)[:-1]) % 2
    y = states + random.normal(0, 0.3, moves.size)
    transitions = np.full((2, 2), 0.5)
    _, means, variance, _, _ = baum_welch(
        y, np.arange(y.size), moves, (0.3, 0.6), 1.0, transitions, 0.0, 200, 1e-4
    )
    np.testing.assert_allclose([*means, variance], [0, 1, 0.09], atol=0.01)
    np.testing.assert_allclose(transitions, [[0.9, 0.1], [0.1, 0.9]], atol=0.015)


@pytest.mark.parametrize("decoding", ["posterior", "viterbi"])
def test_aberrations_start_neither_early_nor_late(decoding):
    table = reference("lai_fig1")
    fitted = fit("hmm", profile_of(table), decoding=decoding).fitted
    assert np.count_nonzero((fitted > 0.5) != table["truth"]) <= 1


def test_filtered_decoding_gives_the_papers_states():
    table = reference("lai_fig1")
    fitted = fit("hmm", profile_of(table), decoding="filtered").fitted
    assert np.count_nonzero((fitted > 0.5) != (table["paper_hmm"] > 0.5)) <= 3


def test_close_levels_are_merged():
    y = np.random.default_rng(0).normal(0, 0.03, 200) + np.repeat([0, 0.2], 100)
    assert fit("hmm", one_chromosome(y)).bounds.tolist() == [0, 200]
    assert fit("hmm", one_chromosome(y), merge_below=0.1).bounds.tolist() == [0, 100, 200]


def test_distance_puts_a_doubtful_change_at_the_gap():
    y = np.random.default_rng(0).normal(0, 0.2, 200) + np.repeat([0, 1], 100)
    y[100] = 0.45
    position = np.arange(200) * 1000
    position[100:] += 10**6
    profile = Profile(np.ones(200, dtype=np.int32), position, y)
    assert fit("hmm", profile).bounds.tolist() == [0, 101, 200]
    assert fit("hmm", profile, distance=True).bounds.tolist() == [0, 100, 200]


def test_with_distance_probes_at_one_position_share_a_state():
    y = np.random.default_rng(0).normal(0, 0.2, 200) + (np.arange(200) >= 101)
    profile = Profile(np.ones(200, dtype=np.int32), np.arange(200) // 4, y)
    assert fit("hmm", profile, distance=True).bounds.tolist() == [0, 100, 200]


def test_the_shortcuts_keep_the_fit():
    profile = genome(30_000, 2, events=50, rough=True)
    quick, exact = (fit("hmm", profile, exact_up_to=limit).fitted for limit in (1, 10**6))
    assert np.mean(np.abs(quick - exact) < 0.02) > 0.97
