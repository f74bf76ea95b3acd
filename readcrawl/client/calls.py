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
from os import PathLike, fspath
from queue import SimpleQueue
from typing import Any

from readcrawl.client.batch import Batch
from readcrawl.client.engines import Engine, engine_for
from readcrawl.client.messages import FOLLOW_OPTIONS, PAGE_OPTIONS, Order
from readcrawl.client.results import ReadError, ReadResult
from readcrawl.model import Article, Outcome, UsageError, chosen_fields
from readcrawl.option_values import parse_count, parse_flag


def read(url: str, **options: Any) -> Article:
    """The article at an address. Raises ReadError, with the outcome, if there is none.

    The options are those of `readcrawl read` with underscores, such as `refresh`, `render`,
    `min_length`, `markdown`, `links` and `cache_dir`; `fields`, the only ones that are needed;
    `settings`, a dict of Scrapy settings; and `trusted=False` for an address from a stranger,
    which then reaches nothing private.
    """
    future = _submit(url, options)
    try:
        return _article(future.result())
    finally:
        future.cancel()


async def aread(url: str, **options: Any) -> Article:
    """As `read`, without blocking the event loop."""
    return _article(await asyncio.wrap_future(_submit(url, options)))


def read_many(urls: Iterable[str], **options: Any) -> Generator[ReadResult, None, None]:
    """A result for each address as it finishes. Obeys robots.txt, and takes `read`'s options.

    With `follow=True` each address is a site or a section, and there is a result for each of its
    pages, within `limit`, `depth`, `include` and `exclude`. Meeting `limit` gives a UserWarning.
    """
    return _results(urls, *_prepared_for_many(urls, options))


def aread_many(
    urls: Iterable[str] | AsyncIterable[str], **options: Any
) -> AsyncGenerator[ReadResult, None]:
    """As `read_many`, for `async for`. The addresses may come from an async iterable."""
    return _async_results(urls, *_prepared_for_many(urls, options))


def read_saved(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]], **options: Any
) -> Generator[ReadResult, None, None]:
    """A result for each page in files, folders, globs and web archives, in their order.

    It takes `read`'s options for extraction, and `workers`, `lang`, `timeout` and `base`. Raises
    Unavailable if a file can no longer be reached.
    """
    # Imported here, so that reading an address does not load the readers of archives.
    from readcrawl.saved.options import Options
    from readcrawl.saved.results import rows_of
    from readcrawl.sources.archives import find_files
    from readcrawl.workers.processes import usable_cores

    workers, base = options.pop("workers", None), options.pop("base", None)
    checked = Options.checked(**options)
    size = usable_cores() if workers is None else parse_count(1, "workers", workers)
    names = [paths] if isinstance(paths, str | PathLike) else paths
    files = find_files([fspath(one) for one in names], base)

    # A generator of its own, so that the call raises a mistake in the arguments.
    def results() -> Generator[ReadResult, None, None]:
        with closing(rows_of(files, checked, size)) as rows:
            for row in rows:
                # An undamaged archive gets no result, since each of its captures has one.
                if row.outcome is not Outcome.SOURCE:
                    place = row.file, row.record.number
                    yield ReadResult(row.input, row.outcome, row.detail, row.article, *place)

    return results()


def _article(result: ReadResult) -> Article:
    if result.article is None:
        raise ReadError(result.outcome, result.detail or "")
    return result.article


def _submit(url: str, options: dict[str, Any]) -> Future[ReadResult]:
    engine, order = _prepared(str(url), options)
    return engine.submit(order)


def _prepared_for_many(urls: object, options: dict[str, Any]) -> tuple[Engine, Order]:
    if isinstance(urls, str | bytes):
        raise TypeError("give a list or another iterable of addresses; for one, there is read")
    return _prepared(None, options)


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
    finished: SimpleQueue[Future[ReadResult]] = SimpleQueue()
    inputs, capacity = iter(urls), engine.submit(order).result()
    with closing(Batch(urls, engine, order, capacity, finished.put)) as batch:
        while batch.goes_on():
            if batch.wants_input and finished.empty():
                # The iterable may be a database cursor, which is bound to the caller's thread.
                batch.add(inputs.__next__)
            else:
                yield from batch.collect(finished.get())


async def _async_results(
    urls: Iterable[str] | AsyncIterable[str], engine: Engine, order: Order
) -> AsyncGenerator[ReadResult, None]:
    # A page that has finished, or the task that waited for the next address.
    events: asyncio.Queue[Future[ReadResult] | asyncio.Future[str]] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def on_finished(future: Future[ReadResult]) -> None:
        # The loop may have been closed under an iterator that nobody closed.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(events.put_nowait, future)

    inputs = aiter(urls) if isinstance(urls, AsyncIterable) else _as_async(urls)
    capacity = await asyncio.wrap_future(engine.submit(order))
    batch = Batch(urls, engine, order, capacity, on_finished)
    asking: asyncio.Future[str] | None = None
    try:
        while batch.goes_on():
            if batch.wants_input and not asking:
                asking = asyncio.ensure_future(anext(inputs))
                asking.add_done_callback(events.put_nowait)
            event = await events.get()
            if isinstance(event, Future):
                for result in batch.collect(event):
                    yield result
            else:
                asking = None
                batch.add(event.result)
    finally:
        batch.close()
        if asking:
            asking.cancel()


async def _as_async(urls: Iterable[str]) -> AsyncIterator[str]:
    for url in urls:
        yield url
