"""Calling a stage service as a client would."""

from itertools import chain

from cghflow.runtime.rpc.protobuf import file_chunks
from cghflow.v1 import stages_pb2, stages_pb2_grpc
from cghflow.v1.sample_pb2 import SampleData

SERVICES = {
    method.name: service.name
    for service in stages_pb2.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def call(channel, rpc, parts, parameters=None, files=None, **options):
    request = getattr(stages_pb2, f"{rpc}Request")
    stub = getattr(stages_pb2_grpc, f"{SERVICES[rpc]}Stub")(channel)
    requests = chain(
        [request(parameters=parameters)],
        (request(file=chunk) for chunk in file_chunks(files or {})),
        (request(sample=part) for part in parts),
    )
    return getattr(stub, rpc)(requests, timeout=200, **options)


def probe_parts(**columns):
    for start in range(0, len(columns["position"]), 50_000):
        rows = slice(start, start + 50_000)
        yield SampleData(probes={name: values[rows].tolist() for name, values in columns.items()})


def merged(parts):
    whole = SampleData()
    for part in parts:
        whole.MergeFrom(part)
    return whole
