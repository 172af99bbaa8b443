"""Choices in normalization."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from cghflow.model.files import InputFile


@dataclass(frozen=True, kw_only=True)
class NormalizationParameters:
    quantile_target: Annotated[
        InputFile | None,
        Meta(description="Map the reference channel to a target from `cghflow quantile-target`."),
    ] = None
    normal_panel: Annotated[
        InputFile | None,
        Meta(description="Remove the waves of these normal arrays, from `cghflow panel`."),
    ] = None
