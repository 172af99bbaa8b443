import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cghflow.model.errors import InputError
from cghflow.reporting.folder import FolderFiles, folder_name, write_folder
from cghflow.reporting.stored import read_result
from tests.reporting.samples import analyse, result_files, tumour


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("GM05296 rep.2", "GM05296 rep.2"),
        ("Проба 样本", "Проба 样本"),
        ("../x", "_x"),
        ("..", "sample"),
        (".git", "git"),
        ('a\\b:c*"d"?. ', "a_b_c__d__"),
        ("NUL.txt", "_NUL.txt"),
        ("Index.html", "_Index.html"),
        ("a\u202eb\n", "a_b_"),
    ],
)
def test_folder_names(name, folder):
    assert folder_name(name) == folder


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text(max_size=200))
def test_any_name_gives_one_visible_folder(name):
    folder = folder_name(name)
    assert Path(folder).parts == (folder,)
    assert folder[0] != "."
    assert folder[-1] not in ". "
    assert len(folder.encode()) <= 100


def test_long_names_stay_distinct():
    assert folder_name("样" * 90 + "1") != folder_name("样" * 90 + "2")


def test_a_folder_is_never_replaced(tmp_path):
    write_folder({"methods/cbs/a": b"first"}, tmp_path / "out" / "s")
    with pytest.raises(FileExistsError):
        write_folder({"methods/cbs/a": b"second"}, tmp_path / "out" / "s")
    assert (tmp_path / "out/s/methods/cbs/a").read_bytes() == b"first"


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(NotADirectoryError):
        write_folder({"a": b"file", "a/b/c": b"beneath a file"}, tmp_path / "s")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["../a", "b/../../a", "..\\a", "C:a", "", "{root}/a"])
def test_paths_that_leave_the_folder_are_refused(tmp_path, name):
    with pytest.raises(ValueError, match="inside a result folder"):
        write_folder({name.format(root=tmp_path): b""}, tmp_path / "out" / "s")
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def stored():
    sample = tumour(3000)
    return sample, analyse(sample), result_files(sample)


def test_a_result_reads_back(stored, tmp_path):
    sample, analysis, files = stored
    write_folder(files, tmp_path / "s")
    result = read_result(FolderFiles(tmp_path / "s"), "s")
    assert (result.name, result.genome.name) == ("T1", "hg19")
    assert result.analysis.calls == analysis.calls
    assert result.sample.sources == sample.sources
    assert result.sample.probe.equals(sample.probe)
    for field in ("chromosome", "position", "log2"):
        found, given = getattr(result.sample.profile, field), getattr(sample.profile, field)
        np.testing.assert_allclose(found, given, rtol=0, atol=5.01e-5, strict=True)
    np.testing.assert_allclose(result.analysis.genes.log2, analysis.genes.log2, atol=5.01e-5)
    assert result.analysis.genes.call.to_pylist() == analysis.genes.call.to_pylist()
    slides = [each.normalizations[0].slide.before for each in (result.sample, sample)]
    np.testing.assert_allclose(*slides, rtol=0.005)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("result.json", lambda _: json.dumps({"format_version": 3}).encode(), "later release"),
        ("result.json", lambda text: text[:50], "damaged"),
        ("analysis.bin", lambda data: data[:-20], "damaged"),
        ("probes.tsv", lambda text: b"\n".join(text.split(b"\n")[:100]), "99 of 3000 probes"),
        ("probes.tsv", lambda text: text.replace(b"\tX\t", b"\tZ\t"), "damaged"),
    ],
)
def test_a_damaged_or_later_result_is_refused(stored, tmp_path, name, change, message):
    files = stored[2]
    write_folder(files | {name: change(files[name])}, tmp_path / "s")
    with pytest.raises(InputError, match=message):
        read_result(FolderFiles(tmp_path / "s"), "s")
