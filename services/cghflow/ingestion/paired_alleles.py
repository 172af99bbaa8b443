"""Gives the samples of a table of ratios their alleles from the tables that came with it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cghflow.ingestion.allele_columns import sample_key
from cghflow.ingestion.joining import FEWEST_SHARED, Joiner, taken_at
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.placement import SharedProblem
from cghflow.ingestion.reading import Array, Entry, Reading
from cghflow.ingestion.table_pairs import is_germline, study_name
from cghflow.model.arrays import Floats
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.findings import Finding

_SAMPLES_JUDGED = 5
_BALANCED, _UNBALANCED = 0.08, 0.2
"""Distances from a frequency of 0.5."""


class AlleleTable:
    def __init__(
        self, file: InputFile, entries: Iterable[Entry], parameters: IngestionParameters
    ) -> None:
        self.file, self.entries, self._joiner = file, list(entries), Joiner(parameters)

    def dealt(self, keys: list[str]) -> dict[int, Entry]:
        """By the place of each sample among the ratios. Samples of one name keep their order."""
        waiting: dict[str, list[Entry]] = {}
        for entry in self.entries:
            waiting.setdefault(_key(entry, self.file), []).append(entry)
        return {at: waiting[key].pop(0) for at, key in enumerate(keys) if waiting.get(key)}

    def frequencies(self, entry: Entry, ratios: Reading, name: str) -> Floats:
        """In the order of the ratios."""
        own = entry.load()
        rows = self._joiner.rows(ratios.layout, own.layout, (name, self.file.name))
        shared = np.count_nonzero(rows >= 0)
        if shared < FEWEST_SHARED * min(rows.size, own.layout.size):
            raise SharedProblem(
                f"{self.file.name} has only {shared:,} of the {rows.size:,} probes of {name}, by "
                "name or by place. Give the allele frequencies of the same arrays."
            )
        return taken_at(own.alleles.get("baf", np.full(own.layout.size, np.nan)), rows)


def _key(entry: Entry, file: InputFile) -> str:
    return sample_key(entry.name or study_name(file))


def with_paired_alleles(
    arrays: Sequence[Array], tables: Sequence[AlleleTable], unread: Sequence[InputFile]
) -> Iterator[Array]:
    """`unread` are the germline's ratios."""
    file = arrays[0].files[0]
    keys = [_key(array.entry, file) for array in arrays]
    dealt = {table: table.dealt(keys) for table in tables}
    by_order = [table for table in tables if not dealt[table] and is_germline(table.file)]
    dealt |= {table: dict(enumerate(table.entries)) for table in by_order}

    @cache
    def tumour_first(one: AlleleTable, other: AlleleTable) -> list[AlleleTable]:
        both = [at for at in dealt[one] if at in dealt[other]][:_SAMPLES_JUDGED]
        counts = np.zeros(3)
        for at in both:
            ratios = arrays[at].entry.load()
            columns = (
                table.frequencies(dealt[table][at], ratios, file.name) for table in (one, other)
            )
            counts += _imbalances(*columns)
        return [one, other] if _is_tumour(one.file, other.file, counts) else [other, one]

    def load(at: int) -> Reading:
        own = [table for table in tables if at in dealt[table]]
        if len(own) > 2:
            raise InputError(
                f"{_listed(own)} all hold allele frequencies of {arrays[at].name}. Give only the "
                "tumour's and the germline's."
            )
        if len(own) == 2:
            own = tumour_first(*own)
        elif own and is_normal(own[0]):
            own = []
        reading = arrays[at].entry.load()
        alleles = {
            variable: table.frequencies(dealt[table][at], reading, file.name)
            for variable, table in zip(("baf", "normal_baf"), own, strict=False)
        }
        findings = [*reading.findings, *map(_germline_ratios, unread)]
        findings += [_taken_by_order(t.file, dealt[t][at]) for t in own if t in by_order]
        if not own:
            findings.append(_no_column(arrays[at].name, [t for t in tables if not is_normal(t)]))
        return replace(reading, alleles=reading.alleles | alleles, findings=tuple(findings))

    def is_normal(table: AlleleTable) -> bool:
        return is_germline(table.file) and not is_germline(file)

    for at, array in enumerate(arrays):
        yield array._replace(entry=array.entry._replace(load=partial(load, at)))


def _listed(tables: Iterable[AlleleTable]) -> str:
    return " and ".join(table.file.name for table in tables)


def _imbalances(one: Floats, other: Floats) -> np.ndarray:
    """Of SNPs that are balanced in either: how many, and how many are not in each."""
    off = np.abs(np.stack([one, other]) - 0.5)
    off = off[:, (off < _BALANCED).any(axis=0)]
    return np.array([off.shape[1], *(off > _UNBALANCED).sum(axis=1)])


def _is_tumour(one: InputFile, other: InputFile, counts: np.ndarray) -> bool:
    """A tumour loses the balance of SNPs that its germline has, and never the other way round."""
    balanced, ours, theirs = counts
    if max(ours, theirs) > max(0.05 * balanced, 10 * min(ours, theirs), 20):
        return bool(ours > theirs)
    if is_germline(one) == is_germline(other):
        raise SharedProblem(
            f"{one.name} and {other.name} both hold allele frequencies of the same samples, and "
            "their values do not show which is the tumour's. Put `germline` in the name of the "
            "other, or give it as --matched-normal."
        )
    return is_germline(other)


def _no_column(sample: str, tables: list[AlleleTable]) -> Finding:
    message = (
        f"{sample} has no column in {_listed(tables)}, so it has no alleles. Name it alike in "
        "both tables."
    )
    return Finding("alleles_missing", "warning", message)


def _germline_ratios(file: InputFile) -> Finding:
    message = (
        f"The germline's ratios in {file.name} were not analysed. To analyse them, give them "
        "without the tumour's."
    )
    return Finding("germline_ratios_left_out", "note", message)


def _taken_by_order(file: InputFile, entry: Entry) -> Finding:
    message = f"The matched normal is {entry.column} of {file.name}, by the order of the columns."
    return Finding("normal_by_order", "note", message)
