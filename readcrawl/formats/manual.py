"""Many articles as one Markdown file, whose links to each other stay inside it."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import unquote

import turbohtml
from turbohtml import Element, Text

from readcrawl.extraction.output.links import ID_PREFIX
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.markdown.headings import HAS_ANCHOR
from readcrawl.extraction.output.markdown.tree import HEADINGS
from readcrawl.urls import mask_password

# A noncharacter encloses a term's name until the text around it has been escaped.
_MARK = "\ufde8"
_MARKED = re.compile(f"{_MARK}([0-9.]+){_MARK}")


def as_manual(
    articles: Sequence[Mapping[str, Any]], page_at: Callable[[str], str], **lean: bool
) -> str:
    """Writes one document, so that no two pages share a footnote's number or a slug."""
    markdown = to_markdown(_joined(articles, page_at, lean.get("links", True)), **lean)
    return _MARKED.sub(r'<a id="\1"></a>', f"{markdown}\n" if markdown else "")


def _joined(
    articles: Sequence[Mapping[str, Any]], page_at: Callable[[str], str], has_links: bool
) -> str:
    contents = (one["content"].replace(_MARK, "") for one in articles)
    pages = [turbohtml.parse_fragment(one, positions=False) for one in contents]
    places = [_places(page, number) for number, page in enumerate(pages)]
    urls = [(one["url"], number) for number, one in enumerate(articles) if one["url"]]
    numbers = {page_at(url): number for url, number in reversed(urls)} | dict(urls)
    for number, page in enumerate(pages):
        for link in page.select("a[href]") if has_links else ():
            address, _, fragment = (href := link.attr("href") or "").partition("#")
            if not address:
                place, otherwise = places[number].get(fragment), f"{fragment}~{number}"
            elif (other := numbers.get(address, numbers.get(page_at(href)))) is not None:
                place, otherwise = places[other].get(ID_PREFIX + unquote(fragment)), str(other)
            else:
                continue
            link.attrs["href"] = f"#{otherwise if place is None else _named(place)}"
    heads = (_head(one, number).replace(_MARK, "") for number, one in enumerate(articles))
    return "".join(head + page.inner_html for head, page in zip(heads, pages, strict=True))


def _places(page: Element, number: int) -> dict[str, Element]:
    """Makes the page's ids its own. Returns its headings and terms, by their former ids."""
    # In Markdown, a table or a listing holds no headings or terms.
    targets = page.select(f":is({HEADINGS}, dt):not(:is(table, pre, code, kbd, samp) *)")
    places = {
        name: target
        for target in targets
        for element in (target, *target.select("[id]"))
        if (name := element.attr("id")) and target.text.strip()
    }
    for element in page.select("[id]"):
        element.attrs["id"] = f"{element.attr('id')}~{number}"
    for count, target in enumerate(targets):
        # No heading's slug has a dot.
        target.attrs["id"] = f"{number}.{count}"
    return places


def _named(place: Element) -> str | None:
    """A term gets an anchor once a link needs it. A renderer gives each heading its own."""
    if place.tag == "dt" and place.attr(HAS_ANCHOR) is None:
        place.attrs[HAS_ANCHOR] = ""
        place[0].insert_before(Text(f"{_MARK}{place.attr('id')}{_MARK}"))
    return place.attr("id")


def _head(article: Mapping[str, Any], number: int) -> str:
    source = escape(mask_password(article["url"] or article["inputUrl"] or ""))
    title = escape(article["title"] or "") or source
    if source.startswith(("http://", "https://")):
        source = f'<a href="{source}">{source}</a>'
    caveat = f" (partial: {article['partial']})" if article["partial"] else ""
    return f'<h1 id="{number}">{title}</h1><p>Source: {source}{caveat}</p>'
