"""A struct of equally long arrays as a table. Its fields alone say which columns it has."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

import msgspec
import numpy as np
import pyarrow as pa


@cache
def column_types(kind: Any) -> dict[str, Any]:
    """The NumPy dtype of each column, or `str` for text."""
    return {
        field.name: str if part is pa.Array else part
        for field in msgspec.structs.fields(kind)
        for part in _parts(field.type)
        if part in (pa.Array, np.float64, np.int64, np.int32, np.bool_)
    }


def columns_of(table: Any) -> dict[str, Any]:
    """Those that it has."""
    columns = ((name, getattr(table, name)) for name in column_types(table.__class__))
    return {name: values for name, values in columns if values is not None}


def _parts(hint: Any) -> Iterator[Any]:
    yield hint
    for argument in get_args(hint):
        yield from _parts(argument)
