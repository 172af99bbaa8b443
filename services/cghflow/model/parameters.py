"""The base of every stage's parameters.

A field is declared once, with its limits and its help, and becomes a command-line option, a Python
keyword and a protocol key. Modules of parameters import nothing heavy: `--help` loads them.
"""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from cghflow.model.files import InputFile

FOCAL_BASES = 10_000_000
"""A longer change holds about a hundred genes or more, and singles none out."""


@dataclass(frozen=True, kw_only=True)
class NoParameters:
    pass


@dataclass(frozen=True, kw_only=True)
class TumourParameters:
    """For stages that fit the sample's model."""

    purity: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None,
        Meta(description="Share of tumour cells, from 0 to 1. Default: fitted."),
    ] = None
    ploidy: Annotated[
        Annotated[float, Meta(ge=1, le=6)] | None,
        Meta(description="Mean copies in the tumour's cells, such as 2 or 3.4. Default: fitted."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ReferenceParameters:
    """For stages that look up a genome build."""

    references: Annotated[
        tuple[InputFile, ...],
        Meta(
            description="A build or cancer-gene list made by `cghflow reference add`. "
            "Default: all that are installed."
        ),
    ] = ()
