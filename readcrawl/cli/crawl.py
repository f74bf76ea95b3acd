"""`readcrawl crawl` and `readcrawl sample`."""

import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readcrawl.cli.scrapy_options import (
    extraction_options,
    fetch_options,
    given,
    scrapy_settings,
    tell,
)
from readcrawl.model import Outcome, UsageError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings

_DEFAULT_EXPORT = "output/articles.jsonl"


@click.command()
@click.argument("urls", metavar="FILE")
@click.option("-O", "replace", metavar="OUT", multiple=True, help="Export, replacing OUT.")
@click.option("-o", "append", metavar="OUT", multiple=True, help="Export, appending to OUT.")
@click.option("--report", metavar="FILE", help="Where the report goes.")
@click.option("--markdown", is_flag=True, help="Add the markdown field.")
@click.option("--reset-cache", is_flag=True, help="Empty the cache first.")
@click.option("--strict", is_flag=True, help="Exit with 1 if any address failed.")
@extraction_options
@fetch_options
def crawl(
    replace: tuple[str, ...],
    append: tuple[str, ...],
    strict: bool,
    pairs: tuple[str, ...],
    verbose: bool,
    **arguments: Any,
) -> None:
    """Export the articles at the addresses in FILE.

    OUT ends in .json, .jsonl or .csv, or in / for a folder of Markdown files.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress
    from scrapy.crawler import AsyncCrawlerProcess

    from readcrawl.crawl.running import FAILED, exit_status, run_to_end
    from readcrawl.crawl.spider import ArticleSpider, input_finished

    settings = scrapy_settings(pairs, verbose)
    feeds = _feeds(settings, replace if replace or append else (_DEFAULT_EXPORT,), append)
    settings.set("FEEDS", feeds, "cmdline")
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = verbose or not sys.stderr.isatty()
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        disable=hidden,
        redirect_stdout=False,
    ) as bar:
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(ArticleSpider)
        task = bar.add_task("Crawling", total=None)

        def advance() -> None:
            assert isinstance(crawler.spider, ArticleSpider)
            bar.update(task, advance=1, total=len(crawler.spider.report.inputs))

        crawler.signals.connect(advance, input_finished)
        run_to_end(process, crawler, given(arguments))
    assert isinstance(crawler.spider, ArticleSpider)
    counts = crawler.spider.report.counts
    tell(_summary(crawler, list(feeds)))
    failed = counts.total() - counts[Outcome.OK] - counts[Outcome.DUPLICATE]
    sys.exit(
        exit_status(crawler) or (FAILED if not counts[Outcome.OK] or (strict and failed) else 0)
    )


@click.command()
@click.pass_context
def sample(context: click.Context) -> None:
    """Crawl a small sample site, served on this machine, into output/."""
    from readcrawl.sample import sample_list

    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        # The site's port changes with each run, so its pages are not worth keeping.
        urls = Path(folder, "sample.txt")
        urls.write_text(sample_list(), encoding="utf-8")
        exports = ("output/articles.json", "output/articles.csv")
        context.invoke(crawl, urls=str(urls), replace=exports, cache_dir=folder)


def _feeds(
    settings: "Settings", replace: tuple[str, ...], append: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    from scrapy.exceptions import UsageError as ScrapyUsageError
    from scrapy.utils.conf import feed_process_params_from_cli

    feeds = {}
    for out in (*replace, *append):
        is_folder = out.endswith(("/", os.sep)) or os.path.isdir(out)
        uri = f"{out}:markdown" if is_folder else "-:jsonl" if out == "-" else out
        try:
            for name, options in feed_process_params_from_cli(settings, [uri]).items():
                feeds[name] = {**options, "overwrite": out in replace and name != "stdout:"}
        except ScrapyUsageError:
            raise UsageError(
                f"cannot tell the format of {out}: end it in .json, .jsonl or .csv,"
                " or in / for a folder of Markdown files"
            ) from None
    return feeds


def _summary(crawler: "Crawler", exports: list[str]) -> str:
    report, stats = crawler.spider.report, crawler.stats.get_stats()  # type: ignore[union-attr]
    total, seconds = report.counts.total(), stats.get("elapsed_time_seconds", 0)
    lines = [f"{total:,} {'address' if total == 1 else 'addresses'} in {seconds:.1f} s"]
    lines += (f"{report.counts[one]:>9,} {one}" for one in Outcome if report.counts[one])
    decisions = ("miss", "hit", "revalidated", "stale")
    used = [f"{stats[key]:,} {name}" for name in decisions if (key := f"httpcache/{name}") in stats]
    if used:
        lines.append(f"Cache:    {', '.join(used)}")
    if any(name.startswith("feedexport/failed_count") for name in stats):
        lines.append(f"The export failed: {stats.get('feedexport/error', 'see the log above')}")
    else:
        lines += (f"Articles: {uri}" for uri in exports)
    return "\n".join([*lines, f"Report:   {report.path}"])
