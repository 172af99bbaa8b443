"""Transactions on SQLite or PostgreSQL, and bringing the schema up to date."""

import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from grpc import StatusCode
from sqlalchemy import URL, Connection, Insert, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import (
    ArgumentError,
    DatabaseError,
    DataError,
    InterfaceError,
    OperationalError,
    TimeoutError,
)
lazy from alembic import command
lazy from alembic.config import Config
lazy from alembic.util import CommandError

from cghflow.model.errors import InputError, ServerError


class Database:
    def __init__(self, url: str) -> None:
        parsed = _parse_url(url)
        self._sqlite = parsed.get_backend_name() == "sqlite"
        self.file = Path(parsed.database or "") if self._sqlite else None
        if self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        self.engine = create_engine(
            parsed,
            pool_size=10,
            max_overflow=10,
            pool_pre_ping=not self._sqlite,
            hide_parameters=True,
            connect_args={"timeout": 60} if self._sqlite else {"connect_timeout": 10},
        )
        # SQLite's own waiting for a lock sleeps in long steps.
        self._one_writer: AbstractContextManager[Any] = nullcontext()
        if self._sqlite:
            self._one_writer = threading.Lock()
            event.listen(self.engine, "connect", _prepare_sqlite)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Sees one moment of the database."""
        with self._connect("BEGIN", "REPEATABLE READ") as connection:
            yield connection

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Connection]:
        """Commits at the end. Writers that name the same lock, such as a project, take turns."""
        with self._one_writer, self._connect("BEGIN IMMEDIATE", "READ COMMITTED") as connection:
            if lock is not None and not self._sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(lock))))
            yield connection
            connection.commit()

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """With the `on_conflict_*` methods."""
        return (sqlite if self._sqlite else postgresql).insert(table)

    def insert_new(self, table: Table) -> Insert:
        return self.insert(table).on_conflict_do_nothing()

    def migrate(self) -> None:
        """The first use, so a failure tells the operator its cause."""
        try:
            self._upgrade()
        except (ServerError, DatabaseError) as error:
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            code = error.code if isinstance(error, ServerError) else StatusCode.FAILED_PRECONDITION
            message = f"Cannot open the run database {self.engine.url}: {cause}"
            raise ServerError(code, message) from error

    def _upgrade(self) -> None:
        config = Config()
        config.set_main_option("script_location", "cghflow.gateway:migrations")
        with self.write(lock="*migration") as connection:
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise InputError(
                    f"A later release of cghflow wrote this database; upgrade. ({error})"
                ) from error

    @contextmanager
    def _connect(self, begin: str, isolation: str) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                if self._sqlite:
                    connection.exec_driver_sql(begin)
                else:
                    connection.execution_options(isolation_level=isolation)
                yield connection
        except DataError as error:
            raise InputError(
                "The request holds text that cannot be stored, such as NUL."
            ) from error
        except (OperationalError, InterfaceError, TimeoutError) as error:
            raise ServerError(
                StatusCode.UNAVAILABLE, "The run database does not answer; try again."
            ) from error


def _parse_url(url: str) -> URL:
    # Hosted databases hand out the short spelling, as libpq allows it.
    with suppress(ArgumentError, ValueError):
        parsed = make_url(re.sub("^postgres:", "postgresql:", url))
        is_file = parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:")
        if is_file or parsed.drivername in ("postgresql", "postgresql+psycopg"):
            return parsed
    raise InputError("Write --database-url as postgresql://USER:PASSWORD@HOST/NAME.")


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # we begin transactions ourselves
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
