"""Reads an address as a numbered page of another: /story/2/ is page 2 of /story."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote, urlsplit

from readcrawl.extraction.words import with_words
from readcrawl.urls import page_key

PARAMETER = (
    r"(?:(?:cur|current|article|story)[_-]?)?<pager.page>(?:[_-]?(?:n|no|nr|num|number|index))?"
    r"|pagen_\d|pn|pno|(?P<vague>p|cp)"
)
ENDING = re.compile(r"(?:/index)?(?:\.(?:s?html?|php|aspx?|jsp|cfm))?/?$")
_NAMED = r"[/_,.-](?:<pager.page>[/_-]?|p)(\d{1,3})$"
_BARE = re.compile(r"(/|[_,.-])(\d{1,2})$")
_SLUG = re.compile(r"\w-\w+-\w|\d{5}")
_LONGEST = 2000


class Form(Enum):
    # ?page=2 or /page-2
    NAMED = auto()
    # /story/2
    FOLDER = auto()
    # /story-2, which is also what a second post of the same name gets.
    SUFFIX = auto()


@dataclass(frozen=True, slots=True)
class Reading:
    # What all pages of the article share. For comparing only.
    stem: str
    number: int | None = None
    form: Form | None = None


def without_extras(url: str) -> list[str]:
    """The address without parameters that may only say how the reader came to it."""
    address, _, query = url[:_LONGEST].partition("#")[0].partition("?")
    pairs = [(pair.partition("=")[0].lower(), pair) for pair in query.split("&") if pair]
    is_referral = with_words("<address.referral>").fullmatch
    kept = [[pair for name, pair in pairs if not is_referral(name)]]
    # Where the path names the story, few parameters can choose another text.
    if _SLUG.search(address.partition("://")[2].partition("/")[2]):
        chooses = with_words(f"{PARAMETER}|<address.choice>").fullmatch
        kept.append([pair for name, pair in pairs if chooses(name)])
    return [f"{address}?{'&'.join(some)}" for some in kept if len(some) < len(pairs)]


def readings(url: str) -> list[Reading]:
    """First the address as a page without a number, then each way to find a number in it."""
    try:
        parts = urlsplit(page_key(url[:_LONGEST]))
    except ValueError:
        return []
    host = parts.netloc.removeprefix("www.")
    path = ENDING.sub("", unquote(parts.path).lower(), count=1)
    pairs = parts.query.split("&") if parts.query else []

    def stem(path: str, pairs: list[str]) -> str:
        return f"{host}{path.removesuffix('/index')}?{'&'.join(pairs)}"

    found = [Reading(stem(path, pairs))]
    for pair in pairs:
        name, _, value = pair.lower().partition("=")
        if re.fullmatch("[0-9]{1,3}", value) and (known := with_words(PARAMETER).fullmatch(name)):
            others = [other for other in pairs if other != pair]
            form = Form.SUFFIX if known["vague"] else Form.NAMED
            found.append(Reading(stem(path, others), int(value), form))
    if named := with_words(_NAMED).search(path):
        found.append(Reading(stem(path[: named.start()], pairs), int(named[1]), Form.NAMED))
    elif bare := _BARE.search(path):
        form = Form.FOLDER if bare[1] == "/" else Form.SUFFIX
        found.append(Reading(stem(path[: bare.start()], pairs), int(bare[2]), form))
    return found
