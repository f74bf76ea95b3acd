"""Makes one article of its pages, without what every page repeats."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

import turbohtml
from turbohtml import Element

from readcrawl.extraction.output.links import ID_PREFIX, LATER_PAGE_ID
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.model import Article
from readcrawl.sameness import letters


def join_pages(articles: Sequence[Article]) -> Article:
    """The metadata is the first page's."""
    roots = [turbohtml.parse_fragment(one.content, positions=False) for one in articles]
    parts = [[one for one in root.children if isinstance(one, Element)] for root in roots]
    texts = [one.text_content.split("\n\n") for one in articles]
    # What opens every page stays on the first. Read backwards, what closes each stays on the last.
    for _ in ("forwards", "backwards"):
        _drop_openings(parts, texts)
        parts, texts = [one[::-1] for one in parts[::-1]], [one[::-1] for one in texts[::-1]]
    _separate_ids(roots)
    content = sanitize("".join(root.inner_html for root in roots))
    first = articles[0]
    confidences = [one.confidence for one in articles if one.confidence is not None]
    return replace(
        first,
        content=content,
        text_content="\n\n".join(paragraph for text in texts for paragraph in text if paragraph),
        markdown=None if first.markdown is None else to_markdown(content),
        byline=next((one.byline for one in articles if one.byline), None),
        pages=len(articles),
        confidence=min(confidences, default=None),
    )


def _drop_openings(parts: list[list[Element]], texts: list[list[str]]) -> None:
    """Takes what opens every page, exactly the same, from all but the first."""
    count = len(_common_start([[part.html for part in page] for page in parts]))
    # A list may be one element and several paragraphs, of which only the first is the same.
    gone = letters("".join(part.text for part in parts[0][:count]))
    lengths = accumulate(len(letters(one)) for one in _common_start(texts))
    repeated = sum(length <= len(gone) for length in lengths) if count else 0
    for page, text in zip(parts[1:], texts[1:], strict=True):
        for part in page[:count]:
            part.extract()
        del page[:count], text[:repeated]


def _common_start(pages: list[list[str]]) -> list[str]:
    places = zip(*pages, strict=False)
    return [place[0] for place in takewhile(lambda place: len(set(place)) == 1, places)]


def _separate_ids(pages: list[Element]) -> None:
    """Each page may count its footnotes from 1."""
    for number, page in enumerate(pages[1:], 2):
        renamed: dict[str, str] = {}
        for element in page.select("[id]"):
            old = element.attr("id") or ""
            element.attrs["id"] = name = f"{LATER_PAGE_ID}{number}-{old.removeprefix(ID_PREFIX)}"
            renamed[f"#{old}"] = f"#{name}"
        for link in page.select('a[href^="#"]'):
            if target := renamed.get(link.attr("href") or ""):
                link.attrs["href"] = target
