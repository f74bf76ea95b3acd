"""The engine's process. Its standard input is a connection: orders in, answers out."""

import asyncio
import json
import logging
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from typing import Any
from weakref import WeakValueDictionary

from readcrawl.client.messages import FOLLOW_OPTIONS, Capacity, Order
from readcrawl.client.results import ReadResult
from readcrawl.memory import collect_garbage_rarely, importing
from readcrawl.model import Article, Failure, Outcome, UsageError, Wanted, hint
from readcrawl.urls import InvalidUrl, host_of, mask_password, normalize

with importing():
    from scrapy.settings import Settings

    from readcrawl.crawl.embedded import EmbeddedEngine, embedded_engine
    from readcrawl.crawl.failures import failure_from
    from readcrawl.crawl.following.embedded import Row, followed
    from readcrawl.crawl.logs import start_logging
    from readcrawl.crawl.site_settings import use_tables
    from readcrawl.crawl.spiders.arguments import ARGUMENTS, setting_of
    from readcrawl.crawl.spiders.tasks import new_frontier
    from readcrawl.formats.caveats import detail_of
    from readcrawl.saved.options import Options

# These arguments concern a list, its history and its exports, so no call takes them.
_FOR_CRAWLS = (
    *("report", "only_new", "changed", "since", "per_source", "save_to", "due"),
    *("reset_cache", "wayback"),
)
# These shape an article once the engine has fetched it.
_SHAPING = ("markdown", "links", "images", "chunks", "comments")


class _Service:
    def __init__(self, connection: Connection, engine: EmbeddedEngine) -> None:
        self._connection, self._engine = connection, engine
        frontier = new_frontier(engine.crawler)
        self._capacity = Capacity(frontier.total, frontier.per_host)
        self._places = asyncio.Semaphore(frontier.total)
        self._host_places: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._tasks: dict[int, asyncio.Task[object]] = {}
        self._walks: dict[str, AsyncIterator[Row]] = {}

    def take(self, number: int, order: Order | None) -> None:
        """An `order` of None withdraws the earlier order with that number."""
        if order:
            self._tasks[number] = asyncio.create_task(self._answer(order))
            self._tasks[number].add_done_callback(partial(self._reply, number))
        elif task := self._tasks.get(number):
            task.cancel()

    def _reply(self, number: int, task: asyncio.Task[object]) -> None:
        del self._tasks[number]
        reply: object
        try:
            reply = None if task.cancelled() else task.result()
        except UsageError as error:
            reply = error
        except Exception as error:
            reply = _failed(failure_from(error))
        with suppress(OSError):
            self._connection.send((number, reply))

    async def _answer(self, order: Order) -> ReadResult | Capacity | None:
        asked = {name: ARGUMENTS[name](name, value) for name, value in order.options.items()}
        settings = self._engine.crawler.settings
        shape = {name: asked.get(name, settings[setting_of(name)]) for name in _SHAPING}
        # The engine has read the sites' rules, and applies them itself.
        options = Options.checked(**shape, fields=asked.get("fields"), sites={})
        if order.url is None:
            return self._capacity
        wanted = _wanted(order.url, order, asked, options)
        if order.walk is None:
            found, note = await self._fetched_in_turn(wanted)
            if isinstance(found, Article):
                found = replace(found, input_url=mask_password(order.url.strip()))
            return await _result("", found, note, options)
        if order.opens_walk:
            bounds = {name: asked[name] for name in FOLLOW_OPTIONS if name in asked}
            self._walks[order.walk] = followed(self._engine, wanted, **bounds)
            try:
                await asyncio.Event().wait()
            finally:
                # asyncio closes the generator once the last request for a page has let go of it.
                del self._walks[order.walk]
        if order.walk not in self._walks:
            return _failed(Failure(Outcome.INTERNAL_ERROR, "the engine's process ended twice"))
        row = await anext(self._walks[order.walk], None)
        return row and await _result(*row, options)

    async def _fetched_in_turn(self, wanted: Wanted) -> tuple[Article | Failure, str | None]:
        """The engine cannot take a page back, so all but a few of each host wait here."""
        host = ""
        with suppress(InvalidUrl):
            host = host_of(normalize(wanted.url))
        of_host = self._host_places.setdefault(host, asyncio.Semaphore(self._capacity.per_host))
        async with of_host, self._places:
            fetching = asyncio.ensure_future(self._engine.fetched(wanted))
            try:
                return await asyncio.shield(fetching)
            finally:
                # A withdrawn page keeps its places for as long as it keeps the engine busy.
                await asyncio.wait([fetching])


