"""Bold, italic and struck text, in HTML only where Markdown's delimiters would not be read.

turbohtml turns all of a page's emphasis into HTML for the sake of one. So each is replaced by a
pair of marks, which are spelled once the characters on both sides of them are known.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby

from turbohtml import Element, Text

from readcrawl.extraction.output.markdown.tree import BLOCKS, is_verbatim, prose_nodes

_KINDS = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "s": "del", "del": "del"}
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
# The marks are noncharacters, which Unicode sets aside for such use.
_OPENING = {"strong": "\ufdd0", "em": "\ufdd1", "del": "\ufdd2"}
_CLOSING = {"strong": "\ufdd3", "em": "\ufdd4", "del": "\ufdd5"}
_KIND_OF_MARK = {mark: kind for marks in (_OPENING, _CLOSING) for kind, mark in marks.items()}
MARKS = "".join(_KIND_OF_MARK)

_OPEN, _CLOSE = "[\ufdd0-\ufdd2]", "[\ufdd3-\ufdd5]"
_BLANK = r"[^\S\n]"
# Punctuation that is never Markdown's own syntax.
_PUNCTUATION = "[.,:?\"'“”„‘’«»—–…、。，：；！？（）「」『』《》【】]"
_BLANK_INSIDE_OPENING = re.compile(rf"({_OPEN}{{1,3}})({_BLANK}+)")
_BLANK_INSIDE_CLOSING = re.compile(rf"(?<!{_BLANK})({_BLANK}+)({_CLOSE}{{1,3}})( ?)")
_PUNCTUATION_INSIDE_OPENING = re.compile(rf"(?<=[^\W_])({_OPEN}{{1,3}})({_PUNCTUATION}{{1,4}} ?)")
_PUNCTUATION_INSIDE_CLOSING = re.compile(
    rf"(?<![\\\s])( ?(?:{_PUNCTUATION}|!){{1,4}})({_CLOSE}{{1,3}})(?=[^\W_])"
)
# Most marks have a space outside and text inside, where a delimiter is always read.
_CROWDED_MARK = re.compile(
    rf"[{MARKS}](?:[{MARKS}]|(?<=[^ ]{_OPEN})|(?<={_OPEN})\s|(?<=\s{_CLOSE})|(?<={_CLOSE})[^ .,:;])"
)
_RUN_OF_MARKS = re.compile(f"([{MARKS}]+)")
_AS_DELIMITERS = {ord(mark): _DELIMITERS[kind] for mark, kind in _KIND_OF_MARK.items()}
_AS_TAGS = {ord(mark): f"<{kind}>" for kind, mark in _OPENING.items()} | {
    ord(mark): f"</{kind}>" for kind, mark in _CLOSING.items()
}
_MOST_PIECES = 400


def mark_emphasis(root: Element) -> None:
    """Replaces each emphasis by marks that open and close on one line."""
    selector = ", ".join(_KINDS)
    for element in root.select(selector):
        _join_to_previous(element)
    for element in reversed(root.select(selector)):
        if is_verbatim(element):
            continue
        kind = _KINDS[element.tag]
        is_repeat = any(_kind_of(outer) == kind for outer in element.ancestors)
        if not is_repeat and _has_words(element.text):
            _enclose(element, kind)
        element.unwrap()


def spell_emphasis(markdown: str) -> str:
    lines = markdown.split("\n")
    markdown = "\n".join(_spelled(_tightened(it)) if _is_crowded(it) else it for it in lines)
    for mark, delimiter in _AS_DELIMITERS.items():
        markdown = markdown.replace(chr(mark), delimiter)
    return markdown


def _is_crowded(line: str) -> bool:
    return not line.isascii() and _CROWDED_MARK.search(line) is not None


def _kind_of(node: object) -> str | None:
    return _KINDS.get(node.tag) if isinstance(node, Element) else None


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _join_to_previous(element: Element) -> None:
    previous = element.previous_sibling
    if isinstance(previous, Element) and _kind_of(previous) == _kind_of(element):
        previous.extend(element.children)
        element.extract()


def _enclose(element: Element, kind: str) -> None:
    if not element.select_one(f"br, {BLOCKS}"):
        element.insert(0, Text(_OPENING[kind]))
        element.append(Text(_CLOSING[kind]))
        return
    # Each stretch between line breaks and blocks gets marks of its own.
    for breaks, nodes in groupby(element.children, key=_breaks_line):
        stretch = list(nodes)
        if breaks:
            for node in stretch:
                if isinstance(node, Element) and not is_verbatim(node) and prose_nodes(node):
                    _enclose(node, kind)
        elif any(_has_words(node.text) for node in stretch):
            stretch[0].insert_before(Text(_OPENING[kind]))
            stretch[-1].insert_after(Text(_CLOSING[kind]))


def _breaks_line(node: object) -> bool:
    breaks = f"br, {BLOCKS}"
    return isinstance(node, Element) and bool(node.matches(breaks) or node.select_one(breaks))


def _tightened(line: str) -> str:
    """Moves out of each span the spaces and punctuation that would disable its delimiters."""

    def blank_first(found: re.Match[str]) -> str:
        # An added space at the start of a list item would change how its next lines are read.
        is_spaced = found.start() == 0 or found.string[found.start() - 1] == " "
        return (found[2].lstrip(" ") if is_spaced else found[2]) + found[1]

    def blank_last(found: re.Match[str]) -> str:
        return found[2] + (found[1].rstrip(" ") + found[3] if found[3] else found[1])

    for _ in _DELIMITERS:
        before = line
        line = _BLANK_INSIDE_CLOSING.sub(blank_last, _BLANK_INSIDE_OPENING.sub(blank_first, line))
        if line == before:
            break
    line = _PUNCTUATION_INSIDE_OPENING.sub(r"\2\1", line)
    return _PUNCTUATION_INSIDE_CLOSING.sub(r"\2\1", line)


def _spelled(line: str) -> str:
    """Spans that touch or hold each other are spelled alike: with delimiters, or else with tags."""
    pieces = _RUN_OF_MARKS.split(line)
    # An odd place holds a run of marks, and an even one the text between two runs.
    start = depth = 0
    for at in range(1, len(pieces), 2):
        start = start if depth else at
        depth += sum(1 if mark in _OPENING.values() else -1 for mark in pieces[at])
        if not depth:
            around = pieces[start - 1 : at + 2]
            if len(around) > _MOST_PIECES or not _is_read("".join(map(_shape, around))):
                pieces[start : at + 1] = [it.translate(_AS_TAGS) for it in around[1:-1]]
    return "".join(pieces)


def _shape(piece: str) -> str:
    """Reduces a text to what a delimiter sees: a space, punctuation or a letter at each edge."""
    if piece[:1] in _KIND_OF_MARK:
        return piece
    first, last = (
        " " if edge.isspace() else "." if unicodedata.category(edge)[0] in "PS" else "a"
        for edge in (piece[:1] or " ", piece[-1:] or " ")
    )
    return f"{first}a{last}"


@lru_cache(maxsize=4096)
def _is_read(shape: str) -> bool:
    """Whether CommonMark pairs the delimiters as they are meant."""
    read = _reader()(shape.translate(_AS_DELIMITERS)).replace("s>", "del>")
    for mark, tag in _AS_TAGS.items():
        read = read.replace(tag, chr(mark))
    # Bold around italic is the same as italic around bold.
    meant, found = ([*map(sorted, _RUN_OF_MARKS.split(it))] for it in (shape, read))
    return meant == found


@cache
def _reader() -> Callable[[str], str]:
    # Imported here, so that a run without Markdown does not wait for it to load.
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "strikethrough"]).renderInline
