"""ImaGene output: a file per channel, or from version 9 one file for both."""

import re
from collections.abc import Iterator

import numpy as np

from cghflow.ingestion import headers
from cghflow.ingestion.layouts import LayoutColumns
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Entry, Format, Half, Input
from cghflow.ingestion.spot_tables import ChannelColumns, spot_entry
from cghflow.model.arrays import Flags
from cghflow.model.errors import InputError
from cghflow.tables.columns import Columns, Table
from cghflow.tables.document import Document, Row

_END = "End Raw Data"
_CHANNEL = re.compile(r"(?i)(?<![a-z\d])(?:(532|green)|635|red)(?![a-z\d])|cy(?:(3)|5)(?!\d)")
# The software's own "empty" and "negative" are what a deep deletion looks like in one channel.
_SOUND_FLAGS = (0, 2, 4)


def _recognise_one(document: Document) -> Row | None:
    return headers.header_with(document, {"signalmean", "metarow"}.issubset)


def _recognise_both(document: Document) -> Row | None:
    return headers.header_with(document, {"signalmean1", "signalmean2"}.issubset)


def _half(opened: Input) -> Half:
    lines = headers.lines_above(opened.document, opened.header.line)
    images = [re.split(r"[\\/]", line)[-1] for line in lines if line.startswith("Image File")]
    for name in (opened.document.name, *images):
        if found := list(_CHANNEL.finditer(name)):
            last = found[-1]
            array = (name[: last.start()] + name[last.end() :]).partition(".")[0]
            return Half(array.strip("_- "), "cy3" if last[1] or last[2] else "cy5")
    raise InputError(
        f"{opened.document.name} holds one channel of an ImaGene array but does not say which. "
        "End the names of the two files of an array in _Cy3 and _Cy5."
    )


def _read(opened: Input, parameters: IngestionParameters) -> Iterator[Entry]:
    lines = [line.lower() for line in headers.lines_above(opened.document, opened.header.line)]
    table = headers.open_table(*opened, parameters, _END, must_end="begin raw data" in lines)
    # As limma does: under automatic segmentation the background mask is already clean.
    background = "Mean" if "segmentation method auto" in lines else "Median"
    flags = [column for column, key in enumerate(table.keys) if re.fullmatch(r"flag\d?", key)]

    def flagged(data: Columns) -> dict[str, Flags]:
        bad = np.zeros(data.size, dtype=np.bool_)
        for column in flags:
            bad |= ~np.isin(np.nan_to_num(data.numbers(column)), _SOUND_FLAGS)
        return {"flagged": bad}

    both = table.find("Signal Mean 2") is not None
    red = _channel(table, background, "2" if both else "")
    green = _channel(table, background, "1") if both else None
    yield spot_entry(table, LayoutColumns.of(table, parameters), red, green, flags, flagged)


def _channel(table: Table, background: str, number: str) -> ChannelColumns:
    names = (f"Background {kind} {number}" for kind in (background, "Median", "Mean"))
    return ChannelColumns(table.require(f"Signal Mean {number}"), table.find(*names))


ONE_CHANNEL = Format("ImaGene", _recognise_one, _read, half=_half, end=_END)
BOTH_CHANNELS = Format("ImaGene 9", _recognise_both, _read, end=_END)
