"""Whether an article reads left to right or right to left."""

import re

from readcrawl.extraction.blocks.outline import Block

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SAMPLE = 2000


def direction_of(blocks: list[Block], text: str) -> str | None:
    """ "rtl" if most letters are of such a script; otherwise the nearest `dir` attribute."""
    sample = text[:_SAMPLE]
    if not sample.isascii() and len(_RIGHT_TO_LEFT.findall(sample)) * 2 > sum(
        map(str.isalpha, sample)
    ):
        return "rtl"
    if not blocks:
        return None
    longest = max(blocks, key=lambda block: len(block.text))
    declaring = longest.box.element.closest('[dir="rtl" i], [dir="ltr" i]')
    return (declaring.attr("dir") or "").lower() if declaring else None
