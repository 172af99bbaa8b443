"""Which array the watched folder takes under which name. No job is run."""

import shutil

import pytest

from cghflow.gateway import queries
from cghflow.gateway.backend import Backend
from cghflow.gateway.inbox import folder
from cghflow.gateway.inbox.watcher import Watcher
from cghflow.gateway.settings import GatewaySettings
from cghflow.model.files import InputFile
from cghflow.runtime.rpc.access import ANYONE
from cghflow.v1 import gateway_pb2 as api
from tests.harness.arrays import ratio_table


class Site:
    def __init__(self, root, **settings):
        self.inbox, self._status = root / "in", root / "inbox-status.tsv"
        self.inbox.mkdir()
        watch = {"watch_dir": self.inbox, "outbox_dir": root, "watch_settle_seconds": 0}
        self._backend = Backend(GatewaySettings(data_dir=root, min_free_mb=0, **watch | settings))
        self.restart()

    def restart(self):
        self._watcher = Watcher(self._backend)

    def put(self, **files):
        """Returns the lines of the status file, once the files have settled."""
        for name, source in files.items():
            if isinstance(source, str):
                (self.inbox / f"{name}.csv").write_text(f"sample,file,sample in file\n{source}\n")
            else:
                shutil.copy(source, self.inbox / f"{name}.txt")
        for _ in range(3):
            self._watcher.step()
        return self._status.read_text().splitlines()[1:]

    def taken(self):
        runs = queries.list_runs(self._backend, ANYONE, api.ListRunsRequest()).runs
        return [(run.sample_id, run.files[0].sha256) for run in reversed(runs)]


@pytest.fixture
def digests(arrays):
    return [InputFile.at(array).sha256 for array in arrays]


def test_an_old_row_does_not_name_a_file_that_was_replaced(tmp_path, arrays, digests):
    site = Site(tmp_path)
    assert site.put(monday="007,scan.txt", scan=arrays[0]) == []
    [note] = site.put(scan=arrays[1])
    assert "flagged" in note and "replaced" in note
    assert site.put(tuesday="008,scan.txt") == []
    assert site.taken() == [("007", digests[0]), ("008", digests[1])]


def test_one_array_under_two_ids_is_flagged_and_holds_up_no_other(tmp_path, arrays, digests):
    site = Site(tmp_path)
    files = {"a": arrays[0], "copy": arrays[0], "b": arrays[1]}
    [note] = site.put(first="x,a.txt\ny,copy.txt", second=f"z,{site.inbox}/b.txt", **files)
    assert note.startswith("first.csv, line 3\tflagged") and "another name" in note
    assert site.taken() == [("x", digests[0]), ("z", digests[1])]


def test_rows_added_for_a_table_do_not_repeat_its_first_sample(tmp_path):
    site, table = Site(tmp_path), ratio_table(tmp_path / "t.tsv", ["p", "q"])
    site.put(sheet="p,wide.txt", wide=table)
    assert site.put(sheet="p,wide.txt\nq,wide.txt") == []
    assert [name for name, _ in site.taken()] == ["p", "q"]


def test_tidying_the_folder_flags_nothing(tmp_path, arrays):
    site = Site(tmp_path, watch_patience_seconds=0)
    site.put(one="x,a.txt", two="y,b.txt", a=arrays[0], b=ratio_table(tmp_path / "t.tsv", ["y"]))
    (site.inbox / "a.txt").unlink()
    (site.inbox / "two.csv").unlink()
    site.restart()
    assert site.put() == []
    extracted_again = tmp_path / "again.txt"
    extracted_again.write_bytes(arrays[0].read_bytes() + b"\n")
    [note] = site.put(again=extracted_again)
    assert "took this barcode" in note and len(site.taken()) == 2


def test_without_sheets_twins_go_once_and_a_full_backlog_takes_what_fits(tmp_path, arrays, digests):
    site = Site(tmp_path, watch_without_sheet=True, max_backlog=2)
    [note] = site.put(a=arrays[0], a_again=arrays[0], b=arrays[1], c=arrays[2])
    assert "held back" in note
    assert site.taken() == [("", digests[0]), ("", digests[1])]


def test_a_file_that_cannot_be_read_says_so_and_holds_up_no_other(tmp_path, arrays, monkeypatch):
    def identify(path, honest=folder.identify):
        if path.stem != "good":
            raise PermissionError(13, "Permission denied") if path.stem == "locked" else KeyError
        return honest(path)

    monkeypatch.setattr(folder, "identify", identify)
    site = Site(tmp_path, watch_without_sheet=True)
    notes = site.put(locked=arrays[0], odd=arrays[1], good=arrays[2])
    assert notes == ["locked.txt\tflagged\tIt cannot be read: Permission denied."]
    assert len(site.taken()) == 1
