"""Clean text from meta tags, JSON-LD and elements, cut short so that a huge page stays fast."""

import html
import re

from turbohtml import Element, Node, Text

INLINE_TAGS = frozenset(
    (
        *("a", "abbr", "b", "bdi", "bdo", "cite", "code", "data", "del", "em", "font", "i", "ins"),
        *("kbd", "mark", "q", "rb", "ruby", "s", "small", "span", "strong", "sub", "sup", "time"),
        *("tt", "u", "var", "wbr"),
    )
)
NON_TEXT_TAGS = frozenset(
    ("script", "style", "noscript", "template", "svg", "select", "textarea", "iframe", "rt", "rp")
)

_MAX_VALUE_LENGTH = 4000
_MAX_NODES = 120
_TEXT_TAGS = frozenset("p h1 h2 h3 h4 h5 h6 li dt dd td th pre summary figcaption".split())
_NOT_ASCII_LETTERS = re.compile("[^a-z]+")
_WORD = re.compile(r"\w+")
# Controls, lone surrogates, soft hyphens and zero-width spaces. Joiners stay for Persian.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_CLOSING_TAG = re.compile(r"</\w{1,10}>|<br ?/?>", re.I)
_TAG = re.compile(r"</?(?:(a|b|i|u|em|strong|span|su[bp])|p|br|div|h\d)\b[^<>]{0,500}>", re.I)
_HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden")
_ORNAMENT_CLASS = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|headerlink|editsection|tooltip|material-(icon|symb)"
)


def collapse(text: str) -> str:
    return " ".join((text if text.isprintable() else _UNPRINTABLE.sub("", text)).split())


def clean_value(value: object) -> str:
    """A declared value as text. Templates often escape these twice or leave markup in them."""
    if not isinstance(value, str):
        return ""
    text = value[:_MAX_VALUE_LENGTH]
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


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def comparison_key(text: str) -> str:
    """Letters and digits alone, so that spellings of one name compare equal."""
    return "".join(words(text))


def class_and_id(element: Element) -> str:
    """In lower case. An id that repeats a block's words says nothing of what the block is for."""
    classes, name = element.attr("class") or "", element.attr("id") or ""
    if name and _is_text_block(element) and _letters(name[:300]) in _letters(element.text[:1000]):
        name = ""
    return f"{classes} {name}"[:300].lower()


def _is_text_block(element: Element) -> bool:
    tag = element.tag
    return tag in _TEXT_TAGS or (tag == "div" and not element.select_one("p, div, li, h2, h3, h4"))


def _letters(text: str) -> str:
    return _NOT_ASCII_LETTERS.sub("", text.lower())


def is_hidden(element: Element) -> bool:
    style = element.attr("style")
    return "hidden" in element.attrs or bool(style and _HIDING_STYLE.search(style))


def short_text(element: Element, limit: int) -> str:
    """What a reader sees in `element`, or nothing when that is longer than `limit`."""
    pieces: list[str] = []
    pending: list[Node | None] = [element]
    for _ in range(_MAX_NODES):
        if not pending:
            text = collapse("".join(pieces))
            return text if len(text) <= limit else ""
        node = pending.pop()
        if node is None:
            pieces.append(" ")
        elif isinstance(node, Text):
            pieces.append(node.data[:_MAX_VALUE_LENGTH])
        elif isinstance(node, Element) and (node is element or not _is_ornament(node)):
            if node.tag not in INLINE_TAGS:
                pieces.append(" ")
                pending.append(None)
            pending.extend(reversed(node.children))
    return ""


def _is_ornament(element: Element) -> bool:
    return (
        element.tag in NON_TEXT_TAGS
        or element.tag == "button"
        or is_hidden(element)
        or _ORNAMENT_CLASS.search(element.attr("class") or "") is not None
        or _is_permalink(element)
    )


def _is_permalink(element: Element) -> bool:
    """Whether it is a sign, such as # or ¶, that links to a place in a page."""
    return "#" in (element.attr("href") or "") and not _WORD.search(element.text)
