"""What the calls of every method keep to, on seeded tumours."""

from itertools import pairwise

import numpy as np
import pytest

from cghflow.segmentation.registry import METHODS
from tests.profiles import MB, analyse, planted, with_log2

pytestmark = [pytest.mark.parametrize("method", METHODS), pytest.mark.parametrize("seed", range(3))]


def tumour(changes, seed):
    """On an array of clones, 1.5% of which are mapped to the wrong place or vary by themselves."""
    profile = planted(*changes, sd=0.13, seed=seed, spacing=800_000)
    random = np.random.default_rng([seed, 1])
    wild = (random.random(profile.log2.size) < 0.015) & (profile.chromosome > 6)
    return with_log2(profile, profile.log2 + wild * random.normal(0, 1, wild.size))


def rearranged(random, chromosomes):
    """Each is cut into pieces of 6 to 40 Mb, on four levels."""
    for code in chromosomes:
        edges = np.cumsum(random.uniform(6, 40, 30))
        for start, end in zip([0, *edges], edges, strict=False):
            yield code, start, end, random.choice([-0.25, 0, 0.2, 0.36])


def kinds_at(profile, calls, code, start, end):
    """How the middle of a stretch is called."""
    margin = (end - start) / 4
    inside = (profile.position > (start + margin) * MB) & (profile.position < (end - margin) * MB)
    kinds = np.full(inside.size, "none", dtype=object)
    for call in calls:
        kinds[call.first_probe : call.first_probe + call.probes] = call.call
    return set(kinds[inside & (profile.chromosome == code)])


def test_no_call_covers_a_change_of_the_other_sign(method, seed):
    random = np.random.default_rng(seed)
    inner, changes = [], list(rearranged(random, range(7, 23)))
    for code, sign in enumerate([1, -1] * 3, 1):
        start = random.uniform(20, 120)
        inner.append((code, start, start + random.uniform(4, 8), -sign * random.uniform(0.5, 1.5)))
        changes.append((code, 0, 999, sign * random.uniform(0.3, 0.6)))
    profile = tumour(changes + inner, seed)
    fit = analyse(profile, method)
    for *place, level in inner:
        wrong = {"gain", "amplification"} if level < 0 else {"loss", "deep_deletion"}
        assert not kinds_at(profile, fit.calls, *place) & wrong
    for first, stop in pairwise(fit.segments.bounds):
        level = np.median(profile.log2[first:stop])
        if stop - first >= 3 and abs(level) * np.sqrt(stop - first) > 6 * 0.13:
            middle = (first + stop) // 2
            over = [c for c in fit.calls if c.first_probe <= middle < c.first_probe + c.probes]
            assert all(call.log2 * level > 0 for call in over)


def test_an_amplification_is_never_absorbed_into_a_gain(method, seed):
    random = np.random.default_rng(seed)
    amplicons, changes = [], list(rearranged(random, range(7, 23)))
    for code in range(1, 7):
        start = random.uniform(20, 120)
        amplicons.append((code, start, start + random.uniform(3.2, 12), random.uniform(1.6, 3)))
        changes.append((code, 0, 999, random.uniform(0.3, 0.85)))
    profile = tumour(changes + amplicons, seed)
    calls = analyse(profile, method).calls
    for *place, _ in amplicons:
        assert kinds_at(profile, calls, *place) == {"amplification"}


def test_rearranging_the_others_costs_a_chromosome_no_call(method, seed):
    own = [(1, 20, 70, 0.3), (1, 150, 165, -0.4), (2, 0, 999, 0.25), (3, 60, 68, 0.55)]
    others = rearranged(np.random.default_rng(seed), range(4, 23))
    quiet, busy = (tumour([*own, *each], seed) for each in ((), others))
    before, after = analyse(quiet, method).calls, analyse(busy, method).calls
    called = [place for *place, _ in own if "none" not in kinds_at(quiet, before, *place)]
    assert len(called) >= 3
    for place in called:
        assert kinds_at(busy, after, *place) == kinds_at(quiet, before, *place)
