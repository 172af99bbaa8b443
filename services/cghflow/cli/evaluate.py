"""`cghflow evaluate`."""

import typer

from cghflow.cli import evaluate_normalization, evaluate_segmentation

command = typer.Typer(no_args_is_help=True, help="Repeat the published comparisons of methods.")
command.command("segmentation")(evaluate_segmentation.command)
command.command("normalization")(evaluate_normalization.command)
