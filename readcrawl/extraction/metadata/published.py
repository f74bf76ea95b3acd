"""Which of a page's dates is its first publication."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from turbohtml import Element

from readcrawl.extraction.metadata.dates import find_dates, parse_date
from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.lines import Line
from readcrawl.extraction.metadata.linked_data import Thing, first_text, text_of
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import class_and_id, short_text

_PUBLICATION_META = (
    *("article:published_time", "og:article:published_time", "og:published_time"),
    *("article:published", "article.published", "citation_publication_date", "citation_date"),
    *("citation_online_date", "parsely-pub-date", "sailthru.date", "dc.date.issued"),
    *("dcterms.issued", "datepublished", "pubdate", "publishdate", "publish-date", "publish_date"),
    *("published_time", "publication_date", "published-date", "published_date", "published_at"),
)
_VAGUE_META = ("date", "dc.date", "dcterms.date", "dcterms.created", "dc.date.created", "created")
_MICRODATA = ("[itemprop~=datePublished]", "time[pubdate]")
_DATE_MARKUP = ("time", "[class*=date i]", "abbr.published", "span.published")
_MAX_WORDS_BESIDE = 14
_MAX_LABEL_LENGTH = 30
_EVERGREEN_DAYS = 365
_UPDATE = re.compile(
    r"updat|modifi|edited|revis|reviewed|current as|aktualis|geändert|\bstand\b|mise? à jour"
    r"|a[ck]tualiz|atualiz|aggiorna|bijgewerkt|uppdater|обновл|оновл|güncel|更新|修改|수정"
)
_PUBLICATION = re.compile(
    r"publi|pubbli|post|writt|\b(?:by|von|par|por)\b|veröffentl|geschrieb|erstellt|опублик|^\W*$"
)
_OTHER_EVENT = re.compile(
    r"join|since|regist|expir|until|deadline|\b(?:ends?|starts?|due|born|today|event)\b|retrieved"
    r"|accessed|deliver|effective|founded|\bseit\b|depuis"
)
_DATED_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)(?=[/-]|$)")


@dataclass(frozen=True, slots=True)
class _ShownDate:
    iso: str
    is_update: bool
    words_beside: int = 0


def find_published(
    declarations: Declarations, surroundings: Surroundings, lang: str | None, has_byline: bool
) -> str | None:
    if declarations.is_catalogue:
        return None
    if declared := _declared(declarations, surroundings, lang):
        return _shown_earlier(declared, surroundings, lang) or declared
    update = None
    for shown in _near_headline(surroundings, lang):
        if not shown.is_update:
            return shown.iso
        update = update or shown.iso
    in_markup = _in_markup(surroundings, lang, has_byline or declarations.is_article)
    return (
        _path_date(declarations)
        or _page_date(declarations, lang, has_byline)
        or parse_date(declarations.meta(*_VAGUE_META), lang)
        or next((shown.iso for shown in in_markup if not shown.is_update), None)
        # With no other date, the one under the headline is when this text was published.
        or update
    )


def _path_date(declarations: Declarations) -> str | None:
    match = _DATED_PATH.search(declarations.path)
    return parse_date("-".join(match.groups()), None) if match else None


def _declared(
    declarations: Declarations, surroundings: Surroundings, lang: str | None
) -> str | None:
    values = (declarations.meta(name) for name in _PUBLICATION_META)
    in_meta = next(filter(None, (parse_date(value, lang) for value in values if value)), None)
    linked = _linked_date(declarations.linked.works, lang)
    if linked and in_meta and in_meta.startswith(linked):
        return in_meta
    in_markup = (_element_date(element, lang) for element in surroundings.select(*_MICRODATA))
    return linked or in_meta or next(filter(None, in_markup), None)


def _shown_earlier(declared: str, surroundings: Surroundings, lang: str | None) -> str | None:
    """Site generators often declare the latest build or import while showing the true date."""
    for shown in _near_headline(surroundings, lang, close_only=True):
        if not shown.is_update:
            # A day's difference is a matter of time zones.
            earlier = _days_between(shown.iso, declared) > 1 and shown.words_beside <= 6
            return shown.iso if earlier else None
    return None


def _page_date(declarations: Declarations, lang: str | None, has_byline: bool) -> str | None:
    """The JSON-LD date of the page, unless it has no byline and was edited for over a year."""
    created = _linked_date(declarations.linked.pages, lang)
    modified = parse_date(first_text(declarations.linked.pages, "dateModified"), lang)
    is_evergreen = created and modified and _days_between(created, modified) > _EVERGREEN_DAYS
    return None if is_evergreen and not has_byline else created


def _days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end[:10]) - date.fromisoformat(start[:10])).days


def _linked_date(things: list[Thing], lang: str | None) -> str | None:
    values = (text_of(thing, key) for key in ("datePublished", "dateCreated") for thing in things)
    return next(filter(None, (parse_date(value, lang) for value in values if value)), None)


def _element_date(element: Element, lang: str | None) -> str | None:
    return _attribute_date(element, lang) or parse_date(short_text(element, 100), lang)


def _attribute_date(element: Element, lang: str | None) -> str | None:
    value = element.attr("datetime") or element.attr("content") or element.attr("title")
    return parse_date(value, lang) if value else None


def _near_headline(
    surroundings: Surroundings, lang: str | None, close_only: bool = False
) -> Iterator[_ShownDate]:
    for run, index in surroundings.lines(close_only=close_only):
        for label, iso, holder, words_beside in _dates_in(run[index], lang):
            if not label and index and len(run[index - 1].text) < _MAX_LABEL_LENGTH:
                label = "" if re.search(r"\d", run[index - 1].text) else run[index - 1].text
            label = label.lower()
            if words_beside > _MAX_WORDS_BESIDE or _OTHER_EVENT.search(label):
                continue
            is_sentence = words_beside > 2 and run[index].text.endswith(".")
            if is_sentence and not (_PUBLICATION.search(label) or _UPDATE.search(label)):
                continue
            if not surroundings.is_aside(holder):
                yield _ShownDate(iso, _is_update(label, holder), words_beside)


def _dates_in(line: Line, lang: str | None) -> Iterator[tuple[str, str, Element, int]]:
    """Each date, with the words before it, its element and how many other words the line has."""
    start = 0
    for written in find_dates(line.text, lang):
        holder = line.holders[line.locate(written.start)[0]]
        exact = _attribute_date(holder.closest("time") or holder, lang)
        iso = exact if exact and abs(_days_between(exact, written.iso)) <= 1 else written.iso
        others = f"{line.text[: written.start]} {line.text[written.end :]}".split()
        label = line.text[start : written.start][-_MAX_LABEL_LENGTH:]
        yield label, iso, holder, sum(word[0].isalpha() for word in others)
        start = written.end
    if not start:
        # "3 hours ago" and "Dec 23" are dates only through their markup.
        for index, holder in enumerate(line.holders):
            value = holder.attr("datetime") or holder.attr("title") or ""
            if len(value) < 45 and (exact := value and parse_date(value, lang)):
                yield " ".join(line.pieces[: index + 1])[-_MAX_LABEL_LENGTH * 2 :], exact, holder, 0


def _in_markup(
    surroundings: Surroundings, lang: str | None, is_article: bool
) -> Iterator[_ShownDate]:
    for element in surroundings.select(*_DATE_MARKUP if is_article else ["time"]):
        text = short_text(element, 100)
        found = _attribute_date(element, lang) or parse_date(text, lang)
        if not found or element.closest("body > footer, body > header, aside"):
            continue
        context = short_text(element.parent, 100) if isinstance(element.parent, Element) else ""
        label = (context.partition(text)[0] if text else "")[-_MAX_LABEL_LENGTH:]
        label = (label + re.split(r"\d", text)[0]).lower()
        if not _OTHER_EVENT.search(f"{label} {class_and_id(element)}"):
            yield _ShownDate(found, _is_update(label, element))


def _is_update(label: str, element: Element) -> bool:
    names = f"{class_and_id(element)} {element.attr('itemprop') or ''}".lower()
    # WordPress marks a post that was never edited "published updated".
    return bool(_UPDATE.search(label) or ("publish" not in names and _UPDATE.search(names)))
