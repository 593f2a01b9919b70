"""Who may sign in to a shared server. Passwords, tokens and sessions are stored only as hashes."""

import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Literal

from msgspec import Struct
from sqlalchemy import Column, ColumnElement, Integer, Table, Text, delete, func, insert, select, update
from werkzeug.security import check_password_hash, generate_password_hash

from dewdrop.errors import DewdropError, UsageError
from dewdrop.model import now
from dewdrop.options.serve import MAX_PASSWORD, MIN_PASSWORD
from dewdrop.store.database import Database
from dewdrop.store.schema import Moment, metadata, text_column

Role = Literal["curator", "institution", "program"]

MAX_NAME = 100  # Room for an e-mail address.
SESSION_LENGTH = timedelta(hours=12)
LOCKOUT = timedelta(minutes=15)
# The first limit is the lowest, so that one stranger cannot lock an account's owner out.
TRIES_AT_NAME_FROM_CLIENT, TRIES_FROM_CLIENT, TRIES_AT_NAME = 5, 20, 50

accounts = Table(
    "accounts",
    metadata,
    Column("name", Text, primary_key=True),
    text_column("role"),
    text_column("institution"),
    text_column("secret"),
)

sessions = Table(
    "account_sessions",
    metadata,
    Column("token", Text, primary_key=True),
    text_column("name"),
    Column("expires", Moment, nullable=False),
)

attempts = Table(
    "account_attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    text_column("name"),
    text_column("client"),
    Column("at", Moment, nullable=False),
)

_ACCOUNT = select(accounts.c.name, accounts.c.role, accounts.c.institution)


class Account(Struct, frozen=True):
    name: str
    role: Role
    institution: str = ""


class LockedOut(DewdropError):
    """There have been too many wrong passwords."""


def _hashed(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def _folded(name: str) -> str:
    return "".join(filter(str.isprintable, name[: 2 * MAX_NAME])).strip().casefold()


class Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Account]:
        return [Account(*row) for row in self._db.rows(_ACCOUNT.order_by(accounts.c.name))]

    def get(self, name: str) -> Account | None:
        return self._one(accounts.c.name == _folded(name))

    def _one(self, *conditions: ColumnElement[bool]) -> Account | None:
        row = self._db.row(_ACCOUNT.where(*conditions))
        return Account(*row) if row else None

    def set_password(self, name: str, password: str, institution: str = "") -> None:
        if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
            raise UsageError(f"A password needs between {MIN_PASSWORD} and {MAX_PASSWORD:,} characters.")
        role: Role = "institution" if institution else "curator"
        self._put(Account(name, role, institution), generate_password_hash(password))

    def new_token(self, name: str) -> str:
        token = secrets.token_hex(32)
        self._put(Account(name, "program"), _hashed(token))
        return token

    def _put(self, account: Account, secret: str) -> None:
        if not 0 < len(name := _folded(account.name)) <= MAX_NAME:
            raise UsageError(f"An account's name needs between 1 and {MAX_NAME} characters.")
        values = {"name": name, "role": account.role, "institution": account.institution, "secret": secret}
        with self._db.transaction():
            self.remove(name)
            self._db.write(insert(accounts), values)

    def remove(self, name: str) -> None:
        """Remove an account. Its sessions end at once."""
        with self._db.transaction():
            for table in (accounts, sessions, attempts):
                self._db.write(delete(table).where(table.c.name == _folded(name)))

    def sign_in(self, name: str, password: str, client: str) -> str | None:
        """A new session's token, if the password is right. Raises LockedOut."""
        name = _folded(name)
        self._count_attempt(name, client)
        secret = self._db.value(select(accounts.c.secret).where(accounts.c.name == name, accounts.c.role != "program"))
        if not secret:
            # An unknown name takes as long as a wrong password.
            generate_password_hash(password)
        if not (secret and check_password_hash(secret, password)):
            return None
        token = secrets.token_hex(32)
        with self._db.transaction():
            # The password may have changed while it was checked. A write holds a change back until this has ended.
            unchanged = update(accounts).where(accounts.c.name == name, accounts.c.secret == secret)
            if not self._db.write(unchanged.values(secret=secret)):
                return None
            self._db.write(delete(attempts).where(attempts.c.name == name, attempts.c.client == client))
            self._db.write(delete(sessions).where(sessions.c.expires < now()))
            self._db.write(insert(sessions), {"token": _hashed(token), "name": name, "expires": now() + SESSION_LENGTH})
        return token

    def _count_attempt(self, name: str, client: str) -> None:
        """Count a sign-in before its password is checked, so that guesses sent together all count."""
        same_name, same_client = attempts.c.name == name, attempts.c.client == client
        limits = (
            (same_name & same_client, TRIES_AT_NAME_FROM_CLIENT),
            (same_client, TRIES_FROM_CLIENT),
            (same_name, TRIES_AT_NAME),
        )
        with self._db.transaction():
            self._db.write(delete(attempts).where(attempts.c.at < now() - LOCKOUT))
            if any(self._db.value(select(func.count()).where(same)) >= limit for same, limit in limits):
                raise LockedOut(f"There have been too many attempts. Try again in {LOCKOUT.seconds // 60} minutes.")
            self._db.write(insert(attempts), {"name": name, "client": client, "at": now()})

    def sign_out(self, token: str) -> None:
        self._db.write(delete(sessions).where(sessions.c.token == _hashed(token)))

    def of_session(self, token: str) -> Account | None:
        live = (sessions.c.token == _hashed(token), sessions.c.expires > now())
        return self._one(sessions.c.name == accounts.c.name, *live)

    def of_token(self, token: str) -> Account | None:
        return self._one(accounts.c.role == "program", accounts.c.secret == _hashed(token))
