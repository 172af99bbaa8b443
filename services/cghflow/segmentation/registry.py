"""The segmentation methods by name. To add one, write its module and name it here."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any, NewType

import msgspec

from cghflow.model.errors import InputError

MethodName = NewType("MethodName", str)

DEFAULT_METHOD = "strata"
METHODS = (
    DEFAULT_METHOD,
    "cbs",
    "cghseg",
    "glad",
    "hmm",
    "clac",
    "charm",
    "ga",
    "ace",
    "quantreg",
    "wavelet",
    "lowess",
)


def method_module(name: str) -> ModuleType:
    return import_module(f"cghflow.segmentation.methods.{checked_name(name)}")


def checked_name(name: str) -> MethodName:
    if name.lower() not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return MethodName(name.lower())


def expand_methods(names: Iterable[str]) -> tuple[str, ...]:
    """Resolve `all` and drop repeats, keeping the order."""
    groups = (METHODS if name.lower() == "all" else [checked_name(name)] for name in names)
    return tuple(dict.fromkeys(name for group in groups for name in group)) or (DEFAULT_METHOD,)


def method_parameters(name: str, options: Mapping[str, object]) -> Any:
    """The method's typed parameters from values, or from text such as `{"alpha": "0.05"}`."""
    try:
        return msgspec.convert(options, method_module(name).Parameters, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(
            f"Bad parameter for {name}: {error}. `cghflow methods {name}` lists them."
        ) from error


def options_by_method(options: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """By method, from `{"cbs.alpha": "0.05"}`."""
    by_method: dict[str, dict[str, str]] = {}
    for key, value in options.items():
        method, dot, name = key.partition(".")
        if not dot:
            raise InputError(f"Write the method option {key!r} as METHOD.NAME, as in cbs.alpha.")
        by_method.setdefault(checked_name(method), {})[name] = value
    return by_method
