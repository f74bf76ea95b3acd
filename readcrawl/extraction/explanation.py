"""A page that shows what extraction kept and dropped, and why."""

from collections.abc import Iterator
from html import escape

from readcrawl.extraction.blocks.outline import Kind
from readcrawl.extraction.job import KEEP_MISSED
from readcrawl.extraction.selection.site_rules import blocks_touching
from readcrawl.extraction.stages import Extraction

_SHOWN_LENGTH = 400
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 72rem; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
td, th { border-top: 1px solid #ddd; padding: .3rem .5rem; text-align: left; vertical-align: top }
td { overflow-wrap: anywhere } td:nth-child(-n+2) { white-space: nowrap }
td:last-child { width: 33% }
.kept { background: #e9f7ec } .dropped, small { color: #666 }
code { font-size: 12px; user-select: all }
dt { float: left; width: 7rem; color: #666 } dd { margin-left: 7rem }
input:checked ~ table .dropped { display: none }
</style>"""


def explain(extraction: Extraction) -> str:
    """The page's own text is only ever shown as text, and nothing is loaded."""
    article, matches, kept = extraction.article, extraction.matches, extraction.selection.kept
    facts = {
        "Address": article.url,
        "Byline": article.byline,
        "Published": article.published_time,
        "Kind": f"{extraction.verdict.kind}: {extraction.verdict.reason}",
        "Chosen by": _chooser(extraction),
        "Kept": f"{sum(kept)} of {len(kept)} blocks, {article.length:,} characters",
    }
    title = escape(article.title or "Untitled page")
    dropped = matches.dropped_blocks(extraction.outline) if matches else set()
    rows = (
        _row(extraction, index, boxes, is_dropped=index in dropped)
        for index, boxes in enumerate(_boxes(extraction))
    )
    return "\n".join(
        [
            f"{_HEAD}<title>{title}</title><h1>{title}</h1><dl>",
            *(f"<dt>{name}<dd>{escape(value)}" for name, value in facts.items() if value),
            *_rules(extraction),
            '</dl><input type="checkbox" id="only">',
            '<label for="only">Show only what was kept</label>',
            "<table><tr><th>Score<th>Decision<th>Text<th>Selectors of the boxes that start here",
            *rows,
            "</table><p>Scripts, form controls and hidden text were removed before this choice.",
        ]
    )


def _is_ruled(extraction: Extraction) -> bool:
    return bool(extraction.matches and extraction.matches.kept)


def _chooser(extraction: Extraction) -> str:
    if _is_ruled(extraction):
        return "the site's keep rule"
    if extraction.selection.scores is None:
        return "readability-lxml"
    return "the scorer" + ", with readability-lxml" * extraction.selection.asked_readability


def _rules(extraction: Extraction) -> Iterator[str]:
    if (matches := extraction.matches) is None:
        return
    for key, rules in (("keep", matches.keep), ("drop", matches.drop)):
        for selector, found in rules.items():
            effect = f"matched {_counted(len(found), 'element')}" if found else "matched nothing"
            if blocks := len(blocks_touching(extraction.outline, found)):
                effect += f", over {_counted(blocks, 'block')}"
            yield f"<dt>Rule: {key}<dd><code>{escape(selector)}</code> {effect}"
    if matches.has_missed:
        yield f"<dt>Note<dd>{KEEP_MISSED}"


def _row(extraction: Extraction, index: int, boxes: list[str], *, is_dropped: bool) -> str:
    block, scores = extraction.outline.blocks[index], extraction.selection.scores
    state = "kept" if extraction.selection.kept[index] else "dropped"
    decision = "dropped by a rule" if is_dropped else _decision(extraction, index)
    score = f"{scores[index]:.2f}" if scores and block.kind is not Kind.MEDIA else ""
    text = (
        block.text[:_SHOWN_LENGTH] + "…" * (len(block.text) > _SHOWN_LENGTH)
        or "(picture, player or rule)"
    )
    return (
        f'<tr class="{state}"><td>{score}<td>{decision}'
        f'<td dir="auto">{escape(text)}<td>{"<br>".join(boxes)}'
    )


def _decision(extraction: Extraction, index: int) -> str:
    kept, chosen = extraction.selection.kept[index], extraction.selection.chosen[index]
    if index in extraction.selection.titles and not kept:
        return "title"
    if _is_ruled(extraction):
        return "kept by a rule" if kept else "not kept by a rule"
    if kept:
        return "kept" if chosen else "kept with its neighbours"
    return "dropped with its neighbours" if chosen else "dropped"


def _boxes(extraction: Extraction) -> list[list[str]]:
    """For each block, the boxes that start with it, outermost first."""
    lines: list[list[str]] = [[] for _ in extraction.outline.blocks]
    for box in reversed(extraction.outline.boxes):
        if extraction.naming and (selector := extraction.naming.selector(box.element)):
            size = box.end - box.start
            count = f" <small>{size} blocks</small>" if size > 1 else ""
            lines[box.start].append(f"<code>{escape(selector)}</code>{count}")
    return lines


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
