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
_SENTENCE_TAGS = frozenset({"p", "li", "dd", "td"})
_LONGEST_CREDIT = 80
_STYLED_AS_BLOCK = re.compile(r"display\s*:\s*(block|flex|grid)")
# A box without any of these is one block, and needs no walk.
_NEEDS_A_WALK = (
    f":not({', '.join(sorted(_INLINE_TAGS))}, code), span[style*=display],"
    " code[style], :is(div, figure, section) > code"
)
# Each try reads all that a box holds, so lists that are nested deeper are not tried.
_MOST_NESTED_TRIES = 4
_ID_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_MENU_TAGS = frozenset({"ul", "ol", "nav", "footer", "header", "aside"})

_NEVER_IN_A_MENU = "h1, pre, figure, time"
_FEWEST_ENTRIES = 3
# A list of longer links may be a page's own teasers or goods, which are judged one by one.
_LONGEST_ENTRY = 40
_MOST_LABELS = 600
_FLEX = re.compile(r"(?<!\S)(d-)?(inline-)?(flex|grid)(?!\S)|display\s*:\s*(flex|grid)")


def outline_of(root: Element, *, with_menus: bool = False) -> Outline:
    """Without `with_menus`, each entry of a menu is a block of its own."""
    return _Walk(root, _MOST_NESTED_TRIES if with_menus else 0).outline


class _Walk:
    def __init__(self, root: Element, tries: int) -> None:
        self.outline = Outline()
        self._box = Box(root, root.tag, None, 0)
        self._open: list[Element] = []
        self._in_link = 0
        self._tries = tries
        self._after_break = False
        self._begin_block()
        self._children(root)
        self._end_block()
        self._close(self._box)

    def _children(self, parent: Element) -> None:
        """Calls itself directly, so that 512 levels fit Python's stack. This is the hot path."""
        is_box: bool | None
        blocks, outer = self.outline.blocks, self._box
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
            if not is_box:
                if self._texts and not self._texts[-1][-1:].isspace() and _is_set_apart(node):
                    self._texts.append(" ")
                    self._pieces.append(" ")
                is_link = self._enter_inline(node, tag)
                self._children(node)
                self._in_link -= is_link
                self._open.pop()
                self._pieces.append(None)
                continue
            if self._pieces:
                self._end_block()
            box = Box(node, tag, self._box, len(blocks))
            is_line = not self._open and node.select_one(_NEEDS_A_WALK) is None
            may_be_menu = tag in _MENU_TAGS and self._tries > 0
            if is_line and self._add_line(box):
                pass
            elif may_be_menu and (menu := _menu_block(box)):
                self._add(menu)
            else:
                self._box, self._tries = box, self._tries - may_be_menu
                self._children(node)
                if self._pieces:
                    self._end_block()
                self._box, self._tries = outer, self._tries + may_be_menu
            self._close(box)

    def _add_line(self, box: Box) -> bool:
        """Takes a box of only text and inline markup in one step, unless a detail needs a walk."""
        element = box.element
        text, inner = element.text.strip(), element.select("*")
        # Splitting a paragraph into words takes far longer than these two checks.
        if "  " in text or not text.isprintable():
            text = " ".join(text.split())
        if len(text) < 4:
            return not text and not inner
        block = Block(box, Kind.TEXT, text, element)
        if inner:
            followers = (one for one in inner if type(one.previous_sibling) is Element)
            if len(inner) > 1 and any(map(_is_set_apart, followers)):
                return False
            if links := element.select("a[href]"):
                block.links = len(links)
                block.link_length = sum([len(link.text.strip()) for link in links])
            block.names = " ".join(map(_inline_names, inner[:6]))[:LONGEST_NAMES]
        self._add(block)
        return True

    def _special(self, element: Element, tag: str) -> bool | None:
        """Returns None if the element has been dealt with, or else whether it is a box."""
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

    def _add_whole(self, element: Element, tag: str, kind: Kind, text: str) -> Block:
        self._end_block()
        box = Box(element, tag, self._box, len(self.outline.blocks))
        self._add(block := Block(box, kind, text, []))
        self._close(box)
        return block

    def _close(self, box: Box) -> None:
        outline, element = self.outline, box.element
        box.end = len(outline.blocks)
        if box.end == box.start:
            if anchor := element.attr("id"):
                outline.anchors.setdefault(box.end, []).append(anchor)
            return
        outline.boxes.append(box)
        names = element.attr("class")
        # Most boxes have no attribute but a class.
        if len(element.attrs) > (names is not None):
            attribute = element.attr
            identifier = attribute("id") or ""
            if identifier and _is_made_from(outline.blocks[box.start].text, identifier):
                identifier = ""
            parts = (names, identifier, attribute("role"), attribute("itemprop"))
            names = " ".join(filter(None, parts))
            label = attribute("data-testid") or attribute("data-component") or ""
            box.label = label[:LONGEST_NAMES]
        if names:
            box.names = names[:LONGEST_NAMES]

    def _enter_inline(self, element: Element, tag: str) -> bool:
        self._open.append(element)
        self._pieces.append(element)
        if len(self._names) < 6:
            self._names.append(_inline_names(element))
        if is_link := tag == "a" and element.attr("href") is not None:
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
        if not (self._texts or self._has_media):
            return self._begin_block()
        text = " ".join("".join(self._texts).split())
        if len(text) < 4 and not text.strip("\u200b\u200c\u200d\u2060\ufeff\xad "):
            text = ""
        if self._has_media and 0 < len(text) < 12 and self._box.element.closest("figure"):
            # The text is a label such as "Enlarge", which a style sheet hides or overlays.
            is_caption = self._box.tag in ("figure", "figcaption")
            self._pieces = [p for p in self._pieces if is_caption or not isinstance(p, str)]
            text = text if is_caption else ""
        if text or self._has_media:
            kind = Kind.TEXT if text else Kind.MEDIA
            links = self._links or self._in_link
            names = " ".join(self._names)[:LONGEST_NAMES]
            block = Block(self._box, kind, text, self._pieces, self._link_length, links, names)
            self._add(block)
        return self._begin_block()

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
            self._add_whole(element, "pre", Kind.CODE, text)

    def _table(self, element: Element) -> None:
        if text := " ".join(element.stripped_strings):
            block = self._add_whole(element, "table", Kind.TABLE, text)
            links = [len(link.text.strip()) for link in element.select("a[href]")]
            block.link_length, block.links = sum(links), len(links)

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
        if self._box.tag in _SENTENCE_TAGS and _in_sentence(button, both_sides=True):
            return True
        if button.attr("aria-expanded") is not None and text.count(" ") >= 3:
            return True
        return text.endswith("?") or (
            not text and button.select_one("img[alt]:not([alt=''])") is not None
        )


