"""Matching the watched folder's arrays to their sheets, and submitting each once."""

import logging
import posixpath
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from cghflow.gateway import runs
from cghflow.gateway.backend import SAMPLES_ENDED, Backend
from cghflow.gateway.inbox.delivery import deliver_next, write_status
from cghflow.gateway.inbox.folder import Folder
from cghflow.gateway.schema import taken
from cghflow.model.errors import InputError, ServerError
from cghflow.runtime import planning
from cghflow.runtime.access import Caller
from cghflow.runtime.jobs import digest
from cghflow.runtime.metrics import Metrics
from cghflow.runtime.parameters import Parameters
from cghflow.runtime.sheet import Sheet, SheetRow, read_sheet
from cghflow.runtime.shelf import Missing, Shelf, relative_name
from cghflow.runtime.store import Keys
from cghflow.runtime.submission import Submission

log = logging.getLogger(__name__)

WAITING, FLAGGED = "waiting", "flagged"


def start_watching(backend: Backend, metrics: Metrics) -> None:
    settings = backend.settings
    inbox, outbox = settings.watch_dir, settings.outbox_dir
    if inbox is None and outbox is None:
        return
    if inbox is None or outbox is None:
        raise InputError("Give both --watch-dir and --outbox-dir.")
    if not inbox.is_dir():
        raise InputError(f"The watched folder {inbox} does not exist. Is its share mounted?")
    if any(path.resolve().is_relative_to(inbox.resolve()) for path in (outbox, settings.data_dir)):
        raise InputError("--outbox-dir and --data-dir must lie outside the watched folder.")
    outbox.mkdir(parents=True, exist_ok=True)
    watcher = Watcher(backend)
    metrics.observe_inbox(watcher.counts)
    backend.repeat(
        "inbox", watcher.step, "*inbox", min(max(settings.watch_settle_seconds / 3, 0.1), 10)
    )
    backend.repeat("delivery", partial(deliver_next, backend, outbox), SAMPLES_ENDED, 5)


