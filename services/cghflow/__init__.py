"""Array CGH files in, copy-number calls linked to cancer genes out."""

from importlib import import_module
lazy from importlib.metadata import version

# The first import of a package binds its name here, which would hide the function `cohort`.
import_module("cghflow.cohort")

# Loaded on first use, so that the command line starts quickly.
lazy from cghflow.api.batches import cohort, load, run
lazy from cghflow.api.steps import Segmentation, centralize, normalize, segment
lazy from cghflow.client.client import Client, Submitted
lazy from cghflow.model.errors import InputError, ServerError
lazy from cghflow.pipeline.result import CohortResult, SampleResult

__all__ = ["Client", "CohortResult", "InputError", "SampleResult", "Segmentation", "ServerError"]
__all__ += ["Submitted", "centralize", "cohort", "load", "normalize", "run", "segment"]


def __getattr__(name: str) -> str:
    if name == "__version__":
        return version("cghflow")
    raise AttributeError(f"module 'cghflow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
