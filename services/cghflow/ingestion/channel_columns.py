"""The pairs of intensity columns in a table: `Case1.test` and `Case1.ref`, or `Cy5` and `Cy3`."""

import re
from typing import NamedTuple

import numpy as np

from cghflow.ingestion import headers
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Layout, Reading
from cghflow.ingestion.spot_tables import ChannelColumns
from cghflow.ingestion.table_samples import SampleColumns
from cghflow.model.errors import InputError
from cghflow.numerics.tables.columns import Columns, Table
from cghflow.numerics.tables.numbers import is_missing, is_number

_ROLES = {
    "test": "test",
    **dict.fromkeys(("ref", "reference"), "reference"),
    **dict.fromkeys(("cy5", "red"), "cy5"),
    **dict.fromkeys(("cy3", "green"), "cy3"),
}
_PARTNER = {"test": "reference", "cy5": "cy3"}
_ROLE = "|".join(sorted(_ROLES, key=len, reverse=True))
_MEASURE = r"(?:[\W_]*(?:(b|bg|back|background)|f|fg|fore|foreground|signal|intensity|channel))?"
_STATISTIC = r"(?:[\W_]*(?:mean|median))?\)?"
_ENDING = re.compile(rf"(?i)(?:(.*?)[\W_]+)??({_ROLE}){_MEASURE}{_STATISTIC}")
_OPENING = re.compile(rf"(?i)({_ROLE})[\W_]+(.+)")
_LOGS = {"log2": 2.0, "log10": 10.0, "ln": float(np.e)}


class _Pair(NamedTuple):
    name: str
    numerator: ChannelColumns
    denominator: ChannelColumns | None
    by_dye: bool = False


def _pairs(table: Table, taken: set[int]) -> list[_Pair]:
    signals: dict[tuple[str, str], list[int]] = {}
    backgrounds: dict[tuple[str, str], int] = {}
    for column, name in enumerate(table.names):
        if ending := _ENDING.fullmatch(name):
            sample, role, background = ending[1] or "", ending[2], ending[3]
        elif opening := _OPENING.fullmatch(name):
            sample, role, background = opening[2], opening[1], None
        else:
            continue
        key = sample, _ROLES[role.lower()]
        if background:
            backgrounds[key] = column
        elif column not in taken and _could_be_intensities(table, column):
            signals.setdefault(key, []).append(column)

    def channel(key: tuple[str, str], index: int) -> ChannelColumns | None:
        # One reference column may serve every sample.
        columns = signals.get(key) or signals.get(("", key[1]))
        if not columns:
            return None
        return ChannelColumns(columns[min(index, len(columns) - 1)], backgrounds.get(key))

    return [
        _Pair(
            sample,
            ChannelColumns(column, backgrounds.get((sample, role))),
            channel((sample, _PARTNER[role]), index),
            role == "cy5",
        )
        for (sample, role), columns in signals.items()
        if role in _PARTNER
        for index, column in enumerate(columns)
    ]


def _could_be_intensities(table: Table, column: int) -> bool:
    """Samples of a ratio table may be called `test` and `ref` too."""
    numbers = [cell for cell in table.peek(column) if is_number(cell)]
    small = sum(
        re.match(r"[-+\u2212]?[0-3]?([.,]\d{1,2}$|[.,]\d{4}|$)|-?0[.,]", n) is not None
        for n in numbers
    )
    negative = sum(cell[0] in "-\u2212" for cell in numbers)
    words = sum(not is_missing(cell) for cell in table.peek(column)) - len(numbers)
    return words <= len(numbers) and not (negative and 2 * small > len(numbers))


def has_channels(table: Table) -> bool:
    return any(pair.denominator for pair in _pairs(table, set()))


def channel_samples(
    table: Table, taken: set[int], parameters: IngestionParameters
) -> list[SampleColumns]:
    """Empty for a table of ratios."""
    test, reference = parameters.test_column, parameters.reference_column
    if test and reference:
        numerator = ChannelColumns(headers.chosen_column(table, test, "--test-column"))
        denominator = ChannelColumns(headers.chosen_column(table, reference, "--reference-column"))
        pairs = [_Pair("", numerator, denominator)]
    elif test or reference:
        raise InputError("--test-column and --reference-column go together. Give both.")
    else:
        pairs = [] if parameters.value_columns else _pairs(table, taken)
    if not any(pair.denominator for pair in pairs):
        return []
    return [_sample(table, pair, parameters) for pair in pairs]


def _sample(table: Table, pair: _Pair, parameters: IngestionParameters) -> SampleColumns:
    heading = table.names[pair.numerator.foreground]
    about = f"{table.document.name}: the column {heading!r}"

    def measure(data: Columns, layout: Layout) -> Reading:
        if pair.denominator is None:
            raise InputError(
                f"{about} has no reference column, and a one-colour array cannot be analysed. "
                "Name the two channels NAME.test and NAME.ref."
            )
        channels = [columns.channel(data) for columns in (pair.numerator, pair.denominator)]
        values = channels[1].signal[np.isfinite(channels[1].signal)]
        if (
            values.size
            and values.max() < 25
            and np.median(values) > 2
            and parameters.scale != "ratio"
        ):
            if parameters.scale not in _LOGS:
                raise InputError(
                    f"{about} and its reference stay below 25, so they may be logarithms of "
                    "intensities. If so give --scale log2, and if they are linear --scale ratio."
                )
            base = _LOGS[parameters.scale]
            channels = [c._replace(signal=base ** np.minimum(c.signal, 50)) for c in channels]
        return Reading(
            layout=layout,
            numerator=channels[0],
            denominator=channels[1],
            numerator_dye="cy5" if pair.by_dye else None,
        )

    columns = [c for c in (*pair.numerator, *(pair.denominator or ())) if c is not None]
    return SampleColumns(pair.name or None, heading, columns, measure)
