"""What the driver knows of a sample and the stages do not."""

from typing import Any

from msgspec import Struct


class Record(Struct, frozen=True, kw_only=True):
    """Provenance for `result.json`."""

    sample: str
    """The name to use in every output: from the sample sheet, else the file."""
    created: str
    """ISO 8601, UTC."""
    parameters: dict[str, Any]
    """All of them, defaults included; enough to repeat the analysis."""
    run_id: str | None = None
    sheet_columns: dict[str, str] = {}
    """The sample sheet's columns that mean nothing to cghflow, unchanged."""


class ResultFiles(Struct, frozen=True):
    """The content of a result folder, by relative path."""

    files: dict[str, bytes]
