"""A connection to the gateway."""

from pathlib import Path

import grpc

from cghflow.model.errors import blaming

_OPTIONS = [
    # A run of thousands of samples is one message.
    ("grpc.max_receive_message_length", 256 << 20),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
]


def open_channel(address: str, authority: Path | None = None, tls: bool = False) -> grpc.Channel:
    """With `tls` alone, the server's certificate is checked against the usual authorities."""
    if not (tls or authority):
        return grpc.insecure_channel(address, _OPTIONS)
    with blaming(authority, "Check the path."):
        roots = authority.read_bytes() if authority else None
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), _OPTIONS)
