"""`readcrawl mcp`."""

from importlib.util import find_spec

import click

from readcrawl.cli.scrapy_options import given, scrapy_settings, setting_options, site_options
from readcrawl.memory import importing
from readcrawl.model import UsageError


@click.command()
@click.option(
    "--piece-length",
    default=20_000,
    type=click.IntRange(500),
    show_default=True,
    help="The most characters of a page in one reply.",
)
@site_options
@setting_options
def mcp(
    piece_length: int, sites: str | None, cookies: str | None, pairs: tuple[str, ...], verbose: bool
) -> None:
    """Let a language model read pages, by MCP on standard input and output."""
    if not find_spec("mcp"):
        raise UsageError("this command needs the extra mcp; run: readcrawl install mcp")
    with importing():
        from readcrawl.mcp_server import run

    settings = scrapy_settings(pairs, verbose)
    # Files in the environment are for the operator's own commands. A model gets those named here.
    files = {"READCRAWL_SITES": sites, "READCRAWL_COOKIES": cookies}
    settings.setdict(dict.fromkeys(files), "project")
    settings.setdict(given(files), "cmdline")
    run(settings, piece_length)
