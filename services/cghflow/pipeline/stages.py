"""The stages after ingestion, each declared once for every driver."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from cghflow.annotation.parameters import AnnotationParameters
from cghflow.centralization.parameters import CentralizationParameters
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.model import codec
from cghflow.model.raw import RawSample
from cghflow.model.sample import Sample
from cghflow.normalization.parameters import NormalizationParameters
from cghflow.numerics.memory import release_after
from cghflow.pipeline.options import narrow
from cghflow.pipeline.parameters import Parameters
from cghflow.reporting.parameters import ReportingParameters
from cghflow.segmentation.parameters import SegmentationParameters


@dataclass(frozen=True)
class Stage:
    """The function `cghflow.<name>.stage.<function>(*inputs, parameters)`.

    It is imported on first use, so a service loads only its own science.
    """

    name: str
    function: str
    parameters: type[Any]

    def __call__(self, *inputs: object, parameters: Parameters) -> Any:
        function = getattr(import_module(f"cghflow.{self.name}.stage"), self.function)
        release_after(probe_count(inputs[0]))
        return function(*inputs, narrow(parameters, self.parameters))


# (files) -> any number of RawSample or Unreadable
INGESTION = Stage("ingestion", "ingest", IngestionParameters)
# (RawSample) -> Sample
NORMALIZATION = Stage("normalization", "normalize", NormalizationParameters)
# (Sample) -> Sample
CENTRALIZATION = Stage("centralization", "centralize", CentralizationParameters)
# (Sample, method) -> Fit
SEGMENTATION = Stage("segmentation", "segment", SegmentationParameters)
# (Sample, Fit) -> Analysis
ANNOTATION = Stage("annotation", "annotate", AnnotationParameters)
# (Sample, Analyses, Record) -> ResultFiles
REPORTING = Stage("reporting", "report", ReportingParameters)

STAGES: dict[str, Stage] = {
    stage.name: stage
    for stage in (INGESTION, NORMALIZATION, CENTRALIZATION, SEGMENTATION, ANNOTATION, REPORTING)
}


def probe_count(value: object) -> int:
    """Of a raw sample or a sample; 0 for anything else."""
    if isinstance(value, RawSample):
        return sum(spots.position.size for spots in value.hybridizations)
    return value.profile.log2.size if isinstance(value, Sample) else 0


TARGET_NAME = "quantile-target.arrow"


def encoded_quantile_target(samples: Iterable[RawSample]) -> bytes:
    """The one step that takes a whole batch."""
    from cghflow.normalization.quantiles import quantile_target

    return codec.encode(quantile_target(samples))
