"""XML as sites really write it, read in linear time.

A strict parser stops at the first bare `&`. libxml2's recovery goes on, but drops every later
`&amp;` and closes what was cut off, which gives wrong addresses without a trace.
"""

import html
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from html.entities import html5

_MOST_ELEMENTS = 1_500_000
_MOST_OPEN = 10_000
_MARKUP = re.compile(
    r"""<(?: !\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z) | !--.*?(?:-->|\Z) | \?[^<>]*+>
    | (?P<end>/?)(?P<tag>[^\W\d][\w:.-]*+)(?P<rest>(?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)> )""",
    re.S | re.X,
)
_REFERENCE = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[\w.-]++);")
_TEXT_PIECE = re.compile(f"{_MARKUP.pattern}|{_REFERENCE.pattern.replace('#', '[#]')}", re.S | re.X)
_ATTRIBUTE = re.compile(r"""([\w:.-]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


@dataclass(slots=True)
class Element:
    tag: str
    # The rest of the start tag.
    markup: str
    # Where the element's content lies. `end` stays None unless its own end tag comes.
    start: int
    end: int | None = None
    children: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2].lower()

    def all(self, name: str) -> list["Element"]:
        """The children of that name, with any prefix."""
        return [child for child in self.children if child.name == name]

    def own(self, name: str) -> list["Element"]:
        """The children with this element's prefix: an item's `title`, not its `media:title`."""
        prefix = self.tag.rpartition(":")[0]
        return [child for child in self.all(name) if child.tag.rpartition(":")[0] == prefix]

    def attribute(self, name: str) -> str:
        for found in _ATTRIBUTE.finditer(self.markup):
            if found[1].lower() == name:
                value = found[2] or found[3] or found[4] or ""
                return _REFERENCE.sub(_character, value).strip()
        return ""


class Document:
    """Keeps only the `wanted` elements. An end tag also ends whatever is still open inside it."""

    def __init__(self, text: str, wanted: Collection[str]) -> None:
        self._text = text
        self._open: list[Element] = []
        self._open_tags = Counter[str]()
        self._top = Element("", "", 0)
        self._read(wanted)
        if not self._top.children:
            raise ValueError("it ends before its first element")
        self.root = self._top.children[0]
        if "<!ENTITY" in text[: self.root.start] and self._uses_own_entities():
            raise ValueError("it uses entities of its own, which are not expanded")

    @property
    def is_cut_off(self) -> bool:
        return bool(self._open)

    def is_finished(self, element: Element) -> bool:
        """False for an element in which the document was cut off."""
        return not any(element is one for one in self._open[:3])

    def text(self, elements: list[Element]) -> str:
        """The first text among the elements. One without its end tag may be cut, and is skipped."""
        for element in elements:
            if text := _TEXT_PIECE.sub(_plain, self.markup(element)).strip():
                return text
        return ""

    def markup(self, element: Element) -> str:
        """The element's content as it is written."""
        return self._text[element.start : element.end or element.start]

    def _read(self, wanted: Collection[str]) -> None:
        kept = 0
        for markup in _MARKUP.finditer(self._text):
            is_end, tag, rest = markup.group("end", "tag", "rest")
            if not tag:
                continue
            if is_end:
                if self._open_tags[tag]:
                    self._close(tag).end = markup.start()
                continue
            element = Element(tag, rest, markup.end())
            if element.name in wanted:
                # As in HTML's lists, the next item ends one that lacks its end tag.
                if self._open and self._open[-1].tag == tag:
                    self._close(tag)
                (self._open[-1] if self._open else self._top).children.append(element)
                kept += 1
            if not rest.endswith("/"):
                self._open.append(element)
                self._open_tags[tag] += 1
            if kept > _MOST_ELEMENTS or len(self._open) > _MOST_OPEN:
                raise ValueError("it has too many elements")

    def _close(self, tag: str) -> Element:
        while True:
            element = self._open.pop()
            self._open_tags[element.tag] -= 1
            if element.tag == tag:
                return element

    def _uses_own_entities(self) -> bool:
        declared = re.findall(r"<!ENTITY\s+([\w.-]+)", self._text[: self.root.start])
        own = {name for name in declared if f"{name};" not in html5}
        return any(found[1] in own for found in _REFERENCE.finditer(self._text, self.root.start))


def _plain(piece: re.Match[str]) -> str:
    return _character(piece) if piece[0][0] == "&" else piece["cdata"] or ""


def _character(reference: re.Match[str]) -> str:
    """HTML's names count too, but only whole: `?a=1&copy=2` holds no copyright sign."""
    written = reference[0]
    return html.unescape(written) if written[1] == "#" else html5.get(written[1:], written)
