from itertools import product

import numpy as np
import pandas as pd
import pytest

import cghflow
from cghflow.evaluation import lai
from cghflow.model.profile import Profile
from cghflow.segmentation.method import Context
from cghflow.segmentation.methods import strata
from cghflow.segmentation.methods.strata import chain as strata_chain
from cghflow.segmentation.methods.strata.chain import Chain, best_path, posterior
from tests.genomes import Conditions, simulate_genome, varied_conditions
from tests.peers import dnacopy
from tests.profiles import analyse, planted, real_profile, with_log2
from tests.real_arrays import diluted_genome
from tests.scores import breakpoint_errors
from tests.support import shared


def fit(profile, **context):
    return strata.fit(profile, strata.Parameters(), Context(**context))


def small_chain():
    prior, leave = np.array([0.2, 0.5, 0.3]), np.array([0.2, 0.05, 0.1])
    levels = np.array([-1.0, 0.0, 0.6])
    return Chain(
        levels=levels, prior=prior, start=prior / leave, leave=leave, spread=levels**2 / 9, tail=0.1
    )


def every_path(log2, gaps, chain, sd):
    """Each sequence of levels and jumps, with its weight."""
    scale = np.hypot(sd, chain.spread)
    square = ((log2[:, None] - chain.levels) / scale) ** 2
    seen = (1 - chain.tail) / (1 + square / 29) ** 16 + 0.78 * chain.tail / (1 + square / 4) ** 2
    for states in product(range(3), repeat=log2.size):
        for jumps in product((0, 1), repeat=log2.size - 1):
            weight = chain.start[states[0]] * chain.start[states[-1]] / chain.prior[states[-1]]
            for i, jump in enumerate(jumps):
                chance = gaps[i + 1] * chain.leave[states[i]]
                same = states[i] == states[i + 1]
                weight *= chance * chain.prior[states[i + 1]] if jump else (1 - chance) * same
            yield states, jumps, weight * (seen / scale)[range(log2.size), states].prod()


@pytest.mark.parametrize("seed", range(4))
def test_both_passes_agree_with_listing_every_path(seed):
    random = np.random.default_rng(seed)
    chain, gaps = small_chain(), random.uniform(0.5, 2, 5)
    log2 = np.repeat(random.permutation(chain.levels)[:2], [2, 3]) + random.normal(0, 0.2, 5)
    states, jumps, weights = map(np.array, zip(*every_path(log2, gaps, chain, 0.2), strict=True))
    mean, jump = posterior(log2, gaps, chain, 0.2)
    assert mean == pytest.approx(weights @ chain.levels[states] / weights.sum(), abs=1e-5)
    assert jump[1:] == pytest.approx(weights @ jumps / weights.sum(), abs=1e-5)
    no_waves = np.array([0, 0, 0, 0, 0.2, 0])
    expected = [0, *(np.flatnonzero(jumps[weights.argmax()]) + 1)]
    assert best_path(log2, gaps, chain, no_waves).tolist() == expected


def test_blocks_leave_no_seam(monkeypatch):
    random = np.random.default_rng(0)
    log2 = np.repeat(random.choice([-1, 0, 0.6], 60), 50) + random.normal(0, 0.4, 3000)
    whole = posterior(log2, np.ones(3000), small_chain(), 0.4)
    monkeypatch.setattr(strata_chain, "_BLOCK", 700)
    np.testing.assert_allclose(posterior(log2, np.ones(3000), small_chain(), 0.4), whole, atol=1e-5)


def test_area_on_lais_grid():
    grid = lai.simulate_grid(seed=11, chromosomes=200, anywhere=True)
    assert lai.mean_area(lai.score_grid(grid, lai.estimator("strata"))) >= 0.98


@pytest.mark.parametrize("width", [20, 40])
def test_weak_changes_on_many_short_chromosomes_are_not_taken_for_waves(width):
    random = np.random.default_rng(0)
    starts = random.integers(0, 101 - width, (100, 1))
    inside = (np.arange(100) >= starts) & (np.arange(100) < starts + width)
    truth = (0.375 * inside * random.choice([-1, 1], (100, 1))).ravel()
    fitted = cghflow.segment(random.normal(truth, 0.25), np.repeat(np.arange(1, 101), 100)).fitted
    assert np.mean((fitted - truth) ** 2) < 0.3 * np.mean(truth**2)


