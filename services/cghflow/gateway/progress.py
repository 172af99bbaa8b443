"""Status events move runs forward. Any event may come twice, late, or for a run that is gone."""

import logging
import time
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, select

from cghflow.gateway import outbox, webhooks
from cghflow.gateway.backend import JOBS_DUE, SAMPLES_ENDED, Backend
from cghflow.gateway.retention import sweep_run
from cghflow.gateway.schema import (
    CANCELLED,
    FAILED,
    JOINING,
    QUEUED,
    REREADING,
    RUNNING,
    SUCCEEDED,
    UNFINISHED,
    WAITING,
    MethodDone,
    Run,
    RunSample,
    analyses,
    run_files,
    runs,
    samples,
    search_terms,
)
from cghflow.pipeline.stages import INGESTION, REPORTING, SAMPLE_STAGES, STAGES
from cghflow.runtime.logs import log_context
from cghflow.runtime.messages import (
    Advanced,
    Analysed,
    Event,
    Failed,
    FoundSample,
    Ingested,
    Reported,
    TargetMade,
    dumps,
)
from cghflow.runtime.retry import persist

log = logging.getLogger(__name__)

_VERDICTS = (None, "pass", "review", "fail")
_STAGE_ORDER = tuple(STAGES)
_LOCK_RUN = select(runs).where(runs.c.id == bindparam("id")).with_for_update()
_SAMPLE = select(samples).where(
    samples.c.run_seq == bindparam("run"), samples.c.number == bindparam("sample")
)
_SET_RUN = runs.update().where(runs.c.seq == bindparam("run"))
_SET_SAMPLE = samples.update().where(
    samples.c.run_seq == bindparam("run"), samples.c.number == bindparam("sample")
)


def follow(backend: Backend, events: Iterable[Event]) -> None:
    """Returns once all are recorded, waiting for as long as the database is away."""
    for event in events:
        with log_context(run_id=event.ticket.run_id):
            if not _record(backend, event):
                # Left alone, it would hold up every later event, or leave its run stuck.
                message = "The gateway could not record a step; its log has the cause. Retry."
                _record(
                    backend, Failed(ticket=event.ticket, sample=None, stage="", message=message)
                )


def _record(backend: Backend, event: Event) -> bool:
    try:
        persist(lambda: _apply(backend, event), "cannot record an event yet")
    except Exception:
        log.exception("cannot record an event")
        return False
    return True


def _apply(backend: Backend, event: Event) -> None:
    ticket = event.ticket
    with backend.database.write() as connection:
        found = Run.all(connection, _LOCK_RUN, id=ticket.run_id)
        concerned = [run for run in found if run.attempt == ticket.attempt]
        if not found:  # a batch's id, or a deleted run's
            members = select(runs).where(runs.c.batch_id == ticket.run_id).order_by(runs.c.seq)
            found = concerned = Run.all(connection, members.with_for_update())
        changes = [RunChange(backend, connection, run) for run in concerned]
        for change in changes:
            change.apply(event)
    for change in changes:
        change.announce()
    if not found:  # its worker may have written after the deletion
        sweep_run(backend, ticket.project, ticket.run_id, ticket.lineage)


