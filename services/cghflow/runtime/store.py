"""The artifact store: immutable objects in a folder or on S3.

    <project>/files/<sha256>                   uploads: arrays and side inputs
    <project>/work/<lineage>/<digest>          a stage's output; can always be made again
    <project>/runs/<run>/<sample>/<file>       results
    <project>/attempts/<run>/<job>             how often a job was started
    <project>/cancelled/<run>.<attempt>

A lineage is the digest of a run's input files, so re-analyses share their work.
"""

import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from obstore.exceptions import AlreadyExistsError
from obstore.store import LocalStore, S3Store

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile

FORMAT_VERSION = 1
PROJECT_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
SHA256 = re.compile(r"[0-9a-f]{64}")
_CHUNK = 1 << 20

_FORMAT_KEY = "format.txt"
_SPOOLS = "_incoming"


class StoredObject(NamedTuple):
    key: str
    size: int
    modified: datetime


class Store:
    def __init__(self, url: str) -> None:
        if "://" in url and not url.startswith("s3://"):
            raise InputError("The store is a folder or s3://BUCKET; AWS_ENDPOINT names the server.")
        self.folder = None if url.startswith("s3://") else Path(url).resolve()
        self._objects: LocalStore | S3Store
        if self.folder:
            self._objects = LocalStore(self.folder, mkdir=True)
        else:
            # Workers have their own, longer back-off.
            self._objects = S3Store.from_url(
                url, retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)}
            )
        try:
            self._objects.put(_FORMAT_KEY, b"%d\n" % FORMAT_VERSION, mode="create")
        except AlreadyExistsError:
            if int(self.get(_FORMAT_KEY).tobytes()) > FORMAT_VERSION:
                raise InputError(f"A later release of cghflow wrote the store {url}.") from None

    def get(self, key: str) -> memoryview:
        """Raises FileNotFoundError."""
        return memoryview(self._objects.get(key).bytes())

    def chunks(self, key: str) -> Iterator[bytes]:
        for chunk in self._objects.get(key).stream(min_chunk_size=_CHUNK):
            view = memoryview(chunk)
            for start in range(0, len(view), _CHUNK):
                yield bytes(view[start : start + _CHUNK])

    def exists(self, key: str) -> bool:
        try:
            self._objects.head(key)
        except FileNotFoundError:
            return False
        return True

    def put(self, key: str, content: bytes) -> None:
        """Atomic: a reader sees all of the object or none."""
        self._objects.put(key, content, use_multipart=False)

    def put_all(self, contents: Mapping[str, bytes]) -> None:
        """On S3 several at once, since each waits for a round trip."""
        with ThreadPoolExecutor(1 if self.folder else 8) as pool:
            list(pool.map(self.put, contents, contents.values()))

    @contextmanager
    def spool(self) -> Iterator[Path]:
        """A path for a temporary file, on the store's own disk if it has one."""
        spools = self.folder / _SPOOLS if self.folder else Path(tempfile.gettempdir())
        spools.mkdir(exist_ok=True)
        path = spools / f"cghflow-{uuid.uuid4().hex}"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def put_spooled(self, key: str, spool: Path) -> None:
        if self.folder:
            self._objects.rename(f"{_SPOOLS}/{spool.name}", key)
        else:
            self._objects.put(key, spool)

    def clear_spools(self, before: float) -> None:
        """Those that a killed gateway left."""
        for found in tuple(self.list(_SPOOLS)):
            if found.modified.timestamp() < before:
                self.delete(found.key)

    def projects(self) -> tuple[str, ...]:
        return tuple(filter(PROJECT_NAME.fullmatch, self.folders()))

    def list(self, prefix: str) -> Iterator[StoredObject]:
        for batch in self._objects.list(prefix, chunk_size=1000):
            yield from (StoredObject(o["path"], o["size"], o["last_modified"]) for o in batch)

    def folders(self, prefix: str | None = None) -> tuple[str, ...]:
        prefixes = self._objects.list_with_delimiter(prefix)["common_prefixes"]
        return tuple(found.rpartition("/")[2] for found in prefixes)

    def delete(self, key: str) -> None:
        try:
            self._objects.delete(key)
        except FileNotFoundError:
            return

    def delete_under(self, prefix: str) -> None:
        for found in sorted(self.list(prefix)):
            self.delete(found.key)
        if self.folder:
            shutil.rmtree(self.folder / prefix, ignore_errors=True)

    def fetch(self, keys: Keys, file: InputFile, scratch: Path) -> InputFile:
        """An upload with a path to read it at, perhaps in `scratch`. Raises FileNotFoundError."""
        key = keys.file(file)
        if self.folder:
            self._objects.head(key)
            return InputFile(file.name, file.sha256, self.folder / key)
        with (scratch / file.sha256).open("wb") as copy:
            copy.writelines(self.chunks(key))
        return InputFile(file.name, file.sha256, scratch / file.sha256)


class Keys:
    """The keys of one project. Nothing that a request supplies can lead outside them."""

    def __init__(self, project: str) -> None:
        if not PROJECT_NAME.fullmatch(project):
            raise InputError(
                f"{project!r} is no project name. Use small letters, digits, - and _, 63 at most."
            )
        self._root = project

    def area(self, name: str) -> str:
        return f"{self._root}/{name}"

    def file(self, file: InputFile | str) -> str:
        digest = file if isinstance(file, str) else file.sha256
        if not SHA256.fullmatch(digest):
            raise InputError("A sha256 is 64 digits of small-letter hexadecimal.")
        return self.area(f"files/{digest}")

    def work(self, name: str) -> str:
        """Of a lineage, or of `<lineage>/<digest>`."""
        return self.area(f"work/{name}")

    def results(self, run_id: str) -> str:
        return self.area(f"runs/{run_id}")

    def result(self, run_id: str, sample: int, path: str) -> str:
        return f"{self.results(run_id)}/{sample}/{path}"

    def attempts(self, run_id: str) -> str:
        return self.area(f"attempts/{run_id}")

    def cancellation(self, run_id: str, attempt: int) -> str:
        return self.area(f"cancelled/{run_id}.{attempt}")
