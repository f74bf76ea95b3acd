"""Makes one article of its pages, without what every page repeats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile

import turbohtml
from turbohtml import Element

from readcrawl.extraction.output.links import ID_PREFIX
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.model import Article

# In the middle of a page, a shorter line may well be said twice on purpose.
_SHORTEST_REPEAT = 100
# How far the text may run ahead of the markup, as it does for a formula.
_SLACK = 2000


@dataclass(frozen=True, slots=True, eq=False)
class _Part:
    """An element at the top of a page's content."""

    element: Element
    # Its letters and its pictures' addresses.
    key: str
    # The indexes of its paragraphs in the page's text. None if it must stay.
    paragraphs: range | None


class _Page:
    def __init__(self, article: Article) -> None:
        self.root = turbohtml.parse_fragment(article.content, positions=False)
        self._paragraphs = article.text_content.split("\n\n")
        self._dropped: set[int] = set()
        self.parts = self._aligned_parts()

    @property
    def text(self) -> str:
        kept = (one for at, one in enumerate(self._paragraphs) if at not in self._dropped)
        return "\n\n".join(kept)

    def drop(self, parts: set[_Part]) -> None:
        gone = {part for part in parts if part.paragraphs is not None}
        for part in gone:
            part.element.extract()
            self._dropped.update(part.paragraphs or ())
        self.parts = [part for part in self.parts if part not in gone]

    def _aligned_parts(self) -> list[_Part]:
        letters = list(map(_letters, self._paragraphs))
        offsets = list(accumulate(map(len, letters), initial=0))
        starting = {offset: index for index, offset in enumerate(offsets)}
        ending = {offset: index for index, offset in reversed(list(enumerate(offsets)))}
        whole, position, parts = "".join(letters), 0, []
        for element in self.root.children:
            if not isinstance(element, Element):
                continue
            own = _letters(element.text)
            start = whole.find(own, position, position + len(own) + _SLACK)
            position = position if start < 0 else start + len(own)
            pictures = [image.attr("src") or "" for image in element.select("img, source")]
            # A link may lead to an id.
            may_go = element.attr("id") is None and element.select_one("[id]") is None
            is_placed = may_go and start in starting and position in ending
            span = range(starting[start], ending[position]) if is_placed else None
            key = " ".join([own, *pictures]).strip()
            parts.append(_Part(element, key, span if key else None))
        return parts


def join_pages(articles: Sequence[Article]) -> Article:
    """The metadata is the first page's."""
    pages = list(map(_Page, articles))
    _drop_repeats(pages)
    _separate_ids(pages)
    content = sanitize("".join(page.root.inner_html for page in pages))
    first = articles[0]
    confidences = [one.confidence for one in articles if one.confidence is not None]
    return replace(
        first,
        content=content,
        text_content="\n\n".join(filter(None, (page.text for page in pages))),
        markdown=None if first.markdown is None else to_markdown(content),
        byline=next((one.byline for one in articles if one.byline), None),
        pages=len(articles),
        confidence=min(confidences, default=None),
    )


def _drop_repeats(pages: list[_Page]) -> None:
    """What opens every page stays on the first, and what closes every page on the last."""
    seen: set[str] = set()
    for page, following in zip(pages, [*pages[1:], None], strict=True):
        to_come = {part.key for part in following.parts} if following else set()
        page.drop(
            _run(page.parts, seen)
            | _run(page.parts[::-1], seen | to_come)
            | {
                part
                for part in page.parts
                if part.key in seen and part.element.tag == "p" and len(part.key) > _SHORTEST_REPEAT
            }
        )
        seen.update(part.key for part in page.parts)


def _run(parts: list[_Part], keys: set[str]) -> set[_Part]:
    return set(takewhile(lambda part: part.key in keys or not part.key, parts))


def _separate_ids(pages: list[_Page]) -> None:
    """Each page may count its footnotes from 1."""
    taken: set[str] = set()
    for number, page in enumerate(pages, 1):
        renamed: dict[str, str] = {}
        for element in page.root.select("[id]"):
            name = old = element.attr("id") or ""
            while name in taken:
                name = f"{ID_PREFIX}p{number}-{name.removeprefix(ID_PREFIX)}"
            taken.add(name)
            element.attrs["id"] = name
            renamed[f"#{old}"] = f"#{name}"
        for link in page.root.select('a[href^="#"]'):
            if target := renamed.get(link.attr("href") or ""):
                link.attrs["href"] = target


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
