"""Keeping a large array's peak memory near what it really needs."""

import ctypes
import sys

import pyarrow as pa

# Below this, fetching the pages again would cost more time than the memory is worth.
_LARGE_ARRAY = 500_000
_M_ARENA_MAX = -8


def release_after(probes: int) -> None:
    """Arrow and each thread keep what they have freed, where no other can use it."""
    if probes > _LARGE_ARRAY:
        pa.default_memory_pool().release_unused()
        _glibc("malloc_trim", 0)


def share_freed_memory() -> None:
    """For a server, whose many threads would each keep the memory of their largest job."""
    _glibc("mallopt", _M_ARENA_MAX, 1)


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
