"""Many articles as one Markdown file, whose links to each other stay inside it."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import unquote

import turbohtml
from turbohtml import Element

from readcrawl.extraction.output.links import ID_PREFIX
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.markdown.tree import HEADINGS
from readcrawl.urls import mask_password


def as_manual(
    articles: Sequence[Mapping[str, Any]], page_at: Callable[[str], str], **lean: bool
) -> str:
    """It is written as one document, so that no two pages share a footnote's number or a slug."""
    pages = [turbohtml.parse_fragment(one["content"], positions=False) for one in articles]
    places = [_places(page, number) for number, page in enumerate(pages)]
    urls = [(one["url"], number) for number, one in enumerate(articles) if one["url"]]
    numbers = {page_at(url): number for url, number in reversed(urls)} | dict(urls)
    parts = []
    for number, (article, page) in enumerate(zip(articles, pages, strict=True)):
        for link in page.select("a[href]"):
            address, _, fragment = (href := link.attr("href") or "").partition("#")
            if not address:
                link.attrs["href"] = f"#{places[number].get(fragment, f'{fragment}~{number}')}"
            elif (other := numbers.get(address, numbers.get(page_at(href)))) is not None:
                place = places[other].get(ID_PREFIX + unquote(fragment), other)
                link.attrs["href"] = f"#{place}"
        parts += _head(article, number), page.inner_html
    return f"{to_markdown(''.join(parts), **lean)}\n" if parts else ""


def _places(page: Element, number: int) -> dict[str, str]:
    """Makes the page's ids its own. Returns the heading that stands for each heading or term."""
    places, heading = {}, str(number)
    for count, element in enumerate(page.select(f"{HEADINGS}, [id]")):
        if name := element.attr("id"):
            element.attrs["id"] = f"{name}~{number}"
        # Markdown has no heading in a table, and none without text.
        if element.matches(HEADINGS) and element.text.strip() and not element.closest("table"):
            heading = element.attrs["id"] = f"{number}.{count}"
        if name and element.closest(f"{HEADINGS}, dt"):
            places[name] = heading
    return places


def _head(article: Mapping[str, Any], number: int) -> str:
    source = escape(mask_password(article["url"] or article["inputUrl"] or ""))
    title = escape(article["title"] or "") or source
    if source.startswith(("http://", "https://")):
        source = f'<a href="{source}">{source}</a>'
    caveat = f" (partial: {article['partial']})" if article["partial"] else ""
    return f'<h1 id="{number}">{title}</h1><p>Source: {source}{caveat}</p>'
