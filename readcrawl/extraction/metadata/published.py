"""Which of a page's dates is its first publication."""

import re
from collections.abc import Iterator

from turbohtml import Element

from readcrawl.extraction.metadata.dates import find_dates, parse_date
from readcrawl.extraction.metadata.linked_data import Thing, text_of
from readcrawl.extraction.metadata.page import Page
from readcrawl.extraction.metadata.plain import short_text
from readcrawl.extraction.metadata.surroundings import Line, Surroundings, names_of

_PUBLICATION_META = (
    "article:published_time og:article:published_time og:published_time article:published"
    " citation_publication_date citation_date citation_online_date parsely-pub-date datepublished"
    " dc.date.issued dcterms.issued pubdate publishdate publish-date publish_date published_time"
    " publication_date published-date published_date published_at article.published"
    " sailthru.date cxenseparse:recs:publishtime originalpublicationdate"
).split()
_VAGUE_META = ("date", "dc.date", "dcterms.date", "dcterms.created", "dc.date.created", "created")
_MAX_MARKED = 12
_MAX_WORDS_BESIDE = 14
_UPDATE = re.compile(
    r"updat|modifi|edited|revis|reviewed|current as|aktualis|geändert|\bstand\b|mise? à jour"
    r"|a[ck]tualiz|atualiz|aggiorna|bijgewerkt|uppdater|обновл|оновл|güncel|更新|修改|수정",
    re.I,
)
_PUBLICATION = re.compile(
    r"publi[sceéz]|posted|created|written|veröffentl|erstellt|pubblic|opublik|опублик|发布|發布"
    r"|公開|投稿|입력",
    re.I,
)
_OTHER_EVENT = re.compile(
    r"join|since|regist|expir|until|deadline|\bends?\b|retrieved|accessed|born|deliver|effective",
    re.I,
)
_DATED_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)(?=[/-]|$)")


def find_published(page: Page, around: Surroundings, lang: str | None) -> str | None:
    return next((found for _, found in _candidates(page, around, lang) if found), None)


def _candidates(
    page: Page, around: Surroundings, lang: str | None
) -> Iterator[tuple[str, str | None]]:
    yield "ld", _linked_date(page.linked.works, lang)
    for name in _PUBLICATION_META:
        if value := page.meta(name):
            yield "meta", parse_date(value, lang)
    yield "micro", _marked_date(around, "[itemprop~=datePublished], time[pubdate]", lang)
    shown, updated = _shown_dates(around, lang)
    yield "shown", shown
    yield "page", _linked_date(page.linked.pages, lang)
    if in_path := _DATED_PATH.search(page.path):
        yield "url", parse_date("-".join(in_path.groups()), lang)
    yield "vague", parse_date(page.meta(*_VAGUE_META), lang)
    yield "marked", _marked_date(around, "time, .published, .entry-date, .post-date, .date", lang)
    yield "updated", updated


def _linked_date(things: list[Thing], lang: str | None) -> str | None:
    values = (text_of(thing, key) for key in ("datePublished", "dateCreated") for thing in things)
    return next(filter(None, (parse_date(value, lang) for value in values)), None)


def _marked_date(around: Surroundings, selector: str, lang: str | None) -> str | None:
    for element in around.document.select(selector)[:_MAX_MARKED]:
        if around.is_aside(element) or _UPDATE.search(names_of(element).replace("published", "")):
            continue
        if found := _element_date(element, lang):
            return found
    return None


def _element_date(element: Element, lang: str | None) -> str | None:
    for name in ("datetime", "content", "title"):
        if found := parse_date(element.attr(name) or "", lang):
            return found
    return parse_date(short_text(element, 100), lang)


def _shown_dates(around: Surroundings, lang: str | None) -> tuple[str | None, str | None]:
    updated = None
    for lines in (around.after[:8], around.before, around.after[8:]):
        previous = ""
        for line in lines:
            for label, found in _labelled_dates(line, lang):
                label = label or previous
                if around.is_aside(line.element) or _OTHER_EVENT.search(label):
                    continue
                if not _UPDATE.search(label):
                    return found, updated
                updated = updated or found
            previous = line.text if len(line.text) < 25 and lines is not around.before else ""
    return None, updated


def _labelled_dates(line: Line, lang: str | None) -> Iterator[tuple[str, str]]:
    if line.is_prose:
        return
    start = 0
    for written in find_dates(line.text, lang):
        if len(line.text.split()) <= _MAX_WORDS_BESIDE + 4:
            yield line.text[start : written.start][-40:], written.iso
        start = written.end
