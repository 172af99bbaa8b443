"""Between Arrow columns and NumPy.

These work on buffers because `pa.array` and `to_numpy` import pandas, which takes 0.3 s.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cghflow.model.arrays import Strings


def as_numpy(values: pa.Array) -> NDArray[Any]:
    """A writable copy of numbers or flags that hold no null."""
    if values.type == pa.bool_():
        return as_numpy(values.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(values).copy()


def as_arrow(values: NDArray[Any]) -> pa.Array:
    if values.dtype == np.bool_:
        return as_arrow(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def as_strings(texts: Sequence[str]) -> Strings:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def as_scalar(text: str) -> pa.Scalar:
    return as_strings([text])[0]
