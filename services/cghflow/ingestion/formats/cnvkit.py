"""CNVkit's bin-level ratios (.cnr), which start at 0."""

from collections.abc import Iterator

from cghflow.ingestion import headers, refusals
from cghflow.ingestion.layouts import LayoutColumns
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Entry, Format, Input, Layout, Ratios, Reading
from cghflow.ingestion.table_samples import SampleColumns, entries
from cghflow.tables.columns import Columns
from cghflow.tables.document import Document, Row

# CNVkit writes about -20 for a bin without reads, and itself drops bins below -15.
_NO_COVERAGE = -15


def _recognise(document: Document) -> Row | None:
    return headers.header_with(
        document,
        lambda keys: (
            {"chromosome", "start", "end", "gene", "log2"} <= keys
            and keys.isdisjoint(headers.SAMPLE)
        ),
    )


def _read(opened: Input, parameters: IngestionParameters) -> Iterator[Entry]:
    table = headers.open_table(*opened, parameters)
    if table.find("probes") is not None:
        raise refusals.segments(opened.document.name)
    probes = LayoutColumns.of(table, parameters).in_bp(zero_based=True)
    value = table.require("log2")

    def measure(data: Columns, layout: Layout) -> Reading:
        log2 = data.numbers(value)
        return Reading(
            layout=layout,
            ratios=Ratios(log2, "log2", "log2"),
            numerator_dye=None,
            flagged={"no_coverage": log2 < _NO_COVERAGE},
        )

    return entries(table, probes, [SampleColumns(None, "log2", [value], measure)])


FORMAT = Format("CNVkit ratios", _recognise, _read)
