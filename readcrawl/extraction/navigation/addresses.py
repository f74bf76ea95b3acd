"""What an address alone says: that it is a list of posts, a later page of one, or a date's."""

import re
from urllib.parse import unquote, urlsplit

from readcrawl.extraction.completeness.page_numbers import PAGE_WORD

_ENDING = re.compile(r"(?:/index)?(?:\.(?:s?html?|php|aspx?|jsp|cfm))?/?$")
_TAXONOMY = (
    r"(?:tags?|tagged|categor(?:y|ies|[ií]as?)|cat[eé]gorie|kategorien?|labels?|authors?|autor"
    r"|auteur|schlagwort|etiquetas?)"
)
# A name of many words is a story's, also below /category/.
_TERM = r"[^/-]+(?:-[^/-]+){0,2}"
_BY_TERM = re.compile(rf"/{_TAXONOMY}/{_TERM}$")
_TERM_PARAMETER = re.compile(rf"(?:^|&)(?:{_TAXONOMY}|cat|section)=")
_OVERVIEW = re.compile(rf"/(?:{_TAXONOMY}|archives?|archiv|blog|news|posts|articles)$")
_GENERATED_INDEX = re.compile(r"/(?:genindex(?:-\w+)?|py-modindex)$")
_LATER_PAGE = re.compile(rf"(?:/{PAGE_WORD}[/_-]?|/index[_-]?)\d{{1,5}}$")
_PAGE_PARAMETER = re.compile(
    rf"(?:^|&)(?:(?:{PAGE_WORD}|paged|offset|start|skip)=\d|(?:before|after|cursor|updated-max)=)"
)
_YEAR = r"(?:19|20|21)\d\d"
_DATE = re.compile(rf"/({_YEAR})(?:[/-](\d\d?|[a-z]{{3}})(?:[/-](\d\d?))?)?$")
_DATE_PARAMETER = re.compile(r"(?:^|&)(?:(?:\w+[_-])?(?:year|month|week|day|date)|m|ym)=\d")
_CALENDAR = re.compile(r"calend|kalend|agenda|\bevents?\b")
_ID_PARAMETER = re.compile(r"p|\w*id|story|article|post|title|slug|name")


def _parts(url: str) -> tuple[str, str]:
    parts = urlsplit(url[:2000].lower())
    return _ENDING.sub("", unquote(parts.path), count=1), parts.query


def names_a_page(parameter: str) -> bool:
    """As in ?p=123 or ?story_id=7."""
    return bool(_ID_PARAMETER.fullmatch(parameter.lower()))


def is_term(pair: str) -> bool:
    """As in ?cat=3 or ?tag=tides."""
    return bool(_TERM_PARAMETER.match(pair.lower()))


def without_page_number(path: str) -> str:
    return _LATER_PAGE.sub("", path)


def _has_id(query: str) -> bool:
    return any(names_a_page(pair.partition("=")[0]) for pair in query.split("&"))


def is_later_page(url: str) -> bool:
    path, query = _parts(url)
    return bool(_LATER_PAGE.search(path) or _PAGE_PARAMETER.search(query))


def is_by_term(url: str) -> bool:
    """The page of a tag, a category or an author."""
    path, query = _parts(url)
    path = _LATER_PAGE.sub("", path)
    return bool(_BY_TERM.search(path) or _TERM_PARAMETER.search(query)) and not _has_id(query)


def is_by_date(url: str) -> bool:
    path, query = _parts(url)
    path = _LATER_PAGE.sub("", path)
    return bool(_DATE.search(path) or _DATE_PARAMETER.search(query)) and not _has_id(query)


def is_surely_index(url: str) -> bool:
    """A calendar's page or a manual's general index, whatever text stands around it."""
    path, query = _parts(url)
    is_calendar = _CALENDAR.search(f"{path}?{query}") and is_by_date(url)
    return bool(is_calendar or _GENERATED_INDEX.search(path))


def is_overview(url: str) -> bool:
    """A front page, or one such as /blog/ or /tags.html."""
    path, query = _parts(url)
    path = _LATER_PAGE.sub("", path)
    is_plain = not query or (bool(_PAGE_PARAMETER.search(query)) and not _has_id(query))
    return is_plain and "#" not in url and (not path or bool(_OVERVIEW.search(path)))


def looks_like_index(url: str) -> bool:
    return is_overview(url) or is_by_term(url) or is_by_date(url)
