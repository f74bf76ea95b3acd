"""The options that become spider arguments and settings, for every command that fetches."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from readcrawl.model import UsageError

if TYPE_CHECKING:
    from scrapy.settings import Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _options(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


setting_options = _options(
    click.option("-s", "--set", "pairs", metavar="NAME=VALUE", multiple=True, help="A setting."),
    click.option("-v", "--verbose", is_flag=True, help="Log each request."),
)
fetch_options = _options(
    click.option("--refresh", metavar="MODE", help="default, force, once, never, or seconds."),
    click.option("--cache-dir", metavar="FOLDER", help="Where the cache lives."),
    setting_options,
)
extraction_options = _options(
    click.option("--render", metavar="MODE", help="Use the browser: auto, never or always."),
    click.option("--min-length", metavar="N", help="The fewest characters of an article."),
    click.option("--extractor", metavar="NAME", help="auto or readability."),
)


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value not in (None, False)}


def scrapy_settings(pairs: tuple[str, ...], verbose: bool) -> "Settings":
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("readcrawl.settings", "project")
    settings.set("LOG_LEVEL", "INFO" if verbose else "WARNING", "cmdline")
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, not {pair!r}")
        settings.set(name, value, "cmdline")
    return settings


def tell(message: str) -> None:
    """To standard error, without control characters: a site could steer a terminal with them."""
    print("".join(c if c.isprintable() or c == "\n" else " " for c in message), file=sys.stderr)
