"""One job done over the artifact store: inputs read, stage run, output kept, successors named."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from cghflow.model import codec
from cghflow.model.analysis import Analysis
from cghflow.model.files import InputFile
from cghflow.model.fit import Fit
from cghflow.model.raw import RawSample, Unreadable
from cghflow.model.sample import Sample
from cghflow.pipeline.options import narrow, with_local_files
from cghflow.pipeline.stages import (
    ANNOTATION,
    CENTRALIZATION,
    INGESTION,
    NORMALIZATION,
    REPORTING,
    SEGMENTATION,
    STAGES,
    TARGET_NAME,
    encoded_quantile_target,
    probe_count,
)
from cghflow.pipeline.submission import UniqueNames, claim_samples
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

T = TypeVar("T")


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
        self.probes = 0
        self.reused = False

    def run(self) -> list[Message]:
        """The messages to publish, in order."""
        job, methods = self._job, self._parameters.methods
        if self._stage is INGESTION:
            return self._ingest()
        if self._stage is NORMALIZATION and job.sample is None:
            return self._make_quantile_target()
        if self._stage is NORMALIZATION:
            return self._then(CENTRALIZATION.name, (self._compute(RawSample),))
        if self._stage is CENTRALIZATION:
            return self._then(SEGMENTATION.name, (self._compute(Sample),), methods)
        if self._stage is SEGMENTATION:
            fit = self._compute(Sample, extra=(job.method,))
            return self._then(ANNOTATION.name, (job.inputs[0], fit))
        if self._stage is REPORTING:
            return self._report()
        centred, analysis = job.inputs[0], self._compute(Sample, Fit)
        if len(methods) == 1:
            return self._then(REPORTING.name, (centred, analysis))
        assert job.sample is not None and job.method is not None
        return [
            Analysed(
                ticket=job.ticket,
                sample=job.sample,
                method=job.method,
                centred=centred,
                analysis=analysis,
            )
        ]

    def _then(
        self, stage: str, inputs: tuple[str, ...], methods: tuple[str, ...] = ()
    ) -> list[Message]:
        job = self._job
        assert job.sample is not None
        successors = [
            replace(job, stage=stage, inputs=inputs, method=method)
            for method in methods or (job.method,)
        ]
        return [*successors, Advanced(ticket=job.ticket, sample=job.sample, stage=stage)]

    def _compute(self, *kinds: type, extra: tuple[object, ...] = ()) -> str:
        name = self._output_name(self._job.inputs, extra)
        self.reused = self._store.exists(self._keys.work(name))
        if not self.reused:
            output = self._call(*map(self._load, self._job.inputs, kinds), *extra)
            self._store.put(self._keys.work(name), codec.encode(output))
        return name

    def _output_name(self, *inputs: object) -> str:
        own = narrow(self._parameters, self._stage.parameters)
        return f"{self._job.ticket.lineage}/{digest(code_version(), self._job.stage, own, inputs)}"

    def _load(self, name: str, kind: type[T]) -> T:
        value = codec.decode(self._store.get(self._keys.work(name)), kind)
        self.probes += probe_count(value)
        return value

    def _fetch(self, file: InputFile) -> InputFile:
        path = self._store.local_copy(self._keys.file(file), self._scratch)
        return InputFile(file.name, file.sha256, path)

    def _call(self, *inputs: object) -> Any:
        parameters = with_local_files(self._parameters, self._stage.parameters, self._fetch)
        return self._stage(*inputs, parameters=parameters)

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
            job, stage=NORMALIZATION.name, submission=replace(submission, files=()), finished=()
        )
        finished = set(job.finished)
        return messages + [
            replace(onward, sample=index, name=sample.name, inputs=(sample.raw,))
            for index, sample in enumerate(samples)
            if sample.raw and index not in finished
        ]

    def _list_samples(self) -> list[FoundSample]:
        name = self._output_name(self._job.submission.files)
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
        files = [self._fetch(file) for file in self._job.submission.files]
        for index, found in enumerate(self._call(files)):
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

    def _report(self) -> list[Message]:
        job, run_id = self._job, self._job.ticket.run_id
        assert job.sample is not None
        sample = self._load(job.inputs[0], Sample)
        analyses = [self._load(name, Analysis) for name in job.inputs[1:]]
        record = job.submission.record(job.name, job.created, run_id)
        files: dict[str, bytes] = self._call(sample, analyses, record).files
        keys = (self._keys.result(run_id, job.sample, path) for path in files)
        self._store.put_all(dict(zip(keys, files.values(), strict=True)))
        stored = tuple(
            StoredFile(path, len(content), hashlib.sha256(content).hexdigest())
            for path, content in files.items()
        )
        summary = json.loads(files["result.json"])["summary"]
        return [Reported(ticket=job.ticket, sample=job.sample, files=stored, summary=summary)]
