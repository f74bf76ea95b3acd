"""What the shape of an address says: that it is a list of posts, a later page of one, or a date's.

Only whole segments and parameters count, so the words of a story's name never do.
"""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from readcrawl.extraction.completeness.page_numbers import ENDING
from readcrawl.extraction.words import with_words, words

# A name of many words is a story's, also below /category/.
_BY_TERM = r"/<address.taxonomy>/[^/-]+(?:-[^/-]+){0,2}$"
_TERM_PARAMETER = r"(?:^|&)(?:<address.taxonomy>|cat|section)="
_GENERATED_INDEX = re.compile(r"/(?:genindex(?:-\w+)?|py-modindex|bookindex)$")
_LATER_PAGE = r"(?:/<pager.page>[/_-]?|/index[_-]?)\d{1,5}$"
_PAGE_PARAMETER = (
    r"(?:^|&)(?:(?:<pager.page>|paged|offset|start|skip)=\d|(?:before|after|cursor|updated-max)=)"
)
_YEAR = r"(?:19|20|21)\d\d"
_MONTH = r"(?:\d\d?|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"/{_YEAR}(?:[/-]{_MONTH}(?:[/-]\d\d?)?)?$")
_BELOW_DATE = re.compile(rf"/{_YEAR}[/-]{_MONTH}[/-].")
_DATE_PARAMETER = re.compile(r"(?:^|&)(?:(?:\w+[_-])?(?:year|month|week|day|date)|m|ym)=\d")


@lru_cache(maxsize=16)
def _parts(url: str) -> tuple[str, str]:
    parts = urlsplit(url[:2000].lower())
    return ENDING.sub("", unquote(parts.path), count=1), parts.query


def names_a_page(parameter: str) -> bool:
    """Whether a parameter names one page, as in ?p=123 or ?story_id=7."""
    return bool(with_words("<address.identifier>").fullmatch(parameter.lower()))


def is_term(pair: str) -> bool:
    """Whether a parameter names a category or tag, as in ?cat=3 or ?tag=tides."""
    return bool(with_words(_TERM_PARAMETER).match(pair.lower()))


def without_page_number(path: str) -> str:
    return with_words(_LATER_PAGE).sub("", path)


def _has_id(query: str) -> bool:
    return any(names_a_page(pair.partition("=")[0]) for pair in query.split("&"))


def _has_page_number(query: str) -> bool:
    return bool(query and with_words(_PAGE_PARAMETER).search(query))


def is_later_page(url: str) -> bool:
    path, query = _parts(url)
    return without_page_number(path) != path or _has_page_number(query)


def is_by_term(url: str) -> bool:
    """The page of a tag, a category or an author."""
    path, query = _parts(url)
    is_named = with_words(_BY_TERM).search(without_page_number(path))
    return bool(is_named or any(map(is_term, query.split("&")))) and not _has_id(query)


def is_by_date(url: str) -> bool:
    path, query = _parts(url)
    is_named = _DATE.search(without_page_number(path)) or _DATE_PARAMETER.search(query)
    return bool(is_named) and not _has_id(query)


def is_below_date(url: str) -> bool:
    """A post's address, such as /2024/05/tide-mills."""
    return bool(_BELOW_DATE.search(_parts(url)[0]))


def is_surely_index(url: str) -> bool:
    """A calendar's page or a manual's general index, whatever text stands around it."""
    path, query = _parts(url)
    is_calendar = is_by_date(url) and words("address.calendar").search(f"{path}?{query}")
    return bool(is_calendar or _GENERATED_INDEX.search(path))


def is_overview(url: str) -> bool:
    """A front page, or one such as /blog/ or /tags.html."""
    path, query = _parts(url)
    path = without_page_number(path)
    is_plain = not query or (_has_page_number(query) and not _has_id(query))
    is_named = not path or with_words("/<address.overview>$").search(path)
    return bool(is_plain and is_named) and "#" not in url


def is_thread(url: str) -> bool:
    return bool(with_words("/<address.thread>").search(_parts(url)[0]))


def is_in_listing(url: str) -> bool:
    return bool(with_words("/<address.listing>(?:/|$)").search(_parts(url)[0]))


def looks_like_index(url: str) -> bool:
    return is_overview(url) or is_by_term(url) or is_by_date(url)
