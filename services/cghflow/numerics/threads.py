"""Chromosomes spread over threads. Kernels release the GIL, so they run side by side."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

from cghflow.model.arrays import Integers

# Below this many probes, handing work to a thread costs more than it saves.
_THREADED_FROM = 20_000


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(core_count(), thread_name_prefix="chromosome")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def over_chromosomes[T](work: Callable[[slice], T], bounds: Integers) -> list[T]:
    """`work(span)` for each chromosome, in order. `work` must not call this function."""
    spans = [slice(start, stop) for start, stop in pairwise(bounds.tolist())]
    if len(spans) < 2 or bounds[-1] < _THREADED_FROM:
        return [work(span) for span in spans]
    return list(_pool().map(work, spans))
