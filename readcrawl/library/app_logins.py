"""Logging in from an app, with the password or an API token in its place."""

import re
import time
from dataclasses import dataclass

from sqlalchemy import Connection

from readcrawl.library.accounts import Accounts, User, new_secret, secret_digest
from readcrawl.store import app_tokens
from readcrawl.store.database import Database

ACCESS_SECONDS = 3600
# Some apps keep no password, and a long holiday must not log them out.
_REFRESH_SECONDS = 365 * 24 * 3600
# An app that logs in for every save never uses its refresh tokens, so those are counted apart.
_ACCESS, _UNUSED_REFRESH, _REFRESH = "access", "unused", "refresh"
_MOST_OF_A_KIND = 50
_TOKEN = re.compile(r"rc_[\w-]{43}")


@dataclass(frozen=True, slots=True)
class Grant:
    access_token: str
    refresh_token: str


class AppLogins:
    def __init__(self, database: Database, accounts: Accounts) -> None:
        self._database, self._accounts = database, accounts

    def user_with(self, name: str, password: str, client: str) -> User | None:
        """Raises TooManyAttempts. A token cannot be guessed, so it works during a lock."""
        holder = self._accounts.holder_of(password)
        if holder and holder.is_named(name):
            return holder
        if _TOKEN.fullmatch(password):
            # An app that goes on trying a revoked token must not lock its owner out.
            return None
        return self._accounts.log_in(name, password, client)

    def log_in(self, user: User, app: str) -> Grant:
        """All logins of one app share a row in the user's list of tokens."""
        refresh_token, now = new_secret(), time.time()
        with self._database.writing() as db:
            token_id = app_tokens.login_named(db, user.id, app)
            token_id = token_id or self._accounts.new_token(user, app, _REFRESH_SECONDS)[0]
            digest = secret_digest(refresh_token)
            app_tokens.add(db, token_id, digest, _UNUSED_REFRESH, now + _REFRESH_SECONDS)
            return Grant(_new_access(db, token_id, now), refresh_token)

    def granted(self, name: str, password: str, client: str, app: str) -> Grant | None:
        """An API token is used unchanged, so apps that share one cannot log each other out."""
        if not (user := self.user_with(name, password, client)):
            return None
        return Grant(password, password) if user.token_id else self.log_in(user, app)

    def refreshed(self, refresh_token: str) -> Grant | None:
        """The refresh token stays the same, so a reply that is lost logs nobody out."""
        if self._accounts.holder_of(refresh_token):
            return Grant(refresh_token, refresh_token)
        digest, now = secret_digest(refresh_token), time.time()
        with self._database.writing() as db:
            if not (row := app_tokens.holder(db, digest, (_UNUSED_REFRESH, _REFRESH), now)):
                return None
            app_tokens.renew(db, digest, _REFRESH, now + _REFRESH_SECONDS)
            return Grant(_new_access(db, row.token_id, now), refresh_token)

    def holder_of(self, token: str) -> User | None:
        """The user whose access token or API token this is."""
        with self._database.reading() as db:
            row = app_tokens.holder(db, secret_digest(token), (_ACCESS,), time.time())
        return self._accounts.using(row) if row else self._accounts.holder_of(token)


def _new_access(db: Connection, token_id: int, now: float) -> str:
    token = new_secret()
    app_tokens.add(db, token_id, secret_digest(token), _ACCESS, now + ACCESS_SECONDS)
    app_tokens.prolong(db, token_id, now + _REFRESH_SECONDS)
    for kind in (_ACCESS, _UNUSED_REFRESH, _REFRESH):
        app_tokens.keep_newest(db, token_id, kind, _MOST_OF_A_KIND, now)
    return token
