"""The one way that kernels are compiled.

Keep a kernel and the kernels that it calls in one file: numba's cache does not notice a change in
another file. Pass contiguous, writable float64 and int64 arrays; anything else compiles again.
"""

from collections.abc import Callable
from typing import Any, cast

import numba


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use and release the GIL, so that threads and heartbeats keep running."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no cache directory is writable
        return cast(F, numba.njit(**options)(function))
