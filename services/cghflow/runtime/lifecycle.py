"""What every server process does at its start and end."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TypeVar

import numpy as np
from prometheus_client import start_http_server

from cghflow.model.errors import InputError, ServerError
from cghflow.model.raw import RawSample
from cghflow.numerics.memory import share_freed_memory
from cghflow.pipeline.columns import usable_spots
from cghflow.pipeline.parameters import Parameters
from cghflow.pipeline.stages import CENTRALIZATION, NORMALIZATION, SEGMENTATION
from cghflow.runtime.logs import start_logging
from cghflow.runtime.metrics import Metrics
from cghflow.runtime.settings import NetworkSettings

log = logging.getLogger(__name__)

T = TypeVar("T")

_START_SECONDS = 60


@contextmanager
def server_process(name: str) -> Iterator[None]:
    """Leaves without waiting for threads: a job that outlasted its grace is redone elsewhere."""
    start_logging(name)
    share_freed_memory()
    status = 1
    try:
        yield
        log.info("stopped")
        status = 0
    except (InputError, ServerError) as error:
        log.error(
            "%s", error, extra={"fields": {"cause": error.__cause__ and repr(error.__cause__)}}
        )
        status = 2 if isinstance(error, InputError) else 1
    except Exception:
        log.exception("the server faulted")
    finally:
        os._exit(status)


def patiently(connect: Callable[[], T]) -> T:
    """A service often starts just when a broker or the database is away, for the same cause."""
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return connect()
        except InputError:
            raise
        except Exception as error:
            if time.monotonic() > deadline:
                raise
            log.warning("waiting to start: %r", error.__cause__ or error)
            time.sleep(1)


def on_stop_signal(stop: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread: the interrupted code may hold a lock that `stop` needs.
        signal.signal(number, lambda *_: threading.Thread(target=stop).start())


def serve_metrics(settings: NetworkSettings, metrics: Metrics) -> int:
    try:
        server, _ = start_http_server(settings.metrics_port, settings.host, metrics.registry)
    except OSError as error:
        raise InputError(
            f"Cannot serve metrics on port {settings.metrics_port}: {error.strerror}. "
            "Try another --metrics-port."
        ) from error
    return server.server_port


def announce_ready(**ports: int) -> None:
    log.info("ready", extra={"fields": ports | {"pid": os.getpid()}})


def warm(stages: Iterable[str], methods: Iterable[str] = ()) -> None:
    """Load the stages and compile their kernels, so that the first job does not wait for that."""
    names, parameters = set(stages), Parameters()
    for name in names:
        import_module(f"cghflow.{name}.stage")
    if names & {NORMALIZATION.name, CENTRALIZATION.name, SEGMENTATION.name}:
        sample = NORMALIZATION(_small_array(), parameters=parameters)
        sample = CENTRALIZATION(sample, parameters=parameters)
        for method in methods:
            SEGMENTATION(sample, method, parameters=parameters)


def _small_array(probes: int = 6000) -> RawSample:
    random, index = np.random.default_rng(0), np.arange(probes)
    reference = np.exp2(random.normal(9, 1, probes))
    level = np.where(index % 1000 < 150, 0.6, 0.0) + random.normal(0, 0.15, probes)
    row, column = np.divmod(random.permutation(probes).astype(np.int32), 100)
    columns = {
        "chromosome": (1 + index * 24 // probes).astype(np.int32),
        "position": 1 + index % (probes // 24) * 150_000,
        "test": reference * np.exp2(level),
        "reference": reference,
        "row": row,
        "column": column,
    }
    spots = usable_spots(None, columns)
    return RawSample(name="warm-up", genome=None, genome_source=None, hybridizations=(spots,))
