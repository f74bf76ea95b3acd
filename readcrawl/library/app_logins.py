"""Logging in from an app, with the password or an API token in its place.

An app's tokens hang on one row of `tokens`, which the user sees and can revoke.
"""

import re
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import Connection, Select, delete, insert, select, update

from readcrawl.library.accounts import IS_LOGIN, Accounts, User, new_secret, secret_digest
from readcrawl.store.database import Database
from readcrawl.store.schema import app_tokens, tokens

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
        named = select(tokens.c.id).filter_by(user_id=user.id, name=app).where(IS_LOGIN)
        with self._database.writing() as db:
            token_id = db.scalar(named) or self._accounts.new_token(user, app, _REFRESH_SECONDS)[0]
            _keep(db, token_id, refresh_token := new_secret(), _UNUSED_REFRESH, _REFRESH_SECONDS)
            return _new_access(db, token_id, refresh_token)

    def granted(self, name: str, password: str, client: str, app: str) -> Grant | None:
        """Nothing is stored for an API token, so apps that share one cannot log each other out."""
        if not (user := self.user_with(name, password, client)):
            return None
        own = f"{password}.{secrets.token_hex(8)}"
        return Grant(own, own) if user.token_id else self.log_in(user, app)

    def refreshed(self, refresh_token: str) -> Grant | None:
        """The refresh token stays the same, so a reply that is lost logs nobody out."""
        if self._holder_of_api_token(refresh_token):
            return Grant(refresh_token, refresh_token)
        with self._database.writing() as db:
            if not (token_id := db.scalar(_login_of(refresh_token, _UNUSED_REFRESH, _REFRESH))):
                return None
            used = update(app_tokens).filter_by(digest=secret_digest(refresh_token))
            db.execute(used.values(kind=_REFRESH, expires_at=time.time() + _REFRESH_SECONDS))
            return _new_access(db, token_id, refresh_token)

    def holder_of(self, token: str) -> User | None:
        """The user whose access token or API token this is."""
        holder = self._accounts.holder_where(tokens.c.id.in_(_login_of(token, _ACCESS)))
        return holder or self._holder_of_api_token(token)

    def _holder_of_api_token(self, token: str) -> User | None:
        return self._accounts.holder_of(token.partition(".")[0])


def device_of(access_token: str) -> str:
    """Each login's access tokens have an ending of their own, which a refresh keeps."""
    return access_token.rpartition(".")[2]


def _login_of(token: str, *kinds: str) -> Select[int]:
    query = select(app_tokens.c.token_id).filter_by(digest=secret_digest(token))
    return query.where(app_tokens.c.kind.in_(kinds), app_tokens.c.expires_at > time.time())


def _keep(db: Connection, token_id: int, token: str, kind: str, seconds: int) -> None:
    new = insert(app_tokens).values(token_id=token_id, digest=secret_digest(token), kind=kind)
    db.execute(new.values(expires_at=time.time() + seconds))


def _new_access(db: Connection, token_id: int, refresh_token: str) -> Grant:
    """Also prolongs the login, and removes its expired tokens and all but the newest."""
    token, now = f"{new_secret()}.{secret_digest(refresh_token)[:16]}", time.time()
    _keep(db, token_id, token, _ACCESS, ACCESS_SECONDS)
    db.execute(update(tokens).filter_by(id=token_id).values(expires_at=now + _REFRESH_SECONDS))
    for kind in (_ACCESS, _UNUSED_REFRESH, _REFRESH):
        own = (app_tokens.c.token_id == token_id, app_tokens.c.kind == kind)
        live = select(app_tokens.c.digest).where(*own, app_tokens.c.expires_at > now)
        kept = live.order_by(app_tokens.c.expires_at.desc()).limit(_MOST_OF_A_KIND)
        db.execute(delete(app_tokens).where(*own, app_tokens.c.digest.not_in(kept)))
    return Grant(token, refresh_token)
