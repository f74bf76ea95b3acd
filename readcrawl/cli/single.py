"""`readcrawl read`, `fetch` and `map`, which print what they find at one address."""

import asyncio
import io
import json
import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn

import click

from readcrawl.cli.scrapy_options import (
    fetch_options,
    given,
    page_options,
    render_option,
    scope_options,
    scrapy_settings,
    tell,
)
from readcrawl.extraction.job import KEEP_MISSED, Job
from readcrawl.model import (
    CUT_OFF,
    Article,
    Failure,
    Outcome,
    PageTooLarge,
    Source,
    UsageError,
    Wanted,
    as_failure,
)
from readcrawl.urls import InvalidUrl, mask_password, normalize

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response


_FORMATS = ("markdown", "text", "html", "json")
_FOR_DOWNLOADS = ("render", "refresh", "cache_dir", "cookies")
_TEXT_TYPES = {".txt": "text/plain", ".md": "text/markdown", ".markdown": "text/markdown"}


@click.command()
@click.argument("source", metavar="URL|FILE")
@click.option("-f", "--format", "kind", type=click.Choice(_FORMATS), default="markdown")
@click.option("--url", help="A local file's own address, for its links.")
@click.option("--explain", is_flag=True, help="Print a web page of what was kept and dropped.")
@render_option
@page_options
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
    from readcrawl.saved.options import Options

    arguments = {**given(arguments), "markdown": kind in ("markdown", "json")}
    if arguments.keys() & {"links", "images"} and (explain or not arguments["markdown"]):
        raise UsageError("--no-links and --no-images are for the formats markdown and json")
    if arguments.keys() & {"chunks", "comments"} and (explain or kind != "json"):
        raise UsageError("--chunks and --comments add fields, so they need -f json")
    if _is_file(source):
        for_file = {name: one for name, one in arguments.items() if name not in _FOR_DOWNLOADS}
        options = Options.checked(**{"min_length": 1, **for_file})
        body, own_url, content_type = _unpacked(source)
        job = options.job(body, url or own_url, content_type)
        if options.rules and not job.url:
            tell("No site's rules apply to a file without its address; give it with --url")
        text = _explained(job) if explain else _formatted(options.completed(_judged(job)), kind)
    else:
        response, crawler = _download(source, pairs, verbose, arguments, is_article=True)
        settings = crawler.settings
        if explain:
            from readcrawl.crawl.items import Page

            text = _explained(Page.from_response(response).job(settings))
        else:
            options = Options(
                links=settings["READCRAWL_LINKS"],
                images=settings["READCRAWL_IMAGES"],
                chunks=settings["READCRAWL_CHUNKS"] if kind == "json" else None,
            )
            text = _formatted(options.completed(_article(source, crawler, response)), kind)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))


@click.command()
@click.argument("url")
@fetch_options
def fetch(url: str, pairs: tuple[str, ...], verbose: bool, **arguments: Any) -> None:
    """Print any resource's body as it was served. The cache applies."""
    response, _ = _download(url, pairs, verbose, given(arguments), is_article=False)
    if CUT_OFF in response.flags:
        tell("This page seems to be cut off")
    sys.stdout.buffer.write(response.body)


@click.command("map")
@click.argument("url")
@click.option("--limit", metavar="N", help="The most pages.")
@scope_options
@render_option
@fetch_options
def map_site(url: str, pairs: tuple[str, ...], verbose: bool, **options: Any) -> None:
    """List a site's pages. These are the addresses that --follow would visit from URL."""
    from scrapy.utils.log import configure_logging

    from readcrawl.crawl.embedded import embedded_engine
    from readcrawl.crawl.following.embedded import SiteMap, mapped

    async def search() -> SiteMap | Failure:
        async with embedded_engine(settings, None, follow=True, **given(options)) as engine:
            return await mapped(engine, Wanted(url, is_trusted=True, owns_secrets=True))

    settings = scrapy_settings(pairs, verbose)
    configure_logging(settings)
    found = asyncio.run(search())
    if isinstance(found, Failure):
        if found.outcome is Outcome.INVALID_URL:
            raise UsageError(found.detail)
        _fail(found)
    for address in found.urls:
        click.echo(address)
    count = len(found.urls)
    tell("\n".join([f"{count:,} {'address' if count == 1 else 'addresses'}", *found.remarks]))


def _is_file(source: str) -> bool:
    first, slash, _ = source.partition("/")
    # Without this, a mistyped page.html would be looked up as a host name.
    looks_like_one = first.lower().endswith((".html", ".htm", ".xhtml", ".pdf", ".txt")) or (
        bool(slash) and (not first.strip(".~") or not set(first) & set(".:"))
    )
    return source == "-" or os.path.exists(source) or (looks_like_one and first != "localhost")


