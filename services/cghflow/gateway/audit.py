"""The audit log. Triggers in the database refuse to change or remove an entry."""

import time

from sqlalchemy import Connection

from cghflow.gateway.schema import audit
from cghflow.runtime.rpc.access import Caller


def record(
    connection: Connection, caller: Caller, action: str, run_id: str | None = None, detail: str = ""
) -> None:
    entry = {
        "time": time.time(),
        "project": caller.project,
        "actor": caller.name or "anonymous",
        "action": action,
        "run_id": run_id,
        "detail": detail,
    }
    connection.execute(audit.insert(), entry)
