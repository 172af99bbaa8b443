"""Probe maps: tables that supply or replace positions, by probe name or by spot."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from cghflow.ingestion import headers
from cghflow.ingestion.formats.geo import platform_layout
from cghflow.ingestion.layouts import LayoutColumns
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Grid, Layout
from cghflow.model.arrays import Integers, Strings
from cghflow.model.arrow import as_arrow, as_numpy, as_strings
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.tables.document import Document, Row
from cghflow.tables.numbers import is_number

ABSENT = -1
AMBIGUOUS = -2

# Maps without column names, by the kinds of their first cells: chromosome, number or text.
_HEADERLESS = {
    "[cn]c[cn]n[tcn]": ["bin", "chrom", "chromStart", "chromEnd", "name"],
    "c[cn]n[tcn]": ["chrom", "chromStart", "chromEnd", "name"],
    "tc[cn]": ["name", "chrom", "start"],
}


def read_map(file: InputFile, parameters: IngestionParameters) -> Layout:
    document = Document.at(file.path, file.name)
    layout = platform_layout(document, parameters) or _table_layout(document, parameters)
    if not layout.names and layout.grid is None:
        raise InputError(
            f"The probe map {file.name} names no probes: its columns are {layout.columns}. It "
            "needs probe names (--probe-column), or the block, row and column of each spot."
        )
    if layout.loci.numbers is None and not layout.variables:
        raise InputError(
            f"The probe map {file.name} has no positions: its columns are {layout.columns}. "
            "Name them with --chromosome-column and --position-column."
        )
    return layout


def _table_layout(document: Document, parameters: IngestionParameters) -> Layout:
    header = headers.locate_header(document, headers.named_columns(parameters))
    headerless = header is None or header.cells[0].startswith(("track", "browser"))
    table = headers.open_table(
        document, _name_columns(document) if header is None or headerless else header, parameters
    )
    columns = LayoutColumns.of(table, parameters, strict=False)
    if columns.zero_based:
        columns = columns.in_bp()
    if not columns.names and columns.row is None and 0 not in columns.columns:
        columns = replace(columns, names=(0,))
    return columns.layout(table.read(columns.columns))


def _name_columns(document: Document) -> Row:
    def kind(cell: str) -> str:
        if headers.CHROMOSOME_LABEL.fullmatch(cell):
            return "c"
        return "n" if is_number(cell) else "t"

    cells = document.head[-1].cells
    kinds = "".join(map(kind, cells))
    for pattern, names in _HEADERLESS.items():
        if re.match(pattern, kinds) and not (names[0] == "bin" and is_number(cells[1])):
            rest = [f"column {index + 1}" for index in range(len(names), len(cells))]
            return headers.supplied_header(document, names + rest)
    raise InputError(
        f"The probe map {document.name} has no column names and is no BED, UCSC or marker file. "
        "Add a first row such as: probe, chromosome, position."
    )


def match(array: Layout, probe_map: Layout, places: Integers) -> Integers | None:
    """The map's row for each spot, or ABSENT or AMBIGUOUS; None if the two share no key.

    `places` tells the map's rows apart: a key that is given two places is ambiguous. The file's
    best column of names is used if it finds half of the spots, else whichever key finds most.
    """
    groups = [
        [(_folded(own), _folded(theirs)) for theirs in probe_map.names] for own in array.names
    ]
    if array.grid is not None and probe_map.grid is not None:
        blocks = array.grid.block is not None and probe_map.grid.block is not None
        groups.append([(_spot_keys(array.grid, blocks), _spot_keys(probe_map.grid, blocks))])
    best, found = None, -1
    for pairs in groups:
        for own, theirs in pairs:
            rows = look_up(own, theirs, places)
            if (rows >= 0).sum() > found:
                best, found = rows, int((rows >= 0).sum())
        if 2 * found >= array.size:
            break
    return best


def _folded(names: Strings) -> Strings:
    lower = pc.utf8_lower(names)
    return pc.if_else(pc.is_in(lower, as_strings(["", "na"])), as_strings([""])[0], lower)


def _spot_keys(grid: Grid, blocks: bool) -> Strings:
    block = grid.block if blocks and grid.block is not None else 0
    return as_arrow((block * 1e5 + grid.row) * 1e5 + grid.column)


def look_up(own: Strings, theirs: Strings, places: Integers) -> Integers:
    def first_rows(keys: Strings) -> Integers:
        absent = as_arrow(np.array([ABSENT], np.int32))[0]
        return as_numpy(pc.coalesce(pc.index_in(keys, theirs), absent)).astype(np.int64)

    first, rows = first_rows(theirs), first_rows(own)
    ambiguous = np.zeros(len(theirs), dtype=np.bool_)
    ambiguous[first[places != places[first]]] = True
    if own.type == "string":
        rows[as_numpy(pc.binary_length(own)) == 0] = ABSENT
    return np.where((rows >= 0) & ambiguous[rows], AMBIGUOUS, rows)
