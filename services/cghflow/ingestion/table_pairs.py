"""Which tables of allele frequencies go with which table of ratios, judged by their headers.

ASCAT keeps a study in up to four: Tumor_LogR, Tumor_BAF, Germline_LogR and Germline_BAF.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cghflow.ingestion import headers
from cghflow.ingestion.allele_columns import sample_key
from cghflow.ingestion.formats import allele_table, generic, igv, penncnv
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Format, Input
from cghflow.ingestion.values import value_columns
from cghflow.model.files import InputFile, file_stem

PAIRED_FORMATS = (allele_table.FORMAT, generic.RATIOS, penncnv.FORMAT, igv.FORMAT)
_GERMLINE = re.compile(r"(?i)germ[\W_]?line|(?<!ab)normals?(?!i[sz])")
_KIND = re.compile(rf"tumou?rs?|log2?[\W_]?r(?:atios?)?|log2|lrr|{allele_table.IN_FILE_NAME}")


def is_germline(file: InputFile) -> bool:
    return bool(_GERMLINE.search(file.name)) and not re.search("(?i)tumou?r", file.name)


def study_name(file: InputFile) -> str:
    """What is left of a file's name without the words for what it holds."""
    return re.sub(r"[\W_]", "", _KIND.sub("", _GERMLINE.sub("", file_stem(file.name).lower())))


@dataclass(frozen=True, eq=False)
class Described:
    file: InputFile
    holds_alleles: bool
    samples: tuple[str, ...]
    probes: frozenset[str]
    """Of the first rows."""
    folder: Path | None
    """Known only where the user's own paths are."""


def describe(
    file: InputFile,
    kind: Format,
    opened: Input,
    parameters: IngestionParameters,
    folder: Path | None,
) -> Described:
    table = headers.open_table(*opened, parameters)
    probes, by, taken = generic.probe_columns(table, parameters)
    holds_alleles = kind is allele_table.FORMAT
    names: Iterable[str | None]
    if by is not None:
        names = dict.fromkeys(table.peek(by))
    elif holds_alleles:
        names = (value.sample for value in allele_table.frequency_columns(table))
    else:
        names = (value.sample for value in value_columns(table, taken, parameters)[0])
    samples = tuple(sample_key(name or study_name(file)) for name in names)
    keys = (c for c in (*probes.names, probes.position, probes.locus) if c is not None)
    first = frozenset(cell for column in keys for cell in table.peek(column))
    return Described(file, holds_alleles, samples, first, folder)


def pair_tables(tables: Sequence[Described]) -> dict[InputFile, list[InputFile]]:
    """For each table of ratios that has any, the tables that are read with it."""
    alleles = [table for table in tables if table.holds_alleles]
    ratios = [table for table in tables if not table.holds_alleles]
    germline_ratios = [table for table in ratios if is_germline(table.file)]
    others = [table for table in ratios if table not in germline_ratios]
    companions: dict[Described, list[Described]] = {}

    def attach(table: Described, hosts: list[Described]) -> None:
        for host in hosts:
            companions.setdefault(host, []).append(table)

    for table in alleles:
        if not is_germline(table.file):
            attach(table, _hosts(table, others) or _hosts(table, germline_ratios))
    tumours = [host for host in others if host in companions]
    for table in alleles:
        if is_germline(table.file):
            hosts = _hosts(table, tumours) or _by_order(table, tumours)
            attach(table, hosts or _hosts(table, germline_ratios))
    for table in germline_ratios:
        if table not in companions:
            used = [h for h in tumours if any(t.samples == table.samples for t in companions[h])]
            attach(table, _best(table, used))
    return {
        host.file: sorted((each.file for each in own), key=lambda file: (file.name, file.sha256))
        for host, own in companions.items()
    }


def _hosts(table: Described, candidates: list[Described]) -> list[Described]:
    """Those that have its samples. Where several have one sample, the best or none."""
    by_sample: dict[str, list[Described]] = {}
    for host in candidates:
        for sample in set(host.samples).intersection(table.samples):
            by_sample.setdefault(sample, []).append(host)
    rivalries = dict.fromkeys(map(tuple, by_sample.values()))
    return list(dict.fromkeys(host for rivals in rivalries for host in _best(table, rivals)))


def _by_order(table: Described, candidates: list[Described]) -> list[Described]:
    """ASCAT takes the nth normal for the nth tumour, whatever they are called."""
    study, count = study_name(table.file), len(table.samples)
    alike = [h for h in candidates if (study_name(h.file), len(h.samples)) == (study, count)]
    return _best(table, alike)


def _best(table: Described, rivals: Sequence[Described]) -> list[Described]:
    """One, or none in a tie."""

    def likeness(host: Described) -> tuple[bool, ...]:
        return (
            not host.probes.isdisjoint(table.probes),
            set(host.samples) == set(table.samples),
            study_name(host.file) == study_name(table.file),
            host.folder == table.folder,
        )

    most = max(map(likeness, rivals), default=None)
    best = [host for host in rivals if likeness(host) == most]
    return best if len(best) == 1 else []
