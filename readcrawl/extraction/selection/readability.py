"""readability-lxml as a selector: it sees the outline, and the blocks it returns are kept."""

import logging
import re

import lxml.html
from lxml.etree import SubElement
from readability import Document
from readability.readability import Unparseable

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.model import weighted_length

# Each block's text starts with its number between two private-use characters.
_MARK = re.compile("\ue000(\\d+)\ue001")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ue000\ufffe\uffff]")
_KNOWN_TAG = re.compile("[a-z][a-z0-9]*")
# readability-lxml drops these with everything inside, and whole pages are wrapped in them.
_WRAPPERS = frozenset({"form", "noscript", "dialog", "object"})
_COMMAS = str.maketrans("、，،", ",,,")
# readability-lxml's time grows with the square of the depth.
_MAX_DEPTH = 60

logging.getLogger("readability").setLevel(logging.CRITICAL)


def select_with_readability(outline: Outline) -> list[bool]:
    kept = [False] * len(outline.blocks)
    try:
        summary = Document(_tree(outline)).summary(html_partial=True)
    except Unparseable:
        return kept
    for number in _MARK.findall(summary):
        kept[int(number)] = True
    return kept


def _tree(outline: Outline) -> lxml.html.HtmlElement:
    page = lxml.html.Element("html")
    copies: dict[Box | None, tuple[lxml.html.HtmlElement, int]] = {None: (page, 0)}
    for index, block in enumerate(outline.blocks):
        missing = []
        box: Box | None = block.box
        while box and box not in copies:
            missing.append(box)
            box = box.parent
        parent, depth = copies[box]
        for box in reversed(missing):
            if depth < _MAX_DEPTH or box is block.box:
                parent = _copy(box, parent)
            depth += 1
            copies[box] = parent, depth
        if block.kind is not Kind.MEDIA:
            alone = block.box.end - block.box.start == 1
            _fill(parent if alone else SubElement(parent, "p"), index, block)
    return page


def _copy(box: Box, parent: lxml.html.HtmlElement) -> lxml.html.HtmlElement:
    plain = box.tag in _WRAPPERS or not _KNOWN_TAG.fullmatch(box.tag)
    copy = SubElement(parent, "div" if plain else box.tag)
    # readability-lxml drops headings whose class holds a word such as "header".
    for name in () if box.tag[1:].isdigit() else ("class", "id"):
        if value := box.element.attr(name):
            copy.set(name, _NOT_XML.sub("", value))
    return copy


def _fill(element: lxml.html.HtmlElement, index: int, block: Block) -> None:
    text = _NOT_XML.sub("", block.text).translate(_COMMAS)
    # Padded, because readability-lxml counts characters and would skip a Chinese paragraph.
    text += "x" * (weighted_length(text) - len(text))
    plain = int(len(text) * max(0, 1 - block.link_length / len(block.text)))
    mark = f"\ue000{index}\ue001"
    if plain:
        element.text = mark + text[:plain]
    if plain < len(text):
        SubElement(element, "a").text = ("" if plain else mark) + text[plain:]
