"""Numbers as people write them: decimal commas, thousands separators, words for missing."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cghflow.model.arrays import Floats, Strings
from cghflow.model.arrow import as_numpy, as_scalar
from cghflow.tables.cells import matches

_MISSING = (
    "(?i)^(|[-.?*\u2013\u2014]+|"
    r"#?n[./]?[ad]\.?|[-+]?nan|null|none|nil|missing|unknown|error|<na>"
    r"|not ?available|no ?data|\\n|[-+]?inf(inity)?|#[a-z/0]+[!?]|#nv|-?1\.#[a-z]+0*)$"
)
_SPACES = "[ \u00a0\u202f\u2009'\u2019]"
_GROUPED_BY_SPACES = rf"^[-+]?\d{{1,3}}({_SPACES}\d{{3}})+([.,]\d*)?$"
_LARGEST = 1e18
"""Beyond it lie infinity and the codes that programs write for it."""
_VOTES = 60
_MINUS = "[\u2212\u2013]"
# `1.234` and `1,234` fit both.
_WRITTEN_WITH = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}


class NotANumber(ValueError):
    def __init__(self, index: int, problem: str) -> None:
        super().__init__(problem)
        self.index = index


def is_missing(cell: str) -> bool:
    return re.match(_MISSING, cell) is not None


def _marks(cell: str) -> list[str]:
    """The decimal marks under which the cell is a number."""
    cell = re.sub(_MINUS, "-", cell)
    if re.match(_GROUPED_BY_SPACES, cell):
        cell = re.sub(_SPACES, "", cell)
    return [mark for mark, pattern in _WRITTEN_WITH.items() if re.match(pattern, cell, re.ASCII)]


def is_number(cell: str) -> bool:
    return bool(_marks(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells which can be read in only one way use."""
    telling = (marks[0] for cell in cells if len(marks := _marks(cell)) == 1)
    votes = list(islice(telling, _VOTES))
    return max(".,", key=votes.count) if votes else None


def parse_numbers(cells: Strings, mark: str | None) -> Floats:
    """NaN where missing or infinite.

    `mark` is the table's decimal mark, if known. It settles `1,234` unless the column itself does.
    """
    try:
        values = pc.cast(cells, pa.float64()) if mark != "," else _parse_written(cells, mark)
    except pa.ArrowInvalid:
        values = _parse_written(cells, mark)
    numbers = as_numpy(values)
    numbers[np.abs(numbers) > _LARGEST] = np.nan
    return numbers


def _parse_written(cells: Strings, mark: str | None) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.match_substring_regex(cells, _MISSING), as_scalar("nan"), cells)
    if mark != ",":
        try:
            return pc.cast(cells, pa.float64())
        except pa.ArrowInvalid:
            pass
    cells = pc.replace_substring_regex(cells, _MINUS, "-")
    grouped = pc.match_substring_regex(cells, _GROUPED_BY_SPACES)
    cells = pc.if_else(grouped, pc.replace_substring_regex(cells, _SPACES, ""), cells)
    point, comma = (matches(cells, pattern) for pattern in _WRITTEN_WITH.values())
    wrong = ~(point | comma | matches(cells, "^nan$"))
    if wrong.any():
        raise NotANumber(int(wrong.argmax()), "is not a number. Correct it, or leave it empty")
    if (point != comma).any():
        mixed = (point & ~comma).any() and (comma & ~point).any()
        mark = None if mixed else "." if (point & ~comma).any() else ","
    either = point & comma & matches(cells, "[.,]")
    if mark is None and either.any():
        raise NotANumber(
            int(either.argmax()),
            "may hold a decimal mark or a thousands separator. Save the table without thousands "
            "separators and with one kind of decimal mark, or give --decimal-mark",
        )
    by_comma = pc.match_substring_regex(cells, _WRITTEN_WITH["," if mark == "," else "."])
    return pc.cast(
        pc.if_else(
            by_comma if mark == "," else pc.invert(by_comma),
            pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", "."),
            pc.replace_substring(cells, ",", ""),
        ),
        pa.float64(),
    )
