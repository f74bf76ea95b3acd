"""A page that shows what extraction kept and dropped, and why."""

from html import escape

from readcrawl.extraction.blocks.outline import Block, Box, Kind
from readcrawl.extraction.stages import Extraction

_SHOWN_LENGTH = 400
_SHOWN_BOXES = 3
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 72rem; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
td, th { border-top: 1px solid #ddd; padding: .3rem .5rem; text-align: left; vertical-align: top }
td { overflow-wrap: anywhere } td:nth-child(-n+2) { white-space: nowrap }
.kept { background: #e9f7ec } .dropped { color: #666 } code { font-size: 12px }
dt { float: left; width: 7rem; color: #666 } dd { margin-left: 7rem }
input:checked ~ table .dropped { display: none }
</style>"""


def explain(extraction: Extraction) -> str:
    """The page's own text is only ever shown as text, and nothing is loaded."""
    article, choice = extraction.article, extraction.choice
    if choice.scores is None:
        selector = "readability-lxml"
    else:
        selector = "the scorer" + (", with readability-lxml" if choice.asked_readability else "")
    facts = {
        "Address": article.url,
        "Byline": article.byline,
        "Published": article.published_time,
        "Chosen by": selector,
        "Kept": f"{sum(extraction.kept)} of {len(extraction.kept)} blocks,"
        f" {article.length:,} characters",
    }
    title = escape(article.title or "Untitled page")
    return "\n".join(
        [
            f"{_HEAD}<title>{title}</title><h1>{title}</h1><dl>",
            *(f"<dt>{name}<dd>{escape(value)}" for name, value in facts.items() if value),
            '</dl><input type="checkbox" id="only">',
            '<label for="only">Show only what was kept</label>',
            "<table><tr><th>Score<th>Decision<th>Text<th>Inside",
            *(_row(extraction, index) for index in range(len(extraction.kept))),
            "</table><p>Scripts, form controls and hidden text were removed before this choice.",
        ]
    )


def _row(extraction: Extraction, index: int) -> str:
    block, scores = extraction.outline.blocks[index], extraction.choice.scores
    kept, chosen = extraction.kept[index], extraction.choice.chosen[index]
    if kept:
        decision = "kept" if chosen else "kept with its neighbours"
    elif index in extraction.header:
        decision = "title, byline or date"
    else:
        decision = "dropped as furniture" if chosen else "dropped"
    score = f"{scores[index]:.2f}" if scores and block.kind is not Kind.MEDIA else ""
    text = (
        block.text[:_SHOWN_LENGTH] + "…" * (len(block.text) > _SHOWN_LENGTH)
        or "(picture, player or rule)"
    )
    return (
        f'<tr class="{"kept" if kept else "dropped"}"><td>{score}<td>{decision}'
        f'<td dir="auto">{escape(text)}<td><code>{escape(_place(block))}</code>'
    )


def _place(block: Block) -> str:
    names: list[str] = []
    box: Box | None = block.box
    while box and len(names) < _SHOWN_BOXES:
        names.append(".".join([box.tag, *box.names.split()[:2]])[:40])
        box = box.parent
    return " > ".join(reversed(names))
