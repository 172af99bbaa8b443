"""`cghflow simulate`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.options import with_options
from cghflow.evaluation.simulator.parameters import SimulationParameters
from cghflow.pipeline.options import parse_options
lazy from cghflow.evaluation.simulator.batch import write_batch


@with_options(SimulationParameters)
def command(
    out: Annotated[Path, typer.Option(help="Folder for the arrays; their truth goes in truth/.")],
    options: dict[str, Any],
) -> None:
    """Simulate arrays with known copy number, as files that `cghflow run` reads."""
    parameters = parse_options(SimulationParameters, options)
    paths = write_batch(out, parameters)
    arrays = f"{len(paths)} array{'s' * (len(paths) > 1)}"
    build = "" if parameters.format == "agilent" else f" --genome {shlex.quote(parameters.genome)}"
    print(f"Wrote {arrays} of {parameters.probes:,} probes to {out}; the truth is in truth/.")
    print(f"Next: cghflow run {shlex.quote(str(out))}/*{paths[0].suffix}{build} --out results")
