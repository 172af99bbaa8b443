"""What becomes of a job: done, failed as bad input, retried, or given up on."""

import logging
import tempfile
import time
from contextlib import suppress
from math import inf
from pathlib import Path

from cghflow.model.errors import InputError
from cghflow.runtime.jobs import JobRun
from cghflow.runtime.logs import log_context
from cghflow.runtime.messages import DeadLetter, Failed, Job, Message, Publish, dumps
from cghflow.runtime.metrics import Metrics
from cghflow.runtime.retry import persist
from cghflow.runtime.rpc.access import TooLarge
from cghflow.runtime.settings import WorkerSettings
from cghflow.runtime.store import Keys, Store

log = logging.getLogger(__name__)

_MAX_MESSAGE = 2000


class Worker:
    def __init__(
        self, store: Store, publish: Publish, metrics: Metrics, settings: WorkerSettings
    ) -> None:
        self._store, self._publish = store, publish
        self._metrics, self._settings = metrics, settings

    def process(self, job: Job) -> None:
        """Returns once the job's messages are published. Doing a job twice does no harm."""
        ticket, queue = job.ticket, job.queue
        with (
            log_context(run_id=ticket.run_id, stage=queue, sample=job.sample, method=job.method),
            self._metrics.in_flight.labels(queue).track_inprogress(),
        ):
            started = time.perf_counter()
            outcome, messages = self._attempt(job)
            try:
                self._publish(messages)
            except TooLarge as error:  # sent again, it would be refused again
                outcome = "bad_input"
                self._publish([_failure(job, str(error))])
            finally:
                self.forget_starts(job)
            seconds = time.perf_counter() - started
            self._metrics.jobs.labels(queue, outcome).inc()
            self._metrics.job_seconds.labels(queue).observe(seconds)
            log.info("job ended", extra={"fields": {"outcome": outcome, "seconds": seconds}})

    def forget_starts(self, job: Job) -> None:
        """For a job that ended, or that was left on purpose: it killed no worker."""
        with suppress(Exception):  # a marker left behind is pruned later
            self._store.delete(_starts_key(job))

    def _attempt(self, job: Job) -> tuple[str, list[Message]]:
        limit, ticket = self._settings.max_attempts, job.ticket
        starts = faults = 0

        def attempt() -> tuple[str, list[Message]] | None:
            nonlocal starts, faults
            try:
                keys = Keys(ticket.project)
                if self._store.exists(keys.cancellation(ticket.run_id, ticket.attempt)):
                    return "cancelled", []
                starts = starts or self._count_start(job)
                return self._run(job) if starts <= limit else None
            except InputError as error:
                return "bad_input", [_failure(job, str(error))]
            except Exception:
                log.exception("job faulted")
                self._metrics.jobs.labels(job.queue, "fault").inc()
                faults += 1
                raise

        try:
            pause = self._settings.retry_seconds
            if outcome := persist(attempt, tries=limit, first_pause=pause, longest_pause=inf):
                return outcome
            reason = f"its worker died {limit} times, perhaps for lack of memory"
        except Exception as error:
            # The text of a fault may hold paths and addresses, so it stays in the log.
            reason = f"it met a fault{f' {faults} times' * (faults > 1)} ({type(error).__name__})"
        self._metrics.dead_letters.labels(job.queue).inc()
        message = (
            f"The {job.queue} service gave up because {reason}. The operator finds the cause in "
            f"its log under run {ticket.run_id}; once that is mended, retry the run."
        )
        letter = DeadLetter(queue=job.queue, reason=reason, message=dumps(job).decode())
        return "dead_letter", [letter, _failure(job, message)]

    def _count_start(self, job: Job) -> int:
        """Written before the work, because a worker that is killed can write nothing after."""
        try:
            starts = int(self._store.get(_starts_key(job)).tobytes()) + 1
        except FileNotFoundError:
            starts = 1
        self._store.put(_starts_key(job), b"%d" % starts)
        return starts

    def _run(self, job: Job) -> tuple[str, list[Message]]:
        with tempfile.TemporaryDirectory(prefix="cghflow-") as scratch:
            run = JobRun(job, self._store, Path(scratch))
            messages = run.run()
        self._metrics.probes.labels(job.queue).inc(run.probes)
        return "reused" if run.reused else "done", messages


def _starts_key(job: Job) -> str:
    ticket = job.ticket
    name = f"{ticket.attempt}.{job.stage}.{job.sample}.{job.method}"
    return f"{Keys(ticket.project).attempts(ticket.run_id)}/{name}"


def _failure(job: Job, message: str) -> Failed:
    return Failed(
        ticket=job.ticket, sample=job.sample, stage=job.stage, message=message[:_MAX_MESSAGE]
    )
