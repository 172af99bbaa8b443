"""A table of allele frequencies without ratios, such as ASCAT's Tumor_BAF.txt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cghflow.ingestion import headers
from cghflow.ingestion.allele_columns import Alleles, allele_columns, first_numbers
from cghflow.ingestion.formats.generic import probe_columns
from cghflow.ingestion.frequencies import are_frequencies, may_be_frequencies
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Entry, Format, Input, Layout, Reading
from cghflow.ingestion.table_samples import SampleColumns, sample_entries
from cghflow.ingestion.values import ValueColumn, value_columns
from cghflow.model.errors import InputError
from cghflow.tables.columns import Columns, Table
from cghflow.tables.document import Document, Row

IN_FILE_NAME = r"baf|b[\W_]?allele[\W_]?(?:freq(?:uency)?)?"
_COLUMNS_JUDGED = 20


def frequency_columns(table: Table) -> list[ValueColumn]:
    """Empty unless the table holds these and no ratios."""
    headed, defaults = allele_columns(table), IngestionParameters()
    last = range(len(table.names))[-3:]
    # Spares a table of a thousand samples' ratios the survey of all its columns.
    if not headed and not any(may_be_frequencies(first_numbers(table, c)) for c in last):
        return []
    taken, values = probe_columns(table, defaults)[2], list[ValueColumn]()
    with suppress(InputError):
        values = value_columns(table, taken, defaults)[0]
    if headed:
        # Whole numbers beside them may be intensities, or copy numbers.
        free = (column for column in range(len(table.names)) if column not in taken)
        if values or any(first_numbers(table, column).size for column in free):
            return []
        best = {column: claims[0] for column, claims in headed.items()}
        return [ValueColumn(c, owner or None) for c, (kind, owner) in best.items() if kind == "baf"]
    if any(value.scale for value in values):
        return []
    numbers = [first_numbers(table, value.column) for value in values[:_COLUMNS_JUDGED]]
    if not numbers or not all(map(may_be_frequencies, numbers)):
        return []
    # Without homozygous SNPs, the first rows may as well be ratios within a gain.
    name = table.document.name.lower()
    named = re.search(IN_FILE_NAME, name) and not re.search("lrr|log2|log.?r", name)
    return values if named or are_frequencies(np.concatenate(numbers)) else []


def _recognise(document: Document) -> Row | None:
    header = headers.locate_header(document)
    return header if header and frequency_columns(Table(document, header)) else None


def _sample(table: Table, value: ValueColumn) -> SampleColumns:
    def measure(data: Columns, layout: Layout) -> Reading:
        return Reading(layout=layout, alleles=Alleles({"baf": value.column}).read(data))

    return SampleColumns(value.sample, table.names[value.column], [value.column], measure)


def _read(opened: Input, parameters: IngestionParameters) -> Iterator[Entry]:
    table = headers.open_table(*opened, parameters)
    probes, by, _ = probe_columns(table, parameters)
    values = [v for v in frequency_columns(table) if v.column not in (by, *probes.columns)]
    samples = [_sample(table, value) for value in values]
    return sample_entries(table, replace(probes, variables={}), samples, by)


FORMAT = Format("allele frequency table", _recognise, _read)
