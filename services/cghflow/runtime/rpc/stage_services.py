"""The six stages as gRPC services, on data that the caller sends. Nothing is stored."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from grpc import StatusCode
from msgspec.structs import replace

from cghflow.model.errors import InputError, ServerError
from cghflow.model.files import InputFile
from cghflow.model.fit import Fit
from cghflow.model.raw import Unreadable
from cghflow.model.sample import Sample
from cghflow.numerics.threads import core_count
from cghflow.pipeline.options import side_inputs
from cghflow.pipeline.parameters import Parameters, check_parameters
from cghflow.pipeline.stages import (
    ANNOTATION,
    CENTRALIZATION,
    INGESTION,
    NORMALIZATION,
    REPORTING,
    SEGMENTATION,
)
from cghflow.pipeline.submission import Submission, timestamp
from cghflow.runtime.rpc import protobuf, sample_data
from cghflow.runtime.rpc.access import Caller, TooLarge, check_size
from cghflow.runtime.settings import NetworkSettings
from cghflow.segmentation.registry import METHODS
from cghflow.tables import limits
from cghflow.v1 import parameters_pb2
from cghflow.v1 import stages_pb2 as api
from cghflow.v1.sample_pb2 import SampleData

_MAX_SAMPLE_BYTES = 1 << 30
_MAX_FILES = 1000
# Calls that come without probes are taken to be covered throughout, this densely.
_STAND_IN_SPACING = 10_000
_MAX_CALLED_BASES = 10**10


def service_of(stage: str) -> Any:
    return api.DESCRIPTOR.services_by_name[f"{stage.capitalize()}Service"]


@dataclass(frozen=True)
class _Given:
    parameters: Parameters
    files: list[InputFile]
    data: SampleData

    def sample(self) -> Sample:
        return sample_data.read_sample(self.data, self.parameters.genome)[0]

    def segmented(self) -> tuple[Sample, Fit]:
        sample, fitted = sample_data.read_sample(self.data, self.parameters.genome)
        return sample, sample_data.read_fit(self.data, sample.profile, fitted)


class StageServices:
    def __init__(self, settings: NetworkSettings, methods: Sequence[str] = METHODS) -> None:
        self._settings, self._methods = settings, methods
        # Calls beyond these wait on disk, which bounds memory.
        self._slots = threading.Semaphore(2 * core_count())

    def ingest(self, caller: Caller, requests: Iterator[Any]) -> Iterator[api.IngestResponse]:
        with self._receive(caller, requests) as given:
            if given.parameters.replicate_dyes:
                raise InputError("Replicates are combined in a run; send each array alone here.")
            side = set(side_inputs(given.parameters))
            arrays = [file for file in given.files if file not in side]
            if not arrays:
                raise InputError("Send an array file.")
            for index, found in enumerate(INGESTION(arrays, parameters=given.parameters)):
                if isinstance(found, Unreadable):
                    named = SampleData(name=found.name)
                    yield api.IngestResponse(index=index, sample=named, error=found.message)
                    continue
                for part in sample_data.write_raw(found):
                    yield api.IngestResponse(index=index, sample=part)

    def normalize(self, caller: Caller, requests: Iterator[Any]) -> Iterator[api.NormalizeResponse]:
        with self._receive(caller, requests) as given:
            raw = sample_data.read_raw(given.data, given.parameters.genome)
            sample = NORMALIZATION(raw, parameters=given.parameters)
        return (api.NormalizeResponse(sample=part) for part in sample_data.write_sample(sample))

    def centralize(
        self, caller: Caller, requests: Iterator[Any]
    ) -> Iterator[api.CentralizeResponse]:
        with self._receive(caller, requests) as given:
            sample = CENTRALIZATION(given.sample(), parameters=given.parameters)
        return (api.CentralizeResponse(sample=part) for part in sample_data.write_sample(sample))

    def segment(self, caller: Caller, requests: Iterator[Any]) -> Iterator[api.SegmentResponse]:
        with self._receive(caller, requests) as given:
            method, *others = given.parameters.methods
            if others:
                raise InputError("Ask for one method in a call.")
            if method not in self._methods:
                raise ServerError(
                    StatusCode.UNIMPLEMENTED, f"This service runs {self._methods[0]}."
                )
            sample = given.sample()
            fit = SEGMENTATION(sample, method, parameters=given.parameters)
        return (api.SegmentResponse(sample=part) for part in sample_data.write_sample(sample, fit))

    def annotate(self, caller: Caller, requests: Iterator[Any]) -> Iterator[api.AnnotateResponse]:
        with self._receive(caller, requests) as given:
            calls_only = not given.data.HasField("probes")
            if calls_only:
                _cover_calls(given.data)
            sample, fit = given.segmented()
            analysis = ANNOTATION(sample, fit, parameters=given.parameters)
        if calls_only:
            parts = sample_data.write_calls(
                [replace(c, call=replace(c.call, probes=0, first_probe=0)) for c in analysis.calls]
            )
        else:
            parts = sample_data.write_sample(sample, fit, analysis)
        return (api.AnnotateResponse(sample=part) for part in parts)

    def report(self, caller: Caller, requests: Iterator[Any]) -> Iterator[api.ReportResponse]:
        with self._receive(caller, requests) as given:
            sample, fit = given.segmented()
            if given.data.HasField("quality"):
                analysis = sample_data.read_analysis(given.data, sample.profile, fit)
            else:
                analysis = ANNOTATION(sample, fit, parameters=given.parameters)
            submission = Submission(files=(), parameters=given.parameters)
            record = submission.record(sample.name, timestamp())
            files = REPORTING(sample, [analysis], record, parameters=given.parameters).files
        return (api.ReportResponse(file=chunk) for chunk in protobuf.file_chunks(files))

    @contextmanager
    def _receive(self, caller: Caller, requests: Iterator[Any]) -> Iterator[_Given]:
        caller.require("submit")
        with tempfile.TemporaryDirectory(prefix="cghflow-") as name:
            scratch = Path(name)
            chosen, paths = self._spool(requests, scratch)
            # Only now: a client that pipes one stage into the next has several calls open.
            with self._slots:
                files = {n: InputFile(n, InputFile.at(p).sha256, p) for n, p in paths.items()}
                data = SampleData.FromString((scratch / "sample").read_bytes())
                yield _Given(self._parameters(chosen, files), list(files.values()), data)

    def _spool(self, requests: Iterator[Any], scratch: Path) -> tuple[Any, dict[str, Path]]:
        """The parameters, and the files by name. Messages written end to end read as merged."""
        chosen = parameters_pb2.Parameters()
        paths: dict[str, Path] = {}
        size = probes = 0
        with (scratch / "sample").open("wb") as sample:
            for request in requests:
                size += request.ByteSize()
                check_size(self._settings, size)
                chosen.MergeFrom(request.parameters)
                part = getattr(request, "sample", SampleData())
                probes += len(part.probes.position)
                sample.write(part.SerializeToString())
                if request.HasField("file"):
                    name = protobuf.base_name(request.file.name)
                    path = paths.setdefault(name, scratch / str(len(paths)))
                    with path.open("ab") as copy:
                        copy.write(request.file.data)
                held = sample.tell() + chosen.ByteSize()
                if held > _MAX_SAMPLE_BYTES or probes > limits.PROBES or len(paths) > _MAX_FILES:
                    raise TooLarge(
                        f"A call takes {limits.PROBES:,} probes in {_MAX_SAMPLE_BYTES >> 20} MB, "
                        f"and {_MAX_FILES} files, at most."
                    )
        return chosen, paths

    def _parameters(self, chosen: Any, files: dict[str, InputFile]) -> Parameters:
        def find(reference: dict[str, str]) -> InputFile:
            wanted = protobuf.named_file(reference)
            sent = files.get(wanted.name)
            if sent is None or wanted.sha256 not in ("", sent.sha256):
                raise InputError(f"Send the side input {wanted.name}, whole, in the same call.")
            return sent

        options = protobuf.options_from(chosen, Parameters, find)
        if options.get("protocol") or options.get("quantile_batch"):
            raise InputError("Protocols and quantile batches are the gateway's; submit a run.")
        return check_parameters({"methods": self._methods[0]} | options)


def _cover_calls(data: SampleData) -> None:
    if not data.calls:
        raise InputError("Send calls, or probes with their segments.")
    if sum(max(0, call.end - call.start) for call in data.calls) > _MAX_CALLED_BASES:
        raise InputError("The calls are longer than a genome. Send one sample's at a time.")
    for call in data.calls:
        places = [*range(call.start, call.end, _STAND_IN_SPACING), call.end]
        data.probes.position.extend(places)
        data.probes.chromosome.extend([call.chromosome] * len(places))
        data.probes.log2.extend([np.nan_to_num(call.log2)] * len(places))
