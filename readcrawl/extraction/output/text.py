"""The kept blocks as plain text. It needs no address, and no HTML is built for it."""

import re
import textwrap
from collections.abc import Callable
from itertools import compress, pairwise

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Block, Kind, Outline, Piece
from readcrawl.extraction.blocks.walk import ATOMIC_TAGS, outline_of
from readcrawl.extraction.elements import images, maths, tables, video

# Gives the blocks of a table's cell. The writer of HTML shares them, so that a cell is walked once.
CellOutlines = Callable[[Element], Outline]

_EXCERPT_LENGTH = 300
_READ_APART = frozenset({"sup", "sub", "rt"})
# Control characters, soft hyphens, which split words for a search, and half surrogate pairs.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\xad\ufeff\ud800-\udfff]")
_SIGNS = "0123456789+-−–"
_FORMS = {
    "sup": str.maketrans(_SIGNS + "()bcdfijklmnptxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵇᶜᵈᶠⁱʲᵏˡᵐⁿᵖᵗˣʸᶻ"),
    "sub": str.maketrans(_SIGNS + "ijklmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋ᵢⱼₖₗₘₙₚₜₓ"),
}
_NUMBER = re.compile(r"[+−–-]?[0-9]+([.,/][0-9]+)*[+−–-]?|[+−–-]")
# This leaves out the letters that end ordinals, as in 1º and 2e.
_EXPRESSION = re.compile(
    r"\(?([+−–-][0-9bcdfi-nptxyz]{1,3}|[0-9]*[bcdfi-nptxyz])([+−–/-][0-9bcdfi-nptxyz]{1,3})?\)?"
)


def write_text(outline: Outline, kept: list[bool], cells: CellOutlines = outline_of) -> str:
    texts = []
    for index, block in compress(enumerate(outline.blocks), kept):
        if index in outline.post_authors:
            texts.append(clean_text(outline.post_authors[index]))
        texts.append(_block_text(block, cells))
    return "\n\n".join(filter(None, texts))


def excerpt_of(text: str) -> str | None:
    paragraphs = text[: _EXCERPT_LENGTH * 10].split("\n\n")
    first = " ".join(next((one for one in paragraphs if len(one) > 60), paragraphs[0]).split())
    if len(first) <= _EXCERPT_LENGTH:
        return first or None
    return textwrap.wrap(first, _EXCERPT_LENGTH - 1)[0] + "…"


def clean_text(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else _UNSEEN.sub("", text)


def one_line(text: str) -> str:
    """Collapses HTML's white space, which a no-break space is not, and drops what is unseen."""
    text = text.replace("\n", " ").replace("\t", " ")
    if text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    text = _UNSEEN.sub("", text).replace("\r", " ").replace("\f", " ")
    return " ".join(filter(None, text.split(" "))) if "  " in text else text.strip(" ")


def _block_text(block: Block, cells: CellOutlines) -> str:
    if block.kind is Kind.CODE:
        return clean_text(block.text)
    if block.kind is Kind.TABLE:
        return _table_text(block.box.element, cells)
    if block.kind is Kind.MENU:
        entries = cells(block.box.element)
        return write_text(entries, [True] * len(entries.blocks), cells)
    if (whole := block.whole) is not None and whole.select_one("sup, sub, rt") is None:
        return one_line(whole.text).strip()
    return _inline_text(block.pieces)


def _table_text(table: Element, cells: CellOutlines) -> str:
    rows = [table.select(":scope > caption")[:1]]
    rows += (row for _, section in tables.sections_of(table) for row in section)
    lines = ("\t".join([_cell_text(cell, cells) for cell in row]).rstrip() for row in rows)
    return "\n".join(filter(None, lines))


def _cell_text(cell: Element, cells: CellOutlines) -> str:
    if cell.select_one("*") is None:
        return " ".join(clean_text(cell.text).split())
    return " ".join(" ".join([_block_text(block, cells) for block in cells(cell).blocks]).split())


def _inline_text(pieces: list[Piece]) -> str:
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return one_line(pieces[0]).strip()
    parts: list[str] = []
    breaks = [0]
    # Each open element that is read apart, with the number of parts before it.
    opened: list[tuple[Element, int] | None] = []
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(piece)
        elif piece is None:
            if opened and (last := opened.pop()) and last[1] >= breaks[-1]:
                _read_apart(*last, parts)
        elif (tag := piece.tag) not in ATOMIC_TAGS:
            opened.append((piece, len(parts)) if tag in _READ_APART else None)
        elif tag in ("br", "hr"):
            breaks.append(len(parts))
        else:
            parts.append(_atomic_text(piece))
    if len(breaks) == 1:
        return one_line("".join(parts)).strip()
    lines = ("".join(parts[start:end]) for start, end in pairwise([*breaks, len(parts)]))
    return "\n".join(map(one_line, lines)).strip()


def _read_apart(element: Element, start: int, parts: list[str]) -> None:
    """Plain text has one line, so a ruby's reading goes and an exponent changes its form."""
    if element.tag == "rt":
        del parts[start:]
    elif start and len(parts) - start < 8:
        is_link = bool(element.closest("a[href]") or element.select_one("a[href]"))
        before, script = "".join(parts[max(0, start - 2) : start]), "".join(parts[start:])
        parts[start:] = [_script_text(element.tag, before, clean_text(script), is_link=is_link)]


def _atomic_text(element: Element) -> str:
    if element.tag == "math":
        return maths.formula_text(element)
    if element.tag in video.FRAME_TAGS:
        return f" {video.frame_label(element)} "
    return images.emoji_of(element)


def _script_text(tag: str, before: str, script: str, *, is_link: bool) -> str:
    """10 to the 6 must not become 106, but H2O, 1st and a footnote's link after a word stay.

    Each character becomes one character, because highlights count them in the text and in the HTML.
    """
    if tag == "sup" and not is_link and before.rstrip()[-1:].isdigit():
        before = before.rstrip()
    after_digit = before[-1:].isdigit()
    is_power = tag == "sup" and not is_link and (before[-1:].isalnum() or before.endswith(")"))
    if not (after_digit or is_power):
        return script
    after_symbol = after_digit or not (before[-2:-1].isalpha() or before[-1].isupper())
    if _NUMBER.fullmatch(script.strip()) or (after_symbol and _EXPRESSION.fullmatch(script)):
        return script.translate(_FORMS[tag])
    return f" {script}" if after_digit and script[:1].isdigit() else script
