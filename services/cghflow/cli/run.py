"""`cghflow run`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.analysis import Inputs, OverwriteOption, SheetOption, show
from cghflow.cli.compiling import announce_compiling
from cghflow.cli.options import with_options
from cghflow.pipeline.parameters import Parameters
lazy from cghflow.pipeline.batch import Batch
lazy from cghflow.sheets.local import plan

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
    skip_existing: Annotated[
        bool,
        typer.Option(
            "--skip-existing", help="Keep a sample's result if its file and options are the same."
        ),
    ] = False,
    options: dict[str, Any],
) -> None:
    """Analyse array files here, with no server."""
    submissions, unopened = plan(inputs or (), options, sample_sheet, protocol_dir)
    results = Batch(out, overwrite).analyse(submissions, unopened, skip_existing)
    announce_compiling()
    show(results, out, len(submissions) + len(unopened))
