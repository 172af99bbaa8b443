import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from tests.genomes import Conditions, simulate_genome
from tests.scores import breakpoint_errors


def test_a_genome_has_what_was_asked_for():
    profile, truth, breakpoints = simulate_genome(Conditions(outliers=0, waves=0, purity=0.6), 1)
    assert np.std(profile.log2 - truth) == pytest.approx(0.19, rel=0.03)
    assert np.isclose(truth, np.log2(1.3)).any()
    assert (truth[breakpoints] != truth[breakpoints - 1]).all()
    assert np.diff(np.union1d(breakpoints, profile.bounds())).min() >= 6


def test_each_found_breakpoint_answers_for_one_true_one():
    profile, true = one_chromosome(np.zeros(100)), np.array([20, 24, 60])
    assert breakpoint_errors(profile, np.array([0, 22, 55, 100]), true) == (1, 0)
    assert breakpoint_errors(profile, np.array([0, 20, 24, 26, 66, 100]), true) == (1, 2)
