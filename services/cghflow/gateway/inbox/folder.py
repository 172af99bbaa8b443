"""What lies in the watched folder. It is polled, since network shares send no notifications."""

import logging
import os
import posixpath
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from sqlalchemy import bindparam, select

from cghflow.gateway.database import Database
from cghflow.gateway.schema import inbox_files
from cghflow.ingestion.scan import Scan, identify
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.runtime.messages import dumps, loads
from cghflow.sheets.matching import ArrayFiles, relative_name
from cghflow.sheets.reading import looks_like_sheet

log = logging.getLogger(__name__)

# Hidden files, Office's lock files and what copying tools write before they rename.
_SKIPPED_STARTS = (".", "~")
_SKIPPED_ENDS = (".tmp", ".part", ".partial", ".filepart", ".crdownload")
_LARGEST_SHEET = 20 << 20

Stamp = tuple[int, int]


class Facts(Struct, kw_only=True):
    """Of a file that has stopped changing."""

    stamp: Stamp
    settled_at: float
    is_sheet: bool
    scan: Scan
    sha256: str | None = None
    """Of other files than sheets and arrays, only once a sheet names them: images are large."""


class Folder:
    def __init__(self, root: Path, database: Database, settle_seconds: float) -> None:
        self.root, self._database, self._settle_seconds = root, database, settle_seconds
        self.changing: set[str] = set()
        self.unreadable: dict[str, str] = {}
        """With why. They are tried again at each look."""
        # With when each was first seen so, by our own clock: a share's may be far off.
        self._unsettled: dict[str, tuple[Stamp, float]] = {}
        with database.read() as connection:
            rows = connection.execute(select(inbox_files))
            self.settled: dict[str, Facts] = {row.path: loads(row.facts, Facts) for row in rows}

    def refresh(self) -> bool:
        """True if anything has come, gone, changed or settled."""
        before = set(self._unsettled), self.unreadable
        self.unreadable = {}
        present, now = dict(self._walk("")), time.monotonic()
        stale = [path for path, facts in self.settled.items() if present.get(path) != facts.stamp]
        if stale:
            forget = inbox_files.delete().where(inbox_files.c.path == bindparam("gone"))
            with self._database.write() as connection:
                connection.execute(forget, [{"gone": path} for path in stale])
        for path in stale:
            del self.settled[path]
        unsettled = {}
        for path in present.keys() - self.settled.keys():
            stamp, since = self._unsettled.get(path, (None, now))
            if stamp != present[path]:
                unsettled[path] = present[path], now
            elif now - since < self._settle_seconds or not self._examine(path, present[path]):
                unsettled[path] = present[path], since
        self._unsettled = unsettled
        self.changing = unsettled.keys() - self.unreadable.keys()
        return bool(stale) or before != (set(unsettled), self.unreadable)

    def open(self, path: str) -> InputFile:
        facts = self.settled[path]
        if facts.sha256 is None:
            sha256 = InputFile.at(self.root / path).sha256
            if _stamp((self.root / path).stat()) != facts.stamp:
                raise InputError(f"{path} is changing again.")
            facts.sha256 = sha256
            self._remember(path, facts)
        return InputFile(posixpath.basename(path), facts.sha256, self.root / path)

    def arrays(self) -> ArrayFiles[str]:
        """The settled files, by their paths in any letter case."""
        settled, folded = self.settled, defaultdict(list)
        for path in settled:
            folded[path.casefold()].append(path)

        def named(path: str) -> str | None:
            alike = folded.get(path.casefold(), [])
            return path if path in settled else alike[0] if len(alike) == 1 else None

        return ArrayFiles(settled, named, lambda path: settled[path].scan.barcode, self.open)

    def path_in_sheet(self, sheet: str, written: str) -> str:
        """The path within the folder that a sheet's cell means."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(sheet), relative_name(written)))
        return path.removeprefix(f"{self.root.absolute().as_posix()}/")

    def _walk(self, prefix: str) -> Iterator[tuple[str, Stamp]]:
        """Links are not followed: whoever can write to the share must not reach our own files."""
        with os.scandir(self.root / prefix) as found:
            entries = [entry for entry in found if _is_wanted(entry.name)]
        for entry in entries:
            path = prefix + entry.name
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from self._walk(f"{path}/")
                elif entry.is_file(follow_symlinks=False):
                    yield path, _stamp(entry.stat())
            except FileNotFoundError:
                continue
            except PermissionError as error:
                self.unreadable[path] = f"It cannot be read: {error.strerror}."

    def _examine(self, path: str, stamp: Stamp) -> bool:
        location = self.root / path
        try:
            location.open("rb").close()  # Windows locks a file while it writes it
            is_sheet = stamp[0] < _LARGEST_SHEET and looks_like_sheet(location)
            scan = Scan() if is_sheet else _identify(location)
            sha256 = InputFile.at(location).sha256 if is_sheet or scan.format else None
            if _stamp(location.stat()) != stamp:
                return False
        except (OSError, InputError) as error:
            self.unreadable[path] = f"It cannot be read: {getattr(error, 'strerror', error)}."
            return False
        facts = Facts(
            stamp=stamp, settled_at=time.time(), is_sheet=is_sheet, scan=scan, sha256=sha256
        )
        self._remember(path, facts)
        self.settled[path] = facts
        return True

    def _remember(self, path: str, facts: Facts) -> None:
        with self._database.write() as connection:
            connection.execute(inbox_files.delete().where(inbox_files.c.path == path))
            connection.execute(inbox_files.insert(), {"path": path, "facts": dumps(facts).decode()})


def _identify(location: Path) -> Scan:
    """Anything may be put in the folder, and no one file may stop the watch."""
    try:
        return identify(location)
    except OSError:
        raise
    except Exception:
        log.exception("cannot identify %s", location)
        return Scan(problem="The server could not tell what it is; its log has the cause.")


def _is_wanted(name: str) -> bool:
    skipped = name.startswith(_SKIPPED_STARTS) or name.lower().endswith(_SKIPPED_ENDS)
    return name.isprintable() and not skipped


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns
