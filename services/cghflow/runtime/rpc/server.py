"""A gRPC server with health, reflection, tokens and clean errors, for every service."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2
from obstore.exceptions import GenericError as StoreAway

from cghflow.model.errors import InputError, ServerError
from cghflow.runtime.metrics import Metrics
from cghflow.runtime.rpc.access import Caller, bearer_token
from cghflow.runtime.settings import NetworkSettings

log = logging.getLogger(__name__)

Authenticate = Callable[[str], Caller]
Serve = Callable[[Caller, Any], Any]

# Every open stream holds a thread, so streams are capped below the pool: health always finds one.
MAX_STREAMS = 400
_THREADS = MAX_STREAMS + 64
STREAM_SECONDS = 3600
# Longer status messages are at times lost with their trailers.
_MAX_DETAILS = 3000


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def as_refusal(error: Exception) -> ServerError:
    """What the caller may be told. The text of a fault stays in the log."""
    if isinstance(error, ServerError):
        return error
    if isinstance(error, InputError):
        return ServerError(StatusCode.INVALID_ARGUMENT, str(error))
    log.error("call faulted", exc_info=error)
    if isinstance(error, StoreAway):
        return ServerError(StatusCode.UNAVAILABLE, "The artifact store does not answer; try again.")
    return ServerError(StatusCode.INTERNAL, "The server met a fault; its log has the cause.")


class RpcServer:
    def __init__(
        self, settings: NetworkSettings, authenticate: Authenticate, metrics: Metrics
    ) -> None:
        self._authenticate, self._metrics = authenticate, metrics
        self._streams = threading.BoundedSemaphore(MAX_STREAMS)
        self._health = health.HealthServicer()
        self._names = [""]
        self._server = grpc.server(
            ThreadPoolExecutor(_THREADS, thread_name_prefix="rpc"),
            # Without the first, a second server would share a taken port in silence.
            options=[("grpc.so_reuseport", 0), ("grpc.keepalive_time_ms", 60_000)],
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        self.port = self._bind(settings)

    def add(self, service: ServiceDescriptor, methods: Mapping[str, Serve]) -> None:
        self._register(service, methods)
        self._names.append(service.full_name)

    def start(self) -> None:
        names = [*self._names[1:], health.SERVICE_NAME, reflection.SERVICE_NAME]
        mirror = reflection.ReflectionServicer(names)
        self._register(
            reflection_pb2.DESCRIPTOR.services_by_name["ServerReflection"],
            {"ServerReflectionInfo": lambda _, asked: mirror.ServerReflectionInfo(asked, None)},
        )
        self.set_serving(False)
        self._server.start()

    def set_serving(self, serving: bool) -> None:
        states = health_pb2.HealthCheckResponse
        for name in self._names:
            self._health.set(name, states.SERVING if serving else states.NOT_SERVING)

    def stop(self, grace_seconds: float) -> None:
        self._server.stop(grace_seconds).wait()

    def _bind(self, settings: NetworkSettings) -> int:
        where = address(settings.host, settings.port)
        if bool(settings.tls_certificate) != bool(settings.tls_key):
            raise InputError("TLS needs both --tls-certificate and --tls-key.")
        try:
            if settings.tls_certificate and settings.tls_key:
                pair = settings.tls_key.read_bytes(), settings.tls_certificate.read_bytes()
                return self._server.add_secure_port(where, grpc.ssl_server_credentials([pair]))
            return self._server.add_insecure_port(where)
        except (RuntimeError, OSError) as error:
            raise InputError(
                f"Cannot serve gRPC on {where}; try another --port. {error}"
            ) from error

    def _register(self, service: ServiceDescriptor, methods: Mapping[str, Serve]) -> None:
        handlers = {m.name: self._handler(m, methods[m.name]) for m in service.methods}
        generic = grpc.method_handlers_generic_handler(service.full_name, handlers)
        self._server.add_generic_rpc_handlers([generic])

    def _handler(self, method: MethodDescriptor, serve: Serve) -> Any:
        def answer(request: Any, context: grpc.ServicerContext) -> Any:
            with self._call(method, context) as caller:
                return serve(caller, request)

        def stream(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with self._call(method, context) as caller:
                for response in serve(caller, request):
                    if not context.is_active():  # cancelled, or past its deadline
                        return
                    if response is not None:  # None only asks whether the client is still there
                        yield response

        shape = "_".join(
            "stream" if streaming else "unary"
            for streaming in (method.client_streaming, method.server_streaming)
        )
        return getattr(grpc, f"{shape}_rpc_method_handler")(
            stream if method.server_streaming else answer,
            GetMessageClass(method.input_type).FromString,
            GetMessageClass(method.output_type).SerializeToString,
        )

    @contextmanager
    def _call(self, method: MethodDescriptor, context: grpc.ServicerContext) -> Iterator[Caller]:
        code = StatusCode.CANCELLED
        try:
            header = dict(context.invocation_metadata()).get("authorization", "")
            caller = self._authenticate(bearer_token(str(header)))
            with self._stream_slot(method, context):
                yield caller
            code = StatusCode.OK
        except grpc.RpcError:  # the client left while sending
            raise
        except Exception as error:
            refusal = as_refusal(error)
            code = refusal.code
            context.abort(code, _fit_details(str(refusal)))
        finally:
            self._metrics.requests.labels(method.name, code.name).inc()

    @contextmanager
    def _stream_slot(
        self, method: MethodDescriptor, context: grpc.ServicerContext
    ) -> Iterator[None]:
        if not (method.client_streaming or method.server_streaming):
            yield
            return
        if not self._streams.acquire(blocking=False):
            raise ServerError(StatusCode.UNAVAILABLE, f"{MAX_STREAMS} streams are open; try again.")
        # A client that sets no deadline and falls silent must not hold a thread for ever.
        deadline = threading.Timer(STREAM_SECONDS, context.cancel)
        deadline.daemon = True
        deadline.start()
        try:
            yield
        finally:
            deadline.cancel()
            self._streams.release()


def _fit_details(message: str) -> str:
    """On the wire, each byte beyond ASCII takes three."""
    size = 0
    for index, character in enumerate(message):
        size += 1 if " " <= character <= "~" else 3 * len(character.encode(errors="replace"))
        if size > _MAX_DETAILS:
            return message[:index] + " [cut]"
    return message
