"""The options that become spider arguments and settings, for every command that fetches."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

from readcrawl.model import UsageError

if TYPE_CHECKING:
    from scrapy.settings import Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])


def combined(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


setting_options = combined(
    click.option("-s", "--set", "pairs", metavar="NAME=VALUE", multiple=True, help="A setting."),
    click.option("-v", "--verbose", is_flag=True, help="Log each request."),
)
site_options = combined(
    click.option("--sites", metavar="FILE", help="Rules for sites, in TOML."),
    click.option("--cookies", metavar="FILE", help="A browser's cookies.txt."),
)
fetch_options = combined(
    site_options,
    click.option("--refresh", metavar="MODE", help="default, force, once, never, or seconds."),
    click.option("--cache-dir", metavar="FOLDER", help="Where the cache lives."),
    setting_options,
)
page_options = combined(
    click.option("--min-length", metavar="N", help="The fewest characters of an article."),
    click.option("--extractor", metavar="NAME", help="auto or readability."),
    click.option("--pdf-pages", metavar="RANGE", help="Read only these pages of a PDF: 1-50."),
    click.option("--ocr", is_flag=True, help="Read a PDF's scanned pages, with Tesseract."),
    click.option("--ocr-languages", metavar="NAMES", help="Those of the scans: eng, or deu+fra."),
    click.option("--chunks", metavar="N", help="Add chunks of at most N characters."),
    click.option("--comments", is_flag=True, help="Add the readers' comments."),
    click.option("--no-links", "links", flag_value="false", help="Markdown without links."),
    click.option("--no-images", "images", flag_value="false", help="Markdown without images."),
)
render_option = click.option(
    "--render", metavar="MODE", help="Use the browser: auto, never or always."
)
scope_options = combined(
    click.option("--include", metavar="GLOB", multiple=True, help="Follow to these paths only."),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Never follow to these paths."),
    click.option("--depth", metavar="N", help="Follow at most N links from the input."),
)


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value not in (None, False, ())}


def scrapy_settings(pairs: tuple[str, ...], verbose: bool) -> "Settings":
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("readcrawl.settings", "project")
    settings.set("LOG_LEVEL", "INFO" if verbose else "WARNING", "cmdline")
    settings.setdict(named_values("--set", pairs), "cmdline")
    return settings


def named_values(option: str, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise UsageError(f"{option} takes NAME=VALUE, not {pair!r}")
    return dict(pair.split("=", 1) for pair in pairs)


def tell(message: str, end: str = "\n") -> None:
    """Prints to standard error, without control characters that could steer a terminal."""
    plain = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
    # A terminal that was closed must not end the work.
    with suppress(OSError):
        print(plain, end=end, file=sys.stderr, flush=True)