class RunChange:
    """Changes to one run, whose row the transaction has locked."""

    def __init__(self, backend: Backend, connection: Connection, run: Run) -> None:
        self._backend, self._connection, self._run = backend, connection, run
        self._values: dict[str, Any] = {}
        self._signals = {run.id}

    def announce(self) -> None:
        """After the commit."""
        self._backend.signals.send(*self._signals)

    def apply(self, event: Event) -> None:
        run = self._run
        if isinstance(event, TargetMade):
            self._take_target(event)
        elif run.state not in UNFINISHED:
            return
        elif isinstance(event, Ingested):
            self._add_samples(event.samples)
        elif isinstance(event, Failed) and event.sample is None:
            if event.ticket.run_id == run.id or run.batch_phase == JOINING:
                self._end_all(FAILED, event.message)
        elif isinstance(event, Advanced | Analysed | Reported | Failed):
            sample = RunSample.first(self._connection, _SAMPLE, run=run.seq, sample=event.sample)
            if sample is None or sample.state != RUNNING:
                return
            self._move_sample(sample, event)
        self._save()

    def cancel(self) -> None:
        self._end_all(CANCELLED, None)
        self._save(CANCELLED)

    def _get(self, column: str) -> Any:
        return self._values.get(column, getattr(self._run, column))

    def _save(self, final: str | None = None) -> None:
        if self._get("state") == RUNNING and self._get("open_samples") == 0:
            state = final or (FAILED if self._get("error") else SUCCEEDED)
            self._values |= {"state": state, "ended": time.time(), "batch_phase": None}
            log.info("run ended", extra={"fields": {"run_id": self._run.id, "state": state}})
        revision = {"revision": self._run.revision + 1, "run": self._run.seq}
        self._connection.execute(_SET_RUN, self._values | revision)

    def _add_samples(self, found: Sequence[FoundSample], ended: str = FAILED) -> None:
        run, connection = self._run, self._connection
        in_batch = outbox.submission_of(run).parameters.quantile_batch
        if in_batch and run.batch_phase in (None, REREADING):
            self._values["batch_phase"] = WAITING
            self._signals.add(JOBS_DUE)
        if run.state != QUEUED:
            return
        kept = set(connection.scalars(select(samples.c.number).where(samples.c.run_seq == run.seq)))
        found = found or [FoundSample(name=self._own_name(), error="The files hold no sample.")]
        new = [(number, sample) for number, sample in enumerate(found) if number not in kept]
        self._insert_samples(new)
        for number, sample in new:
            if sample.error:
                self._end_sample(number, sample.name, ended, INGESTION.name, error=sample.error)
        words = (word for sample in found for word in (sample.name, sample.barcode) if word)
        connection.execute(
            search_terms.update()
            .where(search_terms.c.run_seq == run.seq)
            .values(terms=search_terms.c.terms + searchable(words))
        )

    def _insert_samples(self, new: Sequence[tuple[int, FoundSample]]) -> None:
        rows = [
            {
                "run_seq": self._run.seq,
                "number": number,
                "name": _storable(sample.name),
                "state": RUNNING,
                "stage": SAMPLE_STAGES[0].name if sample.raw else INGESTION.name,
                "raw": sample.raw,
                "outbox_due": False,
            }
            for number, sample in new
        ]
        if rows:
            self._connection.execute(samples.insert(), rows)
        count = self._run.sample_count + len(rows)
        self._values |= {"state": RUNNING, "open_samples": len(rows), "sample_count": count}

    def _own_name(self) -> str:
        submission = outbox.submission_of(self._run)
        return submission.sample_id or submission.files[0].name

    def _end_all(self, state: str, error: str | None) -> None:
        own = samples.c.run_seq == self._run.seq
        if self._run.state == QUEUED:  # the files stand in for the samples that were never found
            used = set(self._connection.scalars(select(samples.c.number).where(own)))
            free = min(set(range(len(used) + 1)) - used)
            self._insert_samples([(free, FoundSample(name=self._own_name()))])
        running = select(samples).where(own, samples.c.state == RUNNING)
        for sample in RunSample.all(self._connection, running):
            self._end_sample(sample.number, sample.name, state, sample.stage, error=error)

    def _move_sample(
        self, sample: RunSample, event: Advanced | Analysed | Reported | Failed
    ) -> None:
        number, name = sample.number, sample.name
        if isinstance(event, Failed):
            self._end_sample(number, name, FAILED, event.stage, error=event.message)
        elif isinstance(event, Reported):
            files = msgspec.to_builtins(event.files)
            self._end_sample(
                number, name, SUCCEEDED, REPORTING.name, summary=event.summary, files=files
            )
            verdicts = self._get("qc_verdict"), event.summary["qc_verdict"]
            self._values["qc_verdict"] = max(verdicts, key=_VERDICTS.index)
        elif isinstance(event, Analysed):
            self._join_methods(sample, event)
        elif _STAGE_ORDER.index(event.stage) > _STAGE_ORDER.index(sample.stage):
            self._set_sample(number, stage=event.stage)

    def _join_methods(self, sample: RunSample, event: Analysed) -> None:
        run, connection, number = self._run, self._connection, sample.number
        row = {"run_seq": run.seq, "number": number, "method": event.method}
        connection.execute(
            self._backend.database.insert_new(analyses), row | {"artifact": event.analysis}
        )
        own = select(analyses).where(analyses.c.run_seq == run.seq, analyses.c.number == number)
        done = {row.method: row.artifact for row in MethodDone.all(connection, own)}
        methods = outbox.submission_of(run).parameters.methods
        if len(done) == len(methods) and sample.stage != REPORTING.name:
            inputs = (event.centred, *(done[method] for method in methods))
            job = outbox.job_for(
                run, REPORTING.name, sample=number, name=sample.name, inputs=inputs
            )
            outbox.enqueue(connection, job)
            self._set_sample(number, stage=REPORTING.name)
            self._signals.add(JOBS_DUE)

    def _take_target(self, event: TargetMade) -> None:
        """Runs that have ended take it too, so that a retry has its batch's target."""
        run, connection = self._run, self._connection
        submission = outbox.submission_of(run)
        if not submission.parameters.quantile_batch:
            return
        text = dumps(submission.with_batch_target(event.target)).decode()
        connection.execute(_SET_RUN, {"run": run.seq, "submission": text, "batch_phase": None})
        link = {"run_seq": run.seq, "sha256": event.target.sha256}
        connection.execute(self._backend.database.insert_new(run_files), link)
        if run.state in UNFINISHED:
            outbox.send_from_start(connection, *Run.all(connection, _LOCK_RUN, id=run.id))
            self._signals.add(JOBS_DUE)

    def _set_sample(self, number: int, **values: Any) -> None:
        self._connection.execute(_SET_SAMPLE, {"run": self._run.seq, "sample": number} | values)

    def _end_sample(self, number: int, name: str, state: str, stage: str, **outcome: Any) -> None:
        if error := outcome.get("error"):
            outcome["error"] = _storable(error)
            self._values["error"] = self._get("error") or outcome["error"]
        due = self._run.from_inbox and state != CANCELLED
        self._set_sample(number, state=state, stage=stage, outbox_due=due, **outcome)
        self._values["open_samples"] = self._get("open_samples") - 1
        webhooks.announce(self._backend, self._connection, self._run, number, name, state, outcome)
        self._signals.add(SAMPLES_ENDED)


def searchable(words: Iterable[str]) -> str:
    return _storable("".join(f"{word}\n" for word in dict.fromkeys(words))).casefold()


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL in text."""
    return text.replace("\0", "\ufffd")
