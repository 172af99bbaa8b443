"""Freeing what no run refers to, while runs go on.

Each check and its removal happen under the project's lock, which a submission takes too.
"""

import time
from collections import Counter
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, select

from cghflow.gateway.backend import Backend
from cghflow.gateway.schema import UNFINISHED, audit, pending_uploads, run_files, runs
from cghflow.model.errors import InputError
from cghflow.runtime.store import Keys

# How long an upload may wait for its submission, and a cancellation for its worker.
GRACE_SECONDS = 24 * 3600


def sweep_run(
    backend: Backend, project: str, run_id: str, lineage: str, files: Iterable[str] = ()
) -> None:
    """Remove what a deleted run leaves behind."""
    keys, store = Keys(project), backend.store
    store.delete_under(keys.results(run_id))
    store.delete_under(keys.attempts(run_id))
    with backend.database.write(lock=project) as connection:
        if not _any_run(connection, project, runs.c.lineage == lineage):
            store.delete_under(keys.work(lineage))
        for sha256 in files:
            if not _file_is_needed(connection, project, sha256, time.time() - GRACE_SECONDS):
                store.delete(keys.file(sha256))


def prune(backend: Backend, work_days: float, dry_run: bool = False) -> Counter[str]:
    """Bytes freed, by area. Intermediate arrays stay for `work_days` after their last run ends."""
    _refuse_another_servers_store(backend)
    freed: Counter[str] = Counter()
    for project in backend.store.projects():
        _Pruning(backend, project, dry_run, freed).run(time.time() - work_days * 86400)
    if not dry_run:
        backend.store.clear_spools(time.time() - GRACE_SECONDS)
    return freed


def _refuse_another_servers_store(backend: Backend) -> None:
    """With the wrong database, every result would look unreferenced."""
    for project in backend.store.projects():
        stored = set(backend.store.folders(Keys(project).area("runs")))
        # The audit log knows deleted runs too.
        ever = select(audit.c.run_id).where(audit.c.project == project).distinct()
        with backend.database.read() as connection:
            unknown = stored.difference(connection.scalars(ever))
        if unknown:
            raise InputError(
                f"The store holds results of {len(unknown):,} runs that this database never had, "
                f"such as {Keys(project).results(min(unknown))}. Nothing was freed. Give the "
                "gateway's own database and store."
            )


class _Pruning:
    def __init__(self, backend: Backend, project: str, dry_run: bool, freed: Counter[str]) -> None:
        self._database, self._store = backend.database, backend.store
        self._project, self._keys = project, Keys(project)
        self._dry_run, self._freed = dry_run, freed

    def run(self, work_since: float) -> None:
        project, store, keys = self._project, self._store, self._keys
        old = time.time() - GRACE_SECONDS
        unfinished = runs.c.state.in_(UNFINISHED)
        for name in store.folders(keys.area("work")):
            recent = unfinished | (runs.c.ended > work_since)
            self._free_unless("work", name, (runs.c.lineage == name) & recent)
        for name in store.folders(keys.area("runs")):
            self._free_unless("runs", name, runs.c.id == name)
        for name in store.folders(keys.area("attempts")):
            own = (runs.c.id == name) | (runs.c.batch_id == name)
            self._free_unless("attempts", name, own & unfinished)
        for found in store.list(keys.area("cancelled")):
            if found.modified.timestamp() < old - 6 * GRACE_SECONDS:
                self._free("cancelled", found.key, found.size)
        for found in store.list(keys.area("files")):
            # A batch's quantile target is stored a moment before its runs refer to it.
            if found.modified.timestamp() < old:
                with self._database.write(lock=project) as connection:
                    if not _file_is_needed(connection, project, found.key[-64:], old):
                        self._free("files", found.key, found.size)
        if not self._dry_run:
            with self._database.write(lock=project) as connection:
                connection.execute(pending_uploads.delete().where(pending_uploads.c.uploaded < old))

    def _free_unless(self, area: str, name: str, needed: ColumnElement[bool]) -> None:
        with self._database.write(lock=self._project) as connection:
            if not _any_run(connection, self._project, needed):
                prefix = self._keys.area(f"{area}/{name}")
                self._freed[area] += sum(found.size for found in self._store.list(prefix))
                if not self._dry_run:
                    self._store.delete_under(prefix)

    def _free(self, area: str, key: str, size: int) -> None:
        self._freed[area] += size
        if not self._dry_run:
            self._store.delete(key)


def _any_run(connection: Connection, project: str, condition: ColumnElement[bool]) -> bool:
    # The project is compared here: in the query it lures SQLite to the wrong index.
    return project in connection.scalars(select(runs.c.project).where(condition).distinct()).all()


def _file_is_needed(connection: Connection, project: str, sha256: str, since: float) -> bool:
    pending = select(pending_uploads).where(
        pending_uploads.c.project == project,
        pending_uploads.c.sha256 == sha256,
        pending_uploads.c.uploaded > since,
    )
    users = select(run_files.c.run_seq).where(run_files.c.sha256 == sha256)
    return connection.execute(pending).first() is not None or _any_run(
        connection, project, runs.c.seq.in_(users)
    )
