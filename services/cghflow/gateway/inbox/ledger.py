"""What the watched folder has taken, so that no array is taken twice or under a wrong name.

The marks outlive their runs, so those that tell of a sample are digests.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from cghflow.gateway import runs
from cghflow.gateway.backend import Backend
from cghflow.gateway.inbox.folder import Facts
from cghflow.gateway.schema import taken
from cghflow.pipeline.submission import Submission
from cghflow.runtime.jobs import digest
from cghflow.runtime.rpc.access import Caller
from cghflow.sheets.reading import SheetRow

_MARKS_AT_ONCE = 1000


def file_mark(facts: Facts) -> str:
    return f"file {facts.sha256}"


def barcode_mark(facts: Facts) -> str:
    """A short file does not use up its barcode: the whole one may follow."""
    return f"barcode {facts.scan.barcode}" if facts.scan.barcode and facts.scan.is_whole else ""


def row_mark(sheet: str, rows: Sequence[SheetRow]) -> str:
    return digest(sheet, [(row.sample_id, row.files, row.barcode, row.subarray) for row in rows])


def barcode_was_taken(run_id: str) -> str:
    return f"Run {run_id} took this barcode. To analyse this file too, submit it by hand."


@dataclass(frozen=True)
class Candidate:
    submission: Submission
    place: str
    """What the status file calls it."""
    files: Sequence[Facts]
    row: str = ""

    @property
    def content(self) -> str:
        return digest([facts.sha256 for facts in self.files], self.submission.sample_in_file)

    @property
    def named_content(self) -> str:
        return digest(self.submission.sample_id, [facts.sha256 for facts in self.files])

    def marks(self) -> set[str]:
        # As with a barcode, only whole files use up their row.
        row = self.row if all(facts.scan.is_whole for facts in self.files) else ""
        own = (mark(facts) for facts in self.files for mark in (file_mark, barcode_mark))
        return {self.content, self.named_content, row, *own} - {""}


class Ledger:
    def __init__(self, backend: Backend, caller: Caller) -> None:
        self._backend, self._caller = backend, caller

    def runs_of(self, marks: Iterable[str]) -> dict[str, str]:
        """The run that left each mark, for those that are known."""
        wanted = list(marks)
        known: dict[str, str] = {}
        own = select(taken.c.key, taken.c.run_id).where(taken.c.project == self._caller.project)
        with self._backend.database.read() as connection:
            for start in range(0, len(wanted), _MARKS_AT_ONCE):
                some = own.where(taken.c.key.in_(wanted[start : start + _MARKS_AT_ONCE]))
                known |= dict(connection.execute(some).all())
        return known

    def sift(self, candidates: Sequence[Candidate]) -> tuple[list[Candidate], dict[str, str]]:
        """Those that are new; and by place, why others that were never analysed are refused."""
        known = self.runs_of({mark for each in candidates for mark in (each.row, *each.marks())})
        new, refused = [], {}
        for each in candidates:
            barcodes = [known[m] for m in map(barcode_mark, each.files) if m in known]
            if each.named_content in known or (each.row in known and each.content in known):
                continue
            if each.content in known:
                refused[each.place] = (
                    f"Run {known[each.content]} took this array under another name. For a table "
                    "of samples, fill the column `sample in file`; else submit it by hand."
                )
            elif barcodes:
                refused[each.place] = barcode_was_taken(barcodes[0])
            elif each.row in known:
                refused[each.place] = (
                    f"Run {known[each.row]} took this row, and its file has been replaced since. "
                    "Name the new array in a new sheet."
                )
            else:
                new.append(each)
                known |= dict.fromkeys(each.marks(), f"for {each.place}")
        return new, refused

    def take(self, new: Sequence[Candidate]) -> None:
        def remember(connection: Connection, run_ids: list[str]) -> None:
            for each, run_id in zip(new, run_ids, strict=True):
                row = {"project": self._caller.project, "run_id": run_id}
                # If another gateway came first, this fails and takes the runs with it.
                connection.execute(taken.insert(), row | {"key": each.content})
                others = [row | {"key": mark} for mark in each.marks()]
                connection.execute(self._backend.database.insert_new(taken), others)

        submissions = [each.submission for each in new]
        runs.submit(self._backend, self._caller, submissions, from_inbox=True, also=remember)
