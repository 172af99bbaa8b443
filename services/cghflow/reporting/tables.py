"""probes.tsv, calls.tsv, genes.tsv and consensus.tsv."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cghflow.model.analysis import AnnotatedCall, GeneValues
from cghflow.model.arrays import Floats, Strings
from cghflow.model.chromosomes import NAMES
from cghflow.model.sample import Sample
from cghflow.reporting import tsv

# Excel spills a longer cell into rows of its own.
_SPREADSHEET_CELL = 32_000
_TRACK_REGIONS = 20

CALL_COLUMNS = (
    *("chromosome", "start", "end", "call", "probes", "log2", "q_value", "cytoband"),
    *("cancer_genes", "driver_genes", "rank", "extent", "size", "outer_start", "outer_end"),
    *("copy_number", "expected_copies", "cell_fraction", "gene_count", "genes", "tracks"),
)
GENE_COLUMNS = (
    *("gene", "chromosome", "start", "end", "role", "log2", "call"),
    *("probes", "probe_mean", "breakpoint"),
)
CONSENSUS_COLUMNS = (
    *("chromosome", "start", "end", "call", "probes", "log2"),
    *("support", "majority", "methods", "cancer_genes", "driver_genes"),
)


def probe_columns(sample: Sample) -> dict[str, Strings]:
    """The columns of probes.tsv that all methods share."""
    return {
        "probe": tsv.text_column(sample.probe),
        "chromosome": tsv.chromosome_column(sample.profile.chromosome),
        "position": tsv.integer_column(sample.profile.position),
        "log2": tsv.log2_column(sample.profile.log2),
    }


def probes_tsv(columns: dict[str, Strings], fitted: Floats) -> bytes:
    return tsv.columns_tsv(columns | {"fitted": tsv.log2_column(fitted)})


def call_records(calls: Sequence[AnnotatedCall]) -> list[dict[str, Any]]:
    """The calls as calls.tsv and result.json give them."""
    return [_call_record(annotated, rank) for rank, annotated in enumerate(calls, 1)]


def _call_record(annotated: AnnotatedCall, rank: int) -> dict[str, Any]:
    call = annotated.call
    return {
        "rank": rank,
        "chromosome": NAMES[call.chromosome],
        "start": call.start,
        "end": call.end,
        "call": call.call,
        "probes": call.probes,
        "log2": round(call.log2, tsv.DECIMALS),
        "q_value": float(f"{call.q_value:.4g}"),
        "cytoband": annotated.cytoband,
        "cancer_genes": [gene.symbol for gene in annotated.cancer_genes],
        "driver_genes": [gene.symbol for gene in annotated.cancer_genes if gene.driver],
        "extent": call.extent,
        "size": call.end - call.start + 1,
        "outer_start": call.outer_start,
        "outer_end": call.outer_end,
        "copy_number": round(call.copy_number, 2),
        "expected_copies": call.expected_copies,
        "cell_fraction": call.cell_fraction and round(call.cell_fraction, 2),
        "gene_count": len(annotated.genes),
        "tracks": [
            {
                "track": overlap.track,
                "share": round(overlap.share, 3),
                "regions": overlap.regions[:_TRACK_REGIONS],
            }
            for overlap in annotated.tracks
        ],
    }


def calls_tsv(calls: Sequence[AnnotatedCall]) -> bytes:
    records = call_records(calls)
    for record, annotated in zip(records, calls, strict=True):
        genes = ",".join(annotated.genes)
        record["genes"] = genes if len(genes) <= _SPREADSHEET_CELL else None
        record["tracks"] = [f"{each['track']}={each['share']:g}" for each in record["tracks"]]
    return records_tsv(CALL_COLUMNS, records)


def records_tsv(columns: Sequence[str], records: Sequence[dict[str, Any]]) -> bytes:
    def flat(value: object) -> object:
        return ",".join(value) if isinstance(value, list) else value

    return tsv.rows_tsv(columns, ([flat(record[name]) for name in columns] for record in records))


def genes_tsv(genes: GeneValues | None) -> bytes:
    """Only the header where the build has no gene table."""
    if genes is None:
        return tsv.rows_tsv(GENE_COLUMNS, [])
    columns = (
        tsv.text_column(genes.gene),
        tsv.chromosome_column(genes.chromosome),
        tsv.integer_column(genes.start),
        tsv.integer_column(genes.end),
        tsv.text_column(genes.role),
        tsv.log2_column(genes.log2),
        tsv.text_column(genes.call),
        tsv.integer_column(genes.probes),
        tsv.log2_column(genes.probe_mean),
        tsv.label_column(genes.breakpoint.astype(np.int64), ("false", "true")),
    )
    return tsv.columns_tsv(dict(zip(GENE_COLUMNS, columns, strict=True)))
