"""Keeping generated text current. With --check nothing is written, and stale text is an error."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]


def keep_current(path: Path, text: str | None) -> None:
    """None stands for a file that should not exist."""
    if text == (path.read_text(encoding="utf-8") if path.exists() else None):
        return
    if "--check" in sys.argv:
        sys.exit(f"{path.relative_to(REPOSITORY)} is stale. Run `make stubs`.")
    if text is None:
        path.unlink()
    else:
        path.write_text(text, encoding="utf-8")


def keep_block(name: str, source: str, write: Callable[[str], str]) -> None:
    """Renew the lines between `Begin: written from <source>` and `End`.

    `write` gets the text of the proto message that holds them, if one does.
    """
    old = (REPOSITORY / name).read_text(encoding="utf-8")
    block = re.search(rf"Begin: written from {source}\n(.*?)^ *(#|//) End$", old, re.S | re.M)
    if block is None:
        sys.exit(f"{name} has lost its Begin and End lines for {source}.")
    message = old[old.rfind("\nmessage ", 0, block.start()) : old.find("\n}", block.end())]
    keep_current(REPOSITORY / name, old[: block.start(1)] + write(message) + old[block.end(1) :])
