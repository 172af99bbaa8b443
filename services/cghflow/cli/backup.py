"""`cghflow backup`"""

from pathlib import Path
from typing import Any

from cghflow.cli.operator import open_backend, with_settings
from cghflow.runtime.settings import StorageSettings


@with_settings(StorageSettings)
def command(folder: Path, options: dict[str, Any]) -> None:
    """Copy the database, inputs and results to a new folder. Safe while runs are going."""
    from cghflow.gateway.backup import backup

    print(f"Saved {backup(open_backend(options), folder)} runs in {folder}.")