def _unpacked(name: str) -> tuple[bytes, str | None, str | None]:
    """The page, its address and its type, as a crawl of the file would find them."""
    from readcrawl.extraction.limits import MAX_PDF_SIZE
    from readcrawl.sources.local.kinds import HEAD_BYTES, Kind, kind_of
    from readcrawl.sources.local.reading import Reading
    from readcrawl.sources.local.record import SavedFile

    try:
        with click.open_file(name, "rb") as opened:
            data = opened.read(MAX_PDF_SIZE + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from error
    kind = kind_of(name, data[:HEAD_BYTES])
    if kind in (Kind.WARC, Kind.WACZ):
        raise UsageError(f"{name} is a web archive; `readcrawl crawl` exports its pages")
    text_type = _TEXT_TYPES.get(os.path.splitext(name)[1].lower())
    if text_type or kind is None:
        return data, None, text_type or "text/html"
    file: io.BufferedReader = io.BufferedReader(io.BytesIO(data), HEAD_BYTES)
    (record,) = Reading(SavedFile(name, file), MAX_PDF_SIZE).records()
    if isinstance(record.body, Failure):
        _fail(record.body)
    return record.body, record.url, record.content_type


def _judged(job: Job) -> Article:
    from readcrawl.bodies import breaks_off
    from readcrawl.extraction.verdict import judge

    result = judge(job)
    value = result.value
    page = job.body if isinstance(job.body, bytes) and not result.is_document else b""
    if isinstance(value, Article) and breaks_off(page):
        value = value.marked(CUT_OFF)
    return _with_remarks(value, result.keep_missed, result.missing)


def _explained(job: Job) -> str:
    from readcrawl.extraction.documents import document_kind
    from readcrawl.extraction.explanation import explain
    from readcrawl.extraction.stages import run_stages

    if document_kind(job.body, job.content_type, job.url):
        raise UsageError("--explain is for HTML. Of a PDF or a text, everything is kept")
    try:
        return explain(run_stages(job, names_boxes=True))
    except PageTooLarge as error:
        _fail(Failure(Outcome.TOO_LARGE, str(error)))


def _article(source: str, crawler: "Crawler", response: "Response") -> Article:
    from readcrawl.crawl.items import Arrival
    from readcrawl.crawl.spiders.tasks import fetched_from

    arrival, value = Arrival.of(response), fetched_from(crawler, response).explained()
    keep_missed = bool(arrival.page.result and arrival.page.result.keep_missed)
    article = _with_remarks(value, keep_missed, arrival.pager_note)
    return replace(article, input_url=mask_password(source))


def _with_remarks(
    value: Article | Source | Failure, keep_missed: bool, why_partial: str | None
) -> Article:
    """Tells what is doubtful about an article, and exits if there is none."""
    if keep_missed:
        tell(f"Note: {KEEP_MISSED}")
    if not isinstance(value, Article):
        _fail(as_failure(value))
    if value.partial:
        tell("; ".join(filter(None, (f"This text is partial: {value.partial}", why_partial))))
    return value


def _download(
    url: str, pairs: tuple[str, ...], verbose: bool, arguments: dict[str, Any], *, is_article: bool
) -> tuple["Response", "Crawler"]:
    from scrapy.crawler import AsyncCrawlerProcess

    from readcrawl.crawl.items import Arrival
    from readcrawl.crawl.run.process import run_to_end
    from readcrawl.crawl.spiders.single import SingleSpider

    try:
        address = normalize(url)
    except InvalidUrl as error:
        raise UsageError(f"{mask_password(url)}: {error}") from error
    process = AsyncCrawlerProcess(scrapy_settings(pairs, verbose))
    crawler = process.create_crawler(SingleSpider)
    run_to_end(process, crawler, {"url": address, "is_article": is_article, **arguments})
    assert isinstance(crawler.spider, SingleSpider)
    response = crawler.spider.result
    if isinstance(response, Failure):
        _fail(response)
    if outage := Arrival.of(response).stale_because:
        tell(f"This is the stored copy: {outage.detail}")
    return response, crawler


def _fail(failure: Failure) -> NoReturn:
    tell(f"{failure.outcome}: {failure.detail}")
    sys.exit(1)


def _formatted(article: Article, kind: str) -> str:
    from readcrawl.formats.documents import as_html, as_markdown, as_text

    if kind == "json":
        return json.dumps(article.to_dict(), ensure_ascii=False, indent=2)
    return {"html": as_html, "markdown": as_markdown, "text": as_text}[kind](article)
