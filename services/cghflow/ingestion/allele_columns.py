"""Which columns of a table hold alleles, and whose they are."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cghflow.ingestion.frequencies import as_differences, as_frequencies, may_be_frequencies
from cghflow.model.arrays import Floats
from cghflow.model.arrow import as_strings
from cghflow.model.findings import Finding
from cghflow.model.variables import VARIABLES
from cghflow.tables import limits
from cghflow.tables.columns import Columns, Table
from cghflow.tables.numbers import NotANumber, is_number, parse_numbers

_WORDS = {
    name: "|".join(r"[\W_]?".join(heading) for heading in variable.headings)
    for name, variable in VARIABLES.items()
    if variable.of_sample
}
_ANY = re.compile("|".join(_WORDS.values()), re.I)
# The Chromosome Analysis Suite names a sample by its file.
_CHP = re.compile(r"(?i)\.\w+chp$")
_THE_SAMPLE = ("tumour", "tumor", "test", "sample", "case")


class Claim(NamedTuple):
    """One way to read a heading. `S1.normal_baf` may also be the baf of `S1.normal`."""

    variable: str
    owner: str


def _claims(table: Table, column: int) -> list[Claim]:
    """The one with the longest owner first."""
    name, claims = table.names[column], []
    if len(name) > limits.NAME_LENGTH or not _ANY.search(name):
        return []
    for variable, words in _WORDS.items():
        if found := re.fullmatch(rf"(?i)(?:(.*?)[\W_]+)??(?:{words})[\W_]*", name):
            claims.append(Claim(variable, found[1] or ""))
        elif (found := re.fullmatch(rf"(?i)(?:{words})[\W_]+(.+?)\)?", name)) and (
            variable != "baf" or may_be_frequencies(first_numbers(table, column))
        ):
            claims.append(Claim(variable, found[1]))
    return sorted(claims, key=lambda claim: -len(claim.owner))


def first_numbers(table: Table, column: int) -> Floats:
    cells = as_strings([cell for cell in table.peek(column) if is_number(cell)])
    try:
        return parse_numbers(cells, table.mark or ".")
    except NotANumber:  # reading the column reports it, with its line
        return np.empty(0)


def allele_columns(table: Table) -> dict[int, list[Claim]]:
    return {c: claims for c in range(len(table.names)) if (claims := _claims(table, c))}


def sample_key(name: str) -> str:
    """R writes `S-1` as `S.1`; but `S1.1` is not `S11`."""
    return re.sub(r"[\W_]+", ".", _CHP.sub("", name).casefold()).strip(".")


class Alleles(NamedTuple):
    """Of one sample."""

    columns: dict[str, int]
    findings: tuple[Finding, ...] = ()

    def read(self, data: Columns) -> dict[str, Floats]:
        """A column without a value is no column."""
        found = {}
        for name, column in self.columns.items():
            tidy = as_frequencies if VARIABLES[name].fraction else as_differences
            if has_values(values := tidy(data.numbers(column))):
                found[name] = values
        return found


def has_values(values: Floats) -> bool:
    """Some programs fill a column that they have no use for with 0."""
    return bool((np.abs(values) > 0).any())


def deal_alleles(table: Table, samples: Sequence[str | None]) -> list[Alleles]:
    """For each of all the table's samples, by their names. No column goes to one on a guess."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(samples):
        namesakes[sample_key(name or "")].append(index)
    if len(samples) == 1:
        namesakes |= {key: [0] for key in ("", *_THE_SAMPLE)}
    claimed: dict[Claim, list[int]] = defaultdict(list)
    for column, claims in allele_columns(table).items():
        keyed = [Claim(variable, sample_key(owner)) for variable, owner in claims]
        claimed[next((c for c in keyed if c.owner in namesakes), keyed[-1])].append(column)
    dealt: list[dict[str, int]] = [{} for _ in samples]
    stray: dict[int, str] = {}
    for (variable, owner), columns in claimed.items():
        owners = namesakes.get(owner, [])
        if len(owners) == len(columns):  # samples of one name keep their order
            for index, column in zip(owners, columns, strict=True):
                dealt[index].setdefault(variable, column)
        else:
            stray |= {c: variable for c in columns if first_numbers(table, c).size}
    message = (
        f"{table.document.name} does not say which sample these alleles are of, so they were left "
        f"out: {', '.join(repr(table.names[c]) for c in list(stray)[:10])}. Name each such column "
        "after its sample, as in S1.log2 and S1.baf."
    )
    finding, lost = Finding("alleles_ignored", "warning", message), set(stray.values())
    return [Alleles(own, (finding,) if lost - own.keys() else ()) for own in dealt]
