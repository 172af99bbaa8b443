"""The run database. A change here needs a migration; a test compares the two.

Times are seconds since 1970, UTC.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

QUEUED, RUNNING = "queued", "running"
SUCCEEDED, FAILED, CANCELLED = "succeeded", "failed", "cancelled"
UNFINISHED = (QUEUED, RUNNING)

# A run of a quantile batch is WAITING once read, and JOINING while the batch's target is made.
# After a restart it is REREADING at first.
WAITING, JOINING, REREADING = "waiting", "joining", "rereading"

metadata = MetaData()

# SQLite numbers rows only through a column that is declared INTEGER.
_Serial = BigInteger().with_variant(Integer(), "sqlite")


def _serial() -> Column[int]:
    return Column("seq", _Serial, primary_key=True)


def _of_run() -> Column[int]:
    return Column("run_seq", _Serial, ForeignKey("runs.seq", ondelete="CASCADE"), primary_key=True)


runs = Table(
    "runs",
    metadata,
    _serial(),
    Column("id", Text, nullable=False, unique=True),
    Column("project", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("first_run_id", Text, nullable=False, index=True),
    Column("lineage", Text, nullable=False, index=True),
    Column("batch_id", Text, nullable=False, index=True),
    Column("batch_phase", Text, index=True),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    Column("sample_count", Integer, nullable=False),
    Column("open_samples", Integer, nullable=False),
    Column("qc_verdict", Text),
    Column("error", Text),
    Column("submitted_by", Text, nullable=False),
    Column("from_inbox", Boolean, nullable=False),
    Column("created", Double, nullable=False),
    Column("ended", Double),
    Column("submission", Text, nullable=False),
    Index("runs_by_project", "project", "seq", "state", "qc_verdict"),
    Index("runs_by_state", "state"),
    Index("runs_by_key", "project", "idempotency_key"),
    sqlite_autoincrement=True,
)

samples = Table(
    "samples",
    metadata,
    _of_run(),
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("raw", Text),
    Column("error", Text),
    Column("outbox_due", Boolean, nullable=False, index=True),
    Column("summary", JSON),
    Column("files", JSON),
)

analyses = Table(
    "analyses",
    metadata,
    _of_run(),
    Column("number", Integer, primary_key=True),
    Column("method", Text, primary_key=True),
    Column("artifact", Text, nullable=False),
)

# Narrow and in the order of listing, so that a search scans little.
search_terms = Table(
    "search_terms",
    metadata,
    _of_run(),
    Column("terms", Text, nullable=False),
)

run_files = Table(
    "run_files", metadata, _of_run(), Column("sha256", Text, primary_key=True, index=True)
)

pending_uploads = Table(
    "pending_uploads",
    metadata,
    Column("project", Text, primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("uploaded", Double, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    _serial(),
    Column("priority", Integer, nullable=False),
    Column("job", Text, nullable=False),
    Index("outbox_in_order", "priority", "seq"),
    sqlite_autoincrement=True,
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("sha256", Text, nullable=False, unique=True),
    Column("project", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
)

audit = Table(
    "audit",
    metadata,
    _serial(),
    Column("time", Double, nullable=False),
    Column("project", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("run_id", Text, index=True),
    Column("detail", Text, nullable=False),
    Index("audit_by_project", "project", "seq"),
    sqlite_autoincrement=True,
)

deliveries = Table(
    "deliveries",
    metadata,
    _serial(),
    Column("id", Text, nullable=False, unique=True),
    Column("project", Text, nullable=False),
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("destination", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("due", Double),
    Column("attempts", JSON, nullable=False),
    Column("body", Text, nullable=False),
    Index("deliveries_due", "state", "destination", "due"),
    sqlite_autoincrement=True,
)

# What the watched folder has taken. It outlives the runs, so a deleted array does not come back.
taken = Table(
    "taken",
    metadata,
    Column("project", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("run_id", Text, nullable=False),
)

# What is known of the watched folder's files, so that a restart does not read them all again.
inbox_files = Table(
    "inbox_files",
    metadata,
    Column("path", Text, primary_key=True),
    Column("facts", Text, nullable=False),
)
