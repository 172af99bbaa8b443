"""Messages to their topics, acknowledged by every in-sync replica."""

import random
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from kafka import KafkaProducer

from cghflow.runtime.kafka.connection import MAX_MESSAGE_BYTES, client_config, explained, topic_name
from cghflow.runtime.messages import DEAD_LETTERS, EVENTS, Event, Ingested, Job, Message, dumps
from cghflow.runtime.retry import persist
from cghflow.runtime.settings import KafkaSettings

_ACKNOWLEDGE_SECONDS = 60


class Publisher:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._producer: Any = None
        self._lock = threading.Lock()
        self._turns: dict[str, Iterator[int]] = defaultdict(lambda: count(random.randrange(1000)))
        self._attempt([])

    def __call__(self, messages: Sequence[Message]) -> None:
        """Blocks for as long as the brokers are away: there is nowhere else to put a message."""
        persist(lambda: self._attempt(messages), "cannot publish, trying again")

    def close(self) -> None:
        if self._producer:
            self._producer.close(timeout=5)

    def _attempt(self, messages: Sequence[Message]) -> None:
        with self._lock, explained(self._settings):
            self._producer = self._producer or KafkaProducer(
                **client_config(self._settings),
                enable_idempotence=True,
                allow_auto_create_topics=False,
                max_request_size=MAX_MESSAGE_BYTES,
                metrics_enabled=False,
            )
            try:
                self._publish(messages)
            except Exception:
                # An idempotent producer can be left in a state that refuses every later send.
                failed, self._producer = self._producer, None
                failed.close(timeout=0)
                raise

    def _publish(self, messages: Sequence[Message]) -> None:
        sent = []
        for message in messages:
            sent.append(self._send(message))
            if isinstance(message, Ingested):
                sent[-1].get(_ACKNOWLEDGE_SECONDS)
        for receipt in sent:
            receipt.get(_ACKNOWLEDGE_SECONDS)

    def _send(self, message: Message) -> Any:
        value = dumps(message)
        if isinstance(message, Event):
            # One key keeps a run's events in order.
            topic = topic_name(self._settings, EVENTS)
            return self._producer.send(topic, value, key=message.ticket.run_id.encode())
        queue = message.queue if isinstance(message, Job) else DEAD_LETTERS
        topic = topic_name(self._settings, queue)
        # Jobs are dealt in turn, since hashing loads workers unevenly when jobs are few and long.
        partitions = sorted(self._producer.partitions_for(topic))
        partition = partitions[next(self._turns[topic]) % len(partitions)]
        return self._producer.send(topic, value, partition=partition)
