"""What every Kafka client of ours shares."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grpc import StatusCode
from kafka.errors import KafkaError

from cghflow.model.errors import ServerError
from cghflow.runtime.settings import KafkaSettings

# The event that lists a table's samples is the largest message.
MAX_MESSAGE_BYTES = 32 << 20


def topic_name(settings: KafkaSettings, queue: str) -> str:
    """Also the name of the topic's consumer group."""
    return f"{settings.kafka_prefix}.{queue}"


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """For a start: later, the clients wait for the brokers to come back."""
    try:
        yield
    except KafkaError as error:
        message = f"Cannot use Kafka at {settings.kafka_brokers}: {error}"
        raise ServerError(StatusCode.UNAVAILABLE, message) from error


def client_config(settings: KafkaSettings) -> dict[str, Any]:
    config: dict[str, Any] = {
        "bootstrap_servers": [broker.strip() for broker in settings.kafka_brokers.split(",")],
        "bootstrap_timeout_ms": 10_000,
        "reconnect_backoff_max_ms": 2000,
        "security_protocol": "PLAINTEXT",
    }
    if settings.kafka_tls or settings.kafka_ca or settings.kafka_certificate:
        context = ssl.create_default_context(cafile=settings.kafka_ca)
        if settings.kafka_certificate:
            context.load_cert_chain(settings.kafka_certificate, settings.kafka_key)
        config |= {"security_protocol": "SSL", "ssl_context": context}
    if settings.kafka_sasl_mechanism:
        config |= {
            "security_protocol": f"SASL_{config['security_protocol']}",
            "sasl_mechanism": settings.kafka_sasl_mechanism.upper(),
            "sasl_plain_username": settings.kafka_username,
            "sasl_plain_password": settings.kafka_password,
        }
    return config
