"""What `run` and `submit` share: their arguments, and results going to the screen."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
lazy from rich import progress
lazy from rich.console import Console

from cghflow.model.errors import printable
lazy from cghflow.pipeline.result import SampleResult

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


def show(results: Iterable[SampleResult], out: Path | None, expected: int) -> None:
    """End with one line per sample, and exit 1 if any failed."""
    outcomes = [(result.ok, _line(result)) for result in _with_progress(results, expected)]
    print("\n".join(printable(line) for _, line in outcomes), flush=True)
    if out:
        print(f"All samples: {out / 'index.html'}", file=sys.stderr)
    if not all(ok for ok, _ in outcomes):
        raise typer.Exit(1)


def _with_progress(results: Iterable[SampleResult], expected: int) -> Iterator[SampleResult]:
    """A table may hold more samples than the inputs that were counted."""
    if not sys.stderr.isatty():
        for done, result in enumerate(results, 1):
            print(f"Done {done} of {max(done, expected)}", file=sys.stderr, flush=True)
            yield result
        return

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


def _line(result: SampleResult) -> str:
    if not result.ok:
        return f"{result.name}: FAILED. {result.error}"
    document = result.document
    summary = document["summary"]
    parts = [
        f"QC {summary['qc_verdict']}",
        f"{summary['calls']} call{'s' * (summary['calls'] != 1)}",
    ]
    if found := summary.get("top_findings"):
        parts[-1] += f" ({', '.join(found.split('; ')[:5])})"
    if summary.get("purity"):
        parts.append(f"purity {summary['purity']}, ploidy {summary['ploidy']}")
    if summary["test_dye"]:
        parts.append(f"test dye {summary['test_dye']} ({summary['test_dye_source']})")
    if not summary["genome"]:
        parts.append("no genes without --genome")
    if codes := dict.fromkeys(w["code"] for w in document["warnings"] if w["code"] != "no_genome"):
        parts.append(f"warnings: {', '.join(codes)}")
    if refusals := result.files.get("exports/not_written.txt"):
        parts.append(" ".join(refusals.decode().splitlines()))
    if result.skipped:
        parts.append("skipped, as it exists")
    report = f" -> {result.folder / 'report.html'}" if result.folder else ""
    return f"{result.name}: {'; '.join(parts)}{report}"
