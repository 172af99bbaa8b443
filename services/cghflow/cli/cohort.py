"""`cghflow cohort`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.options import with_options
from cghflow.cohort.parameters import SegParameters
lazy from cghflow.api.batches import cohort


@with_options(SegParameters)
def command(
    inputs: Annotated[
        list[Path], typer.Argument(help="Result folders, a batch's folder, or .seg files.")
    ],
    out: Annotated[Path, typer.Option(help="Folder to write to.")],
    options: dict[str, Any],
) -> None:
    """Find the gains and losses that recur across samples."""
    files = cohort(inputs, out=out, **options)
    summary = json.loads(files["cohort.json"])
    for kind in ("note", "warning"):
        for finding in summary[f"{kind}s"]:
            typer.echo(f"{kind.capitalize()}: {finding['message']}", err=True)
    typer.echo("Samples: {samples}. Peaks: {peaks}. Arm events: {arm_events}.".format_map(summary))
    typer.echo(f"Report: {out / 'report.html'}")
