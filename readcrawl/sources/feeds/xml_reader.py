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
    document: str = field(repr=False)
    tag: str
    # The rest of the start tag.
    attributes: str
    # Where the element's content lies. `end` stays None unless its own end tag comes.
    start: int
    end: int | None = None
    children: list["Element"] = field(default_factory=list)
    # The document ends within it. This is noted for the root and the two levels below.
    is_cut_off: bool = False

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2].lower()

    @property
    def markup(self) -> str:
        """The element's content as it is written."""
        return self.document[self.start : self.end or self.start]

    def all(self, name: str) -> list["Element"]:
        """The children of that name, with any prefix."""
        return [child for child in self.children if child.name == name]

    def own(self, name: str) -> list["Element"]:
        """The children with this element's prefix: an item's `title`, not its `media:title`."""
        prefix = self.tag.rpartition(":")[0]
        return [child for child in self.all(name) if child.tag.rpartition(":")[0] == prefix]

    def attribute(self, name: str) -> str:
        for found in _ATTRIBUTE.finditer(self.attributes):
            if found[1].lower() == name:
                value = found[2] or found[3] or found[4] or ""
                return _REFERENCE.sub(_character, value).strip()
        return ""


def parse(text: str, wanted: Collection[str]) -> Element:
    """The root, with only the `wanted` elements in it. Raises ValueError."""
    top, unclosed = _read(text, wanted)
    if not top:
        raise ValueError("it ends before its first element")
    root = top[0]
    declared = re.findall(r"<!ENTITY\s+([\w.-]+)", text[: root.start])
    own = {name for name in declared if f"{name};" not in html5}
    if own and any(found[1] in own for found in _REFERENCE.finditer(text, root.start)):
        raise ValueError("it uses entities of its own, which are not expanded")
    root.is_cut_off = bool(unclosed)
    for element in unclosed[:3]:
        element.is_cut_off = True
    return root


def text_of(elements: list[Element]) -> str:
    """The first text among the elements. One without its end tag may be cut, and is skipped."""
    for element in elements:
        if text := _TEXT_PIECE.sub(_plain, element.markup).strip():
            return text
    return ""


def _read(text: str, wanted: Collection[str]) -> tuple[list[Element], list[Element]]:
    """The elements at the top, and those that are still open at the end."""
    top: list[Element] = []
    unclosed: list[Element] = []
    open_tags, kept = Counter[str](), 0

    def close(tag: str) -> Element:
        """An end tag also ends whatever is still open inside it."""
        while True:
            element = unclosed.pop()
            open_tags[element.tag] -= 1
            if element.tag == tag:
                return element

    for markup in _MARKUP.finditer(text):
        is_end, tag, rest = markup.group("end", "tag", "rest")
        if is_end and open_tags[tag]:
            close(tag).end = markup.start()
        if is_end or not tag:
            continue
        element = Element(text, tag, rest, markup.end())
        if element.name in wanted:
            # As in HTML's lists, the next item ends one that lacks its end tag.
            if unclosed and unclosed[-1].tag == tag:
                close(tag)
            (unclosed[-1].children if unclosed else top).append(element)
            kept += 1
        if not rest.endswith("/"):
            unclosed.append(element)
            open_tags[tag] += 1
        if kept > _MOST_ELEMENTS or len(unclosed) > _MOST_OPEN:
            raise ValueError("it has too many elements")
    return top, unclosed


def _plain(piece: re.Match[str]) -> str:
    return _character(piece) if piece[0][0] == "&" else piece["cdata"] or ""


def _character(reference: re.Match[str]) -> str:
    """HTML's names count too, but only whole: `?a=1&copy=2` holds no copyright sign."""
    written = reference[0]
    return html.unescape(written) if written[1] == "#" else html5.get(written[1:], written)
