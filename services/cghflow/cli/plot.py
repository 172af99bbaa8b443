"""`cghflow plot`."""

from pathlib import Path
from typing import Annotated

import typer

from cghflow.model.errors import InputError, blaming
from cghflow.reporting.folder import FolderFiles, is_result
from cghflow.reporting.parameters import View
lazy from cghflow.reporting.figures.views import draw, picture


def command(
    result: Annotated[Path, typer.Argument(help="The result folder of one sample.")],
    out: Annotated[Path, typer.Option(help="File to write: .png, .svg or .pdf.")],
    view: Annotated[View, typer.Option(help="What to draw.")] = "genome",
    region: Annotated[
        str | None,
        typer.Option(help="Zoom the genome or methods view: 7, 7:50000000-60000000, 7p11.2, EGFR."),
    ] = None,
    dpi: Annotated[int, typer.Option(min=50, max=600, help="Dots per inch.")] = 200,
) -> None:
    """Draw a view of a stored result as PNG, SVG or PDF."""
    if not is_result(result):
        raise InputError(f"{result} is no result folder. Give that of one sample.")
    content = picture(
        draw(FolderFiles(result), result, view, region), out.suffix.lower().lstrip("."), dpi
    )
    with blaming(f"Cannot write {out}", "Check --out."):
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(content)
    typer.echo(f"Wrote {out}")