def test_short_profiles_are_seldom_split_by_noise():
    noise = np.random.default_rng(0).normal(0, 0.1, (200, 100))
    profiles = map(lai.one_chromosome, noise + np.repeat([1, 2], 50))
    assert sum(fit(profile).bounds.size > 3 for profile in profiles) <= 4


def test_a_lone_duplication_of_four_probes_is_called():
    found = 0
    for seed in range(10):
        profile = planted(sd=0.17, seed=seed)
        profile.log2[500:504] += 0.58
        found += any(abs(call.first_probe - 500) <= 2 for call in analyse(profile).calls)
    assert found >= 8


def test_half_of_dnacopys_breakpoint_errors():
    errors = np.zeros(3)
    for seed in range(201, 205):
        profile, _, true = simulate_genome(varied_conditions(seed, probes=30_000), seed)
        fits = fit(profile), dnacopy(profile, smooth=True), dnacopy(profile, smooth=True, undo_sd=2)
        errors += [sum(breakpoint_errors(profile, each.bounds, true)) for each in fits]
    assert errors[0] <= errors[1:].min() / 2


def test_real_dilutions_have_far_fewer_errors_than_dnacopy():
    errors = np.zeros(3)
    for percent, seed in product((100, 79, 50, 34), (101, 102)):
        profile, _, true = diluted_genome(percent, seed)
        fits = fit(profile), dnacopy(profile, smooth=True), dnacopy(profile, smooth=True, undo_sd=2)
        errors += [sum(breakpoint_errors(profile, each.bounds, true, 10)) for each in fits]
    assert errors[0] <= 0.65 * errors[1:].min()


def test_a_noisy_homozygous_deletion_is_one_segment():
    profile = planted((9, 10, 70, -4), (3, 0, 90, -0.7), spacing=100_000)
    scatter = np.random.default_rng(1).normal(0, 1.2, profile.log2.size) * (profile.log2 < -3)
    bounds = fit(with_log2(profile, profile.log2 + scatter)).bounds
    assert np.sum(profile.chromosome[bounds[:-1]] == 9) == 3


def test_a_level_that_only_one_segment_shows_is_kept():
    clonal = [(code, 20, 60, level) for code, level in enumerate([0.5, -0.7] * 5, 1)]
    estimate = fit(planted(*clonal, (12, 40, 90, 0.22), (17, 37, 39, 2.9)))
    for level in (0.22, 2.9):
        assert np.abs(estimate.means - level).min() < 0.08
    assert estimate.means.size == 24 + 2 * 12


def test_the_curve_is_close_to_the_truth():
    profile, truth, _ = simulate_genome(Conditions(probes=30_000), seed=3)
    assert np.sqrt(np.mean((fit(profile).fitted - truth) ** 2)) < 0.035


@pytest.mark.parametrize("shape", ["sines", "smooth", "rough"])
def test_waves_are_not_cut(shape):
    conditions = Conditions(probes=30_000, events=0, waves=0.5, wave_shape=shape)
    assert fit(simulate_genome(conditions, seed=1).profile).bounds.size <= 23 + 2


@pytest.mark.parametrize("level", [-3.0, 2.5])
def test_three_extreme_probes_are_kept_and_one_is_not(level):
    profile = simulate_genome(Conditions(events=0), seed=2).profile
    profile.log2[1000:1003] += level
    profile.log2[3000] += level
    result = analyse(profile)
    assert [(call.first_probe, call.probes) for call in result.calls] == [(1000, 3)]
    assert result.fitted[1001] == pytest.approx(level, abs=0.5)
    assert abs(result.fitted[3000]) < 0.1
    assert not np.isin([3000, 3001], result.segments.bounds).any()


