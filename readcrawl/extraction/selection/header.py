"""The article's header: blocks that repeat the title, byline or date, and are left out."""

import re

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Kind
from readcrawl.extraction.metadata import Metadata

_WORD = re.compile(r"\w+")
_NAMED = re.compile(r"byline|dateline|(?<![a-z])(author|date|meta|published|timestamp)(?![a-z])")
_BYLINE_OR_DATE_LENGTH = 140
# The header ends after this many characters of other text.
_OPENING_LENGTH = 400


def header_blocks(blocks: list[Block], kept: list[bool], metadata: Metadata) -> list[int]:
    found = []
    title = _words(metadata.title)
    text_before = 0
    for index, block in enumerate(blocks):
        if not kept[index] or block.kind is not Kind.TEXT:
            continue
        words = _words(block.text) if len(block.text) < 400 else []
        is_title = bool(words) and (words == title or (block.box.tag == "h1" and not text_before))
        if (is_title and title) or _is_credit(block, words, metadata):
            found.append(index)
        else:
            text_before += len(block.text)
            if text_before > _OPENING_LENGTH:
                break
    return found


def _is_credit(block: Block, words: list[str], metadata: Metadata) -> bool:
    if not words or len(block.text) > _BYLINE_OR_DATE_LENGTH or block.box.tag in HEADINGS:
        return False
    is_sentence = block.text.endswith((".", "。", "!", "?", ":")) and len(words) > 6
    if _NAMED.search(f"{block.box.names} {block.names}".lower()) and not is_sentence:
        return True
    author = _words(metadata.byline)
    has_author = bool(author) and set(author) <= set(words)
    year = (metadata.published_time or "")[:4]
    has_date = bool(year) and year in words and sum(map(str.isdigit, words)) > 1
    explained = len(author) * has_author + 3 * has_date
    return bool(explained) and len(words) - explained <= 4 and not is_sentence


def _words(text: str | None) -> list[str]:
    return _WORD.findall(text.lower()) if text else []
