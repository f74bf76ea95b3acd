"""`readcrawl serve` and `readcrawl mcp`."""

from importlib.util import find_spec
from typing import Any

import click

from readcrawl.cli.scrapy_options import given, scrapy_settings, setting_options, site_options
from readcrawl.memory import importing
from readcrawl.model import UsageError


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=3009, type=click.IntRange(0, 65535), show_default=True)
@click.option("--public-url", envvar="READCRAWL_PUBLIC_URL", help="Where a proxy serves it.")
@click.option(
    "--concurrency",
    default=64,
    type=click.IntRange(1),
    show_default=True,
    help="Pages that callers may be waiting for at once.",
)
@click.option(
    "--refresh-every",
    envvar="READCRAWL_REFRESH_EVERY",
    default=1000,
    type=click.IntRange(0),
    show_default=True,
    help="Refresh all pages after this many new saves; 0 for never.",
)
@click.option("--only-new-saves", is_flag=True, help="Leave other fetching to `dispatch --due`.")
@click.option("--ocr", is_flag=True, help="Read the scanned pages of PDFs, with Tesseract.")
@site_options
@click.option("--secrets-for", metavar="USER", help="Who may use the sites' headers and cookies.")
@setting_options
def serve(pairs: tuple[str, ...], sites: str | None, cookies: str | None, **options: Any) -> None:
    """Serve the reader and the API."""
    with importing():
        from readcrawl.server import Options, run

    settings = scrapy_settings(pairs, options["verbose"])
    chosen = {"SITES": sites, "COOKIES": cookies, "OCR": options.pop("ocr")}
    settings.setdict({f"READCRAWL_{name}": one for name, one in given(chosen).items()}, "cmdline")
    run(Options(settings=settings, **options))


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
    """Let a language model read pages. It speaks MCP on standard input and output."""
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
