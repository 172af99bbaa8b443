"""Calls on real arrays. The benchmark covers all of the tumours."""

import numpy as np
import pytest

import cghflow
from tests.peers import dnacopy
from tests.profiles import MB, analyse
from tests.real_arrays import centred_samples, diluted_genome, plain_changes, uncalled
from tests.support import shared

LINES = "breast-lines-neve2006/NeveCGH.zip"


def calls_of(path, sample):
    [centred] = centred_samples(path, samples=[sample])
    return analyse(centred.profile).calls


def test_plain_changes_of_breast_lines_are_called():
    total = missed = 0
    for sample in centred_samples(LINES)[::4]:
        profile = sample.profile
        changes = plain_changes(profile, [dnacopy(profile, smooth=True, undo_sd=k) for k in (0, 2)])
        total += len(changes)
        missed += len(uncalled(changes, profile, analyse(profile).calls))
    assert total > 200 and missed <= 0.02 * total


def test_much_rearranged_tumours_keep_their_gains():
    gains = [call for call in calls_of(LINES, "HS578T") if call.call == "gain"]
    assert {call.chromosome for call in gains} >= {1, 3, 5, 22}
    calls = calls_of("breast-roma-85k/ratexample.tsv.gz", "WZ5")
    assert any(c.chromosome == 1 and c.call == "gain" and c.probes > 1500 for c in calls)
    assert len(calls_of("bladder-ecp/ACGH.tsv.gz", "57")) >= 5


def test_amplicons_are_not_merged_away():
    def kinds(line, chromosome, position):
        own = (call for call in calls_of(LINES, line) if call.chromosome == chromosome)
        return [call.call for call in own if call.start <= position <= call.end]

    assert kinds("SKBR3", 20, 53 * MB) == ["amplification"]
    assert kinds("MCF7", 3, 63.5 * MB) != ["loss"]


def test_real_normal_dna_gets_no_call():
    assert sum(bool(analyse(diluted_genome(0, seed).profile).calls) for seed in range(20)) <= 1


def test_many_weak_steps_are_called_through_the_whole_pipeline():
    [result] = cghflow.run(shared("cases/calls/many_weak_steps.tsv.gz"), genome="hg19")
    assert len(result.calls) == pytest.approx(68, abs=4)
    assert np.abs([result.summary["baseline_offset"], result.summary["waviness"]]).max() < 0.02
