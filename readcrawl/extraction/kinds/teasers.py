"""Tells a teaser from a whole story.

Sites declare a paywall, and ask for subscribers, also on stories that they serve whole. So a teaser
needs a gate that says there is more to read, or a text that is plainly cut.
"""

import re
from functools import lru_cache
from itertools import compress, islice

from readcrawl.extraction.blocks.outline import Block, Box, Kind
from readcrawl.extraction.kinds.page import Page
from readcrawl.extraction.words import normalized, unquoted, with_words, words
from readcrawl.model import weighted_length

# Weighted lengths: few whole stories are shorter than the first, most teasers are shorter than the
# second, and a site that charges seldom gives away as much as the third.
_SHORT, _BRIEF, _LONG = 1500, 3000, 6000
_LONGEST_GATE_LINE = 400
_LONGEST_BUTTON = 30
_GATE_BLOCKS = 8
_GATE_CHARACTERS = 500
_ELLIPSIS = re.compile(r"(?:…|\.\.\.|\. \. \.)[\])]?$")


def why_teaser(page: Page) -> str | None:
    may_be_story = page.metadata.is_paid or page.guess != "other"
    withholding = page.outline.withholding
    if may_be_story and withholding and withholding.hides_the_rest_of(page.text):
        return "it hides the rest of its text"
    ends = _last_paragraphs(page.outline.blocks, page.kept)
    return next(filter(None, (_why_cut_after(page, end) for end in ends)), None)


def _why_cut_after(page: Page, end: int) -> str | None:
    blocks, is_paid = page.outline.blocks, page.metadata.is_paid
    gate = _after(blocks, page.kept, end)
    said = unquoted("\n".join(block.text for block in gate))
    asks = bool(words("gate.access").search(said))
    if not (is_paid or asks):
        return None
    if words("gate.remainder").search(said):
        return "it says how much of its text is left"
    # A page break may fall anywhere, and leaves each page short.
    last = "" if page.is_paged else _last_words(blocks, page.kept, end)
    length = weighted_length(page.text)
    is_short, stops_dead = length < _SHORT and not page.is_paged, _ends_in_mid_sentence(last)
    lacks_words = (_share_of_declared_words(page) or 1) < 0.4
    is_cut = lacks_words or bool(_ELLIPSIS.search(last[-8:])) or (is_short and stops_dead)
    is_boxed = asks and any(_is_in_gate(box, end) for box in {block.box for block in gate})
    demand = asks and _demand(gate, is_expected=is_paid or is_boxed or is_cut or stops_dead)
    is_reserved = bool(words("gate.reserved").search(said))
    if (is_reserved or demand) and (is_cut or stops_dead):
        return "its text breaks off at a gate"
    if words("gate.meter_running").search(said):
        return None
    if is_reserved or (demand and not _may_be_whole(page, length, said, demand)):
        return "its text ends at a gate"
    if is_cut and (is_boxed or (is_paid and length < _BRIEF)):
        return "it has a paywall, and its text is cut short"
    return "it has a paywall under a short text" if is_paid and is_boxed and is_short else None


def _may_be_whole(page: Page, length: int, said: str, demand: str) -> bool:
    """A meter keeps its gate under whole stories, ready for the reader who has had too many."""
    if length < _BRIEF:
        return False
    if words("gate.meter_spent").search(said) or (_share_of_declared_words(page) or 0) > 0.9:
        return True
    # Search engines require a site that serves the text which it sells to declare its paywall.
    return page.metadata.is_paid and length > _LONG and not words("gate.register").search(demand)


def _demand(gate: list[Block], *, is_expected: bool) -> str | None:
    """The words which say that there is more to read, for those who sign in, register or pay."""
    for block, following in zip(gate, [*gate[1:], gate[-1]], strict=True):
        # A menu's text is that of all its links, which say nothing together.
        if not (block.pieces and words("gate.read_on").search(line := unquoted(block.text))):
            continue
        # "Read on" alone may head a list of headlines, so it takes another sign of a gate.
        offer = normalized(following.text) if following.link_length < _LONGEST_BUTTON else ""
        is_heading = not block.link_length and (is_expected or words("gate.access").search(offer))
        if is_heading or words("gate.access").search(line):
            return f"{line}\n{offer}" if is_heading else line
    return None


def _last_paragraphs(blocks: list[Block], kept: list[bool]) -> list[int]:
    """Where the story may end. A gate's lines, or a note on the author, may be kept after it."""
    indexes = list(compress(range(len(blocks)), kept))
    long = (
        index
        for index in reversed(indexes[-3 * _GATE_BLOCKS :])
        if blocks[index].kind is Kind.TEXT and weighted_length(blocks[index].text[:80]) >= 80
    )
    last = indexes[0] if indexes else None
    for last in long:
        if not (_is_offer(blocks[last].text) or _is_in_gate(blocks[last].box, indexes[0])):
            break
    if last is None:
        return []
    before = next(long, last)
    if last - before < 2 or blocks[last].box.parent is blocks[before].box.parent:
        return [last]
    story = (one for one in (before, *long) if not _is_offer(blocks[one].text))
    return [last, *islice(story, 1)]


def _is_offer(line: str) -> bool:
    if len(line) > _LONGEST_GATE_LINE or not words("gate.access").search(line := normalized(line)):
        return False
    # A story that breaks off may speak of members too.
    return not _ELLIPSIS.search(line[-8:]) or bool(words("gate.read_on").search(line))


def _last_words(blocks: list[Block], kept: list[bool], end: int) -> str:
    """A teaser may be cut a few words into its next paragraph."""
    following = end + 1
    if following < len(blocks) and kept[following] and blocks[following].box.tag == "p":
        block = blocks[following]
        if not block.links and _ELLIPSIS.search(block.text[-8:]):
            return block.text
    return blocks[end].text.rstrip()


def _after(blocks: list[Block], kept: list[bool], end: int) -> list[Block]:
    """The short lines that follow the story directly."""
    found: list[Block] = []
    length = 0
    for block, keep in zip(blocks[end + 1 : end + 40], kept[end + 1 : end + 40], strict=True):
        if len(block.text) > _LONGEST_GATE_LINE or length > _GATE_CHARACTERS:
            break
        if block.text:
            found.append(block)
            length += 0 if keep else max(len(block.text), _GATE_CHARACTERS // _GATE_BLOCKS)
    return found


def _is_in_gate(box: Box, story: int) -> bool:
    """A box that also holds the story's block is its container, whatever it is called."""
    names: list[str] = []
    while box.parent and not box.start <= story < box.end:
        names += (box.names, box.label)
        box = box.parent
    return any(map(_is_gate_name, filter(None, names)))


@lru_cache(maxsize=4096)
def _is_gate_name(names: str) -> bool:
    return bool(with_words("<box.gate>").search(names.lower()))


def _ends_in_mid_sentence(paragraph: str) -> bool:
    """The paragraph must have other full stops, since a standfirst or Thai has none."""
    has_stops = ". " in paragraph or "。" in paragraph
    word = paragraph.rpartition(" ")[2]
    # A credit ends in a name.
    is_plain_word = word.isalpha() and not word[0].isupper()
    return has_stops and (word.endswith((",", "、", "，")) or is_plain_word)


def _share_of_declared_words(page: Page) -> float | None:
    declared, count = page.metadata.word_count, page.text.count(" ") + 1
    # Scripts without spaces declare characters, or nothing that could be compared.
    is_comparable = len(page.text) < 12 * count and not page.is_paged
    return count / declared if declared and is_comparable else None
