"""`cghflow reproduce`"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.remote import connect, with_server
from cghflow.model.errors import InputError, printable
from cghflow.model.files import InputFile
lazy from cghflow.pipeline.reproduction import Reproduction, reproduce
lazy from cghflow.pipeline.result import SampleResult
lazy from cghflow.references.builds import reference_folder


@with_server
def command(
    result: Annotated[str, typer.Argument(help="A sample's result folder, or a server's run id.")],
    remote: dict[str, Any],
    places: Annotated[
        list[Path] | None,
        typer.Argument(
            help="For a folder: its inputs, or folders that hold them. Default: here.",
            metavar="[INPUT...]",
        ),
    ] = None,
) -> None:
    """Repeat an analysis from its record, and say whether the result is the same."""
    if Path(result).is_dir():
        outcomes = [_of_folder(Path(result), places or [Path()])]
    elif re.fullmatch("[0-9a-f]{20}", result):
        outcomes = list(_of_run(result, remote))
    else:
        raise InputError(f"{result} is neither a folder nor a run id.")
    for outcome in outcomes:
        line = f"matches in all {len(outcome.compared)} tables."
        if outcome.differing:
            line = f"DIFFERS in {', '.join(outcome.differing)}."
            line += "".join(f" The analysis has been revised: {why}." for why in outcome.revisions)
        if outcome.changed_versions:
            line += f" Changed since: {'; '.join(outcome.changed_versions)}."
        print(printable(f"{outcome.sample}: {line}"))
    if any(outcome.differing for outcome in outcomes):
        raise typer.Exit(1)


def _of_folder(folder: Path, places: list[Path]) -> Reproduction:
    folders = [p for p in (*places, folder.resolve().parent, reference_folder()) if p.is_dir()]
    candidates = [place for place in places if place.is_file()]

    def find(wanted: InputFile) -> InputFile:
        alike = (p for each in folders for p in each.iterdir() if p.name.endswith(wanted.name))
        for path in (*candidates, *filter(Path.is_file, alike)):
            if InputFile.at(path).sha256 == wanted.sha256:
                return InputFile(wanted.name, wanted.sha256, path)
        raise InputError(
            f"The record names {wanted.name} with the sha256 {wanted.sha256}, and no such file "
            "was found. Give it, or its folder, after the result."
        )

    return reproduce(SampleResult.at(folder), find)


def _of_run(run_id: str, remote: dict[str, Any]) -> Iterator[Reproduction]:
    with connect(remote) as client, tempfile.TemporaryDirectory() as scratch:
        copies: dict[str, Path] = {}

        def find(wanted: InputFile) -> InputFile:
            if wanted.sha256 not in copies:
                copies[wanted.sha256] = Path(scratch, str(len(copies)))
                copies[wanted.sha256].write_bytes(client.input(run_id, wanted.sha256))
            return InputFile(wanted.name, wanted.sha256, copies[wanted.sha256])

        analysed = (result for result in client.results(client.get(run_id)) if result.ok)
        yield from (reproduce(result, find) for result in analysed)
        if not copies:
            raise InputError(f"Run {run_id} has no result to reproduce.")
