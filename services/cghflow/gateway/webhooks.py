"""One signed message per ended sample and destination, by the Standard Webhooks scheme."""

import json
import logging
import random
import secrets
import time
from datetime import UTC, datetime
from typing import Any

import httpx
from grpc import StatusCode
from sqlalchemy import Connection, select
from standardwebhooks import Webhook

from cghflow.gateway import audit
from cghflow.gateway.backend import SAMPLES_ENDED, Backend
from cghflow.gateway.destinations import Destination
from cghflow.gateway.schema import (
    Delivery,
    Run,
    deliveries,
)
from cghflow.model.errors import ServerError
from cghflow.pipeline.submission import timestamp
from cghflow.runtime.rpc.access import Caller

log = logging.getLogger(__name__)

PENDING, DELIVERED, ABANDONED = "pending", "delivered", "abandoned"

_TIMEOUT_SECONDS = 15
# A message that a gateway took up is tried again after this long, should that gateway die.
_LEASE_SECONDS = 2 * _TIMEOUT_SECONDS
_LOGGED_ATTEMPTS = 20
_LINKED_FILES = {"report": "report.html", "result": "result.json", "calls": "calls.tsv"}


def announce(
    backend: Backend,
    connection: Connection,
    run: Run,
    number: int,
    name: str,
    state: str,
    outcome: dict[str, Any],
) -> None:
    """In the transaction that ends the sample, so that the message exists exactly once."""
    for destination in backend.destinations:
        if destination.project != run.project:
            continue
        url = f"{backend.public_url}/v1/runs/{run.id}"
        links = {
            label: f"{url}/samples/{number}/files/{path}"
            for label, path in _LINKED_FILES.items()
            if "files" in outcome
        }
        data = {
            "project": run.project,
            "run_id": run.id,
            "version": run.version,
            "sample": name,
            "sample_index": number,
            "state": state,
            "error": outcome.get("error"),
            "summary": outcome.get("summary"),
            "links": {"run": url} | links,
        }
        row = {
            "id": f"msg_{secrets.token_hex(12)}",
            "project": run.project,
            "run_id": run.id,
            "destination": destination.name,
            "state": PENDING,
            "tries": 0,
            "due": time.time(),
            "attempts": [],
            "body": json.dumps({"type": f"sample.{state}", "timestamp": timestamp(), "data": data}),
        }
        connection.execute(deliveries.insert(), row)


class Courier:
    """Each destination has its own, so that a dead one delays no other."""

    def __init__(self, backend: Backend, destination: Destination) -> None:
        self._database, self._destination = backend.database, destination
        self._http = httpx.Client(timeout=_TIMEOUT_SECONDS, follow_redirects=False)

    def deliver_next(self) -> bool:
        message = self._take()
        if message is None:
            return False
        status, answer = self._post(message)
        pauses, tries = self._destination.retry_seconds, message.tries + 1
        state, due = PENDING, None
        if status is not None and httpx.codes.is_success(status):
            state = DELIVERED
        elif status == httpx.codes.GONE or tries > len(pauses):
            state = ABANDONED
        else:
            due = time.time() + pauses[tries - 1] * random.uniform(0.8, 1.2)
        attempts = [*message.attempts, f"{timestamp()} {answer}"][-_LOGGED_ATTEMPTS:]
        with self._database.write() as connection:
            update = deliveries.update().where(deliveries.c.seq == message.seq)
            connection.execute(update.values(state=state, due=due, tries=tries, attempts=attempts))
        fields = {"run_id": message.run_id, "destination": message.destination, "answer": answer}
        log.info("webhook %s", state, extra={"fields": fields})
        return True

    def _take(self) -> Delivery | None:
        now = time.time()
        due = (
            (deliveries.c.state == PENDING)
            & (deliveries.c.destination == self._destination.name)
            & (deliveries.c.project == self._destination.project)
            & (deliveries.c.due <= now)
        )
        with self._database.read() as connection:
            seq = connection.scalar(
                select(deliveries.c.seq).where(due).order_by(deliveries.c.due).limit(1)
            )
        if seq is None:
            return None
        lease = deliveries.update().where(due, deliveries.c.seq == seq)
        with self._database.write() as connection:
            leased = lease.values(due=now + _LEASE_SECONDS).returning(deliveries)
            return Delivery.first(connection, leased)

    def _post(self, message: Delivery) -> tuple[int | None, str]:
        now = datetime.now(UTC)
        signatures = (
            Webhook(secret).sign(message.id, now, message.body)
            for secret in self._destination.secrets
        )
        headers = {
            "content-type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(signatures),
        }
        url = self._destination.url
        try:
            # Streamed, so that the answer's body is never read.
            with self._http.stream("POST", url, content=message.body, headers=headers) as answer:
                return answer.status_code, f"HTTP {answer.status_code}"
        except httpx.HTTPError as error:
            return None, type(error).__name__


def redeliver(backend: Backend, caller: Caller, delivery_id: str) -> Delivery:
    caller.require("admin")
    again = deliveries.update().where(
        deliveries.c.id == delivery_id, deliveries.c.project == caller.project
    )
    with backend.database.write() as connection:
        again = again.values(state=PENDING, tries=0, due=time.time())
        message = Delivery.first(connection, again.returning(deliveries))
        if message is None:
            raise ServerError(StatusCode.NOT_FOUND, "There is no such delivery.")
        audit.record(connection, caller, "redeliver", message.run_id, delivery_id)
    backend.signals.send(SAMPLES_ENDED)
    return message
