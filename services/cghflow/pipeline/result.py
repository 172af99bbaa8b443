"""Results as the Python API gives them: by direct call, from a server or from a folder."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, Self

lazy import pandas as pd
lazy from matplotlib.figure import Figure

from cghflow.model.errors import InputError
from cghflow.reporting.document import Document, read_document
from cghflow.reporting.folder import FolderFiles, folder_name, write_folder
from cghflow.reporting.parameters import View
lazy from cghflow.reporting.figures.views import draw, picture
lazy from cghflow.reporting.page.render import render

_TEXT_COLUMNS = (
    *("probe", "gene", "ID", "chromosome", "chrom", "call", "role", "cytoband"),
    *("cancer_genes", "driver_genes", "genes", "tracks", "methods"),
    *("sample", "sample_names", "arm", "name", "group", "group_1", "group_2"),
)


class SampleResult:
    """The files of one result folder. Reading any of a failed sample raises its error."""

    def __init__(
        self, name: str, files: Mapping[str, bytes] | None = None, error: str | None = None
    ) -> None:
        self.name = name
        self.error = error
        self.folder: Path | None = None
        """Where it is stored."""
        self.skipped = False
        """An earlier run made it, and this one left it as it was."""
        self._files = files

    @classmethod
    def at(cls, folder: Path) -> Self:
        """A folder that cannot be read gives a failed result."""
        files = FolderFiles(folder)
        try:
            result = cls(read_document(files, folder)["summary"]["sample"], files)
        except InputError as error:
            result = cls(folder.name, error=str(error))
        result.folder = folder
        return result

    @property
    def ok(self) -> bool:
        return self._files is not None

    @property
    def files(self) -> Mapping[str, bytes]:
        if self._files is None:
            raise InputError(f"{self.name} has no result: {self.error}")
        return self._files

    @property
    def document(self) -> Document:
        """result.json"""
        return read_document(self.files, self.folder or self.name)

    @property
    def summary(self) -> dict[str, Any]:
        return self.document["summary"]

    @property
    def calls(self) -> pd.DataFrame:
        return self.table("calls.tsv")

    @property
    def copy_numbers(self) -> pd.DataFrame:
        if "copy_numbers.tsv" not in self.files:
            raise InputError(f"{self.name} is older than copy_numbers.tsv. Analyse it again.")
        return self.table("copy_numbers.tsv")

    @property
    def segments(self) -> pd.DataFrame:
        table = self.table("segments.seg").drop(columns="ID")
        return table.set_axis(["chromosome", "start", "end", "probes", "mean"], axis=1)

    @property
    def probes(self) -> pd.DataFrame:
        return self.table("probes.tsv")

    @property
    def genes(self) -> pd.DataFrame:
        return self.table("genes.tsv")

    def table(self, path: str) -> pd.DataFrame:
        """Any of the tables, such as `methods/cbs/calls.tsv`."""
        return _frame(self.files[path])

    def plot(self, view: View = "genome", region: str | None = None) -> Figure:
        """A matplotlib figure of any view that `cghflow plot` draws."""
        return draw(self.files, self.folder or self.name, view, region)

    def write(self, out: str | Path, overwrite: bool = False) -> Path:
        """Write `out/<sample>/` atomically. Later reads come from there."""
        folder = Path(out) / folder_name(self.name)
        write_folder(self.files, folder, overwrite)
        self.folder, self._files = folder, FolderFiles(folder)
        return folder

    def _repr_html_(self) -> str | None:
        if not self.ok:
            return None

        genome = picture(self.plot(), "png", 100)
        return render("notebook.html", result=self.document, genome=genome).decode()

    def __repr__(self) -> str:
        if not self.ok:
            return f"<SampleResult {self.name!r} failed: {self.error}>"
        summary = self.summary
        return f"<SampleResult {self.name!r}: {summary['calls']} calls, QC {summary['qc_verdict']}>"


class CohortResult(dict[str, bytes]):
    """The files of `cghflow cohort`, by name."""

    def table(self, path: str) -> pd.DataFrame:
        """Any of the tables, such as `peaks.tsv`."""
        return _frame(self[path])

    def __repr__(self) -> str:
        return f"<CohortResult: {', '.join(self)}>"


def _frame(content: bytes) -> pd.DataFrame:
    text = dict.fromkeys(_TEXT_COLUMNS, str)
    table = pd.read_csv(
        BytesIO(content), sep="\t", dtype=text, keep_default_na=False, na_values=[""]
    )
    return table.fillna(dict.fromkeys(_TEXT_COLUMNS, ""))


def collect(results: Iterable[SampleResult]) -> list[SampleResult]:
    """Raises InputError if no sample has a result."""
    collected = list(results)
    if not any(result.ok for result in collected):
        raise InputError("\n".join(str(result.error) for result in collected) or "No sample found.")
    return collected
