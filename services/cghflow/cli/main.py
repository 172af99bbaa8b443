"""The entry point. Commands import the science when they run, which keeps help quick."""

import sys
from importlib import import_module

import typer

from cghflow.model.errors import InputError

# Each module has `command`: a function, or a Typer of subcommands.
COMMANDS = (
    "run",
    "inspect",
    "methods",
    "plot",
    "export",
    "cohort",
    "simulate",
    "evaluate",
    "reference",
)


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def cghflow() -> None:
        """Array CGH files in, copy-number calls linked to cancer genes out."""

    for name in names:
        command = import_module(f"cghflow.cli.{name.replace('-', '_')}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    chosen = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build_app(chosen or COMMANDS)()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
