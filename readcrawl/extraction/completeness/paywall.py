"""Tells a teaser from a whole story.

Sites declare a paywall, and ask for subscribers, also on stories that they serve whole. So it takes
two signs, of which one is always the shape of the text.
"""

import re
from functools import lru_cache
from itertools import compress, islice

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.extraction.completeness.gate_phrases import ACCESS, CONTINUING, RESERVED, WITHHELD
from readcrawl.extraction.metadata import Metadata
from readcrawl.model import weighted_length

# Weighted lengths: few teasers are longer than the first, and few whole stories shorter than the
# second.
_LONGEST_TEASER = 3000
_SHORT = 1500
_LONGEST_GATE_LINE = 400
_GATE_BLOCKS = 8
_GATE_CHARACTERS = 500
_GATE_NAME = re.compile(
    r"(?<!no)(?<!no-)pay-?(?:wall|gate)|reg-?wall|piano-?(?:offer|inline)|content-?gate"
    r"|(?:subscri\w+|premium|paid|members?|abo)[_-]{0,2}(?:wall|gate|barrier|only|teaser)"
    r"|post-upgrade-cta"
)
_ELLIPSIS = re.compile(r"(?:…|\.\.\.|\. \. \.)[\])]?$")
_QUOTED = re.compile(r'["“„«「][^"“”»」\n]{0,200}["“”»」]')


def is_teaser(
    outline: Outline, kept: list[bool], text: str, metadata: Metadata, *, is_paged: bool
) -> bool:
    if _hides_the_rest(outline, text):
        return True
    blocks = outline.blocks
    is_brief = len(text) < _LONGEST_TEASER and weighted_length(text) < _LONGEST_TEASER
    if not (is_brief or metadata.is_paid or "…" in text[-600:] or "..." in text[-600:]):
        return False
    if (end := _last_paragraph(blocks, kept)) is None:
        return False
    gate = _after(blocks, kept, end)
    said = "\n".join(block.text for block in gate).lower().replace("’", "'")
    if not (metadata.is_paid or ACCESS.search(said)):
        return False
    lines = _QUOTED.sub(" ", said).split("\n")
    last = _last_words(blocks, kept, end)
    # A page break may fall anywhere, and leaves each page short.
    trails_off = not is_paged and bool(_ELLIPSIS.search(last[-8:]))
    breaks_off = trails_off or (not is_paged and _ends_in_mid_sentence(last))
    is_short = is_brief and not is_paged and weighted_length(text) < _SHORT
    is_boxed = any(_is_in_gate(box, end) for box in {block.box for block in gate})
    asking = [line for line in lines if ACCESS.search(line)]
    asks = bool(asking)
    # "Read on" may head a list of links, so it takes another sign to count on a line of its own.
    words = "\n".join(lines if metadata.is_paid or is_boxed or breaks_off else asking)
    if WITHHELD.search(words):
        return True
    is_gated = bool(RESERVED.search(words) or (asks and CONTINUING.search(words)))
    # A meter puts its gate under whole stories, ready for the reader who has had too many.
    if is_gated and (is_brief or breaks_off):
        return True
    lacks_words = not is_paged and _is_far_shorter(text, metadata.word_count)
    if metadata.is_paid:
        is_cut = trails_off and (is_brief or asks or is_boxed)
        return (
            is_cut
            or (lacks_words and (is_brief or is_gated))
            or (is_short and (breaks_off or (is_boxed and asks)))
        )
    return is_boxed and asks and (trails_off or lacks_words or (is_short and breaks_off))


def _hides_the_rest(outline: Outline, text: str) -> bool:
    """One hidden paragraph may be the offer itself."""
    if not (outline.withheld or outline.remainders):
        return False
    text = " ".join(text.split())
    following = [
        paragraph
        for shown, paragraphs in islice(outline.remainders.items(), 100)
        if shown[:60] in text or shown[-60:] in text
        for paragraph in paragraphs
    ]
    rest = {one for one in (*outline.withheld[:100], *following[:100]) if one[:60] not in text}
    if len(rest.intersection(following)) > 2:
        return True
    return len(rest) > 1 and sum(map(len, rest)) * 2 > len(text)


def _last_paragraph(blocks: list[Block], kept: list[bool]) -> int | None:
    """Where the story ends. A gate's own lines may have been kept after it."""
    indexes = list(compress(range(len(blocks)), kept))
    earliest = indexes[0] if indexes else None
    for index in reversed(indexes[-3 * _GATE_BLOCKS :]):
        line = blocks[index].text
        if blocks[index].kind is not Kind.TEXT or weighted_length(line[:80]) < 80:
            continue
        earliest = index
        if not (_is_offer(line) or _is_in_gate(blocks[index].box, indexes[0])):
            return index
    return earliest


def _is_offer(line: str) -> bool:
    if len(line) > _LONGEST_GATE_LINE or not ACCESS.search(line := line.lower()):
        return False
    # A story that breaks off may speak of members too.
    return not _ELLIPSIS.search(line[-8:]) or bool(CONTINUING.search(line))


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
    return bool(_GATE_NAME.search(names.lower()))


def _ends_in_mid_sentence(paragraph: str) -> bool:
    """Only where its other sentences have stops: a standfirst, a credit or Thai has none."""
    has_stops = ". " in paragraph or "。" in paragraph
    word = paragraph.rpartition(" ")[2]
    # A credit ends in a name.
    is_plain_word = word.isalpha() and not word[0].isupper()
    return has_stops and (word.endswith((",", "、", "，")) or is_plain_word)


def _is_far_shorter(text: str, declared_words: int | None) -> bool:
    # Scripts without spaces declare characters, or nothing that could be compared.
    words = text.count(" ") + 1
    return bool(declared_words and len(text) < 12 * words and words < 0.4 * declared_words)
