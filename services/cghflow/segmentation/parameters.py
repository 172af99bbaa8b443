"""Choices in segmentation and calling."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

from msgspec import Meta

from cghflow.model.files import InputFile
from cghflow.model.parameters import ReferenceParameters, TumourParameters


@dataclass(frozen=True, kw_only=True)
class FitParameters(ReferenceParameters):
    method_options: Annotated[
        dict[str, str], Meta(description="A method's parameter, such as cbs.alpha=0.05.")
    ] = field(default_factory=dict)
    seed: Annotated[
        int, Meta(ge=0, lt=2**31, description="Seed of the methods that draw random numbers.")
    ] = 0
    controls: Annotated[
        InputFile | None,
        Meta(description="Normal-versus-normal arrays for CLAC, from `cghflow panel`."),
    ] = None

    def for_method(self, method: str) -> Self:
        """Without what is meant for other methods, so that it cannot outdate this one's fit."""
        own = {k: v for k, v in self.method_options.items() if k.startswith(f"{method}.")}
        controls = self.controls if method == "clac" else None
        return replace(self, method_options=own, controls=controls)


@dataclass(frozen=True, kw_only=True)
class CallingParameters(ReferenceParameters, TumourParameters):
    max_q_value: Annotated[
        float, Meta(gt=0, le=1, description="Report calls with a q-value below this.")
    ] = 0.05
    min_probes: Annotated[int, Meta(ge=1, description="Report calls of this many probes.")] = 2
    min_size: Annotated[int, Meta(ge=0, lt=2**31, description="Report calls of this many bp.")] = 0
    min_log2: Annotated[
        Annotated[float, Meta(ge=0)] | None,
        Meta(description="Report calls this far from normal. Default: by spacing and noise."),
    ] = None
    sex: Annotated[
        Literal["female", "male"] | None, Meta(description="Sex of the sample. Default: inferred.")
    ] = None
    reference_sex: Annotated[
        Literal["female", "male", "pooled"] | None,
        Meta(description="Sex of the reference DNA; pooled if of both. Default: inferred."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class SegmentationParameters(CallingParameters, FitParameters):
    pass
