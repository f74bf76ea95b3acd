"""The `readcrawl` command. Each subcommand imports Scrapy only when it runs, to start fast."""

from typing import Any

import click

from readcrawl.cli.cache import cache
from readcrawl.cli.cluster import deploy, dispatch, jobs, node
from readcrawl.cli.corpus import corpus
from readcrawl.cli.crawl import crawl, sample
from readcrawl.cli.extras import install, install_browser
from readcrawl.cli.library import backup, export, import_file, refresh, restore, user
from readcrawl.cli.schedule import schedule
from readcrawl.cli.serve import mcp, serve
from readcrawl.cli.single import fetch, map_site, read
from readcrawl.model import UsageError
from readcrawl.version import VERSION

_DOORS: dict[str, list[click.Command]] = {
    "Crawl a list": [crawl, sample, schedule, cache, node, deploy, dispatch, jobs],
    "Build a corpus": [corpus],
    "Feed a program or a model": [read, map_site, fetch, mcp],
    "Keep a reading list": [serve, user, import_file, export, refresh, backup, restore],
    "Set up": [install, install_browser],
}


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for door, commands in _DOORS.items():
            with formatter.section(door):
                room = formatter.width - width - 4
                formatter.write_dl(
                    [(f"{one.name:{width}}", one.get_short_help_str(room)) for one in commands]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise _Mistake(str(error)) from error
        except ModuleNotFoundError as error:
            extra = "corpus" if ctx.invoked_subcommand == "corpus" else "server"
            advice = f"for the {extra}'s packages, run: readcrawl install {extra}"
            raise _Mistake(f"{error}; {advice}") from error


@click.group(cls=_Commands, commands=[one for door in _DOORS.values() for one in door])
@click.version_option(VERSION, prog_name="readcrawl")
def main() -> None:
    """Turn web addresses into clean, safe, readable articles."""
