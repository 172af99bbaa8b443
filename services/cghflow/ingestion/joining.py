"""Finding a sample's probes in another file: by name, else by place."""

from dataclasses import replace

import numpy as np

from cghflow.ingestion import positions, probe_map
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.placement import names_by_place
from cghflow.ingestion.reading import Layout
from cghflow.model.arrays import Floats, Integers

FEWEST_SHARED = 0.25
"""Two files that share less of their probes are of different designs."""
_NEARLY_ALL = 0.99


class Joiner:
    """Joins the layouts that the samples of two tables share only once."""

    def __init__(self, parameters: IngestionParameters) -> None:
        self._parameters = parameters
        self._last: tuple[Layout, Layout, Integers] | None = None

    def rows(self, own: Layout, other: Layout, names: tuple[str, str]) -> Integers:
        """The other's row for each of one's own; negative where it has none, or several."""
        if self._last is None or self._last[0] is not own or self._last[1] is not other:
            self._last = own, other, self._join(own, other, names)
        return self._last[2]

    def _join(self, own: Layout, other: Layout, names: tuple[str, str]) -> Integers:
        if _list_the_same(own, other):
            return np.arange(own.size)
        numbers = other.loci.numbers
        places = np.zeros(other.size) if numbers is None else np.nan_to_num(numbers)
        rows = probe_map.match(replace(own, grid=None), other, places.astype(np.int64))
        if rows is None:
            rows = np.full(own.size, probe_map.ABSENT)
        settled = np.count_nonzero(rows >= 0) >= _NEARLY_ALL * min(own.size, other.size)
        if settled or own.loci.numbers is None or numbers is None:
            return rows
        ours, theirs = (
            positions.resolve(layout.loci, name, self._parameters)
            for layout, name in zip((own, other), names, strict=True)
        )
        by_place = probe_map.look_up(names_by_place(ours), names_by_place(theirs), theirs.position)
        return np.where((rows < 0) & (ours.position > 0), by_place, rows)


def _list_the_same(own: Layout, other: Layout) -> bool:
    """As two files of one design mostly do."""
    ours, theirs = own.loci, other.loci
    if ours.numbers is None or theirs.numbers is None:
        return bool(own.names) and own.names[:1] == other.names[:1]
    return (
        own.names[:1] == other.names[:1]
        and ours.labels == theirs.labels
        and np.array_equal(ours.numbers, theirs.numbers, equal_nan=True)
    )


def taken_at(values: Floats, rows: Integers) -> Floats:
    return np.where(rows >= 0, values[np.maximum(rows, 0)], np.nan)
