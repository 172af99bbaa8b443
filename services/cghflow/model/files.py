"""Files that a stage reads: arrays, and side inputs such as probe maps."""

import hashlib
import os
import re
from pathlib import Path
from typing import Self

from cghflow.model.errors import blaming

_EXTENSIONS = re.compile(r"(?i)(?<=.)(\.[a-z][a-z0-9]{1,7})??(\.(gz|bz2|xz|zip))*$")


def file_stem(name: str) -> str:
    """Without the extension and any for compression: `P1.2.txt.gz` gives `P1.2`."""
    return _EXTENSIONS.sub("", name, count=1)


class InputFile:
    """A file known by its name and content.

    Only `name` and `sha256` are serialized. `path` is a local copy that the driver supplies, so it
    never enters a message, an artifact key or a report.
    """

    __slots__ = ("_path", "name", "sha256")

    def __init__(self, name: str, sha256: str, path: Path | None = None) -> None:
        self.name = name
        self.sha256 = sha256
        self._path = path

    @classmethod
    def at(cls, path: str | Path) -> Self:
        path = Path(path)
        with blaming(path, "Check the path."), path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        # A name that is not UTF-8 could go into no message or table.
        return cls(os.fsencode(path.name).decode(errors="replace"), digest, path)

    @property
    def is_local(self) -> bool:
        return self._path is not None

    @property
    def path(self) -> Path:
        if self._path is None:
            raise RuntimeError(f"the driver gave no local copy of {self.name}")
        return self._path

    def described(self) -> dict[str, str]:
        return {"name": self.name, "sha256": self.sha256}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InputFile) and (self.name, self.sha256) == (
            other.name,
            other.sha256,
        )

    def __hash__(self) -> int:
        return hash((self.name, self.sha256))

    def __repr__(self) -> str:
        return f"InputFile({self.name!r}, {self.sha256[:12]})"
