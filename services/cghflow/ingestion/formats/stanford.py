"""Stanford Microarray Database exports. Channel 1 is Cy3 and channel 2 is Cy5."""

from collections.abc import Iterator
from dataclasses import replace

from cghflow.ingestion import headers
from cghflow.ingestion.layouts import LayoutColumns
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Entry, Format, Input
from cghflow.ingestion.refusals import one_colour
from cghflow.ingestion.spot_tables import ChannelColumns, spot_entry
from cghflow.tables.columns import Table
from cghflow.tables.document import Document, Row


def _recognise(document: Document) -> Row | None:
    return headers.header_with(document, lambda keys: bool(keys & {"ch1intensitymean", "ch1imean"}))


def _read(opened: Input, parameters: IngestionParameters) -> Iterator[Entry]:
    table = headers.open_table(*opened, parameters)
    probes = LayoutColumns.of(table, parameters)
    row = table.find("Y Grid Coordinate (within sector)", "SECTORROW")
    column = table.find("X Grid Coordinate (within sector)", "SECTORCOL")
    if row is not None and column is not None:
        probes = replace(
            probes,
            block=table.find("Sector"),
            row=row,
            column=column,
            x=table.find("Box Left", "LEFT"),
            y=table.find("Box Top", "TOP"),
        )
    flags = [table.find("Spot Flag", "FLAG")]
    yield spot_entry(table, probes, _channel(table, 2), _channel(table, 1), flags)


def _channel(table: Table, number: int) -> ChannelColumns:
    signal = table.find(f"Ch{number} Intensity (Mean)", f"CH{number}I_MEAN")
    if signal is None:
        raise one_colour(table.document.name)
    return ChannelColumns(
        signal, table.find(f"Ch{number} Background (Median)", f"CH{number}B_MEDIAN")
    )


FORMAT = Format("Stanford Microarray Database", _recognise, _read)
