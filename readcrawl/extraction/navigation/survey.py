"""Adds a followed page's links to its result."""

import re
from dataclasses import replace

from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.job import Job, Result
from readcrawl.extraction.navigation import addresses
from readcrawl.extraction.navigation.links import read_links
from readcrawl.model import Entry, Failure, Outcome, Source
from readcrawl.sources.decoding import page_text
from readcrawl.urls import resolve

_UNREADABLE = (Outcome.UNSUPPORTED_TYPE, Outcome.TOO_LARGE)
_MARKDOWN_LINK = re.compile(r"\]\(<?([^\s()<>]+)")
# An llms.txt mostly names the Markdown twin of each page.
_TWIN = re.compile(r"(?:(?<=/)index(?:\.html)?)?\.md(?=#|$)")


def with_links(job: Job, result: Result) -> Result:
    if job.sources and (listed := _llms_txt(job)):
        return Result(listed)
    is_unreadable = isinstance(result.value, Failure) and result.value.outcome in _UNREADABLE
    if is_unreadable or result.is_document:
        return result
    # The page is parsed anew, because extraction has removed what is hidden.
    links = read_links(parse(job.body, job.content_type), job.url)
    # An index is short by nature. Only one without its list may be waiting for scripts.
    has_list = links.headlines or links.items or addresses.is_by_date(job.url or "")
    wants_browser = result.wants_browser and not (result.is_index and has_list)
    return replace(result, links=links, wants_browser=wants_browser)


def _llms_txt(job: Job) -> Source | None:
    """An llms.txt lists a site's pages, as a sitemap does."""
    if not (job.url and job.url.endswith("/llms.txt") and isinstance(job.body, bytes)):
        return None
    written = _MARKDOWN_LINK.findall(page_text(job.body, job.content_type))
    urls = dict.fromkeys(resolve(job.url, _TWIN.sub("", one)) for one in written)
    entries = tuple(Entry(one) for one in urls if one)
    return Source(entries, is_sitemap=True) if entries else None
