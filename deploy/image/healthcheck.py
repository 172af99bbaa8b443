"""Exits with 0 if the service in this container says that it is serving."""

import os
import sys

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

with grpc.insecure_channel(f"127.0.0.1:{os.environ.get('CGHFLOW_PORT', '50051')}") as channel:
    answer = HealthStub(channel).Check(HealthCheckRequest(), timeout=5)
sys.exit(answer.status != HealthCheckResponse.SERVING)
