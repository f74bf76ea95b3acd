"""The one pass over the tree, which cuts it into blocks."""

import re

from turbohtml import Element, Text

from readcrawl.extraction.blocks.outline import (
    HEADINGS,
    LONGEST_NAMES,
    Block,
    Box,
    Kind,
    Outline,
    Piece,
)
from readcrawl.extraction.elements import code, tables
from readcrawl.extraction.elements.images import IMAGE_TAGS
from readcrawl.extraction.elements.maths import formula_text
from readcrawl.extraction.elements.video import FRAME_TAGS, PLAYER_TAGS, frame_address
from readcrawl.extraction.limits import MAX_BLOCKS
from readcrawl.model import PageTooLarge

# Elements that are written as one piece, without a walk through their children.
ATOMIC_TAGS = frozenset({"br", "hr", "math", *IMAGE_TAGS, *PLAYER_TAGS, *FRAME_TAGS})

_BOX_TAGS = HEADINGS | frozenset(
    (
        "address article aside blockquote body caption center dd details dialog dir div dl"
        " dt fieldset figcaption figure footer form header hgroup legend li main menu nav"
        " noscript ol p search section summary tbody td tfoot th thead tr ul"
    ).split()
)
_INLINE_TAGS = frozenset(
    (
        "a abbr acronym b bdi bdo big cite data del dfn em font i ins kbd label mark nobr"
        " picture q rb rt ruby s samp small span strike strong sub sup time tt u var"
    ).split()
)
_PROSE_TAGS = HEADINGS | {"p"}
_SET_APART = frozenset({"a", "span", "time", "label", "small"})
_LONGEST_CREDIT = 80
_STYLED_AS_BLOCK = re.compile(r"display\s*:\s*(block|flex|grid)")


def outline_of(root: Element) -> Outline:
    return _Walk(root).outline


