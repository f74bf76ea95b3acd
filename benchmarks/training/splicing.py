"""Real pages with parts put in: made ones, and those cut from other sites' pages."""

import random
from dataclasses import dataclass, field
from itertools import accumulate

from turbohtml import Document, Element

from benchmarks.training import made_pages, parts
from benchmarks.training.drafting import LABEL, Draft, box
from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline

_PARAGRAPH = 80
_MOST_MARKUP = 12_000


@dataclass
class Cuttings:
    """What one page gives to others."""

    paragraphs: list[str] = field(default_factory=list)
    # A promo is small enough to stand between paragraphs. A tail follows a story.
    promos: list[str] = field(default_factory=list)
    tails: list[str] = field(default_factory=list)


def cuttings_of(outline: Outline, is_wanted: list[bool]) -> Cuttings:
    blocks = outline.blocks
    paragraphs = _paragraphs(blocks, is_wanted)
    found = Cuttings([block.text for block in paragraphs if len(block.text) < 700])
    wanted = [0, *accumulate(is_wanted)]

    def is_junk(one: Box) -> bool:
        return wanted[one.start] == wanted[one.end]

    for one in outline.boxes if paragraphs else ():
        # Without a link or a form, it may be a part of the story that the labels left out.
        is_cut = one.parent and is_junk(one) and not is_junk(one.parent) and wanted[one.start]
        if not is_cut or one.tag not in ("div", "aside", "section") or _holds_content(one, blocks):
            continue
        size, markup = sum(len(b.text) for b in blocks[one.start : one.end]), one.element.html
        if 20 < size < 4000 and len(markup) < _MOST_MARKUP and one.element.select_one("a, input"):
            is_small = size < 350 and one.end - one.start < 7
            (found.promos if is_small else found.tails).append(markup)
    return found


def _holds_content(one: Box, blocks: list[Block]) -> bool:
    has_data = any(b.kind in (Kind.CODE, Kind.TABLE) for b in blocks[one.start : one.end])
    return has_data or one.element.select_one("blockquote, figcaption") is not None


def _paragraphs(blocks: list[Block], is_wanted: list[bool]) -> list[Block]:
    return [
        block
        for block, wanted in zip(blocks, is_wanted, strict=True)
        if wanted and block.box.tag == "p" and len(block.text) - block.link_length > _PARAGRAPH
    ]


def splice(
    outline: Outline, is_wanted: list[bool], others: list[Cuttings], chance: random.Random
) -> bool:
    """Changes the page, unless it has too few paragraphs."""
    paragraphs = _paragraphs(outline.blocks, is_wanted)
    if len(paragraphs) < 3:
        return False
    own = Draft([block.text[:700] for block in paragraphs], chance)
    donor = chance.choice(others)
    other = chance.choice([own, Draft(donor.paragraphs, chance)])

    def put(markup: str, after: Element) -> None:
        if isinstance(after.parent, Element) and after.tag != "body":
            after.insert_adjacent_html("afterend", markup)

    def cut(kind: str) -> str:
        markups = getattr(chance.choice(others), kind)
        return box(chance.choice(markups), tag="made-part", kept=0) if markups else ""

    for _ in own.some(0, 2):
        part = made_pages.wanted(own, parts.IN_A_REAL_STORY)
        put(part, chance.choice(paragraphs).box.element)
    for _ in own.some(0, 3):
        promo = own.pick(made_pages.unwanted(other), cut("promos"), cut("promos"))
        put(promo, chance.choice(paragraphs).box.element)
    last = outline.blocks[len(is_wanted) - 1 - is_wanted[::-1].index(True)].box
    for _ in own.some(0, 2):
        outer = last
        while outer.parent and (outer.end - outer.start < 3 or chance.random() < 0.4):
            outer = outer.parent
        tail = own.pick(made_pages.unwanted(other, parts.AFTER_A_STORY), cut("tails"), cut("tails"))
        put(tail, outer.element)
    return True


def unwrap_parts(document: Document) -> None:
    """Hands each part's label to its own elements, so that no wrapper gives it away."""
    for part in reversed(document.select("made-part")):
        for child in part.select(f":scope > :not([{LABEL}])"):
            child.attrs[LABEL] = part.attr(LABEL)
        part.unwrap()
