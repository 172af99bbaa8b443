"""One job done over the artifact store: inputs read, stage run, output kept, successors named."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cghflow.model import codec
from cghflow.model.analysis import Analysis
from cghflow.model.files import InputFile
from cghflow.model.raw import RawSample, Unreadable
from cghflow.model.record import Record
from cghflow.pipeline.options import narrow, with_local_files
from cghflow.pipeline.stages import (
    INGEST,
    INGESTION,
    SAMPLE_STAGES,
    STAGES,
    TARGET_NAME,
    Analyses,
    Files,
    Step,
    Values,
    encoded_quantile_target,
    probe_count,
)
from cghflow.pipeline.submission import UniqueNames, claim_samples
from cghflow.reporting.document import read_document
from cghflow.runtime.messages import (
    Advanced,
    Analysed,
    FoundSample,
    Ingested,
    Job,
    Message,
    Reported,
    StoredFile,
    TargetMade,
    dumps,
    loads,
)
from cghflow.runtime.store import Keys, Store
from cghflow.segmentation.registry import MethodName


def digest(*parts: object) -> str:
    return hashlib.sha256(dumps(parts)).hexdigest()


@cache
def code_version() -> str:
    """Of the installed files, not the release number: changed code must never reuse old work."""
    package = Path(__file__).parents[1]
    hasher = hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            hasher.update(path.read_bytes())
    return hasher.hexdigest()


class JobRun:
    def __init__(self, job: Job, store: Store, scratch: Path) -> None:
        self._job, self._store, self._scratch = job, store, scratch
        self._keys = Keys(job.ticket.project)
        self._stage = STAGES[job.stage]
        self._parameters = job.submission.parameters
        if self._stage.per_method:
            self._parameters = self._parameters.for_method(job.method or "")
        # The artifacts by type, and those of them that are in memory.
        self._names: dict[Any, Any] = dict(zip(self._stage.carried, job.inputs, strict=False))
        self._names[MethodName] = job.method
        self._values = Values({MethodName: job.method})
        self.probes = 0
        self.reused = False

    def run(self) -> list[Message]:
        """The messages to publish, in order."""
        job, following, methods = self._job, self._stage.successor, self._parameters.methods
        if self._stage is INGESTION:
            return self._ingest()
        if job.sample is None:
            return self._make_quantile_target()
        if following is None:
            return self._report(job.sample)
        for step in self._stage.steps:
            self._take(step)
        inputs = tuple(self._names[kind] for kind in following.carried)
        if following.gathers and len(methods) > 1:
            done = {"method": job.method or "", "centred": inputs[0], "analysis": inputs[1]}
            return [Analysed(ticket=job.ticket, sample=job.sample, **done)]
        forks = following.per_method and job.method is None
        successors = [
            replace(job, stage=following.name, inputs=inputs, method=method)
            for method in (methods if forks else [job.method])
        ]
        return [*successors, Advanced(ticket=job.ticket, sample=job.sample, stage=following.name)]

    def _take(self, step: Step[Any]) -> None:
        name = self._output_name(step, [self._names[kind] for kind in step.takes])
        self.reused = self._store.exists(self._keys.work(name))
        if self.reused:
            self._values.pop(step.gives, None)
        else:
            self._values[step.gives] = output = self._call(step)
            self._store.put(self._keys.work(name), codec.encode(output))
        self._names[step.gives] = name

    def _output_name(self, step: Step[Any], inputs: object) -> str:
        own = narrow(self._parameters, step.parameters)
        return f"{self._job.ticket.lineage}/{digest(code_version(), step.function, own, inputs)}"

    def _load[T](self, name: str, kind: type[T]) -> T:
        value = codec.decode(self._store.get(self._keys.work(name)), kind)
        self.probes += probe_count(value)
        return value

    def _fetch(self, file: InputFile) -> InputFile:
        return self._store.fetch(self._keys, file, self._scratch)

    def _call[T](self, step: Step[T]) -> T:
        for kind in step.takes:
            if kind not in self._values:
                self._values[kind] = self._load(self._names[kind], kind)
        return step(self._values, with_local_files(self._parameters, step.parameters, self._fetch))

    def _ingest(self) -> list[Message]:
        job, submission = self._job, self._job.submission
        listed = (Unreadable(s.name, s.error) if s.error else s for s in self._list_samples())
        names, samples = UniqueNames(), []
        for _, found in claim_samples(listed, [submission]):
            name = names.claim(submission.sample_id or found.name)
            if isinstance(found, Unreadable):
                samples.append(FoundSample(name=name, error=found.message))
            else:
                samples.append(replace(found, name=name))
        messages: list[Message] = [Ingested(ticket=job.ticket, samples=tuple(samples))]
        if self._parameters.quantile_batch:
            return messages  # the gateway asks for the target once the whole batch is in
        onward = replace(
            job, stage=SAMPLE_STAGES[0].name, submission=replace(submission, files=()), finished=()
        )
        finished = set(job.finished)
        return messages + [
            replace(onward, sample=index, name=sample.name, inputs=(sample.raw,))
            for index, sample in enumerate(samples)
            if sample.raw and index not in finished
        ]

    def _list_samples(self) -> list[FoundSample]:
        name = self._output_name(INGEST, self._job.submission.files)
        key, store = self._keys.work(name), self._store
        if store.exists(key):
            listed: list[FoundSample] = loads(store.get(key).tobytes(), list[FoundSample])
            # Deleting a run while it is being read can leave the list without its samples.
            # Those written first are the ones that it takes.
            first = next((each.raw for each in listed if each.raw), None)
            self.reused = first is None or store.exists(self._keys.work(first))
        if not self.reused:
            listed = list(self._read_samples(name))
            store.put(key, dumps(listed))
        return listed

    def _read_samples(self, name: str) -> Iterator[FoundSample]:
        self._values[Files] = [self._fetch(file) for file in self._job.submission.files]
        for index, found in enumerate(self._call(INGEST)):
            if isinstance(found, Unreadable):
                yield FoundSample(name=found.name, error=found.message)
                continue
            self.probes += probe_count(found)
            self._store.put(self._keys.work(f"{name}.{index}"), codec.encode(found))
            barcode = found.hybridizations[0].source.barcode
            yield FoundSample(name=found.name, raw=f"{name}.{index}", barcode=barcode)

    def _make_quantile_target(self) -> list[Message]:
        content = encoded_quantile_target(self._load(name, RawSample) for name in self._job.inputs)
        target = InputFile(TARGET_NAME, hashlib.sha256(content).hexdigest())
        self._store.put(self._keys.file(target), content)
        return [TargetMade(ticket=self._job.ticket, target=target)]

    def _report(self, sample: int) -> list[Message]:
        job, run_id = self._job, self._job.ticket.run_id
        self._values[Analyses] = [self._load(name, Analysis) for name in job.inputs[1:]]
        self._values[Record] = job.submission.record(job.name, job.created, run_id)
        files: dict[str, bytes] = self._call(self._stage.steps[0]).files
        keys = (self._keys.result(run_id, sample, path) for path in files)
        self._store.put_all(dict(zip(keys, files.values(), strict=True)))
        stored = tuple(
            StoredFile(path, len(content), hashlib.sha256(content).hexdigest())
            for path, content in files.items()
        )
        summary = read_document(files, job.name)["summary"]
        return [Reported(ticket=job.ticket, sample=sample, files=stored, summary=summary)]
