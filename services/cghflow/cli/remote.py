"""The options by which a command reaches a gateway."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from cghflow.cli.options import with_options
from cghflow.pipeline.options import parse_options
lazy from cghflow.client.client import Client


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    server: Annotated[str, Meta(description="HOST:PORT of the gateway.")] = "localhost:50051"
    token: Annotated[str | None, Meta(description="If the gateway has tokens.")] = None
    tls: Annotated[bool, Meta(description="Connect with TLS.")] = False
    tls_ca: Annotated[Path | None, Meta(description="PEM authority of the gateway.")] = None


with_server = with_options(ServerSettings, into="remote", environment=True)


def connect(remote: dict[str, Any]) -> Client:
    settings = parse_options(ServerSettings, remote)
    return Client(settings.server, token=settings.token, tls=settings.tls, tls_ca=settings.tls_ca)
