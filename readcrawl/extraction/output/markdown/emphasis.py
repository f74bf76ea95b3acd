"""Bold, italic and struck text, in HTML only where Markdown's delimiters would not be read.

turbohtml turns all of a page's emphasis into HTML for the sake of one. So each is replaced by a
pair of marks, which are spelled once the characters on both sides of them are known.
"""

import re
import unicodedata
from dataclasses import dataclass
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
_MARK = re.compile(f"([{MARKS}])")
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
_MAX_PASSES = 4


@dataclass(slots=True, eq=False)
class _Span:
    kind: str
    outer: "_Span | None"
    is_html: bool = False
    # Whether another span opens with it, as in ***.
    shares_opening: bool = False


@dataclass(frozen=True, slots=True)
class _Mark:
    span: _Span
    opens: bool

    def __str__(self) -> str:
        if not self.span.is_html:
            return _DELIMITERS[self.span.kind]
        return f"<{self.span.kind}>" if self.opens else f"</{self.span.kind}>"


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
    for mark, kind in _KIND_OF_MARK.items():
        markdown = markdown.replace(mark, _DELIMITERS[kind])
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
        for node in element.children:
            previous.append(node.extract())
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
    pieces: list[str | _Mark] = []
    spans = []
    current: _Span | None = None
    for piece in filter(None, _MARK.split(line)):
        if piece not in _KIND_OF_MARK:
            pieces.append(piece)
        elif piece in _OPENING.values():
            spans.append(current := _Span(_KIND_OF_MARK[piece], current))
            pieces.append(_Mark(current, opens=True))
        elif current:
            pieces.append(_Mark(current, opens=False))
            current = current.outer
    # A tag changes what stands beside its neighbours, so they are checked again.
    for _ in range(_MAX_PASSES):
        if not (unreadable := _unreadable(pieces)):
            break
        for span in unreadable:
            span.is_html = True
    else:
        for span in spans:
            span.is_html = True
    return "".join(map(str, pieces))


def _unreadable(pieces: list[str | _Mark]) -> list[_Span]:
    """The spans whose delimiters CommonMark's flanking rules would not pair as they are meant."""
    groups = [list(group) for _, group in groupby(pieces, key=_delimiter_character)]
    found = []
    for index, group in enumerate(groups):
        if not _delimiter_character(group[0]):
            continue
        run = [piece for piece in group if isinstance(piece, _Mark)]
        before = str(groups[index - 1][-1])[-1] if index else " "
        after = str(groups[index + 1][0])[0] if index + 1 < len(groups) else " "
        can_open, can_close = _flanks(after, before), _flanks(before, after)
        is_mixed = len({mark.opens for mark in run}) > 1
        is_plain = not is_mixed or (not run[0].opens and len("".join(map(str, run))) == len("***"))
        for mark in run:
            if mark.opens:
                mark.span.shares_opening = len(run) > 1
                outer = [it for it in _outer_spans(mark.span) if it.shares_opening]
                closes_outer = can_close and len(run) == 1 and outer
                if not can_open or not is_plain or closes_outer:
                    found.append(mark.span)
            elif not can_close:
                found.append(mark.span)
    return found


def _outer_spans(span: _Span) -> list[_Span]:
    return [span.outer, *_outer_spans(span.outer)] if span.outer else []


def _delimiter_character(piece: str | _Mark) -> str:
    return "" if isinstance(piece, str) or piece.span.is_html else str(piece)[0]


def _flanks(inside: str, outside: str) -> bool:
    if inside.isspace():
        return False
    return not _is_punctuation(inside) or outside.isspace() or _is_punctuation(outside)


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"
