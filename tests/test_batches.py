"""A batch's folder, from Python and from the command, after any number of runs."""

import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import cghflow
from cghflow.reporting.folder import BATCH_FILES
from tests import support
from tests.harness.arrays import comparable, ratio_table
from tests.reporting.samples import rows


def listed(out):
    return {row["sample"]: row["status"] for row in rows((out / "samples.tsv").read_bytes())}


def test_python_writes_what_the_command_writes_even_for_one_sample(tmp_path, arrays):
    cghflow.run(arrays[0], out=tmp_path / "a")
    assert support.cghflow("run", arrays[0], "--out", tmp_path / "b").returncode == 0
    for name in BATCH_FILES:
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    [one], [other] = (cghflow.load(tmp_path / out) for out in "ab")
    assert comparable(one) == comparable(other)


def test_a_failure_stays_listed_until_its_file_is_mended(tmp_path):
    out, bad = tmp_path / "out", tmp_path / "bad.tsv"
    first, second = (ratio_table(tmp_path / f"{name}.tsv", [name]) for name in "ab")
    bad.write_text("nothing")
    cghflow.run([first, bad], out=out)
    repeated, _ = cghflow.run([first, second], out=out)
    assert "--overwrite" in repeated.error
    table = rows((out / "samples.tsv").read_bytes())
    assert [(row["sample"], row["status"], bool(row["error"])) for row in table] == [
        ("a", "analysed", False),
        ("b", "analysed", False),
        ("bad", "failed", True),
    ]
    cghflow.run(ratio_table(bad, ["c"]), out=out)
    shutil.rmtree(out / "a")
    cghflow.run(second, out=out, overwrite=True)
    assert listed(out) == {"b": "analysed", "c": "analysed"}
    assert {row["ID"] for row in rows((out / "segments.seg").read_bytes())} == {"b", "c"}


def test_only_a_result_of_the_same_file_and_options_is_skipped(tmp_path, arrays):
    cghflow.run(arrays[:2], out=tmp_path)
    written = (tmp_path / arrays[0].stem / "result.json").stat().st_mtime_ns
    done = support.cghflow("run", *arrays[:3], "--out", tmp_path, "--skip-existing")
    assert done.returncode == 0
    assert ["skipped" in line for line in done.stdout.splitlines()] == [True, True, False]
    assert (tmp_path / arrays[0].stem / "result.json").stat().st_mtime_ns == written
    with pytest.raises(cghflow.InputError, match="made with other sex"):
        cghflow.run(arrays[0], out=tmp_path, skip_existing=True, sex="male")
    namesake = shutil.copy(arrays[3], tmp_path / arrays[0].name)
    with pytest.raises(cghflow.InputError, match="made from another file"):
        cghflow.run(namesake, out=tmp_path, skip_existing=True)
    assert "another file" in rows((tmp_path / "samples.tsv").read_bytes())[0]["error"]
    [new] = cghflow.run(namesake, out=tmp_path, skip_existing=True, overwrite=True)
    assert new.ok and not new.skipped


def test_runs_at_the_same_time_are_all_listed(tmp_path, arrays):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda array: cghflow.run(array, out=tmp_path), arrays))
    assert list(listed(tmp_path)) == [array.stem for array in arrays]


def test_a_users_own_table_is_not_replaced(tmp_path, arrays):
    (tmp_path / "samples.tsv").write_text("id\tdiagnosis\n")
    with pytest.raises(cghflow.InputError, match=r"would replace .*samples\.tsv"):
        cghflow.run(arrays[0], out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["samples.tsv"]


def test_a_damaged_result_is_loaded_as_a_failure(tmp_path, arrays):
    whole, damaged = cghflow.run(arrays[:2], out=tmp_path)
    (damaged.folder / "result.json").write_text("{")
    assert [result.ok for result in cghflow.load(tmp_path)] == [True, False]
    assert cghflow.load(whole.folder)[0].calls.equals(whole.calls)


def test_the_command_switches_off_what_a_protocol_sets(tmp_path, arrays):
    protocol = 'name = "raw"\nversion = 1\n[parameters]\nkeep_slide_bias = true\n'
    (tmp_path / "raw.toml").write_text(protocol)
    for out, options in (("on", ()), ("off", ("--no-keep-slide-bias",))):
        chosen = ("--protocol", "raw", "--protocol-dir", tmp_path, *options)
        support.cghflow("run", arrays[0], *chosen, "--out", tmp_path / out)
        [result] = cghflow.load(tmp_path / out)
        assert result.document["provenance"]["parameters"]["keep_slide_bias"] is (out == "on")


@pytest.mark.parametrize("index", [None, "probe", ["chromosome", "position"]])
def test_a_dataframe_gives_the_result_of_its_file(tmp_path, index):
    table = ratio_table(tmp_path / "t.tsv", ["007", "b"])
    frame = pd.read_csv(table, sep="\t")
    given = cghflow.run(frame.set_index(index) if index else frame, genome="hg19")
    for ours, theirs in zip(given, cghflow.run(table, genome="hg19"), strict=True):
        for name in ("probes.tsv", "segments.seg", "calls.tsv"):
            assert ours.files[name] == theirs.files[name]


def test_a_result_plots_itself_and_shows_its_text_as_text(tmp_path):
    [result] = cghflow.run(ratio_table(tmp_path / "t.tsv", ["<b>x"]), genome="hg19")
    stream = io.BytesIO()
    result.plot(region="1").savefig(stream, format="png")
    assert stream.getvalue().startswith(b"\x89PNG")
    shown = result._repr_html_()
    assert "&lt;b&gt;x" in shown and "<td>gain</td>" in shown and "data:image/png" in shown


def test_a_cohort_is_the_same_from_memory_a_folder_and_the_command(tmp_path, arrays):
    in_memory = cghflow.cohort(cghflow.run(arrays))
    cghflow.run(arrays, out=tmp_path / "batch")
    assert support.cghflow("cohort", tmp_path / "batch", "--out", tmp_path / "c").returncode == 0
    assert len(in_memory.table("arms.tsv")) > 30
    for name in ("peaks.tsv", "arms.tsv"):
        stored = cghflow.cohort(tmp_path / "batch")[name]
        assert in_memory[name] == stored == (tmp_path / "c" / name).read_bytes()
