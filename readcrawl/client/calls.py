"""`read`, `read_many`, their async twins, and `read_saved`. docs/python.md has their options."""

import asyncio
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Collection,
    Generator,
    Iterable,
    Mapping,
)
from concurrent.futures import Future
from contextlib import closing, suppress
from os import PathLike
from queue import SimpleQueue
from typing import Any

from readcrawl.client.batch import Batch
from readcrawl.client.engines import Engine, engine_for
from readcrawl.client.messages import FOLLOW_OPTIONS, PAGE_OPTIONS, Order
from readcrawl.client.results import Answer, ReadResult
from readcrawl.model import Article, UsageError, chosen_fields
from readcrawl.option_values import parse_flag


def read(url: str, **options: Any) -> Article:
    """The article at an address. Raises ReadError, with the outcome, if there is none.

    The options are those of `readcrawl read` with underscores, such as `refresh`, `render`,
    `min_length`, `markdown`, `links` and `cache_dir`; `fields`, the only ones that are needed;
    `settings`, a dict of Scrapy settings; and `trusted=False` for an address from a stranger,
    which then reaches nothing private.
    """
    future = _submit(url, options)
    try:
        return future.result().article()
    finally:
        future.cancel()


async def aread(url: str, **options: Any) -> Article:
    """As `read`, without blocking the event loop."""
    return (await asyncio.wrap_future(_submit(url, options))).article()


def read_many(urls: Iterable[str], **options: Any) -> Generator[ReadResult, None, None]:
    """A result for each address as it finishes. Obeys robots.txt, and takes `read`'s options.

    With `follow=True` each address is a site or a section, and there is a result for each of its
    pages, within `limit`, `depth`, `include` and `exclude`.
    """
    _check_is_many(urls)
    return _results(urls, *_prepared(None, options))


def aread_many(
    urls: Iterable[str] | AsyncIterable[str], **options: Any
) -> AsyncGenerator[ReadResult, None]:
    """As `read_many`, for `async for`. The addresses may come from an async iterable."""
    _check_is_many(urls)
    return _async_results(urls, *_prepared(None, options))


def read_saved(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]], **options: Any
) -> Generator[ReadResult, None, None]:
    """A result for each page in files, folders, globs and web archives, in their order.

    It takes `read`'s options for extraction, and `workers`, `lang`, `timeout` and `base`. Raises
    Unavailable if a file can no longer be reached.
    """
    # Imported here, so that reading an address does not load the readers of archives.
    from readcrawl.client.saved import saved_results

    return saved_results([paths] if isinstance(paths, str | PathLike) else paths, **options)


def _check_is_many(urls: object) -> None:
    if isinstance(urls, str | bytes):
        raise TypeError("give a list or another iterable of addresses; for one, there is read")


def _submit(url: str, options: dict[str, Any]) -> Future[Answer]:
    engine, order = _prepared(str(url), options)
    return engine.submit(order)


def _prepared(url: str | None, options: dict[str, Any]) -> tuple[Engine, Order]:
    settings, is_trusted = options.pop("settings", None) or {}, options.pop("trusted", True)
    if not isinstance(is_trusted, bool):
        raise UsageError(f"trusted must be True or False, not {is_trusted!r}")
    if options.get("fields") is not None:
        options["fields"] = ",".join(chosen_fields(options["fields"]))
    given = {name: _plain(name, value) for name, value in options.items() if value is not None}
    follows = parse_flag("follow", given.pop("follow", False))
    if follows and url is not None:
        raise UsageError("follow gives many pages, and so is an option of read_many")
    if not follows and (bounds := [name for name in FOLLOW_OPTIONS if name in given]):
        raise UsageError(f"{bounds[0]} goes with read_many's follow=True")
    for_page = {name: given.pop(name) for name in (*PAGE_OPTIONS, *FOLLOW_OPTIONS) if name in given}
    order = Order(url, for_page, obey_robots=url is None, is_trusted=is_trusted, follows=follows)
    return engine_for(given, settings), order


def _plain(name: str, value: object) -> Any:
    if isinstance(value, str) or not isinstance(value, Collection):
        return str(value)
    if name in ("include", "exclude"):
        return list(map(str, value))
    if name == "sites" and isinstance(value, Mapping):
        from readcrawl.sites.loading import plain_tables

        return plain_tables(value)
    # The message leaves out the value, since a dict given as `cookies` holds secrets.
    raise UsageError(f"{name} takes one value or a file's path, not a {type(value).__name__}")


def _results(
    urls: Iterable[str], engine: Engine, order: Order
) -> Generator[ReadResult, None, None]:
    finished: SimpleQueue[Future[Answer]] = SimpleQueue()
    inputs, is_lazy = iter(urls), not isinstance(urls, Collection)
    capacity = engine.submit(order).result()
    with closing(Batch(engine, order, capacity, finished.put, is_lazy=is_lazy)) as batch:
        while batch.goes_on():
            if not (batch.wants_input and finished.empty()):
                if result := batch.collect(finished.get()):
                    yield result
                continue
            # The iterable is read in the caller's thread, to which a database cursor may be bound.
            try:
                url = next(inputs)
            except Exception as error:
                batch.end(error)
            else:
                batch.add(url)


async def _async_results(
    urls: Iterable[str] | AsyncIterable[str], engine: Engine, order: Order
) -> AsyncGenerator[ReadResult, None]:
    # A page that has finished, or the task that waited for the next address.
    events: asyncio.Queue[Future[Answer] | asyncio.Future[str]] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def on_finished(future: Future[Answer]) -> None:
        # The loop may have been closed under an iterator that nobody closed.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(events.put_nowait, future)

    inputs = aiter(urls) if isinstance(urls, AsyncIterable) else _as_async(urls)
    capacity = await asyncio.wrap_future(engine.submit(order))
    batch = Batch(engine, order, capacity, on_finished, is_lazy=not isinstance(urls, Collection))
    asking: asyncio.Future[str] | None = None
    try:
        while batch.goes_on():
            if batch.wants_input and not asking:
                asking = asyncio.ensure_future(anext(inputs))
                asking.add_done_callback(events.put_nowait)
            event = await events.get()
            if isinstance(event, Future):
                if result := batch.collect(event):
                    yield result
                continue
            asking = None
            try:
                url = event.result()
            except Exception as error:
                batch.end(error)
            else:
                batch.add(url)
    finally:
        batch.close()
        if asking:
            asking.cancel()


async def _as_async(urls: Iterable[str]) -> AsyncIterator[str]:
    for url in urls:
        yield url
