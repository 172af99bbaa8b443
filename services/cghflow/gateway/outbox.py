"""Jobs are written in the transaction that calls for them, and sent on afterwards."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from cghflow.gateway.backend import Backend
from cghflow.gateway.schema import (
    JOINING,
    QUEUED,
    RUNNING,
    UNFINISHED,
    WAITING,
    analyses,
    outbox,
    runs,
    samples,
)
from cghflow.runtime.messages import Job, Ticket, dumps, loads
from cghflow.runtime.stages import INGESTION, NORMALIZATION
from cghflow.runtime.submission import Submission


def submission_of(run: Any) -> Submission:
    return loads(run.submission, Submission)


def job_for(run: Any, stage: str, **fields: Any) -> Job:
    submission = submission_of(run)
    return Job(
        ticket=Ticket(project=run.project, run_id=run.id, attempt=run.attempt, lineage=run.lineage),
        stage=stage,
        submission=submission if stage == INGESTION.name else replace(submission, files=()),
        created=datetime.fromtimestamp(run.created, UTC).isoformat(timespec="seconds"),
        **fields,
    )


def enqueue(connection: Connection, job: Job) -> None:
    # Runs that have begun go before those that have not.
    row = {"priority": int(job.stage == INGESTION.name), "job": dumps(job).decode()}
    connection.execute(outbox.insert(), row)


def send_from_start(connection: Connection, run: Any) -> None:
    """Stages find the work that they have done already, so this is also how a run resumes."""
    own = samples.c.run_seq == run.seq
    finished: tuple[int, ...] = ()
    if run.revision:
        connection.execute(analyses.delete().where(analyses.c.run_seq == run.seq))
        restart = samples.update().where(own, samples.c.state == RUNNING)
        connection.execute(restart.values(stage=NORMALIZATION.name))
        done = select(samples.c.number).where(own, samples.c.state != RUNNING)
        finished = tuple(connection.scalars(done))
    enqueue(connection, job_for(run, INGESTION.name, finished=finished))


def resume_unfinished(connection: Connection) -> int:
    """For when the jobs under way are gone: an embedded server's start, or a restore."""
    connection.execute(outbox.delete())
    connection.execute(runs.update().where(runs.c.batch_phase == JOINING).values(batch_phase=None))
    found = connection.execute(
        select(runs).where(runs.c.state.in_(UNFINISHED)).order_by(runs.c.seq)
    ).all()
    for run in found:
        send_from_start(connection, run)
    return len(found)


def relay(backend: Backend, send: Callable[[Sequence[Job]], None], most: int) -> bool:
    """Send some jobs; True if more may wait. A crash in between sends them twice, harmlessly."""
    with backend.database.read() as connection:
        rows = connection.execute(
            select(outbox.c.seq, outbox.c.job).order_by(outbox.c.priority, outbox.c.seq).limit(most)
        ).all()
    if rows:
        send([loads(row.job, Job) for row in rows])
        with backend.database.write() as connection:
            connection.execute(outbox.delete().where(outbox.c.seq.in_([row.seq for row in rows])))
    return len(rows) == most


def outbox_size(backend: Backend) -> int:
    with backend.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(outbox)) or 0


def join_batches(backend: Backend) -> bool:
    """Ask for the quantile target of each batch whose runs have all been read; True if any."""
    members = runs.alias()
    unread = select(members).where(members.c.batch_id == runs.c.batch_id, members.c.state == QUEUED)
    ready = select(runs).where(runs.c.batch_phase == WAITING, ~unread.exists()).limit(1)
    with backend.database.read() as connection:
        if connection.execute(ready).first() is None:
            return False
    with backend.database.write(lock="*batches") as connection:
        if (run := connection.execute(ready).first()) is None:
            return False
        waiting = (runs.c.batch_id == run.batch_id) & (runs.c.batch_phase == WAITING)
        raws = select(samples.c.raw).join(runs).where(waiting, samples.c.raw.is_not(None))
        job = job_for(run, NORMALIZATION.name, inputs=tuple(connection.scalars(raws)))
        enqueue(connection, replace(job, ticket=replace(job.ticket, run_id=run.batch_id)))
        connection.execute(runs.update().where(waiting).values(batch_phase=JOINING))
    return True
