"""Starts the library, the engine and the web server on one event loop, and stops them in turn."""

import asyncio
import logging
import re
import signal
import socket
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from ipaddress import ip_address

import uvicorn
from scrapy.settings import Settings

from readcrawl.crawl.embedded import embedded_engine
from readcrawl.crawl.logs import start_logging
from readcrawl.crawl.wayback.client import Wayback
from readcrawl.library.accounts import Accounts
from readcrawl.library.fetching.subscriber import Subscriber
from readcrawl.library.fetching.upkeep import Upkeep
from readcrawl.library.images import Images
from readcrawl.model import UsageError
from readcrawl.store.database import Database, configured_url
from readcrawl.web.admission import Admission
from readcrawl.web.app import create_app
from readcrawl.web.deadlines import HeaderDeadlineProtocol
from readcrawl.web.services import Exposure, Services
from readcrawl.web.wallabag.protocol import hide_secrets

_REQUESTS_FINISH_WITHIN = 5
_SECRETS_UNUSED = "The sites' headers and cookies are not used; say whose with --secrets-for USER"


@dataclass(frozen=True, slots=True)
class Options:
    host: str
    port: int
    public_url: str | None
    concurrency: int
    refresh_every: int
    only_new_saves: bool
    secrets_for: str | None
    settings: Settings
    verbose: bool


def run(options: Options) -> None:
    start_logging(options.settings, "%(asctime)s %(levelname)s %(message)s")
    public_origin = _origin(options.public_url)
    with closing(_listen(options.host, options.port)) as listener:
        exposure = Exposure(ip_address(listener.getsockname()[0]).is_loopback, public_origin)
        with closing(Database(configured_url())) as database:
            asyncio.run(_serve(options, listener, exposure, database))


async def _serve(
    options: Options, listener: socket.socket, exposure: Exposure, database: Database
) -> None:
    settings = options.settings
    # A caller is waiting; the library has slower retries of its own.
    settings.set("RETRY_TIMES", 1, "project")
    settings.set("READCRAWL_HAS_MANY_CALLERS", True, "cmdline")
    owner = Accounts(database).named(options.secrets_for) if options.secrets_for else None
    async with embedded_engine(settings) as engine:
        if engine.sites.has_secrets and not owner:
            print(_SECRETS_UNUSED, file=sys.stderr)
        subscriber = (
            Subscriber(database, owner, engine.article, engine.has_secrets) if owner else None
        )
        images = Images(database, engine.resource)
        upkeep = Upkeep(
            database,
            engine.article,
            images,
            options.refresh_every,
            only_new_saves=options.only_new_saves,
            subscriber=subscriber,
        )
        admission = Admission(options.concurrency)
        services = Services(database, engine, images, upkeep.wake, admission, exposure, owner)
        logging.getLogger("uvicorn.access").addFilter(hide_secrets)
        config = uvicorn.Config(
            create_app(services),
            log_config=None,
            access_log=options.verbose,
            server_header=False,
            lifespan="off",
            http=HeaderDeadlineProtocol,
            ws="none",
            timeout_graceful_shutdown=_REQUESTS_FINISH_WITHIN,
        )
        # Uvicorn raises the signal again once it has stopped, which would skip what follows.
        server = uvicorn.Server(config)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        background = asyncio.gather(
            upkeep.run(),
            services.feeds.keep_current(engine.feed),
            services.lookups.work_through(Wayback(engine.crawler, obeys_robots=False)),
            return_exceptions=True,
        )
        host, port = listener.getsockname()[:2]
        origin = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        greeting = f"readcrawl is at {origin}/"
        if not services.accounts.names():
            link = f"{exposure.public_origin or origin}/setup?code={services.setup_code}"
            greeting += f"\nCreate the first account at {link}"
        print(greeting, file=sys.stderr)
        try:
            await server.serve([listener])
        finally:
            background.cancel()
            with suppress(asyncio.CancelledError):
                await background


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UsageError(f"cannot listen on {host}:{port}: {error.strerror}") from error
    # Accepted sockets inherit this option. Without it, each reply is delayed by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _origin(url: str | None) -> str | None:
    if not url:
        return None
    if not re.fullmatch(r"https?://[^/?#@\s]+/?", url, re.I):
        raise UsageError(f"the public URL must be like https://read.example.org, not {url!r}")
    origin = url.lower().rstrip("/")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")
