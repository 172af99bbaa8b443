"""Questions about a column of text cells."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cghflow.model.arrays import Codes, Flags, Strings
from cghflow.model.arrow import as_arrow, as_numpy


def matches(cells: Strings, pattern: str) -> Flags:
    return as_numpy(pc.match_substring_regex(cells, pattern))


def distinct(cells: Strings) -> tuple[Strings, Codes]:
    """The distinct cells in order of appearance, and the place of each cell among them."""
    encoded = pc.dictionary_encode(cells)
    return encoded.dictionary, as_numpy(encoded.indices)


def offsets_of(cells: Strings) -> Codes:
    """Cell k is the bytes `offsets[k]:offsets[k + 1]` of the last buffer."""
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def cut_at(cells: Strings, first: str, second: str) -> tuple[Strings, Strings]:
    """The text before the character `first`, and from there up to `second` or the cell's end.

    Laying new offsets over the same bytes takes half the time and memory of `split_pattern`.
    """
    offsets = offsets_of(cells)
    starts, ends = offsets[:-1], offsets[1:]
    one, two = (as_numpy(pc.find_substring(cells, mark)) for mark in (first, second))
    cuts = np.empty(4 * len(cells) + 1, dtype=np.int32)
    cuts[0::4] = offsets
    cuts[1::4] = np.where(one < 0, ends, starts + one)
    cuts[2::4] = np.where(one < 0, ends, starts + one + 1)
    cuts[3::4] = np.where((one < 0) | (two < one), ends, starts + two)
    parts = pa.StringArray.from_buffers(cuts.size - 1, pa.py_buffer(cuts), cells.buffers()[2])
    before, between = (np.arange(part, len(parts), 4, dtype=np.int32) for part in (0, 2))
    return parts.take(as_arrow(before)), parts.take(as_arrow(between))
