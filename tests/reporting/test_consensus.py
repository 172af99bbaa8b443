import numpy as np
import pytest

from cghflow.model.analysis import Analysis
from cghflow.model.profile import Profile
from cghflow.reporting.consensus import consensus
from tests.reporting.samples import fit_of

# Two chromosomes of 500 probes; a probe's position is its index plus one.
PROFILE = Profile(np.repeat([1, 2], 500).astype(np.int32), np.arange(1, 1001), np.zeros(1000))


def regions(**called):
    fits = [
        fit_of(PROFILE, [(*span, 0.5) for span in spans], method)
        for method, spans in called.items()
    ]
    found = consensus(
        PROFILE, [Analysis(fit=fit, calls=(), genes=None, quality=None) for fit in fits]
    )
    return [(each.start - 1, each.end, each.call, "".join(each.methods)) for each in found]


def test_ends_that_differ_slightly_give_one_region_with_the_median_ends():
    found = regions(a=[(98, 200, "gain")], b=[(100, 203, "gain")], c=[(102, 202, "gain")])
    assert found == [(100, 202, "gain", "abc")]


def test_a_long_disagreement_is_a_region_of_its_own():
    found = regions(a=[(100, 300, "loss")], b=[(100, 200, "loss")])
    assert found == [(100, 200, "loss", "ab"), (200, 300, "loss", "a")]


def test_a_short_gap_that_one_method_bridges_is_shown():
    apart = [(100, 104, "gain"), (108, 115, "gain")]
    found = regions(a=apart, b=apart, c=[(100, 115, "gain")])
    assert [region[3] for region in found] == ["abc", "c", "abc"]


def test_a_short_amplification_at_the_end_of_a_gain_is_kept():
    both = [(100, 300, "gain"), (300, 303, "amplification")]
    assert regions(a=both, b=both) == [(100, 300, "gain", "ab"), (300, 303, "amplification", "ab")]


def test_a_gain_supports_an_amplification_but_a_loss_does_not():
    kinds = {"a": "amplification", "b": "amplification", "c": "gain", "d": "loss"}
    found = regions(**{method: [(10, 30, kind)] for method, kind in kinds.items()})
    assert found == [(10, 30, "amplification", "abc"), (10, 30, "loss", "d")]


def test_regions_stop_at_the_end_of_a_chromosome():
    found = regions(a=[(400, 500, "gain"), (500, 502, "gain")], b=[])
    assert found == [(400, 500, "gain", "a"), (500, 502, "gain", "a")]


@pytest.mark.parametrize("seed", range(20))
def test_every_call_is_represented_and_no_support_is_invented(seed):
    random = np.random.default_rng(seed)
    called = {}
    for method in "abcd":
        ends = np.sort(random.choice(120, 8, replace=False)).reshape(-1, 2).tolist()
        called[method] = [(*pair, random.choice(["gain", "amplification"])) for pair in ends]
    found = regions(**called)
    covered = [index for first, stop, _, _ in found for index in range(first, stop)]
    assert len(covered) == len(set(covered))
    for method, spans in called.items():
        own = [(first, stop) for first, stop, _, methods in found if method in methods]
        for first, stop, _ in spans:
            assert any(first < b + 5 and stop > a - 5 for a, b in own)
        for a, b in own:
            supported = sum(max(0, min(b, stop) - max(a, first)) for first, stop, _ in spans)
            assert supported >= max(1, b - a - 10)
