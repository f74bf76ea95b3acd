"""Plain text as HTML. Wrapped lines are joined, and lines that were broken on purpose are kept."""

import re
import textwrap
from html import escape
from itertools import pairwise

from readcrawl.extraction.converted import Converted
from readcrawl.extraction.metadata.author_names import is_capitalized, names_in
from readcrawl.extraction.metadata.dates import find_dates
from readcrawl.extraction.words import with_words

_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*\n)+")
_RULE = re.compile(r" *([=~^*#_-])\1{2,}")
_HASHES = re.compile(r"(#{1,6}) +(\S.*)")
_BULLET = re.compile(r" *[-*•+] +(?=\S)")
_NUMBER = re.compile(r" *\d{1,3}[.)] ")
_COLUMNS = re.compile(r"[^\s.:?!] {3,}\S|[|+][-=]{3}|[{};]$")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LONGEST_HEADING = 100
# A longer line is a paragraph that was not wrapped.
_WIDEST = 135
_NARROWEST = 55
_OPENING_LINES = 6
_CENTRED = 12


def from_plain(text: str) -> Converted:
    text = "\n".join(line.rstrip() for line in text.expandtabs().split("\n")).strip("\n")
    blocks = [block.split("\n") for block in _BLANK_LINES.split(text) if block]
    title = _take_title(blocks)
    lines = [line for block in blocks for line in block]
    widths = sorted(map(len, lines)) or [0]
    width = max(widths[len(widths) * 9 // 10], _NARROWEST)
    indents = sorted(_indent(block[-1]) for block in blocks) or [0]
    html = "\n".join(_html(block, width, indents[len(indents) // 2]) for block in blocks)
    opening = [" ".join(line.split()) for line in lines[:_OPENING_LINES] if len(line.strip()) < 60]
    credits = (names_in(line) for line in opening if with_words("(?i)<byline.credit>").match(line))
    names = [name for name in next(credits, []) if is_capitalized(name)]
    dates = (date for line in opening for date in find_dates(line, None) if date.end == len(line))
    return Converted(html, title, ", ".join(names) or None, next((it.iso for it in dates), None))


def _take_title(blocks: list[list[str]]) -> str | None:
    """The first line is the title if it stands alone, is underlined or centred, or has a byline."""
    if len(blocks) < 2:
        return None
    first = blocks[0]
    words = [line.strip() for line in first if not _RULE.fullmatch(line)]
    if not words or len(words[0]) > _LONGEST_HEADING or words[0].endswith((".", ",", ":")):
        return None
    if len(words) == 1:
        del blocks[0]
    elif (
        _RULE.fullmatch(first[1])
        or with_words("(?i)<byline.credit>").match(words[1])
        or _indent(first[0]) > _CENTRED
    ):
        blocks[0] = words[1:]
    else:
        return None
    return " ".join(words[0].removeprefix("# ").split())


def _html(lines: list[str], width: int, margin: int) -> str:
    first = lines[0].strip()
    if len(lines) == 1 and _RULE.fullmatch(first):
        return "<hr>"
    if len(first) <= _LONGEST_HEADING and (heading := _heading(lines, width)):
        level, words, rest = heading
        return f"<h{level}>{escape(words)}</h{level}>{_paragraphs(rest, width)}"
    if _BULLET.match(lines[0]):
        items = (_paragraphs(item, width) for item in _items(lines))
        return f"<ul><li>{'</li><li>'.join(items)}</li></ul>"
    if all(line.lstrip().startswith(">") for line in lines):
        quoted = [line.lstrip("> ") for line in lines]
        return f"<blockquote>{_paragraphs(list(filter(None, quoted)), width)}</blockquote>"
    is_set_in = min(map(_indent, lines)) >= margin + 4 and len(first) < width * 0.7
    has_columns = sum(bool(_COLUMNS.search(line)) for line in lines) > len(lines) / 2
    if (is_set_in or has_columns) and max(map(len, lines)) < _WIDEST:
        return f"<pre>{escape(textwrap.dedent(chr(10).join(lines)))}</pre>"
    return _paragraphs(lines, width)


def _heading(lines: list[str], width: int) -> tuple[int, str, list[str]] | None:
    """Returns the heading's level, its words, and the lines under it."""
    first = lines[0].strip()
    if len(lines) == 3 and _RULE.fullmatch(first) and _RULE.fullmatch(lines[2]):
        return 2, lines[1].strip(), []
    if len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and not _COLUMNS.search(first):
        return 2 if rule[1] in "=*#" else 3, first, lines[2:]
    if len(lines) == 1 and (hashes := _HASHES.fullmatch(lines[0])):
        return max(len(hashes[1]), 2), hashes[2], []
    is_capitals = first.isupper() and sum(map(str.isupper, first)) > max(len(first) / 2, 3)
    indent = _indent(lines[0])
    is_centred = (
        indent > _CENTRED and abs(2 * indent + len(first) - width) < 8 and first[0].isupper()
    )
    stands_out = (is_capitals or is_centred) and len(first) < 60
    return (2, first, []) if len(lines) == 1 and stands_out else None


def _items(lines: list[str]) -> list[list[str]]:
    items: list[list[str]] = []
    for line in lines:
        if bullet := _BULLET.match(line):
            items.append([" " * bullet.end() + line[bullet.end() :]])
        else:
            items[-1].append(line)
    return items


def _paragraphs(lines: list[str], width: int) -> str:
    if not lines:
        return ""
    html = [escape(lines[0].strip())]
    for above, line in pairwise(lines):
        html += _joint(above, line, width), escape(line.strip())
    return f"<p>{''.join(html)}</p>"


def _joint(above: str, line: str, width: int) -> str:
    if len(above) > _WIDEST:
        return "</p><p>"
    if _UNSPACED.match(above[-1]):
        return "</p><p>" if above[-1] in "。！？」" else ""
    would_fit = len(above) + 1 + len(line.split()[0]) < min(width, 80) * 0.8
    if would_fit or _BULLET.match(line) or (_NUMBER.match(line) and above[-1] in ".:;"):
        return "<br>"
    return "" if above[-1] == "-" and above[-2:-1].isalpha() else " "


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
