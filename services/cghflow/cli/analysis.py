"""What `run` and `submit` share: their arguments, and results going to a folder and the screen."""

import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cghflow.cli.result_folders import batch_folders
from cghflow.model.errors import InputError
from cghflow.reporting.folder import folder_name, write_file

if TYPE_CHECKING:
    from cghflow.pipeline.result import SampleResult

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(help="Array files, or folders of them.", metavar="INPUT...", show_default=False),
]
SheetOption = Annotated[
    Path | None,
    typer.Option(help="CSV, TSV or xlsx with a row per array; INPUT may then be left out."),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace a sample's earlier result in the folder.")
]


def printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def prepare_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()  # found out now, not after the analysis
    except OSError as error:
        raise InputError(f"Cannot write in the folder {out}: {error.strerror}.") from error


def deliver(
    results: Iterable["SampleResult"], out: Path | None, overwrite: bool, expected: int
) -> None:
    """Write each result as it comes, end with one line per sample, and exit 1 if any failed."""
    lines, failures = [], []
    for result in _with_progress(results, expected):
        error = result.error or (_write(result, out, overwrite) if out else None)
        if error:
            failures.append((result.name, error))
        lines.append(f"{result.name}: FAILED. {error}" if error else _line(result))
    try:
        print("\n".join(map(printable, lines)), flush=True)
    finally:  # also if the output's reader has left, as `head` does
        if out:
            _write_index(out, failures, len(lines))
    if failures:
        raise typer.Exit(1)


def _with_progress(results: Iterable["SampleResult"], expected: int) -> Iterator["SampleResult"]:
    """A table may hold more samples than the inputs that were counted."""
    if not sys.stderr.isatty():
        for done, result in enumerate(results, 1):
            print(f"Done {done} of {max(done, expected)}", file=sys.stderr, flush=True)
            yield result
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        "Analysing",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=expected)
        for done, result in enumerate(results, 1):
            bar.update(task, completed=done, total=max(done, expected))
            yield result


def _write(result: "SampleResult", out: Path, overwrite: bool) -> str | None:
    folder = out / folder_name(result.name)
    try:
        if overwrite and (folder / "result.json").is_file():
            with _set_aside(folder):
                result.write(out)
        else:
            result.write(out)
    except FileExistsError:
        return f"{folder} exists. Choose another --out, or replace a result with --overwrite."
    except OSError as error:
        return f"Cannot write {folder}: {error.strerror}."
    return None


@contextmanager
def _set_aside(folder: Path) -> Iterator[None]:
    """The earlier result goes only once the new one is in its place."""
    aside = folder.rename(folder.with_name(f".replaced-{uuid.uuid4().hex}"))
    try:
        yield
    except BaseException:
        aside.rename(folder)
        raise
    shutil.rmtree(aside)


def _line(result: "SampleResult") -> str:
    document = result.document
    summary = document["summary"]
    parts = [
        f"QC {summary['qc_verdict']}",
        f"{summary['calls']} call{'s' * (summary['calls'] != 1)}",
    ]
    if genes := summary["top_driver_genes"]:
        parts[-1] += f" ({', '.join(genes.split(',')[:4])})"
    if summary["test_dye"]:
        parts.append(f"test dye {summary['test_dye']} ({summary['test_dye_source']})")
    if not summary["genome"]:
        parts.append("no genes without --genome")
    if codes := dict.fromkeys(w["code"] for w in document["warnings"] if w["code"] != "no_genome"):
        parts.append(f"warnings: {', '.join(codes)}")
    if refusals := result.files.get("exports/not_written.txt"):
        parts.append(" ".join(refusals.decode().splitlines()))
    report = f" -> {result.folder / 'report.html'}" if result.folder else ""
    return f"{result.name}: {'; '.join(parts)}{report}"


def _write_index(out: Path, failures: list[tuple[str, str]], samples: int) -> None:
    """Of all the results in the folder, so that a later run hides no earlier one."""
    folders = batch_folders(out)
    if max(samples, len(folders)) < 2 and not (out / "samples.tsv").exists():
        return
    from cghflow.reporting.batch import Failed, Finished, batch_files

    entries: list[Finished | Failed] = []
    for folder in folders:
        try:
            files = {name: (folder / name).read_bytes() for name in ("result.json", "segments.seg")}
            entries.append(Finished.of(folder.name, files))
        except (OSError, ValueError, LookupError, TypeError):
            entries.append(Failed(folder.name, "This folder holds no whole result."))
    for name, content in batch_files([*entries, *(Failed(*each) for each in failures)]).items():
        write_file(content, out / name)
    print(f"All samples: {out / 'index.html'}", file=sys.stderr)
