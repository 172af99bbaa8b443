"""Command-line options made from the fields of a dataclass."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.model.files import InputFile
from cghflow.pipeline.options import Option, key_values, options_of

Command = Callable[..., None]


def with_options(
    kind: type, *, into: str = "options", environment: bool = False, panel: str | None = None
) -> Callable[[Command], Command]:
    """Add an option per field of `kind`; the command gets those given as a dict named `into`.

    `pipeline.options.parse_options(kind, options)` makes the dataclass of that dict. With
    `environment`, each option is also a `CGHFLOW_*` variable.
    """
    options = options_of(kind).values()

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> None:
            values = ((option, arguments.pop(option.name)) for option in options)
            given = {
                option.name: key_values(option, value) if option.shape == "mapping" else value
                for option, value in values
                if value is not None and value != []
            }
            command(**arguments, **{into: given})

        own = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != into
        ]
        parameters = [
            *own,
            *(_parameter(option, environment, panel or _panel(kind, option)) for option in options),
        ]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {item.name: item.annotation for item in parameters}
        return wrapper

    return decorate


def with_settings(kind: type) -> Callable[[Command], Command]:
    return with_options(kind, environment=True)


def _panel(kind: type, option: Option) -> str:
    """Help is grouped by the class that declares the field."""
    owner = next(base for base in kind.__mro__ if option.name in inspect.get_annotations(base))
    return owner.__name__.removesuffix("Parameters").removesuffix("Settings") or "Options"


def _parameter(option: Option, environment: bool, panel: str) -> inspect.Parameter:
    item: Any = Path if option.item is InputFile else str if option.choices else option.item
    metavar = "|".join(option.choices) or {InputFile: "FILE"}.get(option.item)
    shown = option.shape == "one" and option.default not in (None, "") and item is not bool
    name = option.singular.replace("_", "-")
    flag = typer.Option(
        f"--{name}/--no-{name}" if item is bool else f"--{name}",
        help=option.description + (" Repeatable." if option.shape != "one" else ""),
        metavar="KEY=VALUE" if option.shape == "mapping" else metavar,
        envvar=f"CGHFLOW_{option.singular.upper()}" if environment else None,
        show_default=str(option.default) if shown else False,
        rich_help_panel=panel,
    )
    annotation = (item if option.shape == "one" else list[item]) | None
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[annotation, flag],
    )