class Watcher:
    def __init__(self, backend: Backend) -> None:
        self._backend, self._settings = backend, backend.settings
        assert self._settings.watch_dir
        Keys(self._settings.watch_project)
        self._caller = Caller("watched-folder", self._settings.watch_project, "submit")
        self._resolve({})
        self._folder = Folder(
            self._settings.watch_dir, backend.database, self._settings.watch_settle_seconds
        )
        self._status: dict[str, tuple[str, str]] | None = None
        self._notes: dict[str, tuple[str, str]] = {}
        self._claimed: set[str] = set()
        # Sheets whose arrays have all been taken, by digest, with those arrays' paths.
        self._finished: dict[tuple[str, str], dict[str, object]] = {}
        self._next_look = 0.0

    def counts(self) -> dict[str, float]:
        states = Counter(state for state, _ in (self._status or {}).values())
        return {state: states[state] for state in (WAITING, FLAGGED)}

    def step(self) -> None:
        try:
            changed = self._folder.refresh()
        except OSError as error:
            self._report({".": (FLAGGED, f"The folder cannot be read: {error.strerror}.")})
            self._next_look = 0
            return
        if not changed and time.time() < self._next_look:
            return
        self._notes = dict.fromkeys(self._folder.changing, (WAITING, "It is still being written."))
        self._claimed, self._next_look = set(), time.time() + 60
        sheets = [path for path, facts in self._folder.settled.items() if facts.is_sheet]
        for path in sorted(sheets):
            try:
                self._follow_sheet(path)
            except InputError as error:
                self._notes[path] = FLAGGED, str(error)
        self._follow_the_rest(sheets)
        self._report(self._notes)

    def _resolve(self, row: dict[str, Any]) -> Parameters:
        options = {"protocol": self._settings.watch_protocol} | row
        return runs.resolve(self._backend, self._caller.project, options)

    def _follow_sheet(self, path: str) -> None:
        folder = self._folder
        file = folder.open(path)
        arrays = self._finished.get((path, file.sha256))
        if arrays and all(folder.settled.get(name) is facts for name, facts in arrays.items()):
            self._claimed |= arrays.keys()
            return
        sheet, shelf = read_sheet(file), self._shelf(posixpath.dirname(path))
        found = self._find_arrays(sheet, shelf, path)
        paths = {name for names in found.values() for name in names}
        self._claimed |= paths
        shared = planning.shared_lines(sheet, shelf, found)
        parameters = planning.sample_parameters(sheet, self._resolve)
        sheet.refuse_if_wrong()
        ready = []
        for rows in sheet.samples:
            own = [name for row in rows for name in found.get(row.line, [])]
            if all(row.line in found for row in rows) and self._are_complete(own):
                files, first = list(map(folder.open, own)), rows[0].line
                submission = planning.sheet_submission(
                    rows, files, parameters[first], first in shared
                )
                ready.append((submission, own))
        whole = len(ready) == len(sheet.samples)
        if not whole and any(each.quantile_batch for each in parameters.values()):
            return  # a batch is submitted whole
        if self._submit(ready) and whole:
            self._finished[path, file.sha256] = {name: folder.settled[name] for name in paths}

    def _shelf(self, beside: str) -> Shelf[str]:
        settled = self._folder.settled

        def named(written: str) -> str | None:
            path = posixpath.normpath(posixpath.join(beside, relative_name(written)))
            if path in settled:
                return path
            alike = [name for name in settled if name.casefold() == path.casefold()]
            return alike[0] if len(alike) == 1 else None

        return Shelf(settled, named, lambda path: settled[path].scan.barcode, self._folder.open)

    def _find_arrays(self, sheet: Sheet, shelf: Shelf[str], path: str) -> dict[int, list[str]]:
        found = {}
        rows: list[SheetRow] = [row for rows in sheet.samples for row in rows]
        for row in (row for row in rows if row.files or row.barcode):
            try:
                found[row.line] = shelf.find(row)
            except InputError as error:
                waits = isinstance(error, Missing) and not self._overdue(path)
                note = f"Sample {row.sample_id}: {error}"
                self._notes[f"{path}, line {row.line}"] = WAITING if waits else FLAGGED, note
                self._claimed.update(shelf.fitting(row))
        return found

    def _overdue(self, path: str) -> bool:
        due = self._folder.settled[path].settled_at + self._settings.watch_patience_seconds
        if due > time.time():
            self._next_look = min(self._next_look, due)
        return due <= time.time()

    def _are_complete(self, paths: Sequence[str]) -> bool:
        """A file that stays short is let through, and its run then fails or cannot pass QC."""
        complete = True
        for path in paths:
            scan = self._folder.settled[path].scan
            if scan.is_whole:
                continue
            why = scan.problem or (
                f"It has {scan.features_found:,} of {scan.features_promised or 0:,} features."
            )
            overdue = self._overdue(path)
            self._notes[path] = (
                (FLAGGED, f"It stayed incomplete. {why}") if overdue else (WAITING, why)
            )
            complete &= overdue
        return complete

    def _follow_the_rest(self, sheets: Sequence[str]) -> None:
        folder = self._folder
        arrays = [
            path
            for path, facts in sorted(folder.settled.items())
            if facts.scan.format and path not in self._claimed
        ]
        if not self._settings.watch_without_sheet:
            known = self._already_taken([_barcode_key(folder, path) for path in arrays])
            for path in (path for path in arrays if _barcode_key(folder, path) not in known):
                state = FLAGGED if self._overdue(path) else WAITING
                self._notes[path] = state, "No sample sheet names it."
        # A sheet that is on its way, or that has a fault, may be for these arrays.
        elif not folder.changing and not any(path in self._notes for path in sheets):
            paths = {folder.open(path): path for path in arrays if self._are_complete([path])}
            known = self._already_taken([_file_key(file.sha256) for file in paths])
            new = [file for file in paths if _file_key(file.sha256) not in known]
            parameters = self._resolve({})
            self._submit(
                [
                    (Submission(files=group, parameters=parameters), [paths[f] for f in group])
                    for group in planning.group_arrays(new, parameters)
                ]
            )

    def _already_taken(self, keys: Sequence[str | None]) -> dict[str, str]:
        own = select(taken.c.key, taken.c.run_id).where(taken.c.project == self._caller.project)
        with self._backend.database.read() as connection:
            found = (
                connection.execute(own.where(taken.c.key == key)).first() for key in keys if key
            )
            return {row.key: row.run_id for row in found if row}

    def _submit(self, ready: Sequence[tuple[Submission, Sequence[str]]]) -> bool:
        """Those that were not taken before, in one go. True if nothing is left to do."""
        new: list[tuple[Submission, list[str]]] = []
        settled = True
        for submission, paths in ready:
            content = digest([file.sha256 for file in submission.files], submission.sample_in_file)
            barcodes = [key for path in paths if (key := _barcode_key(self._folder, path))]
            known = self._already_taken([content, *barcodes])
            if content not in known and known:
                run_id = min(known.values())
                self._notes[paths[0]] = FLAGGED, f"Run {run_id} took another file of this barcode."
                settled = False
            elif not known:
                files = [_file_key(file.sha256) for file in submission.files]
                new.append((submission, [content, *barcodes, *files]))
        if not new:
            return settled

        def remember(connection: Connection, run_ids: list[str]) -> None:
            for (_, (content, *others)), run_id in zip(new, run_ids, strict=True):
                row = {"project": self._caller.project, "run_id": run_id}
                # If another gateway came first, this fails and takes the runs with it.
                connection.execute(taken.insert(), row | {"key": content})
                for key in others:
                    connection.execute(self._backend.database.insert_new(taken), row | {"key": key})

        try:
            submissions = [submission for submission, _ in new]
            runs.submit(self._backend, self._caller, submissions, from_inbox=True, also=remember)
        except ServerError as error:
            self._notes["."] = FLAGGED, f"Arrays are held back. {error}"
            self._next_look = min(self._next_look, time.time() + 5)
            return False
        return settled

    def _report(self, notes: dict[str, tuple[str, str]]) -> None:
        if notes == self._status:
            return
        for path, (state, reason) in notes.items() - (self._status or {}).items():
            if state == FLAGGED:
                log.warning("flagged: %s", reason, extra={"fields": {"file": path}})
        assert self._settings.outbox_dir
        write_status(self._settings.outbox_dir, notes)
        self._status = notes


def _file_key(sha256: str) -> str:
    return f"file {sha256}"


def _barcode_key(folder: Folder, path: str) -> str | None:
    """A short file does not use up its barcode: the whole one may follow."""
    scan = folder.settled[path].scan
    return f"barcode {scan.barcode}" if scan.barcode and scan.is_whole else None
