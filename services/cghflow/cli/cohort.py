"""`cghflow cohort`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cghflow.cli.options import with_options
from cghflow.cli.result_folders import result_folders, save_files
from cghflow.cohort.parameters import SegParameters
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.pipeline.options import parse_options

if TYPE_CHECKING:
    from cghflow.cohort.members import Member


@with_options(SegParameters)
def command(
    inputs: Annotated[
        list[Path], typer.Argument(help="Result folders, a batch's folder, or .seg files.")
    ],
    out: Annotated[Path, typer.Option(help="Folder to write to.")],
    options: dict[str, Any],
) -> None:
    """Find the gains and losses that recur across samples."""
    from cghflow.cohort.seg_members import members_from_seg
    from cghflow.cohort.stage import summarize
    from cghflow.references.builds import installed_references

    parameters = parse_options(SegParameters, {"references": installed_references()} | options)
    members = []
    for path in _sources(inputs):
        if path.is_dir():
            members.append(_stored_member(path))
        else:
            members += members_from_seg(InputFile.at(path), parameters)
    files = summarize(members, parameters).files
    save_files(files, out)
    summary = json.loads(files["cohort.json"])
    for kind in ("note", "warning"):
        for finding in summary[f"{kind}s"]:
            typer.echo(f"{kind.capitalize()}: {finding['message']}", err=True)
    typer.echo("Samples: {samples}. Peaks: {peaks}. Arm events: {arm_events}.".format_map(summary))
    typer.echo(f"Report: {out / 'report.html'}")


def _sources(inputs: list[Path]) -> list[Path]:
    """Each result folder and file once, however often it is named."""
    found: list[Path] = []
    for path in inputs:
        if not path.is_dir():
            found.append(path)
        elif any(path.glob("result.json")) or any(path.glob("*/result.json")):
            found += result_folders(path)
        else:
            files = sorted([*path.glob("[!.]*.seg"), *path.glob("[!.]*.seg.gz")])
            found += files or result_folders(path)
    return list({path.resolve(): path for path in found}.values())


def _stored_member(folder: Path) -> "Member":
    from cghflow.cohort.members import MEMBER_FILES, member_from_result

    try:
        files = {name: (folder / name).read_bytes() for name in MEMBER_FILES}
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Analyse it again.") from error
    # Two levels tell the batches apart and keep the user's own paths out of the report.
    return member_from_result(files, "/".join(folder.resolve().parts[-2:]))
