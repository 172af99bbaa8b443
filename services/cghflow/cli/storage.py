"""`cghflow prune`, `backup` and `restore`, which work on a server's own storage."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.options import with_settings
from cghflow.gateway.settings import GatewaySettings
from cghflow.model.errors import InputError
from cghflow.pipeline.options import parse_options
from cghflow.runtime.settings import StorageSettings
lazy from cghflow.gateway import backup as backups
lazy from cghflow.gateway import retention
lazy from cghflow.gateway.backend import Backend


def open_backend(options: dict[str, Any], create: bool = False) -> Backend:
    settings = parse_options(GatewaySettings, options)
    # With a new, empty database, every artifact in the store would look unreferenced.
    if not (create or settings.database_url or (settings.data_dir / "runs.db").exists()):
        raise InputError(f"{settings.data_dir} holds no server's data. Give --data-dir.")
    return Backend(settings)


@with_settings(StorageSettings)
def prune(
    options: dict[str, Any],
    keep_work_days: Annotated[
        float, typer.Option(min=0, help="Keep intermediate arrays this long, for re-analyses.")
    ] = 14,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Free the artifacts that no run needs. Safe while runs are going."""
    freed = retention.prune(open_backend(options), keep_work_days, dry_run)
    areas = "".join(f", {size / 1e6:,.1f} MB of {area}" for area, size in freed.items() if size)
    print(f"{'Would free' if dry_run else 'Freed'} {freed.total() / 1e6:,.1f} MB{areas}.")


@with_settings(StorageSettings)
def backup(folder: Path, options: dict[str, Any]) -> None:
    """Copy the database, inputs and results to a new folder. Safe while runs are going."""
    print(f"Saved {backups.backup(open_backend(options), folder)} runs in {folder}.")


@with_settings(StorageSettings)
def restore(folder: Path, options: dict[str, Any]) -> None:
    """Load a backup into an empty database and store."""
    print(f"Restored {backups.restore(folder, open_backend(options, create=True))} runs.")
