"""Choices in annotation and QC."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from cghflow.model.files import InputFile
from cghflow.model.parameters import ReferenceParameters


@dataclass(frozen=True, kw_only=True)
class AnnotationParameters(ReferenceParameters):
    tracks: Annotated[
        tuple[InputFile, ...],
        Meta(description="BED-like regions; each call gets the share of it that they cover."),
    ] = ()
    qc_profile: Annotated[
        InputFile | None, Meta(description="TOML file of QC limits, over the built-in ones.")
    ] = None
