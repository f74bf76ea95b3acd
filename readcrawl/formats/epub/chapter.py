"""One article as a page of a book: where it is from, its text and its highlights."""

import re
from dataclasses import dataclass

from readcrawl.formats.caveats import origin_line
from readcrawl.formats.epub.content import add_content
from readcrawl.formats.epub.links import outward_link
from readcrawl.formats.epub.pictures import Pictures
from readcrawl.formats.epub.tree import Element, add, legal, one_line, page
from readcrawl.model import Article
from readcrawl.urls import host_of

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_LANGUAGE = re.compile("[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|[0-9]{3}))?(?![^-])", re.I | re.A)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Chapter:
    article: Article
    # Each highlight is a quote and its note.
    highlights: tuple[tuple[str, str | None], ...] = ()


def title_of(article: Article) -> str:
    return one_line(article.title) or _link_of(article) or "Untitled"


def language_of(article: Article) -> str | None:
    language = _LANGUAGE.match((article.lang or "").strip().replace("_", "-"))
    return language[0] if language else None


def build_page(chapter: Chapter, pictures: Pictures) -> Element:
    article = chapter.article
    html, body = page(title_of(article))
    if language := language_of(article):
        html.set("lang", language)
        html.set(_XML_LANG, language)
    if article.dir in ("ltr", "rtl"):
        html.set("dir", article.dir)
    _add_header(add(body, "header"), article)
    add_content(add(body, "div"), legal(article.content), article.url, pictures)
    if chapter.highlights:
        section = add(body, "section", attributes={"class": "highlights"})
        add(section, "h2", "Highlights", {"lang": "en", _XML_LANG: "en"})
        for quote, note in chapter.highlights:
            add(section, "blockquote", quote)
            if note:
                add(section, "p", note)
    return html


def _add_header(header: Element, article: Article) -> None:
    add(header, "h1", title_of(article))
    published = one_line(article.published_time)
    day = _DAY.match(published)
    facts = (one_line(article.byline), one_line(article.site_name), day[0] if day else published)
    if any(facts):
        add(header, "p", " · ".join(dict.fromkeys(filter(None, facts))))
    if link := _link_of(article):
        add(add(header, "p"), "a", host_of(link), {"href": link})
    if origin := origin_line(article.copied_from, article.archived_at):
        add(header, "p", origin, {"lang": "en", _XML_LANG: "en", "dir": "ltr"})


def _link_of(article: Article) -> str | None:
    return outward_link(None, article.url or "")
