"""`cghflow run` as a whole process."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from cghflow.cli.main import COMMANDS
from cghflow.reporting.folder import BATCH_FILES
from tests.harness.arrays import ratio_table, simulate
from tests.support import cghflow, shared

SIX_FILES = {"probes.tsv", "segments.seg", "calls.tsv", "genes.tsv", "result.json", "report.html"}


def calls_of(folder):
    return pd.read_csv(folder / "calls.tsv", sep="\t", dtype={"chromosome": str}, na_filter=False)


def check_agilent_calls(folder):
    calls = calls_of(folder)
    holding = {
        gene: (call.chromosome, call.call)
        for call in calls.itertuples()
        for gene in call.cancer_genes.split(",")
    }
    assert holding["PTEN"] == ("10", "loss")
    assert (holding["EGFR"], holding["MDM4"]) == (("7", "gain"), ("1", "gain"))
    assert "MYC" not in holding
    assert calls.query("chromosome == '8' and call == 'gain'").end.max() == pytest.approx(
        99e6, abs=2e6
    )


def test_a_real_agilent_file_needs_no_option(tmp_path):
    done = cghflow("run", shared("data/agilent-180k-rcgh/Agilent4x180K.txt.bz2"), "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    [line] = done.stdout.splitlines()
    assert line.startswith("Agilent4x180K: QC review") and "test dye cy5 (data)" in line
    assert {path.name for path in (tmp_path / "Agilent4x180K").iterdir()} >= SIX_FILES
    check_agilent_calls(tmp_path / "Agilent4x180K")


def test_leukemia_case_1_from_raw_channels(tmp_path):
    done = cghflow("run", shared("data/leukemia-intensities/Leukemia.txt.gz"), "--out", tmp_path)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 3), done.stderr
    assert "no genes without --genome" in done.stdout
    probes = pd.read_csv(tmp_path / "Case1/probes.tsv", sep="\t", dtype={"chromosome": str})
    gains = calls_of(tmp_path / "Case1").query("call == 'gain' and chromosome not in ['X', 'Y']")
    share = gains.groupby("chromosome").probes.sum() / probes.chromosome.value_counts()
    assert set(share[share > 0.5].index) == {"4", "6", "10", "14", "17", "18", "21"}
    assert share.drop(share[share > 0.9].index).fillna(0).max() < 0.3


def test_bad_files_stop_no_other_and_names_never_collide(tmp_path, arrays):
    for folder, array in zip("ab", arrays, strict=False):
        (tmp_path / folder).mkdir()
        shutil.copy(array, tmp_path / folder / "same.txt")
    (tmp_path / "a/noise.txt").write_bytes(bytes(range(256)) * 9)
    out = tmp_path / "out"
    done = cghflow("run", tmp_path / "a", tmp_path / "b/same.txt", "absent.txt", "--out", out)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [
        ["noise:", "FAILED."],
        ["same:", "QC"],
        ["same-2:", "QC"],
        ["absent.txt:", "FAILED."],
    ]
    names = {path.name for path in out.iterdir()}
    assert names == {"same", "same-2", "index.html", "samples.tsv", "segments.seg"}
    assert set(pd.read_csv(out / "segments.seg", sep="\t").ID) == {"same", "same-2"}


def test_a_second_run_replaces_nothing_unasked_and_a_result_reproduces(tmp_path, arrays):
    result = tmp_path / arrays[0].stem
    command = ("run", arrays[0], "--out", tmp_path)
    assert cghflow(*command).returncode == 0
    first = (result / "calls.tsv").read_bytes()
    again = cghflow(*command, "--test-dye", "cy3")
    assert (again.returncode, "--overwrite" in again.stdout) == (1, True)
    assert (result / "calls.tsv").read_bytes() == first
    assert cghflow(*command, "--test-dye", "CY3", "--method", "cbs", "--overwrite").returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {result.name, *BATCH_FILES}
    assert json.loads((result / "result.json").read_text())["summary"]["test_dye"] == "cy3"

    same = cghflow("reproduce", result, arrays[0].parent)
    assert (same.returncode, "matches" in same.stdout) == (0, True), same.stderr
    assert "no such file" in cghflow("reproduce", result, arrays[1]).stderr
    (result / "calls.tsv").write_bytes(first)
    changed = cghflow("reproduce", result, arrays[0])
    assert (changed.returncode, "DIFFERS in calls.tsv." in changed.stdout) == (1, True)


def test_a_named_sample_need_only_be_in_one_file(tmp_path):
    tables = [ratio_table(tmp_path / f"{n}.tsv", [f"{n}1", f"{n}2"]) for n in "ab"]
    chosen = ("--sample", "a2", "--sample", "b1", "--sample", "c")
    done = cghflow("run", *tables, *chosen, "--out", tmp_path / "out")
    lines = [line.split()[:2] for line in done.stdout.splitlines()]
    assert lines == [["a2:", "QC"], ["b1:", "QC"], ["c:", "FAILED."]]


def test_a_panel_and_a_quantile_target_are_made_and_used(tmp_path, arrays):
    panel, target = tmp_path / "normals.panel", tmp_path / "target.arrow"
    assert cghflow("panel", *arrays[1:4], "--out", panel).returncode == 0
    assert cghflow("quantile-target", *arrays[:2], "--out", target).returncode == 0
    options = ("--controls", panel, "--method", "clac")
    saved = cghflow(
        "run", arrays[0], "--quantile-target", target, *options, "--out", tmp_path / "a"
    )
    batch = cghflow("run", *arrays[:2], "--quantile-batch", *options, "--out", tmp_path / "b")
    assert (saved.returncode, batch.returncode) == (0, 0), saved.stdout + batch.stdout
    one, other = (tmp_path / out / arrays[0].stem for out in "ab")
    assert (one / "probes.tsv").read_bytes() == (other / "probes.tsv").read_bytes()
    assert cghflow("reproduce", other, arrays[0], panel).returncode == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "Give an array file"),
        (("x", "--method", "best"), "no method 'best'"),
        (("x", "--purity", "60"), "purity"),
        (("x", "--genome", "hg99"), "hg19"),
        (("x", "--method-option", "cbs.alpha=0.1"), "--method cbs"),
        (("x", "--probe-map", "absent.txt"), "absent.txt"),
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(tmp_path, options, words):
    done = cghflow("run", *options, "--out", tmp_path / "out")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "out").exists()


def test_help_names_every_command_and_loads_no_science():
    command = [sys.executable, "-X", "importtime", "-m", "cghflow", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for names in COMMANDS.values() for name in names)
    assert not [name for name in ("numpy", "pyarrow", "grpc", "sqlalchemy") if name in done.stderr]


@pytest.mark.parametrize("file_format", ["agilent", "intensities", "ratios"])
def test_a_run_does_not_wait_for_pandas_to_load(tmp_path, file_format):
    [array] = simulate(tmp_path, 1, format=file_format)
    options = ["--genome", "hg19", "--export", "all", "--out", tmp_path / "out"]
    command = [sys.executable, "-X", "importtime", "-m", "cghflow", "run", array, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "pyarrow" in done.stderr and "pandas.core" not in done.stderr
