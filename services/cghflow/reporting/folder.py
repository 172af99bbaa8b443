"""A sample's result folder: its name, its atomic writing and its reading."""

import errno
import hashlib
import re
import shutil
import unicodedata
import uuid
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cghflow.reporting.stored import StoredResult

_MAX_NAME_BYTES = 100
_FORBIDDEN = set('<>:"/\\|?*')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.I)
BATCH_FILES = ("index.html", "samples.tsv", "segments.seg")


def folder_name(sample_name: str) -> str:
    """The name itself wherever Linux, macOS and Windows all allow it.

    Different samples can get one name (`a/b` and `a:b`), or names that differ only in case.
    """
    name = "".join(
        "_" if character in _FORBIDDEN or _is_invisible(character) else character
        for character in unicodedata.normalize("NFC", sample_name)
    )
    name = name.strip(". ") or "sample"
    if _WINDOWS_DEVICE.match(name) or name.lower() in BATCH_FILES:
        name = f"_{name}"
    encoded = name.encode()
    if len(encoded) > _MAX_NAME_BYTES:
        digest = hashlib.sha256(encoded).hexdigest()[:8]
        name = f"{encoded[: _MAX_NAME_BYTES - 9].decode(errors='ignore')}-{digest}"
    return name


def _is_invisible(character: str) -> bool:
    # Persian and Indic scripts need the two joiners.
    hidden = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
    return hidden and character not in "\u200c\u200d"


def write_folder(files: Mapping[str, bytes], destination: Path) -> None:
    """The folder appears whole or not at all.

    Raises FileExistsError rather than replace anything, and ValueError for a path that would
    leave the folder.
    """
    for name in files:
        # Read as on Windows, where both slashes separate and a drive is a root.
        path = PureWindowsPath(name)
        if path.anchor or not path.parts or ".." in path.parts:
            raise ValueError(f"{name!r} is no path inside a result folder")
    exists = FileExistsError(errno.EEXIST, "A result is already there", str(destination))
    if destination.exists() or destination.is_symlink():
        raise exists
    partial = destination.parent / f".partial-{uuid.uuid4().hex}"
    partial.mkdir(parents=True)
    try:
        for name, content in files.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).write_bytes(content)
        partial.rename(destination)
    except OSError as error:
        if destination.exists():  # another writer came first
            raise exists from error
        raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def read_folder(path: Path) -> "StoredResult":
    """Raises InputError unless the folder is a result in a format that this release knows."""
    from cghflow.reporting.stored import read_result  # clients write folders without numpy

    return read_result(path)


def write_file(content: bytes, destination: Path) -> None:
    """Replaces the file in one step, so that a reader never sees half of it."""
    partial = destination.with_name(f".partial-{uuid.uuid4().hex}")
    partial.write_bytes(content)
    partial.replace(destination)
