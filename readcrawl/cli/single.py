"""`readcrawl read` and `readcrawl fetch`: one page to standard output."""

import json
import os
import sys
from typing import TYPE_CHECKING, Any, NoReturn

import click

from readcrawl.cli.scrapy_options import (
    extraction_options,
    fetch_options,
    given,
    scrapy_settings,
    tell,
)
from readcrawl.extraction.job import EXTRACTORS, Job
from readcrawl.model import Article, Failure, Outcome, PageTooLarge, UsageError, as_failure
from readcrawl.urls import InvalidUrl, mask_password, normalize

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.settings import Settings

    from readcrawl.crawl.items import Page

_FORMATS = ("markdown", "text", "html", "json")


@click.command()
@click.argument("source", metavar="URL|FILE")
@click.option("-f", "--format", "kind", type=click.Choice(_FORMATS), default="markdown")
@click.option("--url", help="A local file's own address, for its links.")
@click.option("--explain", is_flag=True, help="Print a web page of what was kept and dropped.")
@extraction_options
@fetch_options
def read(
    source: str,
    kind: str,
    url: str | None,
    explain: bool,
    pairs: tuple[str, ...],
    verbose: bool,
    **arguments: Any,
) -> None:
    """Print one article. FILE may be - for standard input."""
    arguments = {**given(arguments), "markdown": kind in ("markdown", "json")}
    if _is_file(source):
        job = _file_job(source, url, arguments)
        text = _explained(job) if explain else _formatted(_judged(job), kind)
    else:
        meta = {"article": True, "input_url": mask_password(source)}
        response, settings = _download(source, meta, pairs, verbose, arguments)
        from readcrawl.crawl.items import Page

        page = Page.from_response(response)
        text = (
            _explained(page.job(settings))
            if explain
            else _formatted(_article(page, response), kind)
        )
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))


@click.command()
@click.argument("url")
@fetch_options
def fetch(url: str, pairs: tuple[str, ...], verbose: bool, **arguments: Any) -> None:
    """Print any resource's body as it was served, through the cache."""
    response, _ = _download(url, {}, pairs, verbose, given(arguments))
    sys.stdout.buffer.write(response.body)


def _is_file(source: str) -> bool:
    first, slash, _ = source.partition("/")
    # Without this, a mistyped page.html would be looked up as a host name.
    looks_like_one = first.lower().endswith((".html", ".htm", ".xhtml")) or (
        bool(slash) and (not first.strip(".~") or not set(first) & set(".:"))
    )
    return source == "-" or os.path.exists(source) or (looks_like_one and first != "localhost")


def _file_job(source: str, url: str | None, arguments: dict[str, Any]) -> Job:
    from readcrawl.extraction.blocks.parsing import MAX_SIZE

    extractor, min_length = arguments.get("extractor", "auto"), arguments.get("min_length", "1")
    if extractor not in EXTRACTORS:
        raise UsageError(f"extractor must be {' or '.join(EXTRACTORS)}, not {extractor!r}")
    if not min_length.isdecimal():
        raise UsageError(f"min_length must be a whole number, not {min_length!r}")
    try:
        with click.open_file(source, "rb") as file:
            body = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise UsageError(f"cannot read {source}: {error.strerror}") from error
    return Job(body, url, "text/html", extractor, int(min_length), arguments["markdown"])


def _judged(job: Job) -> Article:
    from readcrawl.extraction.verdict import judge

    value = judge(job).value
    return value if isinstance(value, Article) else _fail(as_failure(value))


def _explained(job: Job) -> str:
    from readcrawl.extraction.explanation import explain
    from readcrawl.extraction.stages import run_stages

    try:
        return explain(run_stages(job.body, job.url, job.content_type, job.extractor, False))
    except PageTooLarge as error:
        _fail(Failure(Outcome.TOO_LARGE, str(error)))


def _article(page: "Page", response: "Response") -> Article:
    if page.result is None:
        _fail(Failure(Outcome.HTTP_ERROR, f"HTTP {response.status}"))
    if not isinstance(page.result.value, Article):
        _fail(as_failure(page.result.value), response.meta.get("render_note"))
    return page.stamp(page.result.value)


def _download(
    url: str, meta: dict[str, Any], pairs: tuple[str, ...], verbose: bool, arguments: dict[str, Any]
) -> tuple["Response", "Settings"]:
    from scrapy.crawler import AsyncCrawlerProcess

    from readcrawl.crawl.run.process import run_to_end
    from readcrawl.crawl.spiders.single import SingleSpider

    try:
        address = normalize(url)
    except InvalidUrl as error:
        raise UsageError(f"{mask_password(url)}: {error}") from error
    process = AsyncCrawlerProcess(scrapy_settings(pairs, verbose))
    crawler = process.create_crawler(SingleSpider)
    run_to_end(process, crawler, {"url": address, "meta": meta, **arguments})
    assert isinstance(crawler.spider, SingleSpider)
    response = crawler.spider.result
    if isinstance(response, Failure):
        _fail(response)
    if response.meta.get("cache") == "stale":
        tell(f"This is the stored copy: {response.meta['stale_because'].detail}")
    return response, crawler.settings


def _fail(failure: Failure, note: str | None = None) -> NoReturn:
    tell(f"{failure.outcome}: {'; '.join(filter(None, (failure.detail, note)))}")
    sys.exit(1)


def _formatted(article: Article, kind: str) -> str:
    from readcrawl.formats.documents import as_html, as_markdown, as_text

    if kind == "json":
        return json.dumps(article.to_dict(), ensure_ascii=False, indent=2)
    return {"html": as_html, "markdown": as_markdown, "text": as_text}[kind](article)
