"""Array CGH files in, copy-number calls linked to cancer genes out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cghflow.api import Segmentation, centralize, normalize, run, segment
    from cghflow.client.client import Client, Submitted
    from cghflow.model.errors import InputError, ServerError
    from cghflow.pipeline.result import SampleResult

__all__ = [
    "Client",
    "InputError",
    "SampleResult",
    "Segmentation",
    "ServerError",
    "Submitted",
    "centralize",
    "normalize",
    "run",
    "segment",
]

_HOMES = {
    "Client": "client.client",
    "Submitted": "client.client",
    "ServerError": "model.errors",
    "InputError": "model.errors",
    "SampleResult": "runtime.result",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts quickly."""
    if name == "__version__":
        return import_module("importlib.metadata").version("cghflow")
    if name not in __all__:
        raise AttributeError(f"module 'cghflow' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"cghflow.{_HOMES.get(name, 'api')}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
