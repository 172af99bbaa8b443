"""A build from the user's tables, checked against what is already known of it."""

import re
from itertools import pairwise

from msgspec.structs import replace

from cghflow.model.chromosomes import NAMES, chromosome_code
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.genome import Band, Genes, Genome
from cghflow.references.builds import BUILDS, banded_genome, load_genome, overlay
from cghflow.references.gene_tables import read_genes
from cghflow.tables.regions import RegionTable, cell, position
from cghflow.tables.rows import read_rows

_NUMBERED = re.compile(r"(chr)?\d\d?[ab]?", re.IGNORECASE)
_BAND = re.compile(r"(?:\d+|X|Y)?([pq][\w.]*)")
_GENES_TO_COMPARE = 20


def table_version(file: InputFile) -> str:
    return f"{file.name}, sha256 {file.sha256[:12]}"


def assemble(
    earlier: Genome, genes: InputFile | None, bands: InputFile | None, lengths: InputFile | None
) -> Genome:
    """`earlier`, the build's added tables so far, with these over them."""
    name, added = earlier.name, earlier
    bundled = load_genome(name) if name in BUILDS else Genome(name=name, lengths={})
    for file, read in ((lengths, _read_lengths), (bands, _read_bands)):
        if file is not None:
            layer = read(name, file)
            _check_lengths(layer, bundled, file.name)
            added = overlay(added, layer)
    known = bundled.lengths | added.lengths
    if not known:
        raise InputError(
            f"The chromosomes of {name} are unknown. Give --bands (UCSC's cytoBand) or --lengths "
            "(chrom.sizes) as well."
        )
    if genes is not None:
        table = read_genes(genes)
        _check_genes(table, known, bundled, genes.name)
        added = replace(
            added, genes=table, versions=added.versions | {"genes": table_version(genes)}
        )
    return added


def _read_bands(name: str, file: InputFile) -> Genome:
    """cytoBand, or cytoBandIdeo, where a chromosome without bands is one unnamed row."""
    table = RegionTable(file)
    band, stain = table.column("band", "name"), table.column("stain", "giestain")
    stain = stain if table.has_header else 4
    bands = []
    for chromosome, start, end, row in table:
        label = cell(row, band)
        match = _BAND.fullmatch(label)
        if label and not match:
            raise InputError(
                f"{file.name}, line {row.line}: {label[:40]!r} is no band, such as p11.2. "
                "Give UCSC's cytoBand table."
            )
        bands.append(Band(chromosome, start, end, match[1] if match else "", cell(row, stain)))
    _check_karyotype(table.left_out, file.name)
    genome = banded_genome(name, bands, table_version(file))
    for before, after in pairwise(genome.bands):
        if before.chromosome == after.chromosome and after.start <= before.end:
            raise InputError(
                f"{file.name}: two bands overlap at {NAMES[after.chromosome]}:{after.start:,}. "
                "Give UCSC's cytoBand table of one build."
            )
    return replace(genome, bands=tuple(band for band in genome.bands if band.name))


def _read_lengths(name: str, file: InputFile) -> Genome:
    rows = read_rows(file)
    _check_karyotype([row.cells[0] for row in rows if not chromosome_code(row.cells[0])], file.name)
    lengths = {
        code: position(cell(row, 1), file.name, row.line)
        for row in rows
        if (code := chromosome_code(row.cells[0]))
    }
    if not lengths or not all(lengths.values()):
        raise InputError(f"{file.name} must hold a chromosome and its length on each line.")
    return Genome(name=name, lengths=dict(sorted(lengths.items())))


def _check_karyotype(other_labels: list[str], source: str) -> None:
    if label := next(filter(_NUMBERED.fullmatch, other_labels), None):
        raise InputError(
            f"{source} has the chromosome {label}. cghflow handles genomes whose chromosomes are "
            "among 1 to 22, X and Y, such as human, mouse and rat."
        )


def _check_lengths(layer: Genome, bundled: Genome, source: str) -> None:
    for chromosome, length in layer.lengths.items():
        if length != (true := bundled.lengths.get(chromosome, length)):
            raise InputError(
                f"{source} is not on {bundled.name}: its chromosome {NAMES[chromosome]} has "
                f"{length:,} bases, not {true:,}. Name the build that it is on."
            )


def _check_genes(genes: Genes, lengths: dict[int, int], bundled: Genome, source: str) -> None:
    remedy = "Name the build that it is on."
    loci = _loci(genes)
    for symbol, chromosome, _, end in loci:
        if end > lengths.get(chromosome, end):
            raise InputError(
                f"{source} is not on {bundled.name}: {symbol} lies past the end of chromosome "
                f"{NAMES[chromosome]}. {remedy}"
            )
    known = {symbol: place for symbol, *place in _loci(bundled.genes)} if bundled.genes else {}
    agree = [
        chromosome == known[symbol][0] and start <= known[symbol][2] and end >= known[symbol][1]
        for symbol, chromosome, start, end in loci
        if symbol in known
    ]
    if len(agree) >= _GENES_TO_COMPARE and 2 * sum(agree) < len(agree):
        raise InputError(
            f"{source} is not on {bundled.name}: only {sum(agree):,} of {len(agree):,} known genes "
            f"lie where they should. {remedy}"
        )


def _loci(genes: Genes) -> list[tuple[str, int, int, int]]:
    columns = genes.symbol.to_pylist(), genes.chromosome.tolist()
    return list(zip(*columns, genes.start.tolist(), genes.end.tolist(), strict=True))
