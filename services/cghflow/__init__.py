"""Array CGH files in, copy-number calls linked to cancer genes out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cghflow.api.batches import cohort, load, run
    from cghflow.api.steps import Segmentation, centralize, normalize, segment
    from cghflow.client.client import Client, Submitted
    from cghflow.model.errors import InputError, ServerError
    from cghflow.pipeline.result import CohortResult, SampleResult

_HOMES = {
    "api.batches": ("cohort", "load", "run"),
    "api.steps": ("Segmentation", "centralize", "normalize", "segment"),
    "client.client": ("Client", "Submitted"),
    "model.errors": ("InputError", "ServerError"),
    "pipeline.result": ("CohortResult", "SampleResult"),
}
__all__ = ["Client", "CohortResult", "InputError", "SampleResult", "Segmentation", "ServerError"]
__all__ += ["Submitted", "centralize", "cohort", "load", "normalize", "run", "segment"]

# The first import of a package binds its name here, which would hide the function `cohort`.
import_module("cghflow.cohort")
globals().pop("cohort", None)


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts quickly."""
    if name == "__version__":
        return import_module("importlib.metadata").version("cghflow")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"cghflow.{home}"), name))
    raise AttributeError(f"module 'cghflow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
