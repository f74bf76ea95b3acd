"""What the routes work with, and who is calling."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Protocol

from fastapi import Depends, HTTPException, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BeforeValidator

from readcrawl.extraction.job import Links
from readcrawl.library.accounts import Accounts, User
from readcrawl.library.app_logins import AppLogins
from readcrawl.library.feeds import Feeds
from readcrawl.library.highlights import Highlights
from readcrawl.library.images import Images
from readcrawl.library.lookups import Lookups
from readcrawl.library.operations import Operations
from readcrawl.library.saves import Saves
from readcrawl.library.syncing import Syncing
from readcrawl.library.transfer.exporting import Exports
from readcrawl.library.trash import Trash
from readcrawl.library.versions import Versions
from readcrawl.model import Article, Failure, Source, Wanted
from readcrawl.store.database import Database
from readcrawl.web import sessions
from readcrawl.web.admission import Admission


class Engine(Protocol):
    async def article(self, wanted: Wanted) -> Article | Failure: ...

    async def feed(self, url: str) -> Source | Links | Failure: ...

    async def extract(
        self,
        html: str | bytes,
        url: str | None,
        content_type: str | None,
        wanted: Wanted | None = None,
    ) -> Article | Failure: ...


@dataclass(frozen=True, slots=True)
class Exposure:
    """How the server can be reached."""

    on_loopback: bool
    # The origin that a reverse proxy serves it at.
    public_origin: str | None = None

    @property
    def is_private(self) -> bool:
        return self.on_loopback and not self.public_origin


class Services:
    def __init__(
        self,
        database: Database,
        engine: Engine,
        images: Images,
        on_new_work: Callable[[], None],
        admission: Admission,
        exposure: Exposure,
        secrets_owner: User | None,
    ) -> None:
        self.database, self.engine, self.images = database, engine, images
        self.admission, self.exposure = admission, exposure
        # The one user who may use the sites' headers and cookies.
        self.secrets_owner = secrets_owner
        # Printed at the start, and needed to make the first account.
        self.setup_code = secrets.token_urlsafe(12)
        self.accounts = Accounts(database)
        self.app_logins = AppLogins(database, self.accounts)
        self.saves = Saves(database, on_new_work)
        self.syncing = Syncing(database)
        self.highlights = Highlights(database)
        self.versions = Versions(database)
        self.trash = Trash(database)
        self.operations = Operations(database)
        self.feeds = Feeds(database)
        self.lookups = Lookups(database)
        self.exports = Exports(database, images)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Using = Annotated[Services, Depends(_services)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _user(request: Request, using: Using, bearer: _Bearer) -> User:
    if user := bearer and using.accounts.holder_of(bearer.credentials):
        return user
    if not bearer and (user := sessions.user_of(request, using.accounts)):
        if request.method not in ("GET", "HEAD"):
            sessions.check_csrf(request, request.headers.get("x-csrf-token"))
        return user
    raise no_token()


def no_token() -> HTTPException:
    return HTTPException(401, "a valid token is needed", {"WWW-Authenticate": "Bearer"})


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


def origin_of(request: Request, using: Services) -> str:
    """Where the client reaches this server."""
    return using.exposure.public_origin or str(request.base_url).rstrip("/")


def is_local(request: Request, using: Services) -> bool:
    # A proxy in front makes every caller seem local.
    is_forwarded = "x-forwarded-for" in request.headers or "forwarded" in request.headers
    return using.exposure.is_private and not is_forwarded


async def may_extract(request: Request, using: Using, bearer: _Bearer) -> None:
    if not is_local(request, using):
        await run_in_threadpool(_user, request, using, bearer)


async def _owns_secrets(using: Using, bearer: _Bearer) -> bool:
    """Only a token counts, since any web page can make a browser ask with its session."""
    if not (bearer and (owner := using.secrets_owner)):
        return False
    user = await run_in_threadpool(using.accounts.holder_of, bearer.credentials)
    return user is not None and (user.id, user.name) == (owner.id, owner.name)


def _bounded(text: str) -> int:
    """An id that the database could not hold names nothing, like any other unknown id."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0


OwnsSecrets = Annotated[bool, Depends(_owns_secrets)]
Caller = Annotated[User, Depends(_user)]
Id = Annotated[int, Path(), BeforeValidator(_bounded)]
