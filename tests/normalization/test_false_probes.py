import numpy as np
import pandas as pd

import cghflow
from tests.profiles import planted

CHANGES = (9, 21, 22.5, -4), (17, 37, 38.5, 2), (8, 0, 999, 0.4), (3, 10, 60, -0.9)


def table(*changes, **options):
    profile = planted(*changes, **options)
    columns = {name: getattr(profile, name) for name in ("chromosome", "position", "log2")}
    return pd.DataFrame(columns).round(3)


def events(calls):
    return sorted(zip(calls.chromosome, calls.call, calls.start // 2e6, strict=True))


def test_dead_probes_are_counted_and_change_no_call():
    clean, random = table(*CHANGES), np.random.default_rng(0)
    dead = random.random(len(clean)) < 0.04
    damaged = clean.assign(log2=np.where(dead, random.normal(-5, 0.5, dead.size), clean.log2))
    before, after = cghflow.run([clean, damaged], genome="hg19")
    assert events(after.calls) == events(before.calls) and len(before.calls) == 4
    assert dead.sum() - 3 <= after.document["dropped_probes"]["dead"] <= dead.sum()
    fits = [cghflow.segment(t.log2, t.chromosome, t.position) for t in (clean, damaged)]
    assert events(fits[1].calls) == events(fits[0].calls) and np.isfinite(fits[1].fitted).all()


def test_a_few_lone_probes_and_a_deletion_at_the_limit_are_kept():
    frame = table((5, 0, 100, -2.5), sd=0.25)
    frame.loc[[50, 900, 12_000], "log2"] = -5
    assert cghflow.run(frame)[0].document["dropped_probes"] == {}


def test_repeated_rows_are_counted_and_change_nothing():
    clean = table(*CHANGES)
    repeats = clean.sample(frac=0.6, replace=True, random_state=0)
    before, after = cghflow.run([clean, pd.concat([clean, repeats])], genome="hg19")
    assert after.document["dropped_probes"] == {"repeated": len(repeats)}
    assert after.calls.equals(before.calls)


def test_probes_that_only_share_a_rounded_position_are_all_kept():
    frame = table(*CHANGES).round({"log2": 1})
    frame["position"] = frame.position // 2_000_000 * 2_000_000 + 1
    assert len(cghflow.run(frame)[0].probes) == len(frame)
