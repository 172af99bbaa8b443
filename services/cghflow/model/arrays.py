"""Array aliases. Every array that crosses a stage is contiguous and writable, in these dtypes."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Integers = NDArray[np.int64]
    Codes = NDArray[np.int32]
    Flags = NDArray[np.bool_]
    Strings = Any
else:
    # The codec needs plain classes at run time, and tables and messages the dtypes.
    import pyarrow as pa

    Floats = Annotated[np.ndarray, np.float64]
    Integers = Annotated[np.ndarray, np.int64]
    Codes = Annotated[np.ndarray, np.int32]
    Flags = Annotated[np.ndarray, np.bool_]
    Strings = pa.Array
