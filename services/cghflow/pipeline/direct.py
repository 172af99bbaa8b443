"""The direct driver: submissions to result files, in this process, on all cores."""

import hashlib
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np

from cghflow.model.analysis import Analysis
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.raw import RawSample, Unreadable
from cghflow.model.record import Record, ResultFiles
from cghflow.model.sample import Sample
from cghflow.numerics.threads import core_count
from cghflow.pipeline.options import narrow
from cghflow.pipeline.parameters import Parameters
from cghflow.pipeline.result import SampleResult
from cghflow.pipeline.stages import (
    INGEST,
    SAMPLE_STAGES,
    TARGET_NAME,
    Analyses,
    Stage,
    Values,
    encoded_quantile_target,
    ingest,
)
from cghflow.pipeline.submission import Submission, UniqueNames, claim_samples, timestamp
from cghflow.segmentation.registry import MethodName
lazy from cghflow.ingestion.stage import listed_samples
lazy from cghflow.numerics.medians import moving_median

log = logging.getLogger(__name__)

Claimed = tuple[Submission, RawSample | Unreadable | SampleResult]
Stored = Callable[[Submission, str, str], SampleResult | None]
"""The result that need not be made again, by a sample's name in its file and in the outputs."""

# Each sample in work holds its arrays, so this also bounds a batch's memory.
_MOST_AT_ONCE = 8


def run_stages(stages: Iterable[Stage], values: Values, parameters: Parameters) -> Values:
    branches = [values]
    for stage in stages:
        if stage.per_method and MethodName not in branches[0]:
            branches = [Values(branches[0] | {MethodName: name}) for name in parameters.methods]
        if stage.gathers:
            branches = [Values(branches[0] | {Analyses: [each[Analysis] for each in branches]})]
        branches = [stage(each, parameters) for each in branches]
    return branches[0]


def centred_sample(raw: RawSample, parameters: Parameters) -> Sample:
    shared = takewhile(lambda stage: not stage.per_method, SAMPLE_STAGES)
    return run_stages(shared, Values({RawSample: raw}), parameters)[Sample]


def analyse_sample(raw: RawSample, parameters: Parameters, record: Record) -> dict[str, bytes]:
    values = Values({RawSample: raw, Record: record})
    return run_stages(SAMPLE_STAGES, values, parameters)[ResultFiles].files


def analyse(
    submissions: Sequence[Submission], folder: Path, stored: Stored | None = None
) -> Iterator[SampleResult]:
    """One result per sample, in the order given. No sample's failure stops another.

    Only a batch's quantile target is written, into `folder`.
    """
    if any(each.parameters.quantile_batch for each in submissions):
        submissions = _with_batch_target(submissions, folder)
    names, created = UniqueNames(), timestamp()

    def work(named: tuple[str, Claimed]) -> SampleResult:
        name, (submission, found) = named
        if isinstance(found, SampleResult):
            return found
        if isinstance(found, Unreadable):
            return SampleResult(name, error=found.message)
        if stored and (result := stored(submission, found.name, name)):
            return result
        try:
            record = submission.record(name, created)
            return SampleResult(name, analyse_sample(found, submission.parameters, record))
        except Exception as error:
            return SampleResult(name, error=_explain(error, name))

    def start(group: list[Submission]) -> Iterable[Claimed]:
        return (stored and _all_stored(group, stored)) or _start_reading(group)

    threads = min(core_count(), _MOST_AT_ONCE)
    with ThreadPoolExecutor(threads, thread_name_prefix="sample") as pool:
        pool.submit(_load_kernels)
        reads = _in_order(pool, start, _by_files(submissions), threads)
        named = (
            (names.claim(submission.sample_id or found.name), (submission, found))
            for submission, found in chain.from_iterable(reads)
        )
        yield from _in_order(pool, work, named, threads)


def read_samples(submissions: Iterable[Submission]) -> Iterator[RawSample | Unreadable]:
    for group in _by_files(submissions):
        yield from (found for _, found in _read(group))


def _with_batch_target(submissions: Sequence[Submission], folder: Path) -> list[Submission]:
    members = [each for each in submissions if each.parameters.quantile_batch]
    raws = (found for found in read_samples(members) if isinstance(found, RawSample))
    content = encoded_quantile_target(raws)
    digest = hashlib.sha256(content).hexdigest()
    path = folder / f"{digest[:8]}-{TARGET_NAME}"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    target = InputFile(TARGET_NAME, digest, path)
    return [
        each.with_batch_target(target) if each.parameters.quantile_batch else each
        for each in submissions
    ]


def _load_kernels() -> None:
    """numba takes half a second to start, which can pass while the first file is parsed."""
    moving_median(np.zeros(3), np.array([0, 3]), 3)


def _by_files(submissions: Iterable[Submission]) -> list[list[Submission]]:
    """Rows of a sheet that name one table share one reading of it."""
    groups: dict[object, list[Submission]] = {}
    for each in submissions:
        reading = narrow(each.parameters, INGEST.parameters)
        groups.setdefault((each.files, repr(reading)), []).append(each)
    return list(groups.values())


def _read(group: list[Submission]) -> Iterator[tuple[Submission, RawSample | Unreadable]]:
    first = group[0]
    try:
        yield from claim_samples(ingest(first.files, first.parameters), group)
    except Exception as error:
        name = first.files[0].name
        yield from ((each, Unreadable(name, _explain(error, name))) for each in group)


def _all_stored(group: list[Submission], stored: Stored) -> list[Claimed]:
    """Every sample's result if all have one, which the files' headers are enough to tell."""
    kept: dict[str, Claimed] = {}
    with suppress(Exception):  # reading them will meet it again, and report it
        listed = listed_samples(group[0].files, group[0].parameters)
        for each, found in claim_samples(listed, group):
            name = each.sample_id or found.name
            if name in kept or not (result := stored(each, found.name, name)):
                return []
            kept[name] = each, result
        return list(kept.values())
    return []


def _start_reading(group: list[Submission]) -> Iterator[Claimed]:
    """Reads the first sample now; a table's others follow as they are needed."""
    samples = _read(group)
    head = deque(islice(samples, 1))
    return chain((head.popleft() for _ in range(len(head))), samples)


def _in_order[T, R](
    pool: ThreadPoolExecutor, work: Callable[[T], R], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """Like `pool.map`, which before Python 3.14 would take all the items at once."""
    waiting: deque[Future[R]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def _explain(error: Exception, name: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    log.error("Fault while analysing %s", name, exc_info=error)
    return f"cghflow met a fault of its own ({error!r}). Please report it, with the input."
