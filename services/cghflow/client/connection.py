"""Calls to the gateway with a token, a deadline and patience while it is away."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc

from cghflow.model.errors import InputError, ServerError
from cghflow.runtime.retry import persist
from cghflow.runtime.rpc.channel import open_channel
from cghflow.v1.gateway_pb2_grpc import GatewayServiceStub

CALL_SECONDS = 60
TRANSFER_SECONDS = 3600
_FIRST_CONTACT_SECONDS = 3


class Connection:
    def __init__(
        self, address: str, token: str | None, tls: bool, tls_ca: str | Path | None, patience: float
    ) -> None:
        self._address, self._patience = address, patience
        self._channel = open_channel(address, Path(tls_ca) if tls_ca else None, tls)
        self._stub = GatewayServiceStub(self._channel)
        token = token or os.environ.get("CGHFLOW_TOKEN")
        if token and not (token.isascii() and token.strip().isprintable()):
            raise InputError("The token holds characters that no token has. Copy it again.")
        self._metadata = [("authorization", f"Bearer {token.strip()}")] if token else []
        self._reached = False

    def close(self) -> None:
        self._channel.close()

    def start(self, method: str, request: Any, seconds: float) -> Any:
        """One try; use it within `persist`."""
        return getattr(self._stub, method)(request, timeout=seconds, metadata=self._metadata)

    def call(self, method: str, request: Any) -> Any:
        return self.persist(lambda: self.start(method, request, CALL_SECONDS))

    def persist[T](self, attempt: Callable[[], T]) -> T:
        """Repeats `attempt` while the gateway is away. A mistyped address fails soon."""
        seconds = self._patience if self._reached else _FIRST_CONTACT_SECONDS
        return persist(lambda: self._translated(attempt), seconds=seconds)

    def _translated[T](self, attempt: Callable[[], T]) -> T:
        try:
            answer = attempt()
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
            if code == grpc.StatusCode.INVALID_ARGUMENT:
                raise InputError(details) from None
            if code == grpc.StatusCode.UNAVAILABLE:
                details = f"Cannot reach {self._address}: {details}"
            raise ServerError(code, details) from None
        self._reached = True
        return answer
