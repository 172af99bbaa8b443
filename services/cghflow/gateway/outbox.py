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
    REREADING,
    RUNNING,
    UNFINISHED,
    WAITING,
    Run,
    UnsentJob,
    analyses,
    outbox,
    runs,
    samples,
)
from cghflow.pipeline.stages import INGESTION, SAMPLE_STAGES
from cghflow.pipeline.submission import Submission
from cghflow.runtime.messages import Job, Ticket, dumps, loads


def submission_of(run: Run) -> Submission:
    return loads(run.submission, Submission)


def job_for(run: Run, stage: str, **fields: Any) -> Job:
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


def send_from_start(connection: Connection, run: Run) -> None:
    """Stages find the work that they have done already, so this is also how a run resumes."""
    own = samples.c.run_seq == run.seq
    finished: tuple[int, ...] = ()
    if run.revision:
        connection.execute(analyses.delete().where(analyses.c.run_seq == run.seq))
        restart = samples.update().where(own, samples.c.state == RUNNING)
        connection.execute(restart.values(stage=SAMPLE_STAGES[0].name))
        done = select(samples.c.number).where(own, samples.c.state != RUNNING)
        finished = tuple(connection.scalars(done))
    enqueue(connection, job_for(run, INGESTION.name, finished=finished))


def resume_unfinished(connection: Connection) -> int:
    """For when the jobs under way are gone: an embedded server's start, or a restore."""
    connection.execute(outbox.delete())
    in_batches = runs.update().where(runs.c.batch_phase.is_not(None))
    connection.execute(in_batches.values(batch_phase=REREADING))
    found = Run.all(
        connection, select(runs).where(runs.c.state.in_(UNFINISHED)).order_by(runs.c.seq)
    )
    for run in found:
        send_from_start(connection, run)
    return len(found)


def relay(backend: Backend, send: Callable[[Sequence[Job]], None], most: int) -> bool:
    """Send some jobs; True if more may wait. A crash in between sends them twice, harmlessly."""
    with backend.database.read() as connection:
        in_order = select(outbox).order_by(outbox.c.priority, outbox.c.seq)
        rows = UnsentJob.all(connection, in_order.limit(most))
    if rows:
        send([loads(row.job, Job) for row in rows])
        with backend.database.write() as connection:
            connection.execute(outbox.delete().where(outbox.c.seq.in_([row.seq for row in rows])))
    return len(rows) == most


def outbox_size(backend: Backend) -> int:
    with backend.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(outbox)) or 0


def join_batches(backend: Backend) -> bool:
    """Ask for the quantile target of a batch whose runs have all been read; True if any."""
    with backend.database.read() as connection:
        if _ready_batch(connection) is None:
            return False
    with backend.database.write(lock="*batches") as connection:
        if (batch_id := _ready_batch(connection)) is None:
            return False
        waiting = (runs.c.batch_id == batch_id) & (runs.c.batch_phase == WAITING)
        if (run := Run.first(connection, select(runs).where(waiting).limit(1))) is None:
            return True  # cancelled just now
        raws = select(samples.c.raw).join(runs).where(waiting, samples.c.raw.is_not(None))
        inputs = tuple(connection.scalars(raws.order_by(runs.c.seq, samples.c.number)))
        job = job_for(run, SAMPLE_STAGES[0].name, inputs=inputs)
        enqueue(connection, replace(job, ticket=replace(job.ticket, run_id=batch_id)))
        connection.execute(runs.update().where(waiting).values(batch_phase=JOINING))
    return True


def _ready_batch(connection: Connection) -> str | None:
    """All of a batch take the first target that is made, so none may be made from a part."""
    batches = select(runs.c.batch_id).where(runs.c.batch_phase == WAITING).distinct()
    busy = (runs.c.state == QUEUED) | runs.c.batch_phase.in_((JOINING, REREADING))
    for batch_id in connection.scalars(batches).all():
        holding_up = select(runs.c.seq).where(runs.c.batch_id == batch_id, busy).limit(1)
        if connection.scalar(holding_up) is None:
            return str(batch_id)
    return None


def rejoin_batch(connection: Connection, batch_id: str) -> None:
    """For when the target that is being made may need arrays that are gone."""
    joining = (runs.c.batch_id == batch_id) & (runs.c.batch_phase == JOINING)
    connection.execute(runs.update().where(joining).values(batch_phase=WAITING))
