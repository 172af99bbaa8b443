"""Choices in normalization."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from cghflow.model.files import InputFile

Method = Literal["refined", "spline", "line", "quadratic", "logistic", "lowess", "median", "none"]
RidgeMedian = Literal["auto", "on", "off"]


@dataclass(frozen=True, kw_only=True)
class NormalizationParameters:
    normalization: Annotated[
        Method,
        Meta(
            description="Dye-bias correction: the ridge refined by the genome's segments, one of "
            "four curves through the ridge alone, or lowess or median for comparison."
        ),
    ] = "refined"
    ridge_median: Annotated[
        RidgeMedian,
        Meta(description="Take a moving median along the genome before tracing the ridge."),
    ] = "auto"
    keep_slide_bias: Annotated[
        bool, Meta(description="Do not remove artefacts of the spots' places on the slide.")
    ] = False
    keep_gc_waves: Annotated[bool, Meta(description="Do not remove waves by GC content.")] = False
    quantile_target: Annotated[
        InputFile | None,
        Meta(description="Map the reference channel to a target from `cghflow quantile-target`."),
    ] = None
    normal_panel: Annotated[
        InputFile | None,
        Meta(description="Remove the waves of these normal arrays, from `cghflow panel`."),
    ] = None