@pytest.mark.parametrize("at", [199, 201])
def test_a_doubtful_breakpoint_goes_to_a_gap_or_a_centromere(at):
    log2 = np.repeat([0.0, 0.6], 200) + np.random.default_rng(1).normal(0, 0.15, 400)
    log2[199:201] = 0.3
    codes, position = np.ones(400, dtype=np.int32), np.arange(1, 401) * 1000
    gapped = position + 2_000_000 * (np.arange(400) >= at)
    assert fit(Profile(codes, gapped, log2)).bounds.tolist() == [0, at, 400]
    centromeres = {1: int(position[at]) - 500}
    assert fit(Profile(codes, position, log2), centromeres=centromeres).bounds[1] == at


def test_a_step_without_noise_is_exact():
    log2 = np.repeat([0.0, 0.58, 0.0], [40, 20, 40])
    estimate = fit(lai.one_chromosome(log2))
    assert estimate.bounds.tolist() == [0, 40, 60, 100]
    assert estimate.fitted == pytest.approx(log2, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_a_tiny_change_stays_tiny(seed):
    profile = simulate_genome(varied_conditions(seed, probes=20_000), seed).profile
    nudge = np.random.default_rng(seed).normal(0, 1e-6, profile.log2.size)
    before, after = analyse(profile), analyse(with_log2(profile, profile.log2 + nudge))
    assert after.fitted == pytest.approx(before.fitted, abs=1e-3)
    assert after.segments.bounds.tolist() == before.segments.bounds.tolist()
    assert [c.start for c in after.calls] == [c.start for c in before.calls]


@pytest.mark.parametrize("dead", [(700, 9000), (700, 701), (700, 702), (0, 1)])
def test_dead_probes_change_no_call_elsewhere(dead):
    profile = planted((1, 20, 60, 0.4), (5, 0, 200, -0.5), (9, 20, 21.5, -1.5), (12, 0, 200, 0.2))
    log2 = profile.log2.copy()
    log2[list(dead)] = -20

    def elsewhere(result):
        kept = [c for c in result.calls if c.first_probe not in dead]
        return [(c.first_probe, c.probes, c.call, round(c.log2, 2)) for c in kept]

    after = analyse(with_log2(profile, log2))
    assert elsewhere(after) == elsewhere(analyse(profile))
    assert len(elsewhere(after)) == 4


def test_coriell_karyotypes():
    truth = pd.read_csv(shared("data/coriell-snijders/truth.tsv"), sep="\t")
    found, false = set(), 0
    for line, events in truth.groupby("sample"):
        path = f"data/coriell-snijders/{line}.tsv.gz"
        for call in analyse(real_profile(path, "Chromosome", "PosBase", "LogRatio", 1000)).calls:
            hits = events.index[
                (events.Chromosome == call.chromosome)
                & (events.first_PosBase_kb * 1000 <= call.end)
                & (events.last_PosBase_kb * 1000 >= call.start)
                & ((events.Statut == "Trisomy") == (call.log2 > 0))
            ]
            found.update(hits)
            false += hits.empty
            assert hits.empty or round(call.copy_number) == (3 if call.log2 > 0 else 1)
    assert len(found) >= 13
    assert false <= 1


def test_the_two_glioblastomas():
    calls = analyse(real_profile("methods/reference/gbm29_chr7.tsv.gz")).calls
    amplified = [(c.first_probe + 1, c.probes) for c in calls if c.call == "amplification"]
    assert amplified == [(82, 4), (90, 7), (124, 10)]
    (loss,) = analyse(real_profile("methods/reference/gbm31_chr13.tsv.gz")).calls
    assert (loss.call, loss.first_probe) == ("loss", 0)
    assert loss.probes == pytest.approx(538, abs=5)


def test_normal_bac_arrays():
    path = "data/normal-bac-clac/NormalArray.tsv.gz"
    arrays = [
        real_profile(path, "chromosome", "nucposition", f"NormalArray.{n}") for n in (1, 2, 3)
    ]
    assert sum(len(analyse(profile).calls) for profile in arrays) <= 1
