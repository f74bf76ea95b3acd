"""`readcrawl map`."""

import asyncio
import sys
from typing import TYPE_CHECKING, Any

import click

from readcrawl.cli.lists import scope_options
from readcrawl.cli.scrapy_options import fetch_options, given, scrapy_settings, tell
from readcrawl.model import Failure, Outcome, UsageError, Wanted

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from readcrawl.crawl.following.embedded import SiteMap


@click.command("map")
@click.argument("url")
@click.option("--limit", metavar="N", help="The most pages.")
@scope_options
@click.option("--render", metavar="MODE", help="Use the browser: auto, never or always.")
@fetch_options
def map_site(url: str, pairs: tuple[str, ...], verbose: bool, **options: Any) -> None:
    """Print the addresses that --follow would visit from URL, one to a line."""
    from scrapy.utils.log import configure_logging

    from readcrawl.crawl.run.process import FAILED
    from readcrawl.crawl.spiders.arguments import apply_arguments

    settings = scrapy_settings(pairs, verbose)
    apply_arguments(given(options) | {"follow": True}, settings)
    configure_logging(settings)
    found = asyncio.run(_mapped(url, settings))
    if isinstance(found, Failure):
        if found.outcome is Outcome.INVALID_URL:
            raise UsageError(found.detail)
        tell(f"{found.outcome}: {found.detail}")
        sys.exit(FAILED)
    for address in found.urls:
        click.echo(address)
    count = len(found.urls)
    tell("\n".join([f"{count:,} {'address' if count == 1 else 'addresses'}", *found.remarks]))


async def _mapped(url: str, settings: "Settings") -> "SiteMap | Failure":
    from readcrawl.crawl.embedded import embedded_engine
    from readcrawl.crawl.following.embedded import mapped

    async with embedded_engine(settings, deadline=None) as engine:
        return await mapped(
            engine,
            Wanted(url, is_trusted=True, owns_secrets=True),
            limit=settings["READCRAWL_LIMIT"],
            depth=settings["READCRAWL_DEPTH"],
            include=settings["READCRAWL_INCLUDE"] or (),
            exclude=settings["READCRAWL_EXCLUDE"] or (),
        )
