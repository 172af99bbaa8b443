"""Loose options from any door (command line, Python, protocol, API) to a typed dataclass."""

import dataclasses
import difflib
import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

import msgspec

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile

Options = Mapping[str, Any]
FileOpener = Callable[[Any], InputFile]


@dataclasses.dataclass(frozen=True)
class Option:
    """One field of a parameters or settings dataclass."""

    name: str
    item: Any
    """The type of one value, without limits."""
    shape: Literal["one", "many", "mapping"]
    description: str
    default: Any

    @property
    def singular(self) -> str:
        """What a repeatable option is called where one value is given: `method`, `track`."""
        return self.name if self.shape == "one" else self.name.removesuffix("s")

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.item) if get_origin(self.item) is Literal else ()


@cache
def options_of(kind: Any) -> dict[str, Option]:
    options = {}
    for field in dataclasses.fields(kind):
        declared, *_, meta = get_args(field.type)
        item = _bare(declared)
        shape: Any = {tuple: "many", dict: "mapping"}.get(get_origin(item), "one")
        if shape != "one":
            item = _bare(get_args(item)[0])
        options[field.name] = Option(field.name, item, shape, meta.description, field.default)
    return options


def _bare(declared: Any) -> Any:
    if get_origin(declared) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(declared) if part is not NoneType))
    return declared


def option_named(kind: type, key: str) -> Option:
    known, name = options_of(kind), key.replace("-", "_")
    option = known.get(name) or next((o for o in known.values() if o.singular == name), None)
    if option is None:
        close = difflib.get_close_matches(key[:100], known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(known)}."
        raise InputError(f"There is no parameter {key[:100]!r}. {hint}")
    return option


def key_values(option: Option, texts: list[str]) -> dict[str, str]:
    if stray := [text for text in texts if "=" not in text]:
        raise InputError(f"Write each {option.singular} as KEY=VALUE, not {stray[0]!r}.")
    return dict(text.split("=", 1) for text in texts)


def local_file(value: Any) -> InputFile:
    if not isinstance(value, str | PathLike):
        raise InputError(f"Expected the path of a file, not {value!r}.")
    return InputFile.at(Path(value))


def tidy_options(
    kind: type, options: Options, open_file: FileOpener = local_file
) -> dict[str, Any]:
    """Give options their fields' names and shapes, open their files and drop the unset ones."""
    tidy: dict[str, Any] = {}
    for key, value in options.items():
        option = option_named(kind, key)
        if value is None:
            continue
        if option.shape == "mapping" and isinstance(value, Mapping):
            tidy[option.name] = {
                _text(option, name): _text(option, item) for name, item in value.items()
            }
        elif option.shape == "many":
            values = value if isinstance(value, list | tuple) else [value]
            tidy[option.name] = [_tidy_value(option, item, open_file) for item in values]
        else:
            tidy[option.name] = _tidy_value(option, value, open_file)
    return tidy


def _tidy_value(option: Option, value: Any, open_file: FileOpener) -> Any:
    if option.item is InputFile:
        return value if isinstance(value, InputFile) else open_file(value)
    if option.choices:
        if str(value).lower() not in option.choices:
            raise InputError(
                f"{option.singular} cannot be {value!r}. Choose from {', '.join(option.choices)}."
            )
        return str(value).lower()
    if isinstance(value, str):
        return _text(option, value)
    # NumPy's scalars are no plain numbers to msgspec.
    return value.item() if hasattr(value, "dtype") else value


def _text(option: Option, value: object) -> str:
    # Bytes of a command line that are not UTF-8 arrive as lone surrogates.
    if re.search("[\0\ud800-\udfff]", text := str(value)):
        raise InputError(f"{option.singular} holds a NUL, or bytes that are not UTF-8. Retype it.")
    return text


def parse_options[T](kind: type[T], options: Options) -> T:
    def as_is(expected: type, value: Any) -> Any:
        return Path(value) if expected is Path else value

    try:
        tidy = tidy_options(kind, options)
        parsed = msgspec.convert(tidy, kind, strict=False, dec_hook=as_is)
    except msgspec.ValidationError as error:
        raise InputError(f"Bad parameter: {str(error).replace('`$.', '`')}.") from error
    for name in tidy:
        # JSON would store these as null, which means the default.
        if isinstance(value := getattr(parsed, name), float) and not math.isfinite(value):
            raise InputError(f"{name} cannot be {value}. Give a finite number.")
    return parsed


def to_plain(value: object) -> Any:
    """Dicts, lists and scalars, with each file as its name and digest."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=InputFile.described))


def narrow[T](parameters: object, kind: type[T]) -> T:
    """The part of the parameters that one stage takes."""
    names = options_of(cast(type, kind))
    return kind(**{name: getattr(parameters, name) for name in names})


def side_inputs(parameters: Any) -> Iterator[InputFile]:
    for option in options_of(parameters.__class__).values():
        value = getattr(parameters, option.name)
        if option.item is InputFile and value:
            yield from value if option.shape == "many" else [value]


def with_local_files(parameters: Any, kind: type, fetch: Callable[[InputFile], InputFile]) -> Any:
    """The parameters, with a local copy of each side input that their part `kind` names."""
    local = {
        option.name: tuple(map(fetch, value)) if option.shape == "many" else fetch(value)
        for option in options_of(kind).values()
        if option.item is InputFile and (value := getattr(parameters, option.name))
    }
    return dataclasses.replace(parameters, **local)
