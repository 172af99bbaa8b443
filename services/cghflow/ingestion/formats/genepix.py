"""GenePix Results (.gpr). It has no positions: a probe map gives them by name or by spot."""

import re
from collections.abc import Iterator

from cghflow.ingestion import headers
from cghflow.ingestion.layouts import LayoutColumns
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Entry, Format, Input, Label
from cghflow.ingestion.refusals import one_colour
from cghflow.ingestion.spot_tables import ChannelColumns, spot_entry
from cghflow.model.arrays import Flags
from cghflow.model.errors import InputError
from cghflow.model.raw import Dye
from cghflow.tables.columns import Columns, Table
from cghflow.tables.document import Document, Row

_FOREGROUND = re.compile(r"f(\d{3})(mean|median)")
_EMPTY, _NOT_FOUND = -75, -50


def _recognise(document: Document) -> Row | None:
    header = headers.header_with(document, lambda keys: any(map(_FOREGROUND.fullmatch, keys)))
    if header is None and document.head[0].cells[0].upper() == "ATF":
        raise InputError(
            f"{document.name} is a GenePix file without results: an array list, or a file that "
            "is cut short. Give the whole .gpr file; a list of positions goes in --probe-map."
        )
    return header


def _settings(opened: Input) -> dict[str, str]:
    return headers.settings(headers.lines_above(opened.document, opened.header.line))


def _label(opened: Input) -> Label:
    return Label(_settings(opened).get("barcode") or None)


def _read(opened: Input, parameters: IngestionParameters) -> Iterator[Entry]:
    table = headers.open_table(*opened, parameters)
    waves = sorted({found[1] for key in table.keys if (found := _FOREGROUND.fullmatch(key))})
    if len(waves) == 1:
        raise one_colour(opened.document.name)
    if len(waves) > 2 and not {"532", "635"} <= set(waves):
        raise InputError(
            f"{opened.document.name} has the wavelengths {', '.join(waves)}. Name the two to "
            "compare by exporting only those."
        )
    green, red = waves if len(waves) == 2 else ("532", "635")
    flags = table.find("Flags")

    def flagged(data: Columns) -> dict[str, Flags]:
        if flags is None:
            return {}
        codes = data.numbers(flags)
        return {
            "empty_spot": codes == _EMPTY,
            "flagged_not_found": codes == _NOT_FOUND,
            "flagged_bad": codes < 0,
        }

    settings = _settings(opened)
    ratio_names = [settings.get("ratioformulations", ""), settings.get("ratioformulation", "")]
    ratio_names += [name for name in table.names if "ratio" in name.lower()]
    yield spot_entry(
        table,
        LayoutColumns.of(table, parameters),
        _channel(table, red),
        _channel(table, green),
        [flags],
        flagged,
        test_dye=_numerator(ratio_names, green, red),
        barcode=_label(opened).barcode,
    )


def _channel(table: Table, wave: str) -> ChannelColumns:
    """Mean less median background, as limma reads it."""
    return ChannelColumns(
        table.require(f"F{wave} Mean", f"F{wave} Median"),
        table.find(f"B{wave} Median", f"B{wave}", f"B{wave} Mean"),
        table.find(f"F{wave} % Sat."),
    )


def _numerator(ratio_names: list[str], green: str, red: str) -> Dye | None:
    for name in ratio_names:
        if found := re.search(rf"({green})\D*/\D*{red}|{red}\D*/\D*{green}", name):
            return "cy3" if found[1] else "cy5"
    return None


FORMAT = Format("GenePix Results", _recognise, _read, _label)
