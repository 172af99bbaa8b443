"""`cghflow panel` and `quantile-target`, which make a side input from arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.analysis import Inputs
from cghflow.cli.options import with_options
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.model.errors import InputError
from cghflow.normalization.parameters import NormalizationParameters
lazy from cghflow.model import codec
lazy from cghflow.model.raw import RawSample, Unreadable
lazy from cghflow.normalization.panel import build_panel
lazy from cghflow.pipeline.direct import centred_sample, read_samples
lazy from cghflow.pipeline.parameters import Parameters
lazy from cghflow.pipeline.stages import encoded_quantile_target
lazy from cghflow.sheets.local import plan

OutFile = Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")]


@dataclass(frozen=True, kw_only=True)
class ReadingParameters(NormalizationParameters, IngestionParameters):
    pass


def read_all(
    inputs: list[Path] | None, options: dict[str, Any], out: Path
) -> Iterator[tuple[RawSample, Parameters]]:
    """Stops at the first bad file: a side input that lacks an array in silence would mislead."""
    if out.exists():
        raise InputError(f"{out} exists. Name a new file with --out.")
    submissions, unopened = plan(inputs or (), options)
    if unopened:
        raise InputError(unopened[0].error)
    for found in read_samples(submissions):
        if isinstance(found, Unreadable):
            raise InputError(found.message)
        yield found, submissions[0].parameters


@with_options(ReadingParameters)
def panel(inputs: Inputs = None, *, out: OutFile, options: dict[str, Any]) -> None:
    """Make a panel of normal arrays, for --normal-panel and --controls."""
    panel = build_panel(centred_sample(*each) for each in read_all(inputs, options, out))
    out.write_bytes(codec.encode(panel))
    print(f"{out}: {len(panel.samples)} arrays, {panel.position.size:,} probes")


@with_options(IngestionParameters)
def quantile_target(inputs: Inputs = None, *, out: OutFile, options: dict[str, Any]) -> None:
    """Save the reference channels' mean distribution, for --quantile-target."""
    out.write_bytes(encoded_quantile_target(raw for raw, _ in read_all(inputs, options, out)))
    print(out)
