"""The consuming loop: at least once, committing only what has been handled."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor
from kafka.errors import KafkaError
from kafka.structs import MemberState

from cghflow.model.errors import InputError
from cghflow.runtime.kafka.connection import client_config, topic_name
from cghflow.runtime.settings import KafkaSettings

log = logging.getLogger(__name__)

_POLL_MS = 1000
_BUSY_POLL_SECONDS = 0.5


class Consumer:
    def __init__(self, settings: KafkaSettings, queue: str, batch: int = 1) -> None:
        topic = topic_name(settings, queue)
        self._consumer = KafkaConsumer(
            **client_config(settings),
            group_id=topic,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            max_poll_records=batch,
            partition_assignment_strategy=[CooperativeStickyAssignor],
            session_timeout_ms=settings.kafka_session_seconds * 1000,
            heartbeat_interval_ms=settings.kafka_session_seconds * 200,
            max_poll_interval_ms=settings.kafka_poll_interval_seconds * 1000,
            metrics_enabled=False,
        )
        if topic not in self._consumer.topics():
            self._consumer.close()
            raise InputError(f"The topic {topic} does not exist. Run `cghflow topics`.")
        self._consumer.subscribe([topic])

    def run(
        self, handle: Callable[[list[bytes]], None], stop: threading.Event, grace_seconds: float
    ) -> list[bytes]:
        """Handle messages until `stop` is set. Returns those left unfinished after the grace."""
        try:
            while not stop.is_set():
                polled = self._poll(_POLL_MS)
                if not polled:
                    continue
                values = [record.value or b"" for part in polled.values() for record in part]
                work = _in_background(handle, values)
                if not self._stay_in_group(work, stop, grace_seconds):
                    return values
                work.result()
                self._commit({part: records[-1].offset + 1 for part, records in polled.items()})
            return []
        finally:
            self._consumer.close(autocommit=False, timeout_ms=5000)

    def _poll(self, timeout_ms: int) -> dict[TopicPartition, list]:
        try:
            return dict(self._consumer.poll(timeout_ms))
        except KafkaError as error:
            log.warning("cannot poll: %r", error)
            time.sleep(1)
            return {}

    def _stay_in_group(
        self, work: Future[None], stop: threading.Event, grace_seconds: float
    ) -> bool:
        """Poll without taking messages while the work lasts, so that rebalances go through."""
        consumer, deadline = self._consumer, float("inf")
        # A join that ends between two polls is thrown away, so poll without a break until then.
        while not wait([work], _BUSY_POLL_SECONDS if self._stable() else 0).done:
            if stop.is_set():
                deadline = min(deadline, time.monotonic() + grace_seconds)
            if time.monotonic() >= deadline:
                return False
            consumer.pause(*consumer.assignment())
            # Partitions gained in this very poll are not paused yet.
            for partition, records in self._poll(0 if self._stable() else _POLL_MS).items():
                consumer.seek(partition, records[0].offset)
        if paused := consumer.paused():
            consumer.resume(*paused)
        return True

    def _stable(self) -> bool:
        return bool(self._consumer.group_metadata().state == MemberState.STABLE)

    def _commit(self, offsets: dict[TopicPartition, int]) -> None:
        """A commit that is lost costs a redelivery, which finds its artifact already there."""
        for _ in range(5):
            owned = self._consumer.assignment()
            ours = {p: OffsetAndMetadata(offset) for p, offset in offsets.items() if p in owned}
            try:
                if ours:
                    self._consumer.commit(ours, timeout_ms=10_000)
            except KafkaError as error:
                log.info("commit put off: %r", error)
                for partition, records in self._poll(_POLL_MS).items():
                    self._consumer.seek(partition, records[0].offset)
            else:
                return


def _in_background(handle: Callable[[list[bytes]], None], values: list[bytes]) -> Future[None]:
    """On a daemon thread, unlike an executor's: work that outlasts the grace must not hold us."""
    future: Future[None] = Future()

    def work() -> None:
        try:
            handle(values)
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True, name="job").start()
    return future
