"""An article's HTML, rebuilt as valid XHTML.

Sanitized HTML is safe, but may nest in any way that a browser puts up with. An element that
may not stand where it does becomes a `div` or a `span`, so its text is never lost.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import unquote

import turbohtml

from readcrawl.formats.epub.links import outward_link
from readcrawl.formats.epub.mathml import add_formula
from readcrawl.formats.epub.pictures import Pictures
from readcrawl.formats.epub.tree import Element, add, add_text

_INLINE = frozenset(
    (
        "a abbr b bdi cite code del dfn em i ins kbd mark q ruby s samp small span strong"
        " sub sup u var"
    ).split()
)
_HEADINGS = frozenset(("h2", "h3", "h4", "h5", "h6"))
_HOLD_INLINE = _INLINE | _HEADINGS | {"p", "pre", "rt"}
_BLOCKS = _HEADINGS | frozenset("p pre hr blockquote ul ol dl figure table".split())
# These mean something only in the right parent, or nothing on a page that cannot fold.
_PARTS = frozenset(
    "li dt dd figcaption caption thead tbody tfoot tr th td details summary div".split()
)
_ANY_BLOCK = ",".join(sorted(_BLOCKS | _PARTS))
# What may not stand anywhere inside an element.
_BARRED = {
    "a": {"a"},
    "dfn": {"dfn"},
    "ruby": {"ruby"},
    "caption": {"table"},
    "dt": _HEADINGS,
    "th": _HEADINGS,
}
_SPAN = "[1-9][0-9]{0,2}"
_INTEGER = "-?[0-9]{1,9}"
_ATTRIBUTES = {
    "abbr": {"title": "(?s).+"},
    "ol": {"start": _INTEGER, "type": "[1aAiI]"},
    "td": {"colspan": _SPAN, "rowspan": _SPAN},
    "th": {"colspan": _SPAN, "rowspan": _SPAN, "scope": "(row|col)(group)?"},
}
# Deeper markup is reduced to its text: XML parsers in readers stop at 256 levels.
_MAX_DEPTH = 50


@dataclass(frozen=True, slots=True)
class _Place:
    inline: bool = False
    barred: frozenset[str] = frozenset()
    depth: int = 0

    def within(self, tag: str) -> "_Place":
        inline = self.inline or (tag in _HOLD_INLINE and tag != "a")
        return _Place(inline, self.barred.union(_BARRED.get(tag, ())), self.depth + 1)


def add_content(parent: Element, html: str, url: str | None, pictures: Pictures) -> None:
    builder = _Builder(url, pictures)
    body = turbohtml.parse(f"<!doctype html><body>{html}").select_one("body")
    builder.add_nodes(parent, body.children if body else (), _Place())
    builder.connect_links()


class _Builder:
    def __init__(self, url: str | None, pictures: Pictures) -> None:
        self._url = url
        self._pictures = pictures
        self._ids: dict[str, str] = {}
        self._inward_links: list[tuple[Element, str]] = []

    def add_nodes(self, parent: Element, nodes: Iterable[turbohtml.Node], place: _Place) -> None:
        for node in nodes:
            if isinstance(node, turbohtml.Element) and place.depth < _MAX_DEPTH:
                self._element(parent, node, place)
            elif isinstance(node, turbohtml.Element | turbohtml.Text):
                add_text(parent, node.text)

    def connect_links(self) -> None:
        for link, name in self._inward_links:
            if target := self._ids.get(name) or self._ids.get(unquote(name)):
                link.set("href", f"#{target}")

    def _element(self, parent: Element, node: turbohtml.Element, place: _Place) -> None:
        if node.tag == "math":
            self._name(add_formula(parent, node), node)
        elif node.tag == "img":
            self._image(parent, node)
        elif node.tag in ("video", "audio"):
            self._player(parent, node, place)
        elif node.tag == "br" or (node.tag == "hr" and place.inline):
            self._name(add(parent, "br"), node)
        else:
            self._copy(parent, node, _fitting_tag(node, place), place)

    def _copy(self, parent: Element, node: turbohtml.Element, tag: str, place: _Place) -> Element:
        element = add(parent, tag, attributes=_attributes(node, tag))
        self._name(element, node)
        if tag == "span" and (node.tag in _BLOCKS or node.tag in _PARTS):
            element.set("class", "block")
        elif node.tag == "summary":
            element.set("class", "summary")
        elif tag == "a":
            self._link(element, node.attr("href") or "")
        fill = {
            "ul": self._list,
            "ol": self._list,
            "dl": self._definitions,
            "figure": self._figure,
            "table": self._table,
            "ruby": self._ruby,
        }.get(tag, self.add_nodes)
        fill(element, node.children, place.within(tag))
        return element

    def _name(self, element: Element, node: turbohtml.Element) -> None:
        """Ids are numbered, because the page's own may repeat or hold any character."""
        if (name := node.attr("id")) and name not in self._ids:
            self._ids[name] = f"n{len(self._ids) + 1}"
            element.set("id", self._ids[name])

    def _link(self, link: Element, reference: str) -> None:
        if reference.startswith("#"):
            self._inward_links.append((link, reference[1:]))
        elif reference and (href := outward_link(self._url, reference)):
            link.set("href", href)

    def _image(self, parent: Element, node: turbohtml.Element) -> None:
        source, alt = node.attr("src"), node.attr("alt") or ""
        if source and (path := self._pictures.path(source)):
            self._name(add(parent, "img", attributes={"src": path, "alt": alt}), node)
        else:
            self._name(add(parent, "span", alt, {"class": "alt"}), node)

    def _player(self, parent: Element, node: turbohtml.Element, place: _Place) -> None:
        sources = filter(None, (one.attr("src") for one in [node, *node.select("source")]))
        href = next(filter(None, (outward_link(self._url, source) for source in sources)), None)
        if href and "a" not in place.barred:
            self._name(add(parent, "a", node.tag.capitalize(), {"href": href}), node)
            add_text(parent, " ")
        rest = (child for child in node.children if _tag(child) != "source")
        self.add_nodes(parent, rest, place.within("div"))

    def _list(self, element: Element, nodes: Iterable[turbohtml.Node], place: _Place) -> None:
        item = None
        for _, part, strays in _sorted_out(nodes, ("li",)):
            if part is None:
                # Most often a nested list that belongs to the item before it.
                item = add(element, "li") if item is None else item
                self.add_nodes(item, strays, place.within("li"))
                continue
            item = self._copy(element, part, "li", place)
            value = part.attr("value") or ""
            if element.tag.endswith("}ol") and re.fullmatch(_INTEGER, value):
                item.set("value", value)

    def _definitions(
        self, element: Element, nodes: Iterable[turbohtml.Node], place: _Place
    ) -> None:
        last = None
        for tag, part, strays in _sorted_out(nodes, ("dt", "dd")):
            if last is None and tag != "dt":
                add(element, "dt")
            last = tag or "dd"
            if part is None:
                self.add_nodes(add(element, "dd"), strays, place.within("dd"))
            else:
                self._copy(element, part, last, place)
        if last == "dt":
            add(element, "dd")

    def _figure(self, element: Element, nodes: Iterable[turbohtml.Node], place: _Place) -> None:
        parts = list(_sorted_out(nodes, ("figcaption",)))
        captioned = False
        for index, (_, part, others) in enumerate(parts):
            if part is not None and not captioned and index in (0, len(parts) - 1):
                self._copy(element, part, "figcaption", place)
                captioned = True
            else:
                self.add_nodes(element, others, place)

    def _table(self, element: Element, nodes: Iterable[turbohtml.Node], place: _Place) -> None:
        # The parser has put cells in rows and rows in groups, and moved all else out.
        children = [node for node in nodes if isinstance(node, turbohtml.Element)]
        if captions := [child for child in children if child.tag == "caption"]:
            caption = self._copy(element, captions[0], "caption", place)
            self.add_nodes(caption, captions[1:], place.within("caption"))
        groups = [child for child in children if child.tag in ("thead", "tbody", "tfoot")]
        for index, group in enumerate(groups):
            fits = (group.tag, index) in (("thead", 0), ("tfoot", len(groups) - 1))
            rows = add(element, group.tag if fits else "tbody")
            self._name(rows, group)
            for row in _elements(group, ("tr",)):
                cells = add(rows, "tr")
                self._name(cells, row)
                for cell in _elements(row, ("td", "th")):
                    self._copy(cells, cell, cell.tag, replace(place, depth=place.depth + 2))

    def _ruby(self, element: Element, nodes: Iterable[turbohtml.Node], place: _Place) -> None:
        last = None
        for last, part, base in _sorted_out(nodes, ("rt",)):
            if last and part is not None:
                self._copy(element, part, last, place)
            else:
                self.add_nodes(element, base, place)
        if last is None:
            add(element, "rt")


def _fitting_tag(node: turbohtml.Element, place: _Place) -> str:
    tag = node.tag
    if tag in _BLOCKS and not place.inline and tag not in place.barred:
        return tag
    if tag in _BLOCKS or tag in _PARTS:
        return "span" if place.inline else "div"
    if tag == "a" and tag not in place.barred:
        return tag
    if not place.inline and node.select_one(_ANY_BLOCK) is not None:
        # A table or a list inside says more than the emphasis around it.
        return "div"
    return tag if tag in _INLINE and tag not in place.barred else "span"


def _attributes(node: turbohtml.Element, tag: str) -> dict[str, str]:
    kept = {
        name: value
        for name, pattern in _ATTRIBUTES.get(tag, {}).items()
        if re.fullmatch(pattern, value := node.attr(name) or "")
    }
    if tag == "ol" and "reversed" in node.attrs:
        kept["reversed"] = "reversed"
    return kept


def _sorted_out(
    nodes: Iterable[turbohtml.Node], tags: tuple[str, ...]
) -> Iterable[tuple[str | None, turbohtml.Element | None, list[turbohtml.Node]]]:
    """Each element with one of `tags`, and each run of other nodes that is more than space."""
    for is_wanted, group in groupby(nodes, lambda node: _tag(node) in tags):
        run = list(group)
        if is_wanted:
            for node in run:
                if isinstance(node, turbohtml.Element):
                    yield node.tag, node, [node]
        elif any(_tag(node) or node.text.strip() for node in run):
            yield None, None, run


def _elements(parent: turbohtml.Element, tags: tuple[str, ...]) -> list[turbohtml.Element]:
    return [one for one in parent if isinstance(one, turbohtml.Element) and one.tag in tags]


def _tag(node: turbohtml.Node) -> str | None:
    return node.tag if isinstance(node, turbohtml.Element) else None
