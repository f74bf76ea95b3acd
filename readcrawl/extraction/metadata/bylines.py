"""Who wrote the page, from its declarations and from the credit that readers see."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from readcrawl.extraction.metadata.author_names import (
    CREDIT,
    is_capitalized,
    is_personal,
    names_in,
)
from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.lines import CODE, Line, read_lines
from readcrawl.extraction.metadata.linked_data import types_of
from readcrawl.extraction.metadata.site_names import SiteNames
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import class_and_id, clean_value, comparison_key

_MAX_NAMES = 20
_MAX_MARKED_NODES = 80
_AUTHOR_META = (
    *("article:author", "parsely-author", "sailthru.author", "byl"),
    *("dc.creator", "dcterms.creator", "author"),
)
# Each substring test costs a pass over every class on the page, so there are few.
_MARKUP = (
    *("[itemprop~=author]", "a[rel~=author]", "[class*=uthor]", "[class*=yline]"),
    *("a[class*=username]", "span.username", "span.autor"),
)
_AUTHOR_CLASS = re.compile(r"(?<!no-)(?:author(?!i[sz]|it|-\d)|byline)|\bautor\b|username")
_CREDIT = re.compile(rf"(?:^|[\d|•·,–—)] |\d ?[ap]m | - )(?:{CREDIT}) ?", re.I)
_PROFILE_LINK = re.compile(
    r"/(?:authors?|autor(?:en|es|e)?|auteurs?|writers?|contributors?|by|u|users?|members?|profile)"
    r"(?:/[^/]|\.php\?)"
)
_CONTROL = "button, label, time, [role=button], a[class*=btn], a[class*=button]"
# The address of a link that signs in, signs up or writes to somebody.
_ACTION_LINK = re.compile(
    r"^mailto:|(?:log|sign)[-_]?(?:in|on|up)\b|/(?:regist\w*|new|join|auth)(?:[/?.]|$)", re.I
)
_INVERTED = re.compile(r"[^ ,]+, [^,]+$")
_OPEN_LIST = re.compile(r"(?:[,&]|\b(?:and|und|et|y|e))$")
_CONTINUED_LIST = re.compile(r"[,&]|(?:and|und|et|y|e)(?: |$)")


def find_byline(
    declarations: Declarations, surroundings: Surroundings, site: SiteNames
) -> str | None:
    if declarations.is_catalogue:
        return None
    distinct = {comparison_key(name): name for name in _authors(declarations, surroundings, site)}
    return ", ".join(islice(distinct.values(), _MAX_NAMES)) or None


def _authors(declarations: Declarations, surroundings: Surroundings, site: SiteNames) -> list[str]:
    linked, by_organization = _linked_names(declarations)
    owner: list[str] = []
    for names in _candidates(declarations, surroundings, linked, by_organization):
        if others := [name for name in names if name not in site]:
            return others
        owner = owner or [name for name in names if is_personal(name)]
    # The site's own name is no byline, unless the site is named after the person who writes it.
    if owner and not by_organization:
        return owner
    # Outside articles, the author meta tag often names the firm behind the site.
    return [name for name in _meta_names(declarations) if not site.resembles(name)]


def _candidates(
    declarations: Declarations, surroundings: Surroundings, linked: list[str], by_organization: bool
) -> Iterator[list[str]]:
    """Each source's names, the most trusted first."""
    yield [_given_name_first(name) for name in declarations.all_meta("citation_author")]
    shown = _credited_names(surroundings)
    if linked and not _is_better_credit(shown, linked, by_organization):
        yield linked
    yield shown
    if declarations.is_article:
        yield _meta_names(declarations)
    yield _marked_names(surroundings)
    yield _profile_names(declarations, surroundings)


def _is_better_credit(shown: list[str], declared: list[str], by_organization: bool) -> bool:
    """Publishing systems declare one account: the publisher, a handle or one author of several."""
    if not shown or not is_personal(shown[0]):
        return False
    keys = [comparison_key(name) for name in shown]
    is_among_others = len(shown) > len(declared) and comparison_key(declared[0]) in keys
    return by_organization or is_among_others or not is_personal(declared[0])


def _given_name_first(name: str) -> str:
    family, _, given = name[:100].partition(", ")
    return "" if "://" in name else f"{given} {family}".strip()


