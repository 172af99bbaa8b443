"""Keeping a large array's peak memory near what it really needs."""

import ctypes
import sys

import pyarrow as pa

# Below this, fetching the pages again would cost more time than the memory is worth.
_LARGE_ARRAY = 500_000


def release_after(probes: int) -> None:
    """Arrow and each thread keep what they have freed, where no other can use it."""
    if probes > _LARGE_ARRAY:
        pa.default_memory_pool().release_unused()
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
