"""The `readcrawl` command. Each subcommand imports Scrapy only when it runs, to start fast."""

from typing import Any

import click

from readcrawl.cli.browser import install_browser
from readcrawl.cli.cache import cache
from readcrawl.cli.cluster import deploy, dispatch, jobs, node
from readcrawl.cli.corpus import corpus
from readcrawl.cli.crawl import crawl, sample
from readcrawl.cli.extras import install
from readcrawl.cli.library import backup, refresh, restore, user
from readcrawl.cli.map import map_site
from readcrawl.cli.mcp import mcp
from readcrawl.cli.schedule import schedule
from readcrawl.cli.serve import serve
from readcrawl.cli.single import fetch, read
from readcrawl.cli.transfer import export, import_file
from readcrawl.model import UsageError
from readcrawl.version import VERSION


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise _Mistake(str(error)) from error
        except ModuleNotFoundError as error:
            extra = "corpus" if ctx.invoked_subcommand == "corpus" else "server"
            advice = f"for the {extra}'s packages, run: readcrawl install {extra}"
            raise _Mistake(f"{error}; {advice}") from error


@click.group(
    cls=_Commands,
    commands=[
        crawl,
        map_site,
        corpus,
        read,
        fetch,
        cache,
        sample,
        install,
        install_browser,
        serve,
        mcp,
        user,
        refresh,
        backup,
        restore,
        import_file,
        export,
        schedule,
        node,
        deploy,
        dispatch,
        jobs,
    ],
)
@click.version_option(VERSION, prog_name="readcrawl")
def main() -> None:
    """Turn web addresses into clean, safe, readable articles."""
