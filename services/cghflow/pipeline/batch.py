"""A batch's folder, which any number of runs add to, from the command or from Python."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import SoftFileLease

from cghflow.model.errors import blaming
from cghflow.model.files import file_stem
from cghflow.pipeline import direct
from cghflow.pipeline.options import to_plain
from cghflow.pipeline.result import SampleResult
from cghflow.pipeline.submission import Submission
from cghflow.reporting.batch import listed_failures, write_batch_files
from cghflow.reporting.document import Document
from cghflow.reporting.folder import folder_name
from cghflow.reporting.tsv import text_cell


class Batch:
    """Without a folder, results stay in memory."""

    def __init__(self, out: str | Path | None, overwrite: bool = False) -> None:
        self.out, self._overwrite = Path(out) if out else None, overwrite
        if self.out:  # found out now, not after the analysis
            with blaming(f"Cannot write in the folder {out}", "Check --out."):
                self.out.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=self.out).close()
            listed_failures(self.out)

    def analyse(
        self, submissions: Sequence[Submission], unopened: Iterable[SampleResult], skip: bool
    ) -> Iterator[SampleResult]:
        with tempfile.TemporaryDirectory() as scratch:
            folder, stored = self.out or Path(scratch), self._stored if skip else None
            yield from self.add(chain(direct.analyse(submissions, folder, stored), unopened))

    def add(self, results: Iterable[SampleResult]) -> Iterator[SampleResult]:
        """Write each as it comes, and at the end the batch's files, also after an interruption."""
        if self.out is None:
            yield from results
            return
        failures: dict[str, str] = {}
        tried: set[str] = set()
        try:
            for result in results:
                tried.add(text_cell(result.name))
                repeated = False
                if result.ok:
                    # A file that cannot be read fails under its own name, not its samples'.
                    inputs = (file["name"] for file in result.document["provenance"]["inputs"])
                    tried.update(text_cell(n) for name in inputs for n in (name, file_stem(name)))
                    result, repeated = self._write(result, self.out)
                if result.error and not repeated:
                    failures[result.name] = result.error
                yield result
        finally:
            with SoftFileLease(self.out / ".batch.lock"):
                earlier = listed_failures(self.out).items()
                standing = {name: why for name, why in earlier if text_cell(name) not in tried}
                write_batch_files(self.out, standing | failures)

    def _write(self, result: SampleResult, out: Path) -> tuple[SampleResult, bool]:
        """With whether it was refused because the folder has that very array already."""
        folder, repeated = out / folder_name(result.name), False
        try:
            if not result.skipped:
                result.write(out, self._overwrite)
            return result, False
        except FileExistsError:
            earlier, fresh, cause = SampleResult.at(folder), result.document, ""
            if earlier.ok:
                made = fresh["provenance"]
                digests = [file["sha256"] for file in made["inputs"]]
                repeated = _is_of(earlier.document, digests, made["source_sample"])
                other = _other_choices(earlier.document, made["parameters"], fresh["sheet_columns"])
                cause = f", made with other {', '.join(other)}" if other else ""
                cause = cause if repeated else ", made from another file"
            error = f"{folder} exists{cause}. Choose another --out, or replace it with --overwrite."
        except OSError as fault:
            error = f"Cannot write {folder}: {fault.strerror}."
        return SampleResult(result.name, error=error), repeated

    def _stored(self, submission: Submission, in_file: str, name: str) -> SampleResult | None:
        """Only a result of the same array and choices can stand for the one asked for."""
        result = self.out and SampleResult.at(self.out / folder_name(name))
        if not (result and result.ok and result.name == name):
            return None
        document, parameters = result.document, to_plain(submission.parameters)
        result.skipped = _is_of(
            document, [file.sha256 for file in submission.files], in_file
        ) and not _other_choices(document, parameters, submission.sheet_columns)
        return result if result.skipped else None


def _is_of(document: Document, digests: list[str], in_file: str) -> bool:
    made = document["provenance"]
    return made["source_sample"] == in_file and all(f["sha256"] in digests for f in made["inputs"])


def _other_choices(document: Document, parameters: dict[str, Any], columns: object) -> list[str]:
    stored = document["provenance"]["parameters"].items()
    # `samples` only says which of a table's samples were analysed beside this one.
    other = [name for name, value in stored if name != "samples" and parameters.get(name) != value]
    return other + ["sheet columns"] * (document["sheet_columns"] != columns)
