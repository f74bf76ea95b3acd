"""The few links that may differ from a page's address by a page number.

Most pages have none, and this finds that out without parsing any address.
"""

import re
from urllib.parse import unquote

from turbohtml import Document, Element

from readcrawl.extraction.completeness.page_numbers import PARAMETER
from readcrawl.extraction.words import with_words

_MOST = 100
# Room for a number, its word and a file's extension.
_TAIL = 30
_ENDING = r"(?:/index)?(?:\.[a-z]{3,5})?/?"
_NUMBER = r"(?:(?:index)?[/_,.-])?(?:<pager.page>[/_-]?|p)?\d{1,3}"
_QUERY = rf"(?:{PARAMETER})=\d{{1,3}}(?:[&#]|$)"
_OWN_TAIL = rf"(?i)(?P<number>(?=[/_,.-]){_NUMBER})?{_ENDING}$"
_OWN_QUERY = rf"(?i)(?:^|&){_QUERY}"
# What may follow the page's name in a link to a numbered page, and in one back to the first.
_TO_NUMBERED = (
    rf"(?i)(?:\./|/)?{_NUMBER}{_ENDING}(?:[?#]|$)|(?:\./?)?{_ENDING}\?(?:[^#]*&)?{_QUERY}"
)
_TO_FIRST = re.compile(rf"(?:\.\.?)?{_ENDING}(?:\?|$)", re.I)
_ANY_NUMBERED = rf"(?i)[/_,.-]{_NUMBER}{_ENDING}(?:[?#]|$)|[?&]{_QUERY}"
_SMALL_NUMBER = re.compile(r"\d(?![\w%-])")
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*", re.I)
_OWN_ENDING = re.compile(rf"(?=[/.]){_ENDING}$", re.I)
_PLAIN_NAME = re.compile(r"[\w,.+~-]{1,200}", re.A)


def likely_links(document: Document, url: str) -> list[tuple[Element, str]]:
    """Each with its reference."""
    address, _, query = url[:2000].partition("#")[0].partition("?")
    path = "/" + address.partition("://")[2].partition("/")[2]
    tail = with_words(_OWN_TAIL).search(path, max(0, len(path) - _TAIL))
    if tail is None or (path == "/" and not query):
        return []
    is_numbered = bool(tail["number"] or (query and with_words(_OWN_QUERY).search(query)))
    name = path[: tail.start()].rpartition("/")[2]
    if _PLAIN_NAME.fullmatch(name):
        found = _with_name(document, name, is_numbered)
    else:
        # A name with escapes can be written in several ways, and /page/2 has none.
        firsts = (unquote(name).lower(), "", ".", "..") if is_numbered else ()
        found = [
            (link, reference)
            for link in document.select("a[href], link[rel=next], link[rel=prev]")
            if len(reference := link.attr("href") or "") < len(url) + 2 * _TAIL
            and (_has_a_number(reference) or (firsts and _last_name(reference) in firsts))
        ]
    return found if len(found) <= 2 * _MOST else found[:_MOST] + found[-_MOST:]


def _has_a_number(reference: str) -> bool:
    path = f"/{reference.strip()}"
    return bool(_SMALL_NUMBER.search(path) and with_words(_ANY_NUMBERED).search(path))


def _last_name(reference: str) -> str:
    path = _ORIGIN.sub("", reference.strip().partition("#")[0].partition("?")[0])
    return unquote(_OWN_ENDING.sub("", f"/{path}", count=1).rpartition("/")[2]).lower()


def _with_name(document: Document, name: str, is_numbered: bool) -> list[tuple[Element, str]]:
    # Only a relative link can leave the name out.
    relative = ':not([href^="/"], [href^="http"], [href^="#"])'
    links = document.select(f'a:is([href*="{name}"], {relative})')
    found = []
    for link in (*links, *document.select("link[rel=next], link[rel=prev]")):
        if reference := link.attr("href"):
            # A share button has the name in its query.
            start = f"/{reference.partition('?')[0]}".rfind(f"/{name}")
            start = 0 if start < 0 else start + len(name)
            if with_words(_TO_NUMBERED).match(reference, start) or (
                is_numbered and _TO_FIRST.match(reference, start)
            ):
                found.append((link, reference))
    return found
