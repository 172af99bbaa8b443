"""What a scanner's file is, and whether it is whole, for the watched folder and sample sheets."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from cghflow.ingestion.formats import geo
from cghflow.ingestion.formats.registry import recognise
from cghflow.ingestion.reading import Format, Input
from cghflow.model.errors import InputError
from cghflow.tables.columns import CutFile, Table
from cghflow.tables.document import Document

_SUBARRAY = re.compile(r".+_([12])_([1-4])")
_SUBARRAYS_IN_A_ROW = 4


class Scan(Struct, frozen=True, kw_only=True):
    format: str | None = None
    """None if the file is no array, or too little of it has been written to tell."""
    barcode: str | None = None
    """Slide and subarray as the scanner writes them: `252206042390_1_1`."""
    subarray: int | None = None
    features_promised: int | None = None
    features_found: int = 0
    last_row_complete: bool = False
    problem: str | None = None
    """Why the file could not be read to its end."""

    @property
    def is_whole(self) -> bool:
        return self.last_row_complete and self.features_found >= (self.features_promised or 1)


def subarray_of(barcode: str | None) -> int | None:
    """From 1 to 8: `_1_1` is 1 and `_2_4` is 8."""
    found = _SUBARRAY.fullmatch(barcode or "")
    return (int(found[1]) - 1) * _SUBARRAYS_IN_A_ROW + int(found[2]) if found else None


def read_barcode(path: Path) -> str | None:
    """From the header alone. None if the file has none or cannot be read."""
    try:
        kind, opened = recognise(Document.at(path, path.name))
    except InputError:
        return None
    return kind.label(opened).barcode


def format_name(path: Path) -> str | None:
    """From the header alone. None if the file is no array or cannot be read."""
    try:
        return recognise(Document.at(path, path.name))[0].name
    except InputError:
        return None


def identify(path: Path) -> Scan:
    """Reads the whole file, but holds none of it. It never raises for a bad file."""
    try:
        kind, opened = recognise(Document.at(path, path.name))
    except InputError as error:
        return Scan(problem=str(error))
    found, problem = 0, None
    try:
        for count in _row_counts(kind, opened):
            found += count
    except InputError as error:
        problem = str(error)
    label = kind.label(opened)
    return Scan(
        format=kind.name,
        barcode=label.barcode,
        subarray=subarray_of(label.barcode),
        features_promised=label.promised,
        features_found=found,
        last_row_complete=problem is None,
        problem=problem,
    )


def _row_counts(kind: Format, opened: Input) -> Iterator[int]:
    if kind is geo.SOFT:
        yield from geo.sample_row_counts(opened.document)
        return
    table = Table(*opened, end=kind.end, must_end=kind is geo.SERIES_MATRIX)
    yield from map(len, table.pieces([0]))
    # A scanner ends every line, so without the last line end it is still writing.
    if kind.label(opened).barcode and not table.ends_in_line_end:
        raise CutFile(f"{opened.document.name} is cut in mid-row. Copy or export it again.")
