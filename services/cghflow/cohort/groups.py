"""Two groups of samples, compared at each peak and arm."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import fisher_exact

from cghflow.cohort.arms import ArmEvent
from cghflow.cohort.inclusion import listed
from cghflow.cohort.members import Member
from cghflow.cohort.parameters import CohortParameters
from cghflow.cohort.peaks import Peak
from cghflow.model.arrays import Integers
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.findings import Finding
from cghflow.numerics.significance import benjamini_hochberg
from cghflow.tables.rows import column_key, find_header, read_rows

_SAMPLE = ("sample", "sampleid", "samplename", "id", "name", "array")


class Groups(NamedTuple):
    names: list[str]
    """Two, in order of name."""
    of_sample: Integers
    """0, 1, or -1 for neither."""


class Difference(NamedTuple):
    event: Peak | ArmEvent
    changed: list[int]
    assessed: list[int]
    p_value: float
    q_value: float


def assign_groups(
    members: Sequence[Member], parameters: CohortParameters, findings: list[Finding]
) -> Groups | None:
    column = parameters.group_column
    if parameters.groups:
        source, table = parameters.groups.name, _read_groups(parameters.groups, column or "group")
        labels = [table.get(member.name, "") for member in members]
        if strangers := sorted(table.keys() - {member.name for member in members}):
            message = f"{source} names samples that are not in the cohort: {listed(strangers)}."
            findings.append(Finding("unknown_samples", "warning", message))
    elif column:
        source = f"the sample sheet's column {column!r}"
        sheets = ({column_key(k): v for k, v in m.sheet_columns.items()} for m in members)
        labels = [sheet.get(column_key(column), "").strip() for sheet in sheets]
    else:
        source, labels = "the samples", [member.group or "" for member in members]
        if not any(labels):
            return None
    names = sorted(set(labels) - {""})
    if len(names) != 2:
        raise InputError(
            f"A comparison needs two groups, but by {source} the cohort has {len(names)}"
            f"{': ' if names else ''}{listed(names)}. Check the spelling of samples and groups, "
            "and leave the group empty for samples in neither."
        )
    if outside := [m.name for m, label in zip(members, labels, strict=True) if not label]:
        message = f"Samples in neither group are not compared: {listed(outside)}."
        findings.append(Finding("no_group", "warning", message))
    return Groups(names, np.array([names.index(label) if label else -1 for label in labels]))


def _read_groups(file: InputFile, column: str) -> dict[str, str]:
    rows = read_rows(file)
    sample, group = 0, 1
    header = find_header(rows, lambda keys: column_key(column) in keys)
    if header is not None:
        keys = [column_key(cell) for cell in header.cells]
        group = keys.index(column_key(column))
        sample = next((keys.index(key) for key in _SAMPLE if key in keys), int(group == 0))
        rows = rows[rows.index(header) + 1 :]
    elif column != "group" or any(any(row.cells[2:]) for row in rows if not row.is_remark):
        raise InputError(f"{file.name} has no column {column!r}. Name one with --group-column.")
    table: dict[str, str] = {}
    for row in rows:
        cells = dict(enumerate(row.cells))
        name, label = cells.get(sample, ""), cells.get(group, "")
        if name.startswith("#") or column_key(name) in _SAMPLE or label in ("", "NA"):
            continue
        if table.setdefault(name, label) != label:
            raise InputError(
                f"{file.name}, line {row.line}: {name!r} is in both {table[name]!r} and "
                f"{label!r}. Keep one row."
            )
    return table


def compare(events: Sequence[Peak | ArmEvent], groups: Groups) -> list[Difference]:
    """Fisher's exact test, two-sided; the most significant first.

    The events were chosen without regard to the groups, so the choice does not bias the test.
    """

    def counts(samples: Integers) -> list[int]:
        return np.bincount(groups.of_sample[samples] + 1, minlength=3)[1:].tolist()

    tests = [(event, counts(event.samples), counts(event.assessed)) for event in events]
    tests = [test for test in tests if any(test[1]) and all(test[2])]
    p = [float(fisher_exact([yes, np.subtract(of, yes)]).pvalue) for _, yes, of in tests]
    q = benjamini_hochberg(np.array(p) * len(p)).tolist()
    differences = [Difference(*test, *values) for test, *values in zip(tests, p, q, strict=True)]
    return sorted(differences, key=lambda difference: difference.p_value)
