"""Passages written as HTML."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from readcrawl.extraction.pdf.hyphens import Hyphens
from readcrawl.extraction.pdf.layout import Cell, Kind, Line, Passage, Span, Table, grouped
from readcrawl.extraction.pdf.listings import listing_text
from readcrawl.extraction.pdf.passages import BULLET, NUMBER

_DEEPEST_LIST = 6


def to_html(passages: list[Passage], hyphens: Hyphens) -> str:
    # The title is the first level, and may have been the only bookmark at the top.
    top = min((one.level for one in passages if one.kind is Kind.HEADING), default=1)
    html: list[str] = []
    for is_list, group in groupby(passages, lambda one: _list_tag(one) is not None):
        if is_list:
            html += _lists(list(group), hyphens)
        else:
            html += (_block(passage, hyphens, top) for passage in group)
    return "\n".join(html)


def _block(passage: Passage, hyphens: Hyphens, top: int) -> str:
    if passage.kind is Kind.HEADING:
        tag = f"h{min(passage.level - top + 2, 6)}"
        return f"<{tag}>{_inline(passage, hyphens)}</{tag}>"
    if passage.kind is Kind.CODE:
        return f"<pre><code>{escape(listing_text(passage.lines))}</code></pre>"
    if table := passage.lines[0].table:
        return _table(table, hyphens)
    if passage.kind is Kind.CAPTION:
        return f"<figure><figcaption>{_inline(passage, hyphens)}</figcaption></figure>"
    return f"<p>{_inline(passage, hyphens)}</p>"


def _list_tag(passage: Passage) -> str | None:
    """Labels such as [1] and (a) stay in the text, which refers to them."""
    if passage.kind is not Kind.ITEM:
        return None
    number = NUMBER.match(passage.lines[0].text)
    return "ul" if not number else "ol" if number[1] else None


def _lists(items: list[Passage], hyphens: Hyphens) -> Iterator[str]:
    # The open lists: each one's tag, its indent and the number that would come next.
    opened: list[tuple[str | None, float, int]] = []
    for item in items:
        line, tag = item.lines[0], _list_tag(item)
        marker = NUMBER.match(line.text) or BULLET.match(line.text)
        assert marker
        number = int(marker[1]) if tag == "ol" else 0
        while len(opened) > 1 and line.left < opened[-1][1] - line.size / 2:
            yield f"</li></{opened.pop()[0]}>"
        shift = (line.left - opened[-1][1]) / line.size if opened else 0
        is_next = bool(opened) and (opened[-1][0], opened[-1][2]) == (tag, number)
        is_inner = 0.8 < shift < 6 and len(opened) < _DEEPEST_LIST and not (number and is_next)
        if opened and not is_inner:
            yield "</li>" if is_next else f"</li></{opened[-1][0]}>"
            opened.pop()
        if is_inner or not is_next:
            yield f'<ol start="{number}">' if tag == "ol" and number != 1 else f"<{tag}>"
        opened.append((tag, line.left, number + (tag == "ol")))
        yield f"<li>{_inline(item, hyphens, skip=marker.end())}"
    yield from (f"</li></{tag}>" for tag, _, _ in reversed(opened))


def _inline(passage: Passage, hyphens: Hyphens, skip: int = 0) -> str:
    pieces: list[tuple[tuple[str, ...], str]] = []
    for line, below in zip(passage.lines, [*passage.lines[1:], None], strict=True):
        cut, joint = hyphens.joint(line.text, below.text) if below else (0, "")
        left = len(line.text) - cut
        for span in line.spans:
            pieces.append((_tags(span, passage), span.text[: max(left, 0)][skip:]))
            left, skip = left - len(span.text), max(skip - len(span.text), 0)
        pieces.append((pieces[-1][0], joint))
    return "".join(
        _wrapped(tags, "".join(text for _, text in group))
        for tags, group in groupby((one for one in pieces if one[1]), lambda piece: piece[0])
    )


def _tags(span: Span, passage: Passage) -> tuple[str, ...]:
    """Only what differs from the passage as a whole is emphasis."""
    font, usual = span.style.font, passage.style.font
    if span.script:
        return (span.script,)
    if font == usual or passage.kind is Kind.HEADING or not any(map(str.isalnum, span.text)):
        return ()
    if font.is_fixed and not usual.is_fixed:
        return ("code",)
    return ("strong",) * (font.is_bold > usual.is_bold) + ("em",) * (
        font.is_italic > usual.is_italic
    )


def _wrapped(tags: tuple[str, ...], text: str) -> str:
    html = escape(text.strip().replace("\xad", ""))
    for tag in tags if html else ():
        html = f"<{tag}>{html}</{tag}>"
    return " " * text[0].isspace() + html + " " * text[-1].isspace()


def _table(table: Table, hyphens: Hyphens) -> str:
    has_header = table.has_header
    rows = [
        "".join(_cell(cell, hyphens, in_header=has_header and not index) for cell in row)
        for index, row in enumerate(table.rows)
    ]
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _cell(cell: Cell, hyphens: Hyphens, *, in_header: bool) -> str:
    paragraphs = grouped(cell.lines, _is_same_paragraph)
    html = "<br>".join(_inline(Passage(lines), hyphens) for lines in paragraphs)
    tag = "th" if in_header or cell.is_header else "td"
    spans = (("colspan", cell.columns), ("rowspan", cell.rows))
    attributes = "".join(f' {name}="{count}"' for name, count in spans if count > 1)
    return f"<{tag}{attributes}>{html}</{tag}>"


def _is_same_paragraph(above: Line, line: Line) -> bool:
    return line.baseline - above.baseline <= 1.8 * line.size and not BULLET.match(line.text)
