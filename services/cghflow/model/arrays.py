"""Array aliases. Every array that crosses a stage is contiguous and writable, in these dtypes."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Integers = NDArray[np.int64]
    Codes = NDArray[np.int32]
    Flags = NDArray[np.bool_]
    Strings = Any
else:
    # The codec needs plain classes at run time.
    import pyarrow as pa

    Floats = Integers = Codes = Flags = np.ndarray
    Strings = pa.Array
