"""What the commands that work on a server's own storage share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cghflow.cli.options import Command, with_options
from cghflow.gateway.settings import GatewaySettings
from cghflow.model.errors import InputError
from cghflow.pipeline.options import parse_options

if TYPE_CHECKING:
    from cghflow.gateway.backend import Backend


def with_settings(kind: type) -> Callable[[Command], Command]:
    return with_options(kind, environment=True)


def open_backend(options: dict[str, Any], create: bool = False) -> "Backend":
    from cghflow.gateway.backend import Backend

    settings = parse_options(GatewaySettings, options)
    # With a new, empty database, every artifact in the store would look unreferenced.
    if not (create or settings.database_url or (settings.data_dir / "runs.db").exists()):
        raise InputError(f"{settings.data_dir} holds no server's data. Give --data-dir.")
    return Backend(settings)
