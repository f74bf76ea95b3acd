"""Users, passwords and tokens."""

import hashlib
import math
import re
import secrets
import threading
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.exc import OperationalError

from readcrawl.library.errors import NotFound, TooManyAttempts
from readcrawl.library.times import iso
from readcrawl.model import UsageError
from readcrawl.store import saves
from readcrawl.store.database import Database
from readcrawl.store.schema import Record, storable, tokens, users

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1024
LONGEST_TOKEN_NAME = 200
# A household has one address, and one person's mistakes must not lock the others out.
ATTEMPTS = {"for this name": 10, "from this address": 100}
ATTEMPT_WINDOW = 300
# Noting every use of a token would make each request a write.
_USE_NOTED_EVERY = 3600

IS_LOGIN = tokens.c.expires_at.is_not(None)
_NAME = re.compile(r"\w[\w.@+-]{0,63}")
_HASHER = PasswordHasher()
# Each hash takes 64 MB.
_HASHING = threading.Semaphore(2)


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    # The token that the request came with.
    token_id: int | None = None

    def is_named(self, name: str) -> bool:
        return self.name == _folded(name)


# One of the limits in ATTEMPTS, and the name or address that it counts.
_Key = tuple[str, str]


class Attempts:
    """Counts a login before its password is checked, so that parallel guesses count too."""

    def __init__(self) -> None:
        self._times: dict[_Key, list[float]] = {}
        self._lock = threading.Lock()

    def take(self, keys: tuple[_Key, ...], now: float) -> None:
        with self._lock:
            self._times = {
                key: recent
                for key, times in self._times.items()
                if (recent := [at for at in times if at > now - ATTEMPT_WINDOW])
            }
            for key in keys:
                if len(times := self._times.get(key, [])) >= ATTEMPTS[key[0]]:
                    raise TooManyAttempts(math.ceil(times[0] + ATTEMPT_WINDOW - now), key[0])
            for key in keys:
                self._times.setdefault(key, []).append(now)

    def give_back(self, keys: tuple[_Key, ...], now: float) -> None:
        with self._lock:
            for key in keys:
                self._times[key] = [at for at in self._times.get(key, []) if at != now]


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._attempts = Attempts()

    def add(self, name: str, password: str | None, *, only_if_first: bool = False) -> User:
        name = _folded(name)
        if not _NAME.fullmatch(name):
            raise UsageError("a name has 1 to 64 letters, digits or . @ + - _ and no spaces")
        password_hash = None if password is None else _hashed(password)
        with self._database.writing() as db:
            if only_if_first and self.names():
                raise UsageError("the first account exists already")
            if self._row(name):
                raise UsageError(f"there is a user {name} already")
            values = {"name": name, "password_hash": password_hash, "created_at": time.time()}
            return User(db.execute(insert(users).returning(users.c.id), values).scalar_one(), name)

    def named(self, name: str) -> User:
        row = self._row(_folded(name))
        if row is None:
            raise UsageError(f"there is no user {name}; see `readcrawl user list`")
        return User(row.id, row.name)

    def names(self) -> list[str]:
        with self._database.reading() as db:
            return list(db.scalars(select(users.c.name).order_by(users.c.name)))

    def set_password(self, user: User, password: str) -> None:
        password_hash = _hashed(password)
        with self._database.writing() as db:
            db.execute(update(users).filter_by(id=user.id).values(password_hash=password_hash))
            # Those that expire are logins, which the old password opened.
            db.execute(delete(tokens).filter_by(user_id=user.id).where(IS_LOGIN))

    def remove(self, user: User) -> None:
        with self._database.writing() as db:
            for save_id in saves.ids_of(db, user.id):
                saves.remove(db, save_id)
            db.execute(delete(users).filter_by(id=user.id))

    def log_in(self, name: str, password: str, client: str) -> User | None:
        name, now = _folded(name), time.monotonic()
        keys = (("for this name", name), ("from this address", client))
        self._attempts.take(keys, now)
        row = self._row(name)
        try:
            with _HASHING:
                # An unknown name takes as long as a wrong password.
                _HASHER.verify((row and row.password_hash) or _nobodys_hash(), _bytes(password))
        except VerificationError:
            return None
        self._attempts.give_back(keys, now)
        return User(row.id, row.name) if row else None

    def new_token(self, user: User, name: str, lifetime: float | None = None) -> tuple[int, str]:
        token, now = new_secret(), time.time()
        new = insert(tokens).values(user_id=user.id, digest=secret_digest(token), name=name)
        new = new.values(created_at=now, expires_at=now + lifetime if lifetime else None)
        with self._database.writing() as db:
            db.execute(delete(tokens).filter_by(user_id=user.id).where(tokens.c.expires_at < now))
            return db.execute(new.returning(tokens.c.id)).scalar_one(), token

    def holder_of(self, token: str) -> User | None:
        is_valid = ~IS_LOGIN | (tokens.c.expires_at > time.time())
        return self.holder_where(tokens.c.digest == secret_digest(token), is_valid)

    def holder_where(self, *conditions: ColumnElement[bool]) -> User | None:
        """The user whose token meets the conditions. The token is noted as used."""
        query = select(tokens, users.c.name.label("user")).join(users).where(*conditions)
        with self._database.reading() as db:
            row, now = db.execute(query).first(), time.time()
        if row and now // _USE_NOTED_EVERY != (row.used_at or 0) // _USE_NOTED_EVERY:
            # A full disk must not stop the user from reading.
            with suppress(OperationalError), self._database.writing() as db:
                db.execute(update(tokens).filter_by(id=row.id).values(used_at=now))
        return User(row.user_id, row.user, row.id) if row else None

    def new_named_token(self, user: User, name: str) -> str:
        """The name must be new to the user, so that a form sent twice makes one token."""
        name = " ".join(storable(name).split())
        if not 0 < len(name) <= LONGEST_TOKEN_NAME:
            raise UsageError(f"a token's name has 1 to {LONGEST_TOKEN_NAME} characters")
        with self._database.writing():
            if any(_folded(one["name"]) == _folded(name) for one in self.tokens(user)):
                raise UsageError(
                    f"you have a token “{name}” already; revoke it, or rename this one"
                )
            return self.new_token(user, name)[1]

    def tokens(self, user: User) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            rows = db.execute(select(tokens).filter_by(user_id=user.id).order_by("id")).all()
        return [
            {
                "id": row.id,
                "name": row.name,
                "createdAt": iso(row.created_at),
                "usedAt": row.used_at and iso(row.used_at),
            }
            for row in rows
        ]

    def revoke(self, user: User, token_id: int) -> None:
        with self._database.writing() as db:
            if not db.execute(delete(tokens).filter_by(user_id=user.id, id=token_id)).rowcount:
                raise NotFound("no such token")

    def _row(self, name: str) -> Record | None:
        if not _NAME.fullmatch(name):
            return None
        with self._database.reading() as db:
            return db.execute(select(users).filter_by(name=name)).first()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UsageError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    with _HASHING:
        return _HASHER.hash(_bytes(password))


@cache
def _nobodys_hash() -> str:
    return _HASHER.hash(secrets.token_bytes())


def new_secret() -> str:
    return f"rc_{secrets.token_urlsafe(32)}"


def secret_digest(token: str) -> str:
    # A token is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
