"""Backup and restore. A backup is laid out as a data folder, whatever it was taken from."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import Connection, func, select, text

from cghflow.gateway import outbox
from cghflow.gateway.backend import Backend
from cghflow.gateway.schema import audit, metadata, run_files, runs, samples
from cghflow.gateway.settings import GatewaySettings
from cghflow.model.errors import InputError
from cghflow.runtime.store import Keys, Store

_ROWS_AT_ONCE = 2000


def backup(source: Backend, folder: Path) -> int:
    """Safe while runs are going. Returns how many runs the backup holds."""
    if folder.exists():
        raise InputError(f"{folder} exists. Name a new folder for the backup.")
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    copy = Backend(GatewaySettings(data_dir=partial))
    with source.database.read() as reading, copy.database.write() as writing:
        _copy_rows(reading, writing)
    with copy.database.write() as connection:
        for run_id in _copy_objects(connection, source.store, copy.store):
            with source.database.read() as reading:
                if reading.scalar(select(runs.c.id).where(runs.c.id == run_id)):
                    raise InputError(f"The store lacks files of run {run_id}. Delete that run.")
            connection.execute(runs.delete().where(runs.c.id == run_id))  # deleted meanwhile
        total = _count(connection)
    copy.database.engine.dispose()
    partial.rename(folder)
    return total


def restore(folder: Path, target: Backend) -> int:
    """Into an empty database. Runs that were unfinished start again."""
    if not (folder / "runs.db").is_file():
        raise InputError(f"{folder} is no backup: it has no runs.db.")
    with tempfile.TemporaryDirectory() as scratch:
        # An older backup is migrated as a copy, and stays as it is.
        for file in folder.glob("runs.db*"):
            shutil.copyfile(file, Path(scratch, file.name))
        saved = Backend(
            GatewaySettings(data_dir=Path(scratch), store_url=str(folder / "artifacts"))
        )
        with saved.database.read() as reading, target.database.write() as writing:
            if _count(writing) or writing.execute(select(audit).limit(1)).first():
                raise InputError("The database is not empty. Restore into a new one.")
            if broken := _copy_objects(reading, saved.store, target.store):
                raise InputError(f"The backup lacks files of run {min(broken)}.")
            _copy_rows(reading, writing)
            outbox.resume_unfinished(writing)
            return _count(writing)


def _count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(runs)) or 0


def _copy_rows(reading: Connection, writing: Connection) -> None:
    for table in metadata.sorted_tables:
        rows = reading.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for part in rows.mappings().partitions():
            writing.execute(table.insert(), [dict(row) for row in part])
        if "seq" in table.c and writing.dialect.name == "postgresql":
            counter = f"pg_get_serial_sequence('{table.name}', 'seq')"
            writing.execute(text(f"SELECT setval({counter}, max(seq)) FROM {table.name}"))


def _copy_objects(connection: Connection, source: Store, target: Store) -> set[str]:
    """Inputs and results, which never change. Returns the runs that lack one."""
    inputs = select(runs.c.id, runs.c.project, run_files.c.sha256).join(run_files)
    results = select(runs.c.id, runs.c.project, samples.c.number, samples.c.files).join(samples)
    broken = set()

    def copy(run_id: str, key: str) -> None:
        try:
            if not target.exists(key):
                with target.spool() as spool:
                    with spool.open("wb") as stream:
                        stream.writelines(source.chunks(key))
                    target.put_spooled(key, spool)
        except FileNotFoundError:
            broken.add(run_id)

    for run_id, project, sha256 in connection.execute(inputs):
        copy(run_id, Keys(project).file(sha256))
    for row in connection.execute(results):
        for file in row.files or ():
            copy(row.id, Keys(row.project).result(row.id, row.number, file["path"]))
    return broken
