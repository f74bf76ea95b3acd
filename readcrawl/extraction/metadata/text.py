"""Clean text from meta tags, JSON-LD and elements, cut short so that a huge page stays fast."""

import html
import re
from copy import copy
from itertools import islice

from turbohtml import Element, Text

INLINE_TAGS = frozenset(
    "a abbr b bdi bdo cite code data del dfn em font i ins kbd mark q rb ruby s samp small span"
    " strong sub sup time tt u var wbr".split()
)
NON_TEXT_TAGS = "script style noscript template svg select textarea iframe rt rp".split()

_MAX_VALUE_LENGTH = 4000
_MAX_NODES = 120
_WORD = re.compile(r"\w+")
# Controls, lone surrogates, soft hyphens and zero-width spaces. Joiners stay for Persian.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_CLOSING_TAG = re.compile(r"</\w{1,10}>|<br ?/?>", re.I)
_TAG = re.compile(r"</?(?:(a|b|i|u|em|strong|span|su[bp])|p|br|div|h\d)\b[^<>]{0,500}>", re.I)
_ORNAMENT_TAGS = frozenset((*NON_TEXT_TAGS, "button"))
_ORNAMENT_MARK = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|headerlink|editsection|tooltip|material-(icon|symb)"
    r"|display: ?none|visibility: ?hidden"
)
_CONTAINER = ":is(div, section, aside, footer, ol, ul):has(p, div, li, h2, h3, h4)"


def collapse(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_UNPRINTABLE.sub("", text).split())


def clean_value(value: object) -> str:
    """A declared value as text. Templates often escape these twice or leave markup in them."""
    text = value[:_MAX_VALUE_LENGTH] if isinstance(value, str) else ""
    for _ in range(2):
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text and _CLOSING_TAG.search(text):
        text = _TAG.sub(lambda tag: "" if tag[1] else " ", text)
    return collapse(text)


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    space = cut.rfind(" ", limit * 3 // 4)
    return f"{cut[:space] if space > 0 else cut}…"


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def comparison_key(text: str) -> str:
    """Letters and digits alone, so that spellings of one name compare equal."""
    return "".join(words_of(text))


def class_and_id(element: Element) -> str:
    """In lower case. An id that repeats a block's words says nothing of what the block is for."""
    name = element.attr("id") or ""
    if name and not element.matches(_CONTAINER):
        letters = comparison_key(name[:300]).strip("0123456789")
        name = "" if letters in comparison_key(element.text[:300]) else name
    return f"{element.attr('class', '')} {name}"[:300].lower()


def short_text(element: Element, limit: int) -> str:
    """What a reader sees in `element`, or nothing when that is longer than `limit`."""
    if next(islice(element.descendants, _MAX_NODES, None), None) is not None:
        return ""
    if element.select_one("*"):
        element = copy(element)
        for part in element.select("*"):
            if _is_ornament(part):
                part.extract()
            elif part.tag not in INLINE_TAGS:
                part.insert_before(Text(" "))
                part.insert_after(Text(" "))
    text = collapse(element.text[:_MAX_VALUE_LENGTH])
    return text if len(text) <= limit else ""


def _is_ornament(element: Element) -> bool:
    if element.tag in _ORNAMENT_TAGS or element.attr("hidden") is not None:
        return True
    is_permalink = "#" in (element.attr("href") or "") and not has_words(element.text)
    marks = f"{element.attr('class')} {element.attr('style')}"
    return is_permalink or bool(_ORNAMENT_MARK.search(marks))
