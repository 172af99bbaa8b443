"""Named tokens. Only their digests are stored; 256 random bits need no slow hash."""

import hashlib
import re
import secrets
import time
from typing import Any

from sqlalchemy import select

from cghflow.gateway import audit
from cghflow.gateway.database import Database
from cghflow.gateway.schema import Token, tokens
from cghflow.model.errors import InputError
from cghflow.runtime.rpc.access import ANYONE, DEFAULT_PROJECT, Caller, Role, unauthenticated
from cghflow.runtime.store import Keys

_FIRST_TOKEN = "admin"
# The audit log has these as actors already.
_RESERVED_NAMES = (_FIRST_TOKEN, "operator", "watched-folder", "anonymous")


def add_token(database: Database, name: str, project: str, role: Role) -> str:
    Keys(project)
    if not re.fullmatch(r"\w[\w.@-]{0,62}", name) or name in _RESERVED_NAMES:
        raise InputError(f"A token cannot be named {name!r}. Choose a short name without spaces.")
    secret = f"cgh_{secrets.token_urlsafe(32)}"
    with database.write(lock="*tokens") as connection:
        if connection.scalar(select(tokens.c.name).where(tokens.c.name == name)):
            raise InputError(f"There is already a token {name!r}. Choose another name.")
        connection.execute(tokens.insert(), _row(name, secret, project, role))
        audit.record(connection, _operator(project), "add-token", detail=f"{name} ({role})")
    return secret


def install_first_token(database: Database, secret: str) -> None:
    """A new secret replaces the old one. The same secret stays revoked, if it was."""
    row = _row(_FIRST_TOKEN, secret, DEFAULT_PROJECT, "admin")
    with database.write(lock="*tokens") as connection:
        if not connection.scalar(select(tokens.c.name).where(tokens.c.sha256 == row["sha256"])):
            connection.execute(tokens.delete().where(tokens.c.name == _FIRST_TOKEN))
            connection.execute(tokens.insert(), row)
            audit.record(connection, _operator(DEFAULT_PROJECT), "add-token", detail=_FIRST_TOKEN)


def revoke_token(database: Database, name: str) -> None:
    with database.write() as connection:
        revoke = tokens.update().where(tokens.c.name == name).values(revoked=time.time())
        project = connection.scalar(revoke.returning(tokens.c.project))
        if project is None:
            raise InputError(f"There is no token {name!r}. `cghflow tokens list` shows them.")
        audit.record(connection, _operator(project), "revoke-token", detail=name)


def list_tokens(database: Database) -> list[Token]:
    with database.read() as connection:
        return Token.all(connection, select(tokens).order_by(tokens.c.project, tokens.c.name))


def authenticate(database: Database, may_be_open: bool, secret: str) -> Caller:
    """A gateway is open only until its first token; revoking them all does not reopen it."""
    with database.read() as connection:
        valid = select(tokens).where(tokens.c.sha256 == _digest(secret), tokens.c.revoked.is_(None))
        if secret and (known := Token.first(connection, valid)):
            return Caller(known.name, known.project, known.role)
        if may_be_open and connection.scalar(select(tokens.c.name).limit(1)) is None:
            return ANYONE
    raise unauthenticated()


def _row(name: str, secret: str, project: str, role: Role) -> dict[str, Any]:
    return {
        "name": name,
        "sha256": _digest(secret),
        "project": project,
        "role": role,
        "created": time.time(),
    }


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _operator(project: str) -> Caller:
    return Caller("operator", project, "admin")
