"""Where webhooks go. Only the operator names destinations; no request can."""

import base64
import binascii
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from cghflow.model.errors import InputError
from cghflow.runtime.rpc.access import DEFAULT_PROJECT

_LEAST_SECRET_BYTES = 24
# Standard Webhooks' advice: about three days in all.
_RETRY_SECONDS = (5, 30, 120, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)


class Destination(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    url: Annotated[str, Meta(pattern=r"^https?://\S+$")]
    secrets: Annotated[tuple[str, ...], Meta(min_length=1)]
    """Each signs every message, so that the receiver can change over at its leisure."""
    project: str = DEFAULT_PROJECT
    retry_seconds: tuple[Annotated[float, Meta(ge=0)], ...] = _RETRY_SECONDS


class _File(Struct, forbid_unknown_fields=True):
    destination: tuple[Destination, ...] = ()


def read_destinations(path: Path | None) -> tuple[Destination, ...]:
    if path is None:
        return ()
    try:
        destinations = msgspec.toml.decode(path.read_text("utf-8-sig"), type=_File).destination
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise InputError(f"Cannot read the webhook destinations in {path}: {error}.") from error
    if len({each.name for each in destinations}) < len(destinations):
        raise InputError(f"Two destinations in {path} have one name. Rename one.")
    for each in destinations:
        if not all(map(_is_secret, each.secrets)):
            raise InputError(
                f"A secret of {each.name!r} in {path} is not `whsec_` and at least "
                f"{_LEAST_SECRET_BYTES} bytes in base64. Make one with `openssl rand -base64 32`."
            )
    return destinations


def _is_secret(text: str) -> bool:
    try:
        key = base64.b64decode(text.removeprefix("whsec_"), validate=True)
    except binascii.Error, ValueError:
        return False
    return len(key) >= _LEAST_SECRET_BYTES
