"""The entry point. Commands import the science when they run, which keeps help quick."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from cghflow.model.errors import InputError, ServerError

# By panel of the help. A module's `command` is a function or a Typer of subcommands; a module that
# serves several commands has a function of each name.
COMMANDS = {
    "Analyse": ("run", "inspect", "methods", "plot", "export", "cohort", "reproduce"),
    "Prepare": ("reference", "panel", "quantile-target", "simulate", "evaluate"),
    "Use a server": ("submit", "runs"),
    "Operate a server": ("serve", "service", "topics", "tokens", "prune", "backup", "restore"),
}
_SHARED_MODULES = {
    **dict.fromkeys(("panel", "quantile-target"), "side_inputs"),
    **dict.fromkeys(("serve", "service", "topics"), "servers"),
    **dict.fromkeys(("prune", "backup", "restore"), "storage"),
}


def build_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def cghflow(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, help="Show the version.")
        ] = False,
    ) -> None:
        """Array CGH files in, copy-number calls linked to cancer genes out."""

    for panel, names in COMMANDS.items():
        for name in [only] if only in names else () if only else names:
            module = import_module(f"cghflow.cli.{_SHARED_MODULES.get(name, name)}")
            command = getattr(module, "command", None) or getattr(module, name.replace("-", "_"))
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cghflow {import_module('cghflow').__version__}")
        raise typer.Exit


def main() -> None:
    # Threads spread samples and chromosomes; BLAS's own would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage: collecting among them, or at exit, costs 0.3 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    first = sys.argv[1] if len(sys.argv) > 1 else None
    try:
        build_app(first if any(first in names for names in COMMANDS.values()) else None)()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except UnicodeEncodeError as error:
        print(f"Error: {error.object[:100]!a} is not text in this locale.", file=sys.stderr)
        sys.exit(2)
    except ServerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        print(f"Error: {error.strerror or error} {error.filename or ''}", file=sys.stderr)
        sys.exit(1)