def _inline_names(element: Element) -> str:
    is_fragment = (element.attr("href") or "")[:1] == "#"
    return f"{element.tag} {element.attr('class', '')}{' fragment' if is_fragment else ''}"


def _is_made_from(text: str, identifier: str) -> bool:
    """Generators name a heading or a method after its words, which say nothing of its role."""
    words, text = _ID_WORD.findall(identifier[:LONGEST_NAMES]), text[:LONGEST_NAMES].lower()
    return bool(words) and (words[0].lower() in text or words[-1].lower() in text)


def _in_sentence(element: Element, *, both_sides: bool = False) -> bool:
    sides = (element.previous_sibling, element.next_sibling)
    has_text = [isinstance(node, Text) and not node.data.isspace() for node in sides]
    return all(has_text) if both_sides else any(has_text)


def _menu_block(box: Box) -> Block | None:
    """A list or bar of nothing but links becomes one block, which the model judges whole."""
    element = box.element
    links = element.select("a")
    if len(links) < _FEWEST_ENTRIES or element.select_one(_NEVER_IN_A_MENU) is not None:
        return None
    text = " ".join(" ".join(element.strings).split())
    linked = len(" ".join(" ".join([link.text for link in links]).split()))
    # A list with words of its own may be a recipe's or a manual's. A bar may have labels.
    most = min(len(text) * (0.1 if box.tag in ("ul", "ol") else 0.25), _MOST_LABELS)
    if not 0 < linked <= _LONGEST_ENTRY * len(links) or len(text) - linked > most:
        return None
    return Block(box, Kind.MENU, text, [], linked, len(links))


def _is_set_apart(element: Element) -> bool:
    """Whether a browser shows a gap before an inline element, although no space stands there."""
    parent = element.parent
    if type(parent) is not Element or parent.closest("code"):
        return False
    layout = f"{parent.attr('class')} {parent.attr('style')}"
    is_item = ("flex" in layout or "grid" in layout) and _FLEX.search(layout)
    return bool(is_item) or _touches_link(element)


def _touches_link(link: Element) -> bool:
    """Two links that would read as one word are tags or tabs, which a style sheet sets apart."""
    before = link.previous_sibling
    if type(before) is not Element or not before.tag == link.tag == "a":
        return False
    is_other = before.attr("href") != link.attr("href")
    return is_other and before.text[-1:].islower() and link.text[:1].isupper()
