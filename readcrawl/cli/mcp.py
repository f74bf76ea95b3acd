"""`readcrawl mcp`."""

from importlib.util import find_spec

import click

from readcrawl.cli.scrapy_options import scrapy_settings, setting_options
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
@setting_options
def mcp(piece_length: int, pairs: tuple[str, ...], verbose: bool) -> None:
    """Let a language model read pages, by MCP on standard input and output."""
    if not find_spec("mcp"):
        raise UsageError("this command needs the extra mcp; run: readcrawl install mcp")
    with importing():
        from readcrawl.mcp_server import run

    settings = scrapy_settings(pairs, verbose)
    # The operator's environment is for their own commands. A model gets only what `-s` gives it.
    settings.setdict({"READCRAWL_SITES": None, "READCRAWL_COOKIES": None}, "project")
    run(settings, piece_length)
