"""Choices of output."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from cghflow.model.parameters import ReferenceParameters


@dataclass(frozen=True, kw_only=True)
class ReportingParameters(ReferenceParameters):
    exports: Annotated[
        tuple[Literal["vcf", "bed", "bedgraph", "iscn", "gistic", "cbioportal", "all"], ...],
        Meta(description="Also write this format."),
    ] = ()
