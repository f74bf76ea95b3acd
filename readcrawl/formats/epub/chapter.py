"""One article as a page of a book: where it is from, its text and its highlights."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from turbohtml import Element, Html
from turbohtml.build import E

from readcrawl.formats.caveats import origin_line
from readcrawl.formats.epub.content import as_xhtml, outward_link
from readcrawl.formats.epub.pictures import Pictures
from readcrawl.model import Article
from readcrawl.urls import host_of

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ENGLISH = {"lang": "en", "xml:lang": "en"}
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


def one_line(text: str | None) -> str:
    return " ".join(_legal(text or "").split())


def page(title: str, attributes: dict[str, str], *body: Element) -> bytes:
    style = E.link({"rel": "stylesheet", "type": "text/css", "href": "style.css"})
    attributes = {"xmlns": "http://www.w3.org/1999/xhtml", **attributes}
    html = E.html(attributes, E.head(E.title(title), style), E.body(*body))
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + html.encode(options=Html(xml=True))


def chapter_page(chapter: Chapter, pictures: Pictures) -> bytes:
    article, language = chapter.article, language_of(chapter.article)
    attributes = {"lang": language, "xml:lang": language} if language else {}
    if article.dir in ("ltr", "rtl"):
        attributes["dir"] = article.dir
    content = as_xhtml(_legal(article.content), _legal(article.url or ""), pictures)
    body = [E.header(*_header(article)), content]
    if chapter.highlights:
        body.append(section := E.section({"class": "highlights"}, E.h2(_ENGLISH, "Highlights")))
        for quote, note in chapter.highlights:
            section.append(E.blockquote(_legal(quote)))
            if note:
                section.append(E.p(_legal(note)))
    return page(title_of(article), attributes, *body)


def _header(article: Article) -> Iterator[Element]:
    yield E.h1(title_of(article))
    published = one_line(article.published_time)
    day = _DAY.match(published)
    facts = (one_line(article.byline), one_line(article.site_name), day[0] if day else published)
    if any(facts):
        yield E.p(" · ".join(dict.fromkeys(filter(None, facts))))
    if link := _link_of(article):
        yield E.p(E.a({"href": link}, host_of(link)))
    if origin := origin_line(article.copied_from, article.archived_at):
        yield E.p(_ENGLISH | {"dir": "ltr"}, _legal(origin))


def _link_of(article: Article) -> str | None:
    return outward_link(None, _legal(article.url or ""))


def _legal(text: str) -> str:
    return _NOT_XML.sub(lambda found: " " if found[0].isspace() else "", text)
