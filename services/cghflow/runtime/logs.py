"""JSON logs on standard error, one object a line."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

_context: ContextVar[dict[str, Any]] = ContextVar("log_context")


@contextmanager
def log_context(**fields: Any) -> Iterator[None]:
    """Add fields, such as the run id, to whatever this thread logs meanwhile."""
    token = _context.set(_context.get({}) | fields)
    try:
        yield
    finally:
        _context.reset(token)


class _JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
            **_context.get({}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps({key: value for key, value in line.items() if value is not None})


class _OnceASecond(logging.Filter):
    """While a broker is away, kafka-python repeats one warning a thousand times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._seconds: dict[tuple[str, int], int] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("kafka"):
            return True
        place, second = (record.pathname, record.lineno), int(record.created)
        repeated, self._seconds[place] = self._seconds.get(place) == second, second
        return not repeated


def start_logging(service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter(service))
    handler.addFilter(_OnceASecond())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("cghflow").setLevel(logging.INFO)
    logging.captureWarnings(True)
