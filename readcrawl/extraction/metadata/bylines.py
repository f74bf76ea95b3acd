"""Who wrote the page, from its declarations and from the credit that readers see."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from readcrawl.extraction.metadata.author_names import is_capitalized, is_personal, names_in
from readcrawl.extraction.metadata.declarations import SOURCES, Declarations
from readcrawl.extraction.metadata.lines import Line, read_lines
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import class_and_id, clean_value, comparison_key
from readcrawl.extraction.words import with_words

_MAX_NAMES = 20
_MAX_MARKED_NODES = 80
# Each substring test costs a pass over every class on the page, so there are few.
_MARKUP = (
    *("[itemprop~=author]", "a[rel~=author]", "[class*=uthor]", "[class*=yline]"),
    *("a[class*=username]", "span:is(.username, .autor)"),
)
_AUTHOR_CLASS = re.compile(r"(?<!no-)(?:author(?!i[sz]|it|-\d)|byline)|\bautor\b|username")
# A credit opens the line, or follows a date or a separator.
_CREDIT = r"(?i)(?:.*?(?:[\d|•·,–—)]|\d ?[ap]m| -) )??<byline.credit> ?(?=\S)"
_PROFILE_LINK = r"/<byline.profile>(?:/[^/]|\.php\?)"
_CONTROL = "button, label, time, [role=button], a[class*=btn], a[class*=button]"
# The address of a link that signs in, signs up or writes to somebody.
_ACTION_LINK = re.compile(
    r"^mailto:|(?:log|sign)[-_]?(?:in|on|up)\b|/(?:regist\w*|new|join|auth)(?:[/?.]|$)", re.I
)
_INVERTED = re.compile(r"^([^ ,]+), ([^,]+)$")


def find_byline(page: Declarations, surroundings: Surroundings) -> str | None:
    names = [] if page.is_catalogue else _authors(page, surroundings)
    distinct = {comparison_key(name): name for name in names}
    return ", ".join(islice(distinct.values(), _MAX_NAMES)) or None


def _authors(page: Declarations, surroundings: Surroundings) -> list[str]:
    by_organization = "organization" in page.first("Work.author.@type").lower()
    owner: list[str] = []
    for names in _candidates(page, surroundings, by_organization):
        if others := [name for name in names if name not in page.site]:
            return others
        owner = owner or [name for name in names if is_personal(name)]
    # The site's own name is no byline, unless the site is named after the person who writes it.
    if owner and not by_organization:
        return owner
    # Outside articles, the author meta tag often names the firm behind the site.
    return [name for name in _meta_names(page) if not page.site.resembles(name)]


def _candidates(
    page: Declarations, surroundings: Surroundings, by_organization: bool
) -> Iterator[list[str]]:
    """Each source's names, the most trusted first."""
    cited = (name for name in page.values(["citation_author"]) if "://" not in name)
    yield [" ".join(reversed(name[:100].split(", ", 1))) for name in cited]
    shown, linked = _credited_names(surroundings), _linked_names(page)
    if linked and not _is_better_credit(shown, linked, by_organization):
        yield linked
    yield shown
    if page.is_article:
        yield _meta_names(page)
    yield next(filter(None, map(_marked_names, surroundings.select(*_MARKUP))), [])
    yield _profile_names(page, surroundings)


def _is_better_credit(shown: list[str], declared: list[str], by_organization: bool) -> bool:
    """Publishing systems declare one account: the publisher, a handle or one author of several."""
    if not shown or not is_personal(shown[0]):
        return False
    keys = [comparison_key(name) for name in shown]
    is_among_others = len(shown) > len(declared) and comparison_key(declared[0]) in keys
    return by_organization or is_among_others or not is_personal(declared[0])


def _linked_names(page: Declarations) -> list[str]:
    linked, names = page.linked, []
    for work in linked.works[:5]:
        for author in linked.values_in(work, "author"):
            parts = (linked.values_in(author, key) for key in ("name", "givenName", "familyName"))
            whole, given, family = (clean_value(part[0]) if part else "" for part in parts)
            names += names_in(whole or f"{given} {family}".strip())
        if names:
            break
    return names


def _meta_names(page: Declarations) -> list[str]:
    for source in SOURCES["author"]:
        credits = page.values([source])
        if source.startswith("dc"):
            credits = (_INVERTED.sub(r"\2 \1", credit) for credit in credits)
        if names := [name for credit in credits for name in names_in(credit)]:
            return names
    return []


def _credited_names(surroundings: Surroundings) -> list[str]:
    for line in surroundings.lines():
        credit = with_words(_CREDIT).match(line.text)
        # Beside the heading "Author" stands the heading of the next column.
        is_labelled = with_words("(?i)<byline.credit>").fullmatch(line.before)
        if credit or (is_labelled and not line.holders[0].closest("th")):
            piece, offset = line.locate(credit.end() if credit else 0)
            names, text = names_in(_list_from(line, piece, offset)), line.pieces[piece]
            is_name = all(map(is_capitalized, names)) or _is_handle(names, text, offset)
            if names and is_name and not surroundings.is_aside(line.holders[piece]):
                return names
    return []


def _is_handle(names: list[str], piece: str, offset: int) -> bool:
    """A handle is a user name in lower case, but not the last word of "by default"."""
    if names != [piece[offset:]] or " " in names[0] or piece.endswith("."):
        return False
    return offset == 0 or piece.count(" ") > 1 or not names[0].isalpha()


def _list_from(line: Line, piece: int, offset: int = 0) -> str:
    """The text from `piece` to the end of its element, and on while "and" or a comma follows."""
    kept = line.pieces[piece][offset:]
    joint = with_words(r"(?:,|(?<!\S)<byline.conjunction>)\n|\n(?:,|<byline.conjunction>(?!\S))")
    for text in line.pieces[piece + 1 :]:
        if not joint.search(f"{kept[-5:]}\n{text[:5]}"):
            break
        kept += f" {text}"
    return kept


def _marked_names(element: Element) -> list[str]:
    marks = f"{class_and_id(element)} {element.attr('rel')} {element.attr('itemprop')}"
    if not _AUTHOR_CLASS.search(marks):
        return []
    named = element.select_one("[itemprop~=name], .fn, [rel~=author], [class*=name]") or element
    if content := clean_value(named.attr("content")):
        return names_in(content)
    lines = islice(read_lines(named.descendants, _MAX_MARKED_NODES), 4)
    found = (_bare_names(line, piece) for line in lines for piece in range(len(line.pieces))[:6])
    return next(filter(None, found), [])


def _profile_names(page: Declarations, surroundings: Surroundings) -> list[str]:
    for line in surroundings.lines():
        for piece, holder in enumerate(line.holders):
            address = _address_around(holder)
            is_on_site = address and ("//" not in address or page.host in address)
            if not (is_on_site and with_words(_PROFILE_LINK).search(address)):
                continue
            if not surroundings.is_aside(holder) and (names := _bare_names(line, piece)):
                return names
    return []


def _bare_names(line: Line, piece: int) -> list[str]:
    """The names that start at a piece of a line, by a stricter test since no "by" precedes them."""
    holder = line.holders[piece]
    # A credit's box may also name the section.
    if holder.matches("[class*=categor i] > *"):
        return []
    if holder.closest(_CONTROL) or _ACTION_LINK.search(_address_around(holder)):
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
