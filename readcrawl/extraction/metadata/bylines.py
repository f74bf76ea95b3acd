"""Who wrote the page, from its declarations and from the credit that readers see."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from readcrawl.extraction.metadata.author_names import (
    CREDIT,
    is_capitalized,
    is_personal,
    is_role,
    names_in,
)
from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.lines import Line, read_lines
from readcrawl.extraction.metadata.linked_data import Thing, types_of
from readcrawl.extraction.metadata.months import MONTHS
from readcrawl.extraction.metadata.site_names import SiteNames
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import class_and_id, clean_value, comparison_key

_MAX_NAMES = 20
_MAX_MARKED_NODES = 80
_ARTICLE_AUTHOR_META = ("article:author", "parsely-author", "sailthru.author", "byl")
_AUTHOR_META = ("dc.creator", "dcterms.creator", "author")
# Each substring test costs a pass over every class on the page, so there are few.
_MARKUP = (
    "[itemprop~=author]",
    "[class*=uthor]",
    "a[rel~=author]",
    "[class*=yline]",
    "a[class*=username]",
    "span.username",
    "span.autor",
)
_AUTHOR_CLASS = re.compile(r"(?<!no-)(?:author(?!i[sz]|it|-\d)|byline)|\bautor\b|username")
_NOT_NAME_CLASS = re.compile(
    r"date|time|desc|role|job|position|label|occupation|designation|categor|avatar|initial|pric"
)
_CREDIT = re.compile(rf"(?:^|[\d|•·,–—)] |[ap]m | - )(?:{CREDIT}) ?", re.I)
_PROFILE_LINK = re.compile(
    r"/(?:authors?|autor(?:en|es|e)?|auteurs?|writers?|contributors?|by|u|users?|members?|profile)"
    r"(?:/(?!log|sign|regist|new)[^/]|\.php\?)"
)
_WRITTEN_BY = "Written by"
_INVERTED = re.compile(r"[^ ,]+, [^,]+$")
_OPEN_LIST = re.compile(r"(?:[,&]|\b(?:and|und|et|y|e))$")
_CONTINUED_LIST = re.compile(r"[,&]|(?:and|und|et|y|e)(?: |$)")


def find_byline(
    declarations: Declarations, surroundings: Surroundings, site: SiteNames
) -> str | None:
    candidates = _candidates(declarations, surroundings, site)
    authors = ([it for it in names if _is_author(it, declarations, site)] for names in candidates)
    names = next(filter(None, authors), [])
    distinct = {comparison_key(name): name for name in names}
    return ", ".join(islice(distinct.values(), _MAX_NAMES)) or None


def _is_author(name: str, declarations: Declarations, site: SiteNames) -> bool:
    """The site's own name is no byline, unless the site is named after the person who writes it."""
    if name not in site:
        return True
    linked = declarations.linked
    is_news = not linked.types.isdisjoint(("newsarticle", "newsmediaorganization"))
    kinds = {
        kind
        for work in linked.works[:1]
        for author in linked.resolved(work, "author")
        if isinstance(author, dict)
        for kind in types_of(author)
    }
    return is_personal(name) and ("person" in kinds or not (kinds or is_news))


def _candidates(
    declarations: Declarations, surroundings: Surroundings, site: SiteNames
) -> Iterator[list[str]]:
    """Each source's names, the most trusted first."""

    def apart_from_site(names: list[str]) -> list[str]:
        return [name for name in names if name not in site]

    if declarations.is_catalogue:
        return
    yield [_given_name_first(name) for name in declarations.all_meta("citation_author")]
    linked = _linked_names(declarations, declarations.linked.works)
    if declared := apart_from_site(linked):
        shown = _credited_names(surroundings, close_only=True)
        yield shown if _is_fuller_credit(shown, declared) else declared
    yield _credited_names(surroundings)
    yield apart_from_site(_meta_names(declarations, _ARTICLE_AUTHOR_META))
    in_meta = apart_from_site(_meta_names(declarations, _AUTHOR_META))
    if declarations.is_article:
        yield in_meta
    yield _marked_names(surroundings)
    yield _profile_names(declarations, surroundings)
    yield apart_from_site(_linked_names(declarations, declarations.linked.pages))
    # Outside articles, the author meta tag often names the site's owner.
    yield [name for name in in_meta if not site.resembles(name)]
    # A personal site may declare its owner, whose name it shares.
    yield linked
    yield _meta_names(declarations, _ARTICLE_AUTHOR_META)
    if declarations.is_article or declarations.meta("og:type") == "article":
        yield _closing_names(surroundings)


