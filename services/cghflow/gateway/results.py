"""Stored results going out: single files, inputs, and cohorts of many runs."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from grpc import StatusCode
from sqlalchemy import select

from cghflow.cohort.parameters import CohortParameters
from cghflow.gateway import audit, uploads
from cghflow.gateway.backend import Backend
from cghflow.gateway.runs import find_run
from cghflow.gateway.schema import SUCCEEDED, UNFINISHED, run_files, samples
from cghflow.model.errors import InputError, ServerError
from cghflow.pipeline.options import with_local_files
from cghflow.runtime.rpc.access import Caller
from cghflow.runtime.store import Keys
lazy from cghflow.cohort.members import MEMBER_FILES, member_from_result
lazy from cghflow.cohort.stage import summarize

MAX_COHORT_RUNS = 10_000

# A cohort is worked out in the gateway itself, which must stay quick for everyone else.
_one_cohort = threading.Lock()


def download(
    backend: Backend, caller: Caller, run_id: str, number: int, path: str
) -> Iterator[bytes]:
    """Only a path that the sample's own list holds ever reaches the store."""
    with backend.database.write() as connection:
        run = find_run(connection, caller, run_id)
        listed = None
        if number < 2**31:
            own = (samples.c.run_seq == run.seq) & (samples.c.number == number)
            listed = connection.scalar(select(samples.c.files).where(own))
        if not any(file["path"] == path for file in listed or ()):
            raise ServerError(
                StatusCode.NOT_FOUND, "That sample has no such file, or has no result."
            )
        audit.record(connection, caller, "download", run_id, f"{number}/{path}")
    return _stored(backend, Keys(caller.project).result(run_id, number, path))


def download_input(backend: Backend, caller: Caller, run_id: str, sha256: str) -> Iterator[bytes]:
    with backend.database.write() as connection:
        run = find_run(connection, caller, run_id)
        own = (run_files.c.run_seq == run.seq) & (run_files.c.sha256 == sha256)
        if connection.execute(select(run_files).where(own)).first() is None:
            raise ServerError(StatusCode.NOT_FOUND, "That run has no such input.")
        audit.record(connection, caller, "download", run_id, f"input {sha256}")
    return _stored(backend, Keys(caller.project).file(sha256))


def _stored(backend: Backend, key: str) -> Iterator[bytes]:
    try:
        yield from backend.store.chunks(key)
    except FileNotFoundError:
        raise ServerError(
            StatusCode.NOT_FOUND, "The run was deleted just now, or the store has lost its file."
        ) from None


def cohort_files(
    backend: Backend, caller: Caller, run_ids: Sequence[str], parameters: CohortParameters
) -> dict[str, bytes]:
    if len(run_ids) > MAX_COHORT_RUNS:
        raise InputError(f"A cohort takes at most {MAX_COHORT_RUNS:,} runs.")
    chosen = []
    with backend.database.read() as connection:
        for run_id in dict.fromkeys(run_ids):
            run = find_run(connection, caller, run_id)
            if run.state in UNFINISHED:
                raise ServerError(
                    StatusCode.FAILED_PRECONDITION, f"Run {run_id} has not ended yet."
                )
            done = select(samples.c.number).where(
                samples.c.run_seq == run.seq, samples.c.state == SUCCEEDED
            )
            chosen += [(run_id, n) for n in connection.scalars(done.order_by(samples.c.number))]
    keys = Keys(caller.project)
    with _one_cohort, tempfile.TemporaryDirectory() as scratch:
        members = [
            member_from_result(
                {
                    path: b"".join(_stored(backend, keys.result(run_id, number, path)))
                    for path in MEMBER_FILES
                },
                f"run {run_id}",
            )
            for run_id, number in chosen
        ]
        fetch = partial(uploads.fetch, backend, caller.project, scratch=Path(scratch))
        files = summarize(members, with_local_files(parameters, CohortParameters, fetch)).files
    with backend.database.write() as connection:
        for run_id in dict.fromkeys(run_ids):
            audit.record(connection, caller, "cohort", run_id)
    return files
