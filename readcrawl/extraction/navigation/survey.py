"""Adds a followed page's links to its result."""

from dataclasses import replace

from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.job import Job, Result
from readcrawl.extraction.navigation import addresses
from readcrawl.extraction.navigation.links import read_links
from readcrawl.model import Failure, Outcome

_UNREADABLE = (Outcome.UNSUPPORTED_TYPE, Outcome.TOO_LARGE)


def with_links(job: Job, result: Result) -> Result:
    is_unreadable = isinstance(result.value, Failure) and result.value.outcome in _UNREADABLE
    if is_unreadable or result.is_document:
        return result
    # Parsed anew, because extraction has removed what is hidden.
    links = read_links(parse(job.body, job.content_type), job.url)
    # An index is short by nature. Only one without its list may be waiting for scripts.
    has_list = links.headlines or links.items or addresses.is_by_date(job.url or "")
    wants_browser = result.wants_browser and not (result.is_index and has_list)
    return replace(result, links=links, wants_browser=wants_browser)