class _Walk:
    __slots__ = (
        *("outline", "_box", "_pieces", "_texts", "_open", "_names"),
        *("_links", "_link_length", "_in_link", "_has_media", "_after_break"),
    )

    def __init__(self, root: Element) -> None:
        self.outline = Outline()
        self._box = Box(root, root.tag, None, 0)
        self._open: list[Element] = []
        self._in_link = 0
        self._after_break = False
        self._begin_block()
        self._children(root)
        self._end_block()
        self._close(self._box)

    def _children(self, parent: Element) -> None:
        """Calls itself directly, so that 512 levels fit Python's stack. This is the hot path."""
        previous_tag = None
        is_box: bool | None
        for node in parent:
            if type(node) is Text:
                data = node.data
                if not data.isspace():
                    self._after_break = False
                    if self._in_link:
                        self._link_length += len(data.strip())
                elif not self._texts:
                    continue
                self._texts.append(data)
                self._pieces.append(data)
                previous_tag = None
                continue
            if type(node) is not Element:
                continue
            tag = node.tag
            if tag in _BOX_TAGS:
                is_box = True
            elif tag in _INLINE_TAGS:
                style = node.attr("style")
                is_box = bool(style and tag == "span" and _STYLED_AS_BLOCK.search(style))
                if self._has_media and not self._texts and self._is_caption(node):
                    is_box, tag = True, "figcaption"
            elif (is_box := self._special(node, tag)) is None:
                continue
            if is_box:
                box = self._enter_box(node, tag)
                self._children(node)
                self._leave_box(box)
                previous_tag = None
            else:
                if previous_tag in _SET_APART and tag in _SET_APART and self._texts:
                    self._separate_words(node, both_links=tag == previous_tag == "a")
                is_link = self._enter_inline(node, tag)
                self._children(node)
                self._in_link -= is_link
                self._open.pop()
                self._pieces.append(None)
                previous_tag = tag

    def _special(self, element: Element, tag: str) -> bool | None:
        """None when the element has been dealt with; otherwise whether it is a box."""
        if tag in ATOMIC_TAGS:
            self._atomic(element, tag)
        elif tag in ("pre", "xmp", "listing") or (tag == "code" and code.is_listing(element)):
            self._listing(element)
        elif tag == "table":
            if code.is_listing_table(element):
                self._listing(element)
            elif tables.is_data_table(element):
                self._table(element)
            else:
                return True
        elif tag == "button":
            self.outline.buttons.append(len(self.outline.blocks))
            return False if self._is_content_button(element) else None
        elif tag in ("input", "select", "textarea"):
            self.outline.fields.append(len(self.outline.blocks))
        elif len(element):
            # Style sheets make most custom elements blocks, except in the middle of a sentence.
            return tag != "code" and self._box.tag not in _PROSE_TAGS and not _in_sentence(element)
        return None

    def _enter_box(self, element: Element, tag: str) -> Box:
        if self._pieces:
            self._end_block()
        self._box = Box(element, tag, self._box, len(self.outline.blocks))
        return self._box

    def _leave_box(self, box: Box) -> None:
        if self._pieces:
            self._end_block()
        self._close(box)
        self._box = box.parent or box

    def _close(self, box: Box) -> None:
        box.end = len(self.outline.blocks)
        attribute = box.element.attr
        if box.end > box.start:
            box.names = (
                f"{attribute('class', '')} {attribute('id', '')}"
                f" {attribute('role', '')} {attribute('itemprop', '')}"
            )[:LONGEST_NAMES]
            label = attribute("data-testid") or attribute("data-component") or ""
            box.label = label[:LONGEST_NAMES]
            self.outline.boxes.append(box)
        elif identifier := attribute("id"):
            self.outline.anchors.setdefault(box.end, []).append(identifier)

    def _enter_inline(self, element: Element, tag: str) -> bool:
        self._open.append(element)
        self._pieces.append(element)
        self._names.append(f"{tag} {element.attr('class', '')}")
        href = element.attr("href") if tag == "a" else None
        if is_link := href is not None:
            self._names[-1] += " fragment" if href[:1] == "#" else ""
            self._links += 1
            self._in_link += 1
        if not len(element) and (identifier := element.attr("id") or element.attr("name")):
            self.outline.anchors.setdefault(len(self.outline.blocks), []).append(identifier)
        return is_link

    def _begin_block(self) -> None:
        # Inline elements that are open around a box go on inside it.
        self._pieces: list[Piece] = [*self._open[-8:]]
        self._texts: list[str] = []
        self._names: list[str] = []
        self._links = self._link_length = 0
        self._has_media = self._after_break = False

    def _end_block(self) -> None:
        text = " ".join("".join(self._texts).split())
        if len(text) < 4 and not text.strip("\u200b\u200c\u200d\u2060\ufeff\xad "):
            text = ""
        if self._has_media and 0 < len(text) < 12 and self._box.element.closest("figure"):
            # A label such as "Image" or "Enlarge", which a style sheet hides or lays over it.
            is_caption = self._box.tag in ("figure", "figcaption")
            self._pieces = [p for p in self._pieces if is_caption or not isinstance(p, str)]
            text = text if is_caption else ""
        if text or self._has_media:
            kind = Kind.TEXT if text else Kind.MEDIA
            links = self._links or self._in_link
            names = " ".join(self._names[:6])[:LONGEST_NAMES]
            block = Block(self._box, kind, text, self._pieces, self._link_length, links, names)
            self._add(block)
        self._begin_block()

    def _add(self, block: Block) -> None:
        if len(self.outline.blocks) == MAX_BLOCKS:
            raise PageTooLarge(f"the page has more than {MAX_BLOCKS:,} paragraphs and other blocks")
        self.outline.blocks.append(block)

    def _atomic(self, element: Element, tag: str) -> None:
        if tag == "hr" or (tag == "br" and self._after_break and self._box.tag not in HEADINGS):
            self._end_block()
            if tag == "hr":
                self._pieces.append(element)
                self._has_media = True
                self._end_block()
            return
        if tag == "br":
            self._after_break = True
            self._texts.append(" ")
        elif tag == "math":
            self._texts.append(formula_text(element))
        elif tag in FRAME_TAGS and frame_address(element) is None:
            return
        else:
            self._has_media, self._after_break = True, False
        self._pieces.append(element)

    def _listing(self, element: Element) -> None:
        text = code.listing_text(element)
        if text and not code.is_gutter(element, text):
            box = self._enter_box(element, "pre")
            self._add(Block(box, Kind.CODE, text, []))
            self._leave_box(box)

    def _table(self, element: Element) -> None:
        text = " ".join(element.stripped_strings)
        links = [len(link.text.strip()) for link in element.select("a[href]")]
        box = self._enter_box(element, "table")
        if text:
            self._add(Block(box, Kind.TABLE, text, [], sum(links), len(links)))
        self._leave_box(box)

    def _separate_words(self, element: Element, *, both_links: bool) -> None:
        """Adds a space between labels or links that only a style sheet keeps apart."""
        before = self._texts[-1]
        if len(before) < 2 or before[-1].isspace():
            return
        if not both_links and (self._box.tag in _PROSE_TAGS or not element.attr("class")):
            return
        if any(outer.tag == "code" for outer in self._open[-3:]):
            return
        first, last = next(element.strings, " ")[:1], before[-1]
        starts_word = first.isupper() or (first.isdigit() and last.isalpha())
        if (starts_word or (both_links and first.isalpha())) and (
            last.isalnum() or last in ".:!?)"
        ):
            self._texts.append(" ")
            self._pieces.append(" ")

    def _is_caption(self, element: Element) -> bool:
        """A <span> after a picture, in a box that holds little else."""
        if element.tag != "span" or self._in_link or element.select_one("img"):
            return False
        if self._box.tag not in ("p", "div", "figure") or not element.text.strip():
            return False
        names = (element.attr("class") or "").lower()
        is_caption = "caption" in names if names else self._box.tag == "figure"
        if not is_caption or len(self._box.element) > 9:
            return False
        return len(self._box.element.text.strip()) < len(element.text) + _LONGEST_CREDIT

    def _is_content_button(self, button: Element) -> bool:
        """An accordion's question, a term in a sentence, or a picture that zooms."""
        if self._box.tag in HEADINGS or self._box.tag == "dt":
            return not self._texts
        text = button.text.strip()
        if self._box.tag == "p" and self._texts and _in_sentence(button, both_sides=True):
            return True
        if button.attr("aria-expanded") is not None and text.count(" ") >= 3:
            return True
        return text.endswith("?") or (
            not text and button.select_one("img[alt]:not([alt=''])") is not None
        )


def _in_sentence(element: Element, *, both_sides: bool = False) -> bool:
    sides = (element.previous_sibling, element.next_sibling)
    has_text = [isinstance(node, Text) and not node.data.isspace() for node in sides]
    return all(has_text) if both_sides else any(has_text)
