"""bedGraph: chromosome, 0-based start, end and value, with no column names."""

import re
from collections.abc import Iterator

from cghflow.ingestion import headers
from cghflow.ingestion.layouts import LayoutColumns
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Entry, Format, Input
from cghflow.ingestion.table_samples import entries, ratio_sample
from cghflow.ingestion.values import ValueColumn
from cghflow.numerics.tables.document import Document, Row
from cghflow.numerics.tables.numbers import is_missing, is_number


def _is_interval(row: Row) -> bool:
    if len(row.cells) < 4 or any(row.cells[4:]):
        return False
    chromosome, start, end, value = row.cells[:4]
    return (
        re.fullmatch(r"(?i)chr[\w.]+|\d\d?|[XY]", chromosome) is not None
        and all(re.fullmatch(r"\d+|[1-9]\d{0,2}([.,\s']\d{3})+", cell) for cell in (start, end))
        and (is_number(value) or is_missing(value))
    )


def _recognise(document: Document) -> Row | None:
    first = next(filter(_is_interval, document.head), None)
    if first is None:
        return None
    above = (row for row in document.head if row.line < first.line and not row.is_remark)
    if any(
        sum(map(bool, row.cells)) >= 3 and not row.cells[0].startswith(("track", "browser"))
        for row in above
    ):
        return None
    return Row(first.line - 1, ["chrom", "chromStart", "chromEnd", "value"])


def _read(opened: Input, parameters: IngestionParameters) -> Iterator[Entry]:
    table = headers.open_table(*opened, parameters)
    build = headers.remarked_build(opened.document, opened.header.line + 1)
    probes = LayoutColumns(chromosome=0, position=1).in_bp(zero_based=True, build=build)
    return entries(table, probes, [ratio_sample(table, ValueColumn(3, None))])


FORMAT = Format("bedGraph", _recognise, _read)
