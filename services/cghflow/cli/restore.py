"""`cghflow restore`"""

from pathlib import Path
from typing import Any

from cghflow.cli.operator import open_backend, with_settings
from cghflow.runtime.settings import StorageSettings


@with_settings(StorageSettings)
def command(folder: Path, options: dict[str, Any]) -> None:
    """Load a backup into an empty database and store."""
    from cghflow.gateway.backup import restore

    print(f"Restored {restore(folder, open_backend(options, create=True))} runs.")
