"""`cghflow methods`."""

import inspect
import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

import typer
lazy from msgspec import inspect as types

from cghflow.segmentation.registry import DEFAULT_METHOD, METHODS, checked_name, method_module

_WIDTH = 100
_LIMITS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def command(
    name: Annotated[str | None, typer.Argument(help="Describe this method in full.")] = None,
) -> None:
    """List the segmentation methods with their parameters."""
    if name is None or name.lower() == "all":
        for method in METHODS:
            print(_overview(method))
        print(f"\nThe default is {DEFAULT_METHOD}. `cghflow methods NAME` explains the parameters.")
        return
    method = checked_name(name)
    print(f"{method}: {inspect.getdoc(method_module(method))}\n")
    fields = _fields(method)
    for field in fields:
        print(f"{_setting(field)}  ({', '.join(_allowed(field.type))})")
        print(_indented(field.type.extra_json_schema["description"], "    "))
    if fields:
        example = f"--method {method} --method-option {method}.{fields[0].name}=VALUE"
        print(f"\nSet one with: cghflow run FILE --out DIR {example}")
    else:
        print("It has no parameters.")


def _overview(method: str) -> str:
    summary = (inspect.getdoc(method_module(method)) or "").partition("\n")[0]
    settings = " ".join(map(_setting, _fields(method))) or "no parameters"
    return f"{_indented(summary, f'{method:<10}')}\n{_indented(settings, ' ' * 12)}"


def _indented(text: str, lead: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))


def _fields(method: str) -> tuple[Any, ...]:
    struct: Any = types.type_info(method_module(method).Parameters)
    return tuple(struct.fields)


def _setting(field: Any) -> str:
    shown = {None: "unset"}.get(field.default, str(field.default))
    return f"{field.name}={shown.lower() if isinstance(field.default, bool) else shown}"


def _allowed(kind: Any) -> Iterator[str]:
    match kind:
        case types.Metadata():
            yield from _allowed(kind.type)
        case types.UnionType():
            for member in kind.types:
                yield from _allowed(member)
        case types.LiteralType():
            yield " or ".join(map(str, kind.values))
        case types.BoolType():
            yield "true or false"
        case types.StrType():
            yield "text"
        case types.IntType() | types.FloatType():
            yield "whole number" if isinstance(kind, types.IntType) else "number"
            for limit, words in _LIMITS.items():
                if (value := getattr(kind, limit)) is not None:
                    yield f"{words} {value}"
