"""Choices of the baseline."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from cghflow.model.parameters import TumourParameters


@dataclass(frozen=True, kw_only=True)
class CentralizationParameters(TumourParameters):
    centring: Annotated[
        Literal["levels", "peak", "none"],
        Meta(
            description="How the baseline is found: by fitting whole copy numbers to the "
            "levels, by the plain peak rule of Chen et al., or not at all."
        ),
    ] = "levels"
    baseline: Annotated[
        float | None,
        Meta(description="The log2 value, before centring, that stands for unchanged DNA."),
    ] = None
    normal_regions: Annotated[
        tuple[str, ...],
        Meta(description="Centre on a region known to be normal: 2 or 2:1000000-90000000."),
    ] = ()
