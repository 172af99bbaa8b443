"""Protocols: named, versioned parameter files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cghflow.model.errors import InputError
from cghflow.pipeline.options import Options, local_file, tidy_options
from cghflow.pipeline.parameters import Parameters, check_parameters

SHIPPED = Path(__file__).with_name("protocols")


class _ProtocolFile(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^[\w.-]+$")]
    version: Annotated[int, msgspec.Meta(ge=1)]
    description: str = ""
    parameters: dict[str, Any] = {}


@dataclass(frozen=True)
class Protocol:
    name: str
    version: int
    description: str
    path: Path
    parameters: dict[str, Any]

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def joins_arrays(self) -> bool:
        names = {key.replace("-", "_").removesuffix("s") for key in self.parameters}
        return bool(names & {"quantile_batch", "replicate_dye", "sample"})

    def options(self) -> dict[str, Any]:
        """Files that it names are relative to the protocol's own."""
        try:
            options = tidy_options(
                Parameters, self.parameters, lambda name: local_file(self.path.parent / str(name))
            )
            check_parameters(options)
        except InputError as error:
            raise InputError(f"Protocol {self.path.name}: {error}") from error
        return options | {"protocol": self.label}


def read_protocols(folder: Path | None = None) -> dict[str, Protocol]:
    """The shipped protocols and those in `folder`, by label, the versions of a name ascending."""
    if folder is not None and not folder.is_dir():
        raise InputError(f"The protocol folder {folder} does not exist.")
    found: dict[str, Protocol] = {}
    for path in [*SHIPPED.glob("*.toml"), *(folder.glob("[!.]*.toml") if folder else ())]:
        try:
            file = msgspec.toml.decode(path.read_text("utf-8-sig"), type=_ProtocolFile)
        except (OSError, msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"Protocol {path.name}: {error}.") from error
        protocol = Protocol(file.name, file.version, file.description, path, file.parameters)
        if other := found.get(protocol.label):
            raise InputError(
                f"{path.name} and {other.path.name} are both protocol {protocol.label}. "
                "Give one another name or version."
            )
        found[protocol.label] = protocol
    return dict(sorted(found.items(), key=lambda item: (item[1].name, item[1].version)))


def unknown_protocol(wanted: str, labels: Iterable[str]) -> str:
    return f"There is no protocol {wanted!r:.100}. Known: {', '.join(labels)}."


def with_protocol(options: Options, folder: Path | None, beneath: Options) -> Parameters:
    """The options, over the protocol that they name if any, over what lies beneath."""
    given = tidy_options(Parameters, options)
    layers = [tidy_options(Parameters, beneath), given]
    if wanted := given.pop("protocol", None):
        protocols = read_protocols(folder)
        latest = {protocol.name: protocol for protocol in protocols.values()}
        if (protocol := (latest | protocols).get(wanted)) is None:
            raise InputError(unknown_protocol(wanted, protocols))
        layers.insert(1, protocol.options())
    merged: dict[str, Any] = {}
    for layer in layers:
        method_options = merged.get("method_options", {}) | layer.get("method_options", {})
        merged |= layer | {"method_options": method_options}
    return check_parameters(merged)
