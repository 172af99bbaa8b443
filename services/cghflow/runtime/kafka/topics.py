"""Creating the topics, and reading how far behind their groups are."""

import threading
from collections.abc import Sequence
from contextlib import closing

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import KafkaError, TopicAlreadyExistsError, for_code

from cghflow.model.errors import InputError
from cghflow.runtime.kafka.connection import MAX_MESSAGE_BYTES, client_config, topic_name
from cghflow.runtime.messages import DEAD_LETTERS, EVENTS, QUEUES
from cghflow.runtime.settings import KafkaSettings

# A job that waits longer than this for a worker is dropped by the broker.
_RETENTION_MS = 90 * 24 * 3600 * 1000


def create_topics(settings: KafkaSettings, partitions: int, replicas: int | None) -> list[str]:
    """Create the missing topics and return their names. Existing ones are left as they are."""
    with closing(KafkaAdminClient(**client_config(settings))) as admin:
        replicas = replicas or min(3, len(admin.describe_cluster()["brokers"]))
        configs = {
            "max.message.bytes": str(MAX_MESSAGE_BYTES),
            "min.insync.replicas": str(min(2, replicas)),
            "retention.ms": str(_RETENTION_MS),
        }
        wanted = {
            topic_name(settings, queue): {
                "num_partitions": 1 if queue == DEAD_LETTERS else partitions,
                "replication_factor": replicas,
                "configs": configs,
            }
            for queue in (*QUEUES, EVENTS, DEAD_LETTERS)
        }
        created = []
        for topic in admin.create_topics(wanted, raise_errors=False)["topics"]:
            if topic["error_code"] == 0:
                created.append(topic["name"])
            elif for_code(topic["error_code"]) is not TopicAlreadyExistsError:
                raise InputError(f"Kafka refused {topic['name']}: {topic['error_message']}")
        admin.wait_for_topics(list(wanted), timeout_ms=60_000)
        return sorted(created)


class Lag:
    """From the brokers' offsets, so it is known even when no worker is alive."""

    def __init__(self, settings: KafkaSettings, queues: Sequence[str]) -> None:
        self._settings = settings
        self._topics = {topic_name(settings, queue): queue for queue in queues}
        self._admin: KafkaAdminClient | None = None
        self._lock = threading.Lock()

    def __call__(self) -> dict[str, float]:
        with self._lock:
            self._admin = self._admin or KafkaAdminClient(
                **client_config(self._settings), request_timeout_ms=5000
            )
            try:
                return self._read(self._admin)
            except KafkaError:
                self._admin.close()
                self._admin = None
                raise

    def _read(self, admin: KafkaAdminClient) -> dict[str, float]:
        partitions = [
            TopicPartition(topic["name"], partition["partition_index"])
            for topic in admin.describe_topics(list(self._topics))
            for partition in topic["partitions"]
        ]
        first = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.EARLIEST))
        last = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
        committed = admin.list_group_offsets(list(self._topics))
        lag = dict.fromkeys(self._topics.values(), 0.0)
        for partition in partitions:
            done = committed[partition.topic].get(partition)
            position = max(first[partition].offset, done.offset if done else 0)
            lag[self._topics[partition.topic]] += max(0, last[partition].offset - position)
        return lag
