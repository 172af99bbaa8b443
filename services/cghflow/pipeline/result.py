"""A sample's result as the Python API gives it, by direct call or from a server."""

import json
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cghflow.model.errors import InputError
from cghflow.reporting.folder import folder_name, write_folder

if TYPE_CHECKING:
    import pandas as pd

_TEXT_COLUMNS = (
    *("probe", "gene", "ID", "chromosome", "chrom", "call", "role", "cytoband"),
    *("cancer_genes", "driver_genes", "genes", "tracks", "methods"),
)


class SampleResult:
    """The files of one result folder. Reading any of a failed sample raises its error."""

    def __init__(
        self, name: str, files: Mapping[str, bytes] | None = None, error: str | None = None
    ) -> None:
        self.name = name
        self.error = error
        self.folder: Path | None = None
        """Where `write` put it."""
        self._files = files

    @property
    def ok(self) -> bool:
        return self._files is not None

    @property
    def files(self) -> Mapping[str, bytes]:
        if self._files is None:
            raise InputError(f"{self.name} has no result: {self.error}")
        return self._files

    @property
    def document(self) -> dict[str, Any]:
        """result.json"""
        return dict(json.loads(self.files["result.json"]))

    @property
    def summary(self) -> dict[str, Any]:
        return dict(self.document["summary"])

    @property
    def calls(self) -> "pd.DataFrame":
        return self.table("calls.tsv")

    @property
    def segments(self) -> "pd.DataFrame":
        table = self.table("segments.seg").drop(columns="ID")
        return table.set_axis(["chromosome", "start", "end", "probes", "mean"], axis=1)

    @property
    def probes(self) -> "pd.DataFrame":
        return self.table("probes.tsv")

    @property
    def genes(self) -> "pd.DataFrame":
        return self.table("genes.tsv")

    def table(self, path: str) -> "pd.DataFrame":
        """Any of the tables, such as `methods/cbs/calls.tsv`."""
        import pandas as pd

        table = pd.read_csv(
            BytesIO(self.files[path]),
            sep="\t",
            dtype=dict.fromkeys(_TEXT_COLUMNS, str),
            keep_default_na=False,
            na_values=[""],
        )
        return table.fillna(dict.fromkeys(_TEXT_COLUMNS, ""))

    def write(self, out: str | Path) -> Path:
        """Write `out/<sample>/` atomically, never over another. Later reads come from there."""
        folder = Path(out) / folder_name(self.name)
        write_folder(self.files, folder)
        self.folder, self._files = folder, _FolderFiles(folder, tuple(self.files))
        return folder

    def __repr__(self) -> str:
        if not self.ok:
            return f"<SampleResult {self.name!r} failed: {self.error}>"
        summary = self.summary
        return f"<SampleResult {self.name!r}: {summary['calls']} calls, QC {summary['qc_verdict']}>"


class _FolderFiles(Mapping[str, bytes]):
    def __init__(self, folder: Path, paths: tuple[str, ...]) -> None:
        self._folder, self._paths = folder, paths

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        return (self._folder / path).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def collect(results: Iterable[SampleResult], out: str | Path | None) -> list[SampleResult]:
    """Write each to `out` if that is given. Raises InputError if no sample has a result."""
    collected = []
    for result in results:
        if out and result.ok:
            result.write(out)
        collected.append(result)
    if not any(result.ok for result in collected):
        raise InputError("\n".join(str(result.error) for result in collected) or "No sample found.")
    return collected
