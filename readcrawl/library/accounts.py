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
from sqlalchemy.exc import OperationalError

from readcrawl.library.errors import NotFound, TooManyAttempts
from readcrawl.library.times import iso
from readcrawl.model import UsageError
from readcrawl.store import accounts, saves
from readcrawl.store.database import Database
from readcrawl.store.schema import Record, storable

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1024
LONGEST_TOKEN_NAME = 200
# A household has one address, and one person's mistakes must not lock the others out.
ATTEMPTS = {"for this name": 10, "from this address": 100}
ATTEMPT_WINDOW = 300
# Noting every use of a token would make each request a write.
_USE_NOTED_EVERY = 3600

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
            if only_if_first and accounts.user_names(db):
                raise UsageError("the first account exists already")
            if accounts.user_named(db, name):
                raise UsageError(f"there is a user {name} already")
            return User(accounts.add_user(db, name, password_hash, time.time()), name)

    def named(self, name: str) -> User:
        row = self._row(_folded(name))
        if row is None:
            raise UsageError(f"there is no user {name}; see `readcrawl user list`")
        return User(row.id, row.name)

    def names(self) -> list[str]:
        with self._database.reading() as db:
            return accounts.user_names(db)

    def set_password(self, user: User, password: str) -> None:
        password_hash = _hashed(password)
        with self._database.writing() as db:
            accounts.set_password(db, user.id, password_hash)

    def remove(self, user: User) -> None:
        with self._database.writing() as db:
            for save_id in saves.ids_of(db, user.id):
                saves.remove(db, save_id)
            accounts.remove_user(db, user.id)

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
        with self._database.writing() as db:
            expires_at = now + lifetime if lifetime else None
            return accounts.add_token(
                db, user.id, secret_digest(token), name, now, expires_at
            ), token

    def holder_of(self, token: str) -> User | None:
        with self._database.reading() as db:
            row = accounts.token_holder(db, secret_digest(token), time.time())
        return self.using(row) if row else None

    def using(self, row: Record) -> User:
        """The holder of a token that has just been used."""
        now = time.time()
        if now // _USE_NOTED_EVERY != (row.used_at or 0) // _USE_NOTED_EVERY:
            # A full disk must not stop the user from reading.
            with suppress(OperationalError), self._database.writing() as db:
                accounts.note_use(db, row.token_id, now)
        return User(row.id, row.name, row.token_id)

    def new_named_token(self, user: User, name: str) -> str:
        """The name must be new to the user, so that a form sent twice makes one token."""
        name = " ".join(storable(name).split())
        if not 0 < len(name) <= LONGEST_TOKEN_NAME:
            raise UsageError(f"a token's name has 1 to {LONGEST_TOKEN_NAME} characters")
        with self._database.writing() as db:
            if any(_folded(one.name) == _folded(name) for one in accounts.tokens_of(db, user.id)):
                raise UsageError(
                    f"you have a token “{name}” already; revoke it, or rename this one"
                )
            return self.new_token(user, name)[1]

    def tokens(self, user: User) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            rows = accounts.tokens_of(db, user.id)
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
            if not accounts.revoke_token(db, user.id, token_id):
                raise NotFound("no such token")

    def _row(self, name: str) -> Record | None:
        with self._database.reading() as db:
            return accounts.user_named(db, name) if _NAME.fullmatch(name) else None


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
