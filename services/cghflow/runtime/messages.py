"""What travels between services: jobs to the stages, events to the gateway.

Messages are JSON and carry references, never probes.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from cghflow.model.files import InputFile
from cghflow.pipeline.stages import STAGES
from cghflow.pipeline.submission import Submission
from cghflow.segmentation.registry import METHODS

FORMAT_VERSION = 1
EVENTS = "events"
DEAD_LETTERS = "dead-letters"


def queue_name(stage: str, method: str | None = None) -> str:
    return f"{stage}.{method}" if stage in STAGES and STAGES[stage].per_method else stage


QUEUES = tuple(dict.fromkeys(queue_name(stage, method) for stage in STAGES for method in METHODS))
"""Of jobs, in the order that a sample passes them."""


class Ticket(Struct, frozen=True, kw_only=True):
    """Which try of which run a message belongs to."""

    format: Annotated[int, msgspec.Meta(le=FORMAT_VERSION)] = FORMAT_VERSION
    project: str
    run_id: str
    attempt: int
    lineage: str


class Job(Struct, frozen=True, kw_only=True):
    ticket: Ticket
    stage: str
    submission: Submission
    created: str
    sample: int | None = None
    """None until ingestion has found the samples, and for a batch's quantile target."""
    name: str = ""
    method: str | None = None
    inputs: tuple[str, ...] = ()
    """What the stage has `carried`, each as `<lineage>/<digest>`; the last once per method."""
    finished: tuple[int, ...] = ()
    """For ingestion: samples that need not be sent on again."""

    @property
    def queue(self) -> str:
        return queue_name(self.stage, self.method)


class FoundSample(Struct, frozen=True, kw_only=True):
    name: str
    raw: str | None = None
    barcode: str | None = None
    error: str | None = None


class StoredFile(Struct, frozen=True):
    path: str
    size: int
    sha256: str


class Event(Struct, frozen=True, kw_only=True, tag=True):
    ticket: Ticket


class Ingested(Event, frozen=True, kw_only=True):
    samples: tuple[FoundSample, ...]


class TargetMade(Event, frozen=True, kw_only=True):
    """The ticket's run id is the batch's."""

    target: InputFile


class Advanced(Event, frozen=True, kw_only=True):
    sample: int
    stage: str
    """The one that comes next."""


class Analysed(Event, frozen=True, kw_only=True):
    """One of several methods is done; the gateway joins them."""

    sample: int
    method: str
    centred: str
    analysis: str


class Reported(Event, frozen=True, kw_only=True):
    sample: int
    files: tuple[StoredFile, ...]
    summary: dict[str, Any]


class Failed(Event, frozen=True, kw_only=True):
    sample: int | None
    stage: str
    message: str


class DeadLetter(Struct, frozen=True, kw_only=True):
    queue: str
    reason: str
    message: str


AnyEvent = Ingested | TargetMade | Advanced | Analysed | Reported | Failed
Message = Job | Event | DeadLetter
Publish = Callable[[Sequence[Message]], None]
"""Returns once the messages are safe. An `Ingested` is safe before what follows it is sent."""


def dumps(message: object) -> bytes:
    return msgspec.json.encode(message, enc_hook=InputFile.described)


def loads[T](data: bytes | str, kind: type[T] | Any) -> T:
    """Raises msgspec.DecodeError."""
    return msgspec.json.decode(data, type=kind, dec_hook=lambda _, file: InputFile(**file))
