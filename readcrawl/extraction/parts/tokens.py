"""Sanitized content as tags and texts, each with its offset and the elements around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

# A formula or a player is one token, since half of it means nothing.
_TOKEN = re.compile(
    r"""<(math|video|audio)\b.*?</\1>|<(/?)([a-z0-9]+)(?:[^>"]++|"[^"]*+")*+>|[^<]++""", re.S
)
_EMPTY_TAGS = ("br", "hr", "img", "source", "math", "video", "audio")


@dataclass(slots=True, eq=False)
class Open:
    """An element, as the tokens inside it see it."""

    tag: str
    start_tag: str
    parent: "Open | None"
    # How many elements come before it in its parent.
    number: int
    start: int
    end: int = 0
    children: int = 0
    # A table's row of column names.
    header: "Open | None" = None

    def outwards(self) -> Iterator["Open"]:
        element: Open | None = self
        while element:
            yield element
            element = element.parent


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    html: str
    # Empty for text.
    tag: str
    is_end: bool
    # The innermost element that is open before the token, and the element it opens or closes.
    within: Open | None
    element: Open | None

    @property
    def text(self) -> str:
        """The token's words, without any markup."""
        if not self.tag:
            return unescape(self.html)
        if self.tag in _EMPTY_TAGS:
            words = attribute(self.html, "alt") or unescape(re.sub("<[^>]*>", "", self.html))
            return f" {words} "
        return ""

    @property
    def is_content(self) -> bool:
        return not self.element and not self.is_end and not self.html.isspace()


def attribute(start_tag: str, name: str) -> str | None:
    found = f' {name}="' in start_tag and re.match(
        rf'<\w+(?: [\w-]+="[^"]*")*? {name}="([^"]*)"', start_tag
    )
    return unescape(found[1]) if found else None


def tokens_of(content: str) -> Iterator[Token]:
    within: Open | None = None
    for found in _TOKEN.finditer(content):
        tag, element = found[1] or found[3] or "", None
        if found[2] and within:
            within.end, element = found.end(), within
        elif tag and tag not in _EMPTY_TAGS:
            element = Open(tag, found[0], within, within.children if within else 0, found.start())
            if within:
                within.children += 1
            _note_header(element)
        yield Token(found.start(), found[0], tag, bool(found[2]), within, element)
        if element:
            within = element.parent if found[2] else element


def _note_header(element: Open) -> None:
    """Markdown makes a table's first row its header, whatever its cells are."""
    if element.tag == "tr":
        table = next((one for one in element.outwards() if one.tag == "table"), None)
        if table and not table.header:
            table.header = element
