"""The kept blocks as HTML and as text, inside the lists, quotations and figures that held them."""

from html import escape

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.blocks.walk import outline_of
from readcrawl.extraction.elements import code, tables
from readcrawl.extraction.limits import Allowance, longest_content
from readcrawl.extraction.output.inline import clean_text, write_inline
from readcrawl.extraction.output.links import Links
from readcrawl.extraction.output.sanitizer import sanitize

# Each of these tags is written only directly inside one of its parents.
_REQUIRED_PARENTS = {
    "li": ("ul", "ol"),
    "dt": ("dl",),
    "dd": ("dl",),
    "figcaption": ("figure",),
    "summary": ("details",),
}
_STRUCTURE = HEADINGS | {"ul", "ol", "dl", "blockquote", "figure", "details", *_REQUIRED_PARENTS}
_HOLDS_TEXT = HEADINGS | {
    "li",
    "dt",
    "dd",
    "figcaption",
    "summary",
    "td",
    "th",
    "caption",
    "figure",
}
_CELL_ATTRIBUTES = ("colspan", "rowspan", "scope")


def write_article(
    outline: Outline, kept: list[bool], url: str | None, base: str | None, page_size: int
) -> tuple[str, str]:
    """The sanitized content and its text. Raises PageTooLarge if it would outgrow the page."""
    limit = longest_content(page_size)
    links = Links(url, base, limit)
    html, texts = _Writer(outline, kept, links, Allowance(limit)).write()
    html = links.fill_placeholders(html)
    # Addresses and tags were counted apart, and text not at all.
    Allowance(limit).spend(len(html))
    return sanitize(html), "\n\n".join(texts)


class _Writer:
    def __init__(
        self, outline: Outline, kept: list[bool], links: Links, allowance: Allowance
    ) -> None:
        self._outline = outline
        self._indexes = [index for index, keep in enumerate(kept) if keep]
        self._links = links
        self._allowance = allowance
        self._paths: dict[Box, tuple[Box, ...]] = {}
        self._anchors: list[str] = []

    def write(self) -> tuple[str, list[str]]:
        html: list[str] = []
        texts: list[str] = []
        opened: tuple[Box, ...] = ()
        for index in self._indexes:
            block = self._outline.blocks[index]
            path = self._path(block.box)
            self._anchors += map(self._links.anchor, self._outline.anchors.get(index, ()))
            markup, text = self._block(block, path)
            if not markup:
                continue
            if author := clean_text(self._outline.post_authors.get(index, "")):
                html += (f"</{_written_tag(box)}>" for box in reversed(opened))
                html.append(f"{'<hr>' if texts else ''}<p><strong>{escape(author)}</strong></p>")
                texts.append(author)
                opened = ()
            if path is not opened:
                shared = 0
                while shared < min(len(path), len(opened)) and path[shared] is opened[shared]:
                    shared += 1
                html += (f"</{_written_tag(box)}>" for box in reversed(opened[shared:]))
                html += map(self._start_tag, path[shared:])
                opened = path
            html.append(markup)
            if text:
                texts.append(text)
        html += (f"</{_written_tag(box)}>" for box in reversed(opened))
        return "".join(html), texts

    def _path(self, box: Box) -> tuple[Box, ...]:
        """The boxes around a block that are written, outermost first."""
        unseen = []
        outer: Box | None = box
        while outer and outer not in self._paths:
            unseen.append(outer)
            outer = outer.parent
        path = self._paths[outer] if outer else ()
        for inner in reversed(unseen):
            if self._is_written(inner, path):
                path = (*path, inner)
            else:
                self._anchors.append(self._links.anchor(inner.element.attr("id")))
            self._paths[inner] = path
        return path

    def _is_written(self, box: Box, path: tuple[Box, ...]) -> bool:
        if box.tag not in _STRUCTURE or box.parent is None or (path and path[-1].tag in HEADINGS):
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
        names = {"ol": ("start", "type"), "li": ("value",)}.get(box.tag, ())
        attributes = _attributes(element, names) + self._links.id_attribute(element.attr("id"))
        if box.tag == "details":
            attributes += " open"
        elif box.tag == "ol" and element.attr("reversed") is not None:
            attributes += " reversed"
        return f"<{_written_tag(box)}{attributes}>"

    def _block(self, block: Block, path: tuple[Box, ...]) -> tuple[str, str]:
        if block.kind is Kind.CODE:
            markup, text = _listing(block)
        elif block.kind is Kind.TABLE:
            markup, text = self._table(block.box.element)
        else:
            holder = path[-1] if path else self._outline.boxes[-1]
            in_heading = holder.tag in HEADINGS
            markup, text = write_inline(
                block.pieces, self._links, self._allowance, in_heading=in_heading
            )
            if markup == "<hr>":
                return markup, ""
            if not (text or (block.kind is Kind.MEDIA and "src=" in markup) or "<img" in markup):
                return "", ""
            markup = self._take_anchors() + markup
            if in_heading:
                return markup + (" " if holder.end - holder.start > 1 else ""), text
            bare = holder.tag in _HOLDS_TEXT and self._is_only_run(block, holder)
            return markup if bare else f"<p>{markup}</p>", text
        return self._take_anchors() + markup, text

    def _is_only_run(self, block: Block, holder: Box) -> bool:
        """Whether the block needs no <p>. Two blocks without one would run together."""
        if holder.tag == "figure":
            return block.kind is Kind.MEDIA
        is_first = self._outline.blocks[holder.start] is block
        return holder.end - holder.start == 1 or (is_first and block.box is holder)

    def _take_anchors(self) -> str:
        anchors, self._anchors = "".join(self._anchors), []
        return anchors

    def _table(self, table: Element) -> tuple[str, str]:
        html, lines = ["<table>"], []
        if caption := table.select_one(":scope > caption"):
            markup, text = self._cell(caption)
            html.append(f"<caption>{markup}</caption>")
            lines.append(text)
        for section, rows in tables.sections_of(table):
            html.append(f"<{section}>")
            for row in filter(None, rows):
                cells = [(cell, *self._cell(cell)) for cell in row]
                written = (
                    f"<{cell.tag}{_attributes(cell, _CELL_ATTRIBUTES)}>{markup}</{cell.tag}>"
                    for cell, markup, _ in cells
                )
                html.append(f"<tr>{''.join(written)}</tr>")
                lines.append("\t".join(text for _, _, text in cells).rstrip())
            html.append(f"</{section}>")
        return "".join(html) + "</table>", "\n".join(filter(None, lines))

    def _cell(self, cell: Element) -> tuple[str, str]:
        if cell.select_one("*") is None:
            text = " ".join(clean_text(cell.text).split())
            return escape(text, quote=False), text
        inner = outline_of(cell)
        html, texts = _Writer(
            inner, [True] * len(inner.blocks), self._links, self._allowance
        ).write()
        return html, " ".join(" ".join(texts).split())


def _listing(block: Block) -> tuple[str, str]:
    language, text = code.listing_language(block.box.element), clean_text(block.text)
    named = f' class="language-{language}"' if language else ""
    return f"<pre><code{named}>{escape(text, quote=False)}</code></pre>", text


def _written_tag(box: Box) -> str:
    # The title is the article's one first-level heading.
    return "h2" if box.tag == "h1" else box.tag


def _attributes(element: Element, names: tuple[str, ...]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name in names if (value := element.attr(name)))
