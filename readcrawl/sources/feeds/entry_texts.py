"""The text that a feed's entry carries, as HTML that is still to be sanitized."""

import html
import re
from typing import Any

from readcrawl.model import weighted_length
from readcrawl.sources import values
from readcrawl.sources.feeds.xml_reader import Element, text_of

_LONGEST = 500_000

# RSS has one element for a whole post and for a line about it.
_SHORTEST_DESCRIPTION = 250
_TAG = re.compile(r"<[^<>]*>")
_BREAKS_OFF = re.compile(
    r"(…|\.\.\.)[\])\s]*(The post .{1,400})?$|\b(read more|continue reading)\b[^.]{0,120}$", re.I
)
_END = 500


def from_xml(item: Element) -> str | None:
    if atom := item.own("content"):
        kind = atom[0].attribute("type")
        if kind in ("", "text", "text/plain"):
            return _usable(_paragraphs(text_of(atom)), 1)
        return _usable(_html(atom[0]), 1) if "html" in kind else None
    if (encoded := item.all("encoded")) and (markup := _html(encoded[0])):
        return _usable(markup, 1)
    described = item.own("description")
    return _usable(_html(described[0]), _SHORTEST_DESCRIPTION) if described else None


def from_json(item: dict[str, Any]) -> str | None:
    given = values.text(item.get("content_html"))
    return _usable(given or _paragraphs(values.text(item.get("content_text"))), 1)


def _html(element: Element) -> str:
    """An entry's HTML, which may be escaped, in CDATA, or written inline as XHTML."""
    written = element.markup
    return written if re.match(r"[^<]*<\w", written) else text_of([element])


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{html.escape(part)}</p>" for part in re.split(r"\n\s*\n", text))


def _usable(markup: str, shortest: int) -> str | None:
    """Rejects a teaser, which would otherwise pass for the article."""
    if len(markup) > _LONGEST:
        return None
    words = " ".join(_TAG.sub(" ", markup).split())
    is_teaser = _BREAKS_OFF.search(html.unescape(words[-_END:]))
    return markup if weighted_length(words) >= shortest and not is_teaser else None