def _linked_names(declarations: Declarations) -> tuple[list[str], bool]:
    """The authors in JSON-LD, and whether it calls the first of them an organization."""
    linked = declarations.linked
    for work in linked.works[:5]:
        if names := [name for credit in linked.names(work, "author") for name in names_in(credit)]:
            first = linked.resolved(work, "author")[0]
            return names, isinstance(first, dict) and "organization" in "".join(types_of(first))
    return [], False


def _meta_names(declarations: Declarations) -> list[str]:
    for key in _AUTHOR_META:
        values = declarations.all_meta(key)
        if key.startswith("dc"):
            values = [_given_name_first(it) if _INVERTED.match(it) else it for it in values]
        if names := [name for value in values for name in names_in(value)]:
            return names
    return []


def _credited_names(surroundings: Surroundings) -> list[str]:
    for run, index in surroundings.lines():
        line = run[index]
        credit = _CREDIT.search(line.text)
        if credit is None:
            continue
        if credit.end() < len(line.text):
            piece, offset = line.locate(credit.end())
        elif index + 1 < len(run) and credit.start() == 0:
            line, piece, offset = run[index + 1], 0, 0
        else:
            continue
        names, holder = names_in(_list_from(line, piece, offset)), line.holders[piece]
        if not names or holder.closest(CODE) or surroundings.is_aside(holder):
            continue
        if all(map(is_capitalized, names)) or _is_handle(names, line.pieces[piece], offset):
            return names
    return []


def _is_handle(names: list[str], piece: str, offset: int) -> bool:
    """Whether it is a user name in lower case, as the last word of "by default" is not."""
    if names != [piece[offset:]] or " " in names[0] or piece.endswith("."):
        return False
    return offset == 0 or piece.count(" ") > 1 or not names[0].isalpha()


def _list_from(line: Line, piece: int, offset: int = 0) -> str:
    """The text from `piece` to the end of its element, and on while "and" or a comma follows."""
    kept = [line.pieces[piece][offset:]]
    for text in line.pieces[piece + 1 :]:
        if not (_OPEN_LIST.search(kept[-1][-5:]) or _CONTINUED_LIST.match(text)):
            break
        kept.append(text)
    return " ".join(kept)


def _marked_names(surroundings: Surroundings) -> list[str]:
    for element in surroundings.select(*_MARKUP):
        marks = f"{class_and_id(element)} {element.attr('rel')} {element.attr('itemprop')}"
        if _AUTHOR_CLASS.search(marks) and (names := _element_names(element)):
            return names
    return []


def _element_names(element: Element) -> list[str]:
    named = element.select_one("[itemprop~=name], .fn, [rel~=author], [class*=name]") or element
    if content := clean_value(named.attr("content")):
        return names_in(content)
    for line in islice(read_lines(islice(named.descendants, _MAX_MARKED_NODES)), 4):
        for piece in range(len(line.pieces))[:6]:
            if names := _bare_names(line, piece):
                return names
    return []


def _profile_names(declarations: Declarations, surroundings: Surroundings) -> list[str]:
    for run, index in surroundings.lines():
        for piece, holder in enumerate(run[index].holders):
            address = _address_around(holder)
            if not _PROFILE_LINK.search(address) or surroundings.is_aside(holder):
                continue
            is_on_site = "//" not in address or declarations.host in address
            if is_on_site and (names := _bare_names(run[index], piece)):
                return names
    return []


def _bare_names(line: Line, piece: int) -> list[str]:
    """The names that start at a piece of a line, by a stricter test since no "by" precedes them."""
    holder = line.holders[piece]
    if holder.closest(_CONTROL) or _ACTION_LINK.search(_address_around(holder)):
        return []
    # A credit's box may also name the section.
    if isinstance(box := holder.parent, Element) and "categor" in class_and_id(box):
        return []
    names = names_in(_list_from(line, piece))
    if not names or " " in names[0]:
        return names if names and is_capitalized(names[0]) else []
    # One word may open a phrase, as in "Get in touch", or be the initials on an avatar.
    is_initials = len(names[0]) == 2 and names[0].isupper()
    return [] if is_initials or line.pieces[piece].startswith(f"{names[0]} ") else names


def _address_around(holder: Element) -> str:
    link = holder.closest("a[href]")
    return (link and link.attr("href")) or ""