def _is_fuller_credit(shown: list[str], declared: list[str]) -> bool:
    """Publishing systems declare one account, which may be a handle or one author of several."""
    if not shown or " " not in shown[0]:
        return False
    if " " not in declared[0]:
        return True
    return len(shown) > len(declared) and comparison_key(declared[0]) in comparison_key(
        "".join(shown)
    )


def _given_name_first(name: str) -> str:
    family, _, given = name[:100].partition(", ")
    return "" if "://" in name else f"{given} {family}".strip()


def _linked_names(declarations: Declarations, things: list[Thing]) -> list[str]:
    for thing in things[:5]:
        credits = declarations.linked.names(thing, "author") or declarations.linked.names(
            thing, "creator"
        )
        if names := [name for credit in credits for name in names_in(credit)]:
            return names
    return []


def _meta_names(declarations: Declarations, keys: tuple[str, ...]) -> list[str]:
    for key in keys:
        values = declarations.all_meta(key)
        if key.startswith("dc"):
            values = [_given_name_first(it) if _INVERTED.match(it) else it for it in values]
        if names := [name for value in values for name in names_in(value)]:
            return names
    return []


def _credited_names(surroundings: Surroundings, close_only: bool = False) -> list[str]:
    for run, index in surroundings.lines(close_only=close_only):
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
        names = names_in(_list_from(line, piece, offset))
        # A user name may be in lower case, so it counts if it is its element's last word.
        is_handle = names == [line.pieces[piece][offset:]] and " " not in names[0]
        is_name = names and (is_handle or all(map(is_capitalized, names)))
        if is_name and not surroundings.is_aside(line.holders[piece]):
            return names
    return []


def _list_from(line: Line, piece: int, offset: int = 0) -> str:
    """The text from `piece` to the end of its element, and on while "and" or a comma follows."""
    kept = [line.pieces[piece][offset:]]
    for index in range(piece + 1, len(line.pieces)):
        text = line.pieces[index]
        bridged = _OPEN_LIST.search(kept[-1][-5:]) or _CONTINUED_LIST.match(text)
        if not bridged and line.holders[index] != line.holders[index - 1]:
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
    named = element.select_one("[itemprop~=name], .fn, [rel~=author], [class*=name]")
    if content := clean_value((named or element).attr("content")):
        return names_in(content)
    for line in islice(read_lines(islice(element.descendants, _MAX_MARKED_NODES)), 4):
        for piece, holder in enumerate(line.holders[:6]):
            outside = named and holder != named and named not in islice(holder.ancestors, 4)
            if outside or _is_other_detail(holder, element):
                continue
            names = names_in(_list_from(line, piece))
            if names and _is_bare_name(names[0]) and not _opens_phrase(names[0], line, piece):
                return names
    return []


def _is_other_detail(holder: Element, credit: Element) -> bool:
    """Whether text inside a credit is a date, a role, a section or a control."""
    if holder.closest("time, button, label") or _NOT_NAME_CLASS.search(class_and_id(holder)):
        return True
    box = holder.parent
    return isinstance(box, Element) and holder != credit and "categor" in class_and_id(box)


def _closing_names(surroundings: Surroundings) -> list[str]:
    """A "Written by" line that is too far from the headline to be found from there."""
    for holder in surroundings.opening_with(_WRITTEN_BY):
        line = next(read_lines(islice(holder.descendants, _MAX_MARKED_NODES)), None)
        if line and line.text.startswith(f"{_WRITTEN_BY} "):
            names = names_in(_list_from(line, *line.locate(len(_WRITTEN_BY) + 1)))
            if names and all(map(is_personal, names)):
                return names
    return []


def _opens_phrase(name: str, line: Line, piece: int) -> bool:
    """Whether `name` is only the first word of a phrase, as "Get" is of "Get in touch"."""
    text = line.pieces[piece]
    return " " not in name and (text.startswith(f"{name} ") or line.is_prose)


def _is_bare_name(name: str) -> bool:
    """The stricter test for a name that no "by" introduces."""
    if " " not in name:
        is_initials = len(name) == 2 and name.isupper()
        return not is_initials and name.lower().rstrip(".") not in MONTHS
    return is_capitalized(name) and not (is_role(name) and len(name.split()) < 3)


def _profile_names(declarations: Declarations, surroundings: Surroundings) -> list[str]:
    for run, index in surroundings.lines():
        line = run[index]
        for piece, holder in enumerate(line.holders):
            link = holder.closest("a[href]")
            address = (link and link.attr("href")) or ""
            if _PROFILE_LINK.search(address) and _is_on_site(address, declarations):
                names = names_in(_list_from(line, piece))
                if not names or _opens_phrase(names[0], line, piece):
                    continue
                if _is_bare_name(names[0]) and not surroundings.is_aside(holder):
                    return names
    return []


def _is_on_site(address: str, declarations: Declarations) -> bool:
    return "//" not in address or declarations.host in address