def _wanted(url: str, order: Order, asked: dict[str, Any], options: Options) -> Wanted:
    # The result's detail remarks on a low confidence, and following goes by dates.
    needed = options.needed_fields | {"confidence", *["publishedTime"] * order.follows}
    return Wanted(
        url,
        refresh=str(order.options.get("refresh", "")) or None,
        render=asked.get("render"),
        obey_robots=order.obey_robots,
        extractor=asked.get("extractor"),
        min_length=asked.get("min_length"),
        pdf_pages=asked.get("pdf_pages"),
        comments=options.comments,
        fields=needed if "fields" in asked else None,
        is_trusted=order.is_trusted,
        owns_secrets=order.is_trusted,
    )


def _failed(failure: Failure, page: str = "") -> ReadResult:
    return ReadResult(page, failure.outcome, failure.detail, None)


async def _result(
    page: str, found: Article | Failure, note: str | None, options: Options
) -> ReadResult:
    if isinstance(found, Failure):
        return _failed(found, page)
    if options.markdown or options.chunks:
        found = await asyncio.to_thread(options.completed, found)
    return ReadResult(page, Outcome.OK, detail_of(found, note), found)


def _settings(given: dict[str, Any]) -> Settings:
    settings = Settings()
    settings.setmodule("readcrawl.settings", "project")
    settings.set("LOG_LEVEL", "ERROR", "project")
    settings.setdict(given, "cmdline")
    # Secrets then go only with the orders that own them.
    settings.set("READCRAWL_HAS_MANY_CALLERS", True, "cmdline")
    return settings


def _check_names(arguments: dict[str, Any]) -> None:
    known = [one for one in (*ARGUMENTS, "settings", "trusted") if one not in _FOR_CRAWLS]
    for name in arguments:
        if name in _FOR_CRAWLS:
            raise UsageError(f"{name} is an option of `readcrawl crawl` only")
        if name not in known:
            raise UsageError(f"unknown option {name!r}; {hint(name, known)}")


def _listen(
    connection: Connection, parent: int, loop: asyncio.AbstractEventLoop, service: _Service
) -> None:
    with suppress(EOFError, OSError):
        # A fork of the parent that ran no Python can keep the connection open past its death.
        while os.getppid() == parent:
            if connection.poll(1):
                if (message := connection.recv()) is None:
                    return
                loop.call_soon_threadsafe(service.take, *message)


async def _serve(connection: Connection, parent: int, configuration: str) -> None:
    arguments, given = json.loads(configuration)
    _check_names(arguments)
    settings = _settings(given)
    if isinstance(arguments.get("sites"), dict):
        use_tables(settings, arguments.pop("sites"))
    start_logging(settings, "readcrawl: %(message)s")
    # No deadline: as in a crawl, a page may wait its turn for as long as the site's pace asks.
    async with embedded_engine(settings, deadline=None, **arguments) as engine:
        service = _Service(connection, engine)
        collect_garbage_rarely()
        # The loop's own threads are left for looking up names.
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        await loop.run_in_executor(thread, _listen, connection, parent, loop, service)
        # Shutting down cancels requests, whose errors would only be noise.
        logging.disable()
        connection.close()


def main() -> None:
    # Our children must not inherit the connection, or it would stay open after we die.
    connection = Connection(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(EOFError, ConnectionError):
        parent, configuration = connection.recv()
        try:
            asyncio.new_event_loop().run_until_complete(_serve(connection, parent, configuration))
        except (ValueError, ImportError, NameError) as error:
            connection.send((None, UsageError(str(error))))
    # An ordinary exit would wait for the threads of name look-ups that are under way.
    os._exit(0)


if __name__ == "__main__":
    main()
