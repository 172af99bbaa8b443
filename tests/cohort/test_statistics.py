from itertools import product

import numpy as np
import pytest

from cghflow.cohort.clustering import MAX_LEAVES, cluster
from cghflow.cohort.focal import broad_profile
from cghflow.cohort.null import chance_count, chance_peaks
from cghflow.cohort.parameters import CohortParameters
from cghflow.cohort.recurrence import find_recurrence
from cghflow.numerics.significance import benjamini_hochberg
from tests.cohort.simulated import HG19, member, peaks_of, random_cohort

MB = 1_000_000


@pytest.mark.parametrize("seed", range(5))
def test_expected_peaks_equal_a_count_over_every_shift(seed):
    rng = np.random.default_rng(seed)
    profiles = rng.integers(1, 4, (3, 9)) * (rng.random((3, 9)) < 0.3)
    # A shift is a whole number of cells and a fraction, so no two samples step at one place.
    fine = np.repeat(profiles, 3, axis=1)
    sums = np.array(
        [
            sum(
                np.roll(row, 3 * shift + k)
                for k, (row, shift) in enumerate(zip(fine, shifts, strict=True))
            )
            for shifts in product(range(9), repeat=3)
        ]
    )
    scores = range(1, sums.max() + 1)
    counts = [((sums >= s) & (np.roll(sums, 1, axis=1) < s)).sum(axis=1).mean() for s in scores]
    for score in scores:
        expected = chance_peaks([(row, np.full(9, 1 / 9)) for row in profiles], score)
        assert expected == pytest.approx(max(counts[score - 1], (sums >= score).mean()))


def test_chance_count_is_binomial_for_equal_rates():
    assert chance_count(np.full(4, 0.5), 3) == pytest.approx(5 / 16)


def test_q_values_are_benjamini_and_hochberg():
    assert benjamini_hochberg(4 * np.array([0.04, 0.01, 0.9, 0.03])) == pytest.approx(
        [0.16 / 3, 0.04, 0.9, 0.16 / 3]
    )


def slow_broad_profile(widths, values, limit):
    values = np.repeat(values, widths)
    while True:
        edges = [0, *(np.flatnonzero(np.diff(values)) + 1), values.size]
        for first, stop in sorted(zip(edges, edges[1:], strict=False), key=lambda s: s[1] - s[0]):  # noqa: RUF007
            sides = [values[at] for at in (first - 1, stop) if 0 <= at < values.size]
            if 2 * (stop - first) < limit * len(sides) and not min(sides) < values[first] < max(
                sides
            ):
                values[first:stop] = np.clip(values[first], min(sides), max(sides))
                break
        else:
            return values[np.cumsum(widths) - 1].tolist()


def test_broad_profile_matches_the_slow_version():
    rng = np.random.default_rng(0)
    for count in rng.integers(1, 25, 300):
        widths, values = rng.integers(1, 30, count).tolist(), rng.integers(-3, 4, count).tolist()
        assert broad_profile(widths, values, 20) == slow_broad_profile(widths, values, 20)


def test_random_cohorts_give_no_peak():
    rng = np.random.default_rng(11)
    designs = [{"size": 10}, {"size": 30, "by_length": False}, {"size": 30, "spacing": MB}]
    false = [bool(peaks_of(random_cohort(rng, **design))) for design in designs * 40]
    assert np.mean(false) <= 0.05


def test_planted_peaks_are_found_within_their_bounds():
    planted = [(12, 58 * MB, 1.5, 10), (12, 69 * MB, 1.0, 12), (9, 22 * MB, -1.0, 14)]
    peaks = peaks_of(random_cohort(np.random.default_rng(2), 50, planted=planted))
    assert len(peaks) == 3
    for code, position, log2, carriers in planted:
        [peak] = [p for p in peaks if p.chromosome == code and p.start <= position <= p.end]
        assert peak.call == ("gain" if log2 > 0 else "loss")
        assert peak.end - peak.start < 5 * MB
        assert carriers - 3 <= peak.samples.size <= carriers + 3


def test_a_true_peak_brings_no_false_ones_in_a_crowded_cohort():
    planted = [(code, 30 * MB, 2.0, 100) for code in (8, 12, 17, 20)]
    peaks = peaks_of(random_cohort(np.random.default_rng(3), 400, 150, planted=planted))
    assert sorted(peak.chromosome for peak in peaks) == [8, 12, 17, 20]


def test_a_telomere_needs_more_carriers_and_hides_no_other_peak():
    def cohort(carriers):
        events = [[(1, 0, (2 + k % 3) * MB, -1)] for k in range(carriers)]
        events += [[(1, 50 * MB, 51 * MB, -1)]] * 4
        return [member(f"s{k}", own) for k, own in enumerate(events)]

    assert [peak.start // MB for peak in peaks_of(cohort(5))] == [49]
    assert sorted(peak.start // MB for peak in peaks_of(cohort(15))) == [0, 49]


def test_three_samples_can_share_a_peak():
    members = [member(name, [(7, 54 * MB, 56 * MB, 2)]) for name in "abc"]
    assert [(peak.chromosome, peak.samples.size) for peak in peaks_of(members)] == [(7, 3)]


def test_arms_are_no_peaks_even_when_short_or_interrupted():
    events = [(18, 0, HG19.centromeres[18], -0.6), (7, 0, 160 * MB, 0.4)]
    members = [
        member(f"s{k}", [*events, (7, (10 + 7 * k) * MB, (11 + 7 * k) * MB, -2)]) for k in range(20)
    ]
    found = find_recurrence(members, CohortParameters())
    assert found.peaks == []
    recurrent = {(arm.name, arm.call, arm.samples.size) for arm in found.arms if arm.q_value < 0.02}
    assert recurrent == {("18p", "loss", 20), ("7p", "gain", 20), ("7q", "gain", 20)}


def test_normal_dna_inside_a_lost_arm_is_no_gain():
    events = [(10, 0, 136 * MB, -0.6), (10, 80 * MB, 82 * MB, 0.6)]
    assert peaks_of([member(f"s{k}", events) for k in range(8)]) == []


@pytest.mark.parametrize("size", [2, 30, MAX_LEAVES + 200])
def test_like_samples_cluster_together(size):
    rng = np.random.default_rng(0)
    kind = rng.permutation(size) % 2
    order = cluster(kind[:, None] + rng.normal(0, 0.1, (size, 8))).order
    assert sorted(order) == list(range(size))
    assert np.count_nonzero(np.diff(kind[order])) == 1
