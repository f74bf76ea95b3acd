"""Reads an address as a numbered page of another: /story/2/ is page 2 of /story."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from readcrawl.extraction.words import with_words
from readcrawl.urls import page_key

PARAMETER = (
    r"(?:(?:cur|current|article|story)[_-]?)?<pager.page>(?:[_-]?(?:n|no|nr|num|number|index))?"
    r"|pagen_\d|pn|pno|(?:limit)?start|offset|skip|(?P<vague>p|cp)"
)
ENDING = re.compile(r"(?:/index)?(?:\.(?:s?html?|php|aspx?|jsp|cfm))?/?$")
_NAMED = r"[/_,.-](?:<pager.page>[/_-]?|p)(\d{1,3})$"
_BARE = re.compile(r"(/|[_,.-])(\d{1,2})$")
# A site that pages both lists and texts gives a number for each, as in page=0,1.
_VALUE = re.compile(r"(?:0(?:,|%2c))*([0-9]{1,6})")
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
    # The part of the address that all pages of the article share. It is never fetched.
    stem: str
    number: int | None = None
    form: Form | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """The numbers in the addresses of a page and of a link's target. A first page may have none."""

    here: int | None
    there: int | None
    form: Form | None
    # The target is a numbered page of something else, such as this page's section or comments.
    is_foreign: bool = False

    @property
    def step(self) -> int:
        if self.there is None:
            return -max((self.here or 0) - 1, 1)
        return max(self.there - 1, 0) if self.here is None else self.there - self.here

    @property
    def is_named(self) -> bool:
        return self.form is Form.NAMED

    @property
    def is_telling(self) -> bool:
        """Whether the numbers must be pages. /comic/7 and /comic/8 may be two posts."""
        return self.is_named or (self.form is Form.FOLDER and None in (self.here, self.there))


def turn_between(url: str, canonical: str | None, target: str) -> Turn | None:
    own, theres = _own_readings(url, canonical), readings(target)
    for there in theres:
        if here := own.get(there.stem):
            turn = Turn(here.number, there.number, there.form or here.form)
            return turn if turn.form else None
    paths = [one.stem.partition("?")[0] for one in theres if one.form is Form.NAMED]
    if any(path.endswith("/comment") or stem.startswith(path) for path in paths for stem in own):
        return Turn(None, None, None, is_foreign=True)
    return None


@lru_cache(maxsize=1)
def _own_readings(url: str, canonical: str | None) -> dict[str, Reading]:
    # The input may have parameters that the page's own links leave out.
    address, _, query = url[:_LONGEST].partition("#")[0].partition("?")
    chooses = with_words(f"(?:{PARAMETER}|<address.choice>|<address.identifier>)=").match
    plainer = f"{address}?{'&'.join(pair for pair in query.split('&') if chooses(pair.lower()))}"
    own = {reading.stem: reading for reading in readings(plainer) + readings(url)}
    if canonical and (declared := readings(canonical)):
        named = next((one for one in own.values() if one.form is Form.NAMED), None)
        own.setdefault(declared[0].stem, named or declared[0])
    return own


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
        if (number := _VALUE.fullmatch(value)) and (known := with_words(PARAMETER).fullmatch(name)):
            others = [other for other in pairs if other != pair]
            form = Form.SUFFIX if known["vague"] else Form.NAMED
            found.append(Reading(stem(path, others), int(number[1]), form))
    if named := with_words(_NAMED).search(path):
        found.append(Reading(stem(path[: named.start()], pairs), int(named[1]), Form.NAMED))
    elif bare := _BARE.search(path):
        form = Form.FOLDER if bare[1] == "/" else Form.SUFFIX
        found.append(Reading(stem(path[: bare.start()], pairs), int(bare[2]), form))
    return found
