"""`readcrawl crawl` and `readcrawl sample`. `dispatch` shares their options and their summary."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from readcrawl.cli.scrapy_options import (
    combined,
    fetch_options,
    given,
    named_values,
    page_options,
    render_option,
    scope_options,
    scrapy_settings,
    tell,
)
from readcrawl.memory import collect_garbage_rarely
from readcrawl.model import Outcome, UsageError
from readcrawl.workers.processes import head_start

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings

    from readcrawl.crawl.spiders.base import ListSpider

_DEFAULT_EXPORT = "output/articles.jsonl"

list_options = combined(
    click.argument("urls", metavar="INPUT...", nargs=-1),
    click.option("-O", "replace", metavar="OUT", multiple=True, help="Export, replacing OUT."),
    click.option("-o", "append", metavar="OUT", multiple=True, help="Export, appending to OUT."),
    click.option("--whole", is_flag=True, help="Add to OUT only if the crawl finishes."),
    click.option("--report", metavar="FILE", help="Where the report goes."),
    click.option("--markdown", is_flag=True, help="Add the markdown field."),
    click.option("--fields", metavar="A,B", help="Export only these fields."),
    click.option("--follow", is_flag=True, help="Find the articles of each site or section."),
    click.option("--limit", metavar="N", help="With --follow: the most pages of each."),
    scope_options,
    click.option("--wayback", is_flag=True, help="Ask the Wayback Machine for dead links."),
    click.option("--only-new", metavar="NAME", help="Skip what earlier runs under NAME exported."),
    click.option("--changed", is_flag=True, help="With --only-new: also what has changed."),
    click.option("--since", metavar="WHEN", help="Feed entries from this date or age on."),
    click.option("--per-source", metavar="N", help="The most entries from each feed or sitemap."),
    click.option("--save-to", metavar="USER", help="Save the articles in this user's library."),
    click.option("--due", is_flag=True, help="In place of INPUT: the library's due pages."),
    click.option("--reset-cache", is_flag=True, help="Empty the cache first."),
    click.option("--strict", is_flag=True, help="Exit with 1 if any address failed."),
    click.option("-a", "more", metavar="NAME=VALUE", multiple=True, help="A spider argument."),
    render_option,
    page_options,
    fetch_options,
)


@click.command()
@list_options
def crawl(**options: Any) -> None:
    """Export the articles of each INPUT.

    INPUT is an address, a list or spreadsheet of addresses, a folder, a glob, a saved page, a PDF,
    a web archive, or - for standard input.

    OUT ends in .json, .jsonl, .jsonl.gz, .jsonl.zst, .csv, .parquet or .atom, in .md for one
    Markdown file, in / for a folder of Markdown files, or in :text for a folder of text files.
    """
    # Tuned before the import below, which makes most of the objects.
    collect_garbage_rarely()
    with head_start() if any(map(os.path.isdir, options["urls"])) else nullcontext():
        from readcrawl.crawl.spiders.article import ArticleSpider

        run_list(ArticleSpider, options)


@click.command()
@click.pass_context
def sample(context: click.Context) -> None:
    """Crawl a sample site into output/. It is served on this machine."""
    from readcrawl.sample import sample_list

    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        # The site's port changes with each run, so its pages are not worth keeping.
        urls = Path(folder, "sample.txt")
        urls.write_text(sample_list(), encoding="utf-8")
        exports = ("output/articles.json", "output/articles.csv")
        context.invoke(crawl, urls=(str(urls),), replace=exports, cache_dir=folder)


def run_list(spider_class: type["ListSpider"], options: dict[str, Any], **extra: Any) -> NoReturn:
    from scrapy.crawler import AsyncCrawlerProcess

    from readcrawl.crawl.run.process import FAILED, exit_status, run_to_end
    from readcrawl.crawl.spiders.base import ListSpider

    names = ("replace", "append", "whole", "strict", "more", "pairs", "verbose")
    replace, append, whole, strict, more, pairs, verbose = map(options.pop, names)
    arguments = given(options) | named_values("-a", more)
    for name in ("include", "exclude"):
        # Repeated globs add up. For any other argument, the last value counts.
        if globs := [one.partition("=")[2] for one in more if one.startswith(f"{name}=")]:
            arguments[name] = " ".join([*options.get(name, ()), *globs])
    if not {"urls", "due"} & set(arguments):
        raise UsageError("give INPUT: a list, an address, a folder or a saved file")
    if not (replace or append or {"save_to", "due"} & set(arguments)):
        if "only_new" in arguments:
            append = (_DEFAULT_EXPORT,)
        else:
            replace = (_DEFAULT_EXPORT,)
    settings = scrapy_settings(pairs, verbose)
    settings.set("FEEDS", _feeds(settings, replace, append, whole), "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider_class)
    with _progress_bar(crawler) if sys.stderr.isatty() and not verbose else nullcontext():
        run_to_end(process, crawler, arguments | extra)
    assert isinstance(crawler.spider, ListSpider)
    report = crawler.spider.ledger.report
    tell(_summary(crawler.spider))
    fell_short = not report.did_some_good or (strict and report.failures)
    sys.exit(exit_status(crawler) or (FAILED if fell_short else 0))


@contextmanager
def _progress_bar(crawler: "Crawler") -> Iterator[None]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from readcrawl.crawl.spiders.base import ListSpider, input_finished

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Crawling", total=None)

    def advance() -> None:
        assert isinstance(crawler.spider, ListSpider)
        done, total = crawler.spider.progress()
        bar.update(task, completed=done, total=total)

    crawler.signals.connect(advance, input_finished)
    with bar:
        yield


def _feeds(
    settings: "Settings", replace: tuple[str, ...], append: tuple[str, ...], whole: bool
) -> dict[str, dict[str, Any]]:
    from scrapy.exceptions import UsageError as ScrapyUsageError
    from scrapy.utils.conf import feed_process_params_from_cli

    feeds = {}
    for out in (*replace, *append):
        is_folder = out.endswith(("/", os.sep)) or os.path.isdir(out)
        uri = f"{out}:markdown" if is_folder else "-:jsonl" if out == "-" else out
        try:
            for name, options in feed_process_params_from_cli(settings, [uri]).items():
                overwrite = out in replace and name != "stdout:"
                feeds[name] = options | {"overwrite": overwrite, "whole": whole}
        except ScrapyUsageError:
            raise UsageError(
                f"cannot tell the format of {out}: end it in .json, .jsonl, .jsonl.gz, .jsonl.zst,"
                " .csv, .parquet, .md or .atom, in / or :markdown for a folder of Markdown files,"
                " or in :text for a folder of text files"
            ) from None
    return feeds


def _summary(spider: "ListSpider") -> str:
    from readcrawl.crawl.run.process import trouble

    report, stats = spider.ledger.report, spider.crawler.stats.get_stats()
    total, seconds = report.counts.total(), stats.get("elapsed_time_seconds")
    took = "" if seconds is None else f" in {seconds:.1f} s"
    lines = [f"{total:,} {'address' if total == 1 else 'addresses'}{took}"]
    lines += (f"{report.counts[one]:>9,} {one}" for one in Outcome if report.counts[one])
    lines += spider.ledger.tally.lines() if report.counts[Outcome.OK] else ()
    if stale := spider.ledger.stale_articles:
        lines.append(f"Outage:   {stale:,} could not be reached, and came from the cache")
    lines += spider.ledger.remarks()
    decisions = ("miss", "hit", "revalidated", "stale")
    used = [f"{stats[key]:,} {name}" for name in decisions if (key := f"httpcache/{name}") in stats]
    if used:
        lines.append(f"Cache:    {', '.join(used)}")
    if problem := trouble(spider.crawler):
        lines.append(f"Error: {problem}")
    lines += (f"Articles: {place}" for place in spider.exports().places)
    return "\n".join([*lines, f"Report:   {report.path}"])
