"""`cghflow prune`"""

from typing import Annotated, Any

import typer

from cghflow.cli.operator import open_backend, with_settings
from cghflow.runtime.settings import StorageSettings


@with_settings(StorageSettings)
def command(
    options: dict[str, Any],
    keep_work_days: Annotated[
        float, typer.Option(min=0, help="Keep intermediate arrays this long, for re-analyses.")
    ] = 14,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Free the artifacts that no run needs. Safe while runs are going."""
    from cghflow.gateway.retention import prune

    freed = prune(open_backend(options), keep_work_days, dry_run)
    areas = "".join(f", {size / 1e6:,.1f} MB of {area}" for area, size in freed.items() if size)
    print(f"{'Would free' if dry_run else 'Freed'} {freed.total() / 1e6:,.1f} MB{areas}.")
