"""`readcrawl cache`: inspect and prune the HTTP cache."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readcrawl.home import default_cache_dir
from readcrawl.model import UsageError

if TYPE_CHECKING:
    from readcrawl.store.cache import CacheStore

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_BYTES = {"b": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30}

_cache_dir = click.option(
    "--cache-dir", type=click.Path(path_type=Path), help="Where the cache lives."
)


def _quantity(units: dict[str, int]) -> Callable[[Any, Any, str | None], int | None]:
    def parse(_context: Any, _parameter: Any, value: str | None) -> int | None:
        if value is None:
            return None
        found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([a-z]+)", value.strip().lower())
        if not found or found[2] not in units:
            raise click.BadParameter(f"give a number and one of {', '.join(units)}")
        return int(float(found[1]) * units[found[2]])

    return parse


@contextmanager
def _opened(folder: Path | None, *, reset: bool = False) -> Iterator["CacheStore"]:
    from readcrawl.store.cache import DAMAGE, FILE_NAME, CacheStore

    if folder and not (folder / FILE_NAME).exists():
        raise UsageError(f"there is no cache in {folder}")
    with closing(CacheStore(folder or default_cache_dir(), reset=reset)) as store:
        try:
            yield store
        except DAMAGE as error:
            raise UsageError(f"cannot use the cache {store.path}: {error}") from error


@click.group()
def cache() -> None:
    """Inspect and prune the HTTP cache."""


@cache.command()
@_cache_dir
def info(cache_dir: Path | None) -> None:
    """Say where the cache is and how much it holds."""
    with _opened(cache_dir) as store:
        sizes = [summary.stored_bytes for summary in store.summaries()]
        click.echo(f"{store.path}\n{len(sizes):,} entries, {sum(sizes) / (1 << 20):,.1f} MB")


@cache.command("list")
@click.argument("text", default="")
@_cache_dir
def list_entries(text: str, cache_dir: Path | None) -> None:
    """List the entries whose address holds TEXT: time, status, bytes, kind and address."""
    with _opened(cache_dir) as store:
        for one in store.summaries():
            if text in one.url:
                received = datetime.fromtimestamp(one.received_at).isoformat(timespec="seconds")
                kind = "rendered" if one.rendered else "plain"
                click.echo(f"{received}\t{one.status}\t{one.stored_bytes}\t{kind}\t{one.url}")


@cache.command()
@click.option("--older-than", metavar="AGE", callback=_quantity(_SECONDS), help="Such as 30d.")
@click.option("--max-size", metavar="SIZE", callback=_quantity(_BYTES), help="Such as 500MB.")
@_cache_dir
def prune(older_than: int | None, max_size: int | None, cache_dir: Path | None) -> None:
    """Remove old entries, oldest first."""
    if older_than is None and max_size is None:
        raise UsageError("give --older-than, --max-size or both")
    before = None if older_than is None else time.time() - older_than
    with _opened(cache_dir) as store:
        click.echo(f"Removed {store.prune(received_before=before, max_bytes=max_size):,} entries")


@cache.command()
@_cache_dir
def clear(cache_dir: Path | None) -> None:
    """Remove every entry."""
    with _opened(cache_dir, reset=True) as store:
        click.echo(f"Emptied {store.path}")
