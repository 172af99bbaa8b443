"""`cghflow run`"""

from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.analysis import Inputs, OverwriteOption, SheetOption, deliver, prepare_folder
from cghflow.cli.compiling import announce_compiling
from cghflow.cli.options import with_options
from cghflow.pipeline.parameters import Parameters

ProtocolDirOption = Annotated[
    Path | None, typer.Option(help="Folder of further protocols.", envvar="CGHFLOW_PROTOCOL_DIR")
]


@with_options(Parameters)
def command(
    inputs: Inputs = None,
    *,
    out: Annotated[Path, typer.Option(help="Gets a folder per sample.", metavar="DIR")],
    sample_sheet: SheetOption = None,
    protocol_dir: ProtocolDirOption = None,
    overwrite: OverwriteOption = False,
    options: dict[str, Any],
) -> None:
    """Analyse array files here, with no server."""
    from cghflow.pipeline.direct import analyse
    from cghflow.sheets.local import plan

    submissions, unopened = plan(inputs or (), options, sample_sheet, protocol_dir)
    prepare_folder(out)
    announce_compiling()
    results = chain(analyse(submissions, out), unopened)
    deliver(results, out, overwrite, len(submissions) + len(unopened))
