"""What every Kafka client of ours shares."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grpc import StatusCode
from kafka import errors

from cghflow.model.errors import InputError, ServerError
from cghflow.runtime.rpc.access import TooLarge
from cghflow.runtime.settings import KafkaSettings

# The event that lists a table's samples is the largest message.
MAX_MESSAGE_BYTES = 32 << 20
_LASTING = (
    *(errors.AuthorizationError, errors.SaslAuthenticationFailedError, errors.InvalidTopicError),
    *(errors.UnsupportedSaslMechanismError, errors.KafkaConfigurationError),
    *(ssl.SSLError, FileNotFoundError),  # of the certificates
)


def topic_name(settings: KafkaSettings, queue: str) -> str:
    """Also the name of the topic's consumer group."""
    return f"{settings.kafka_prefix}.{queue}"


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """Says what went wrong, and whether that may pass. Some of the client's errors are not
    retriable and yet pass with a new connection, so it is the lasting ones that are listed."""
    try:
        yield
    except InputError, ServerError:
        raise
    except (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError) as error:
        raise TooLarge(
            "A message is larger than Kafka takes. Send fewer samples at once."
        ) from error
    except Exception as error:
        code = (
            StatusCode.FAILED_PRECONDITION
            if isinstance(error, _LASTING)
            else StatusCode.UNAVAILABLE
        )
        raise ServerError(code, f"Cannot use Kafka at {settings.kafka_brokers}: {error}") from error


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
