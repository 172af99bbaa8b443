"""What lies in the watched folder. It is polled, since network shares send no notifications."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from sqlalchemy import select

from cghflow.gateway.database import Database
from cghflow.gateway.schema import inbox_files
from cghflow.ingestion.scan import Scan, identify
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.runtime.messages import dumps, loads
from cghflow.runtime.sheet import looks_like_sheet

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
    """Only worked out for files that a sheet asks for: the folder also holds large images."""


class Folder:
    def __init__(self, root: Path, database: Database, settle_seconds: float) -> None:
        self.root, self._database, self._settle_seconds = root, database, settle_seconds
        self.changing: dict[str, tuple[Stamp, float]] = {}
        """With when it was first seen so, by our own clock: a share's may be far off."""
        with database.read() as connection:
            rows = connection.execute(select(inbox_files))
            self.settled: dict[str, Facts] = {row.path: loads(row.facts, Facts) for row in rows}

    def refresh(self) -> bool:
        """True if anything has come, gone, changed or settled."""
        present, now = dict(self._walk(self.root)), time.monotonic()
        before = set(self.changing)
        stale = [path for path, facts in self.settled.items() if present.get(path) != facts.stamp]
        for path in stale:
            del self.settled[path]
            with self._database.write() as connection:
                connection.execute(inbox_files.delete().where(inbox_files.c.path == path))
        changing = {}
        for path in present.keys() - self.settled.keys():
            stamp, since = self.changing.get(path, (None, now))
            if stamp != present[path]:
                changing[path] = present[path], now
            elif now - since < self._settle_seconds or not self._examine(path, present[path]):
                changing[path] = present[path], since
        self.changing = changing
        return bool(stale) or before != changing.keys()

    def open(self, path: str) -> InputFile:
        facts = self.settled[path]
        if facts.sha256 is None:
            sha256 = InputFile.at(self.root / path).sha256
            if _stamp((self.root / path).stat()) != facts.stamp:
                raise InputError(f"{path} is changing again.")
            facts.sha256 = sha256
            self._remember(path)
        return InputFile(Path(path).name, facts.sha256, self.root / path)

    def _walk(self, folder: Path) -> Iterator[tuple[str, Stamp]]:
        """Links are not followed: whoever can write to the share must not reach our own files."""
        with os.scandir(folder) as found:
            entries = [entry for entry in found if _is_wanted(entry.name)]
        for entry in entries:
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from self._walk(Path(entry.path))
                elif entry.is_file(follow_symlinks=False):
                    yield Path(entry.path).relative_to(self.root).as_posix(), _stamp(entry.stat())
            except (FileNotFoundError, PermissionError):
                continue

    def _examine(self, path: str, stamp: Stamp) -> bool:
        location = self.root / path
        try:
            location.open("rb").close()  # Windows locks a file while it writes it
            is_sheet = stamp[0] < _LARGEST_SHEET and looks_like_sheet(InputFile.at(location))
            scan = Scan() if is_sheet else identify(location)
        except (OSError, InputError):
            return False
        self.settled[path] = Facts(
            stamp=stamp, settled_at=time.time(), is_sheet=is_sheet, scan=scan
        )
        self._remember(path)
        return True

    def _remember(self, path: str) -> None:
        with self._database.write() as connection:
            connection.execute(inbox_files.delete().where(inbox_files.c.path == path))
            facts = dumps(self.settled[path]).decode()
            connection.execute(inbox_files.insert(), {"path": path, "facts": facts})


def _is_wanted(name: str) -> bool:
    skipped = name.startswith(_SKIPPED_STARTS) or name.lower().endswith(_SKIPPED_ENDS)
    return name.isprintable() and not skipped


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns
