"""The kept blocks as HTML, inside the lists, quotations and figures that held them."""

import re
from functools import cache
from html import escape
from itertools import compress

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.blocks.walk import outline_of
from readcrawl.extraction.elements import code, tables
from readcrawl.extraction.limits import Allowance, longest_content
from readcrawl.extraction.output.inline import write_inline
from readcrawl.extraction.output.links import Links
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.extraction.output.text import CellOutlines, clean_text, write_text

# Each of these tags is written only directly inside one of its parents.
_REQUIRED_PARENTS = {
    "li": ("ul", "ol"),
    "dt": ("dl",),
    "dd": ("dl",),
    "figcaption": ("figure",),
    "summary": ("details",),
}
_STRUCTURE = HEADINGS | {"ul", "ol", "dl", "blockquote", "figure", "details", *_REQUIRED_PARENTS}
# The title is the article's one first-level heading.
_WRITTEN_AS = {tag: tag for tag in _STRUCTURE} | {"h1": "h2"}
_HOLDS_TEXT = HEADINGS | {"td", "th", "caption", "figure", *_REQUIRED_PARENTS}
_NUMBERING = {"ol": ("start", "type"), "li": ("value",)}
_CELL_ATTRIBUTES = ("colspan", "rowspan", "scope")
_SHOWS_SOMETHING = re.compile(r">\s*[^<\s]|<(img|source|math)\b")


def write_article(
    outline: Outline, kept: list[bool], url: str | None, base: str | None, page_size: int
) -> tuple[str, str]:
    """The sanitized content and its text. Raises PageTooLarge if it would outgrow the page."""
    limit = longest_content(page_size)
    links, cells = Links(url, base, limit), cache(outline_of)
    html = links.fill_placeholders(_Writer(outline, kept, links, Allowance(limit), cells).write())
    # Addresses and tags were counted apart, and text not at all.
    Allowance(limit).spend(len(html))
    return sanitize(html), write_text(outline, kept, cells)


class _Writer:
    def __init__(
        self,
        outline: Outline,
        kept: list[bool],
        links: Links,
        allowance: Allowance,
        cells: CellOutlines,
    ) -> None:
        self._outline = outline
        self._indexes = list(compress(range(len(kept)), kept))
        self._links = links
        self._allowance = allowance
        self._cells = cells
        self._paths: dict[Box | None, tuple[Box, ...]] = {None: ()}
        # The ids of boxes that are not written wait here for the next block.
        self._anchors: list[str] = []

    def write(self) -> str:
        outline = self._outline
        html: list[str] = []
        opened: tuple[Box, ...] = ()
        for index in self._indexes:
            block = outline.blocks[index]
            path = self._path(block.box.parent if block.kind is Kind.MENU else block.box)
            if index in outline.anchors:
                self._anchors += map(self._links.anchor, outline.anchors[index])
            if author := outline.post_authors.get(index):
                html += self._tags_between(opened, ())
                name = escape(clean_text(author))
                html.append(f"{'<hr>' if html else ''}<p><strong>{name}</strong></p>")
                opened = ()
            if markup := self._block(block, path):
                if path is not opened:
                    html += self._tags_between(opened, path)
                    opened = path
                html.append(markup)
        return "".join(html + self._tags_between(opened, ()))

    def _tags_between(self, left: tuple[Box, ...], entered: tuple[Box, ...]) -> list[str]:
        tags = []
        while left != entered[: len(left)]:
            tags.append(f"</{_WRITTEN_AS[left[-1].tag]}>")
            left = left[:-1]
        for box in entered[len(left) :]:
            tags.append(self._start_tag(box))
        return tags

    def _path(self, box: Box | None) -> tuple[Box, ...]:
        """The boxes around a block that are written, outermost first."""
        paths, unseen = self._paths, []
        while box and box not in paths:
            unseen.append(box)
            box = box.parent
        path = paths[box]
        for inner in reversed(unseen):
            if inner.tag in _STRUCTURE and self._is_written(inner, path):
                path = (*path, inner)
            elif identifier := inner.element.attr("id"):
                self._anchors.append(self._links.anchor(identifier))
            paths[inner] = path
        return path

    def _is_written(self, box: Box, path: tuple[Box, ...]) -> bool:
        if path and path[-1].tag in HEADINGS:
            return False
        if box.tag in _REQUIRED_PARENTS:
            return bool(path) and path[-1].tag in _REQUIRED_PARENTS[box.tag]
        if box.tag in HEADINGS:
            return box.end - box.start < 4
        # A list whose one item holds the whole article is the page's layout.
        first, last = self._indexes[0], self._indexes[-1]
        if box.tag in ("ul", "ol", "dl") and box.start <= first < last < box.end:
            item = self._outline.blocks[first].box
            while item.parent and item.parent is not box and item is not box:
                item = item.parent
            return item.end <= last or self._outline.boxes[-1].tag != "body"
        return True

    def _start_tag(self, box: Box) -> str:
        element = box.element
        attributes = self._links.id_attribute(element.attr("id"))
        if box.tag in _NUMBERING:
            attributes = _attributes(element, _NUMBERING[box.tag]) + attributes
        if box.tag == "details":
            attributes += " open"
        elif box.tag == "ol" and element.attr("reversed") is not None:
            attributes += " reversed"
        return f"<{_WRITTEN_AS[box.tag]}{attributes}>"

    def _block(self, block: Block, path: tuple[Box, ...]) -> str:
        if block.kind is Kind.CODE:
            return self._take_anchors() + _listing(block)
        if block.kind is Kind.TABLE:
            return self._take_anchors() + self._table(block.box.element)
        if block.kind is Kind.MENU:
            return self._take_anchors() + self._all_in(block.box.element)
        holder = path[-1] if path else self._outline.boxes[-1]
        in_heading = holder.tag in HEADINGS
        markup = write_inline(block.pieces, self._links, self._allowance, in_heading=in_heading)
        if not markup or markup == "<hr>":
            return markup
        if markup[0] == "<" and not _SHOWS_SOMETHING.search(markup):
            return ""
        if self._anchors:
            markup = self._take_anchors() + markup
        if in_heading:
            return markup + (" " if holder.end - holder.start > 1 else "")
        is_bare = holder.tag in _HOLDS_TEXT and self._is_only_run(block, holder)
        return markup if is_bare else f"<p>{markup}</p>"

    def _is_only_run(self, block: Block, holder: Box) -> bool:
        """Whether the block needs no <p>. Two blocks without one would run together."""
        if holder.tag == "figure":
            return block.kind is Kind.MEDIA
        is_first = self._outline.blocks[holder.start] is block
        return holder.end - holder.start == 1 or (is_first and block.box is holder)

    def _take_anchors(self) -> str:
        anchors, self._anchors = "".join(self._anchors), []
        return anchors

    def _table(self, table: Element) -> str:
        html = ["<table>"]
        if caption := table.select_one(":scope > caption"):
            html.append(self._cell(caption))
        for section, rows in tables.sections_of(table):
            html.append(f"<{section}>")
            html += (f"<tr>{''.join(map(self._cell, row))}</tr>" for row in rows if row)
            html.append(f"</{section}>")
        return "".join(html) + "</table>"

    def _cell(self, cell: Element) -> str:
        if cell.select_one("*") is None:
            markup = escape(" ".join(clean_text(cell.text).split()), quote=False)
        else:
            markup = self._all_in(cell)
        return f"<{cell.tag}{_attributes(cell, _CELL_ATTRIBUTES)}>{markup}</{cell.tag}>"

    def _all_in(self, element: Element) -> str:
        inner = self._cells(element)
        kept = [True] * len(inner.blocks)
        return _Writer(inner, kept, self._links, self._allowance, self._cells).write()


def _listing(block: Block) -> str:
    language = code.listing_language(block.box.element)
    named = f' class="language-{language}"' if language else ""
    return f"<pre><code{named}>{escape(clean_text(block.text), quote=False)}</code></pre>"


def _attributes(element: Element, names: tuple[str, ...]) -> str:
    written = ""
    for name in names:
        if value := element.attr(name):
            written += f' {name}="{escape(value)}"'
    return written
