"""Which of a page's dates is its first publication."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from turbohtml import Element

from readcrawl.extraction.metadata.dates import find_dates, parse_date
from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.lines import CODE, Line
from readcrawl.extraction.metadata.linked_data import text_of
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
_LINKED = ("datePublished", "dateCreated")
_MICRODATA = ("meta[itemprop~=datePublished]", "time[itemprop~=datePublished]")
_MAX_WORDS = 17
_MAX_LABEL_LENGTH = 30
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


def find_published(
    declarations: Declarations, surroundings: Surroundings, lang: str | None
) -> str | None:
    if declarations.is_catalogue:
        return None
    update = shown = None
    for iso, is_update in _near_headline(surroundings, lang):
        if not is_update:
            shown = iso
            break
        update = update or iso
    if declared := _declared(declarations, surroundings, lang):
        # Site generators often declare the latest build or import while showing the true date.
        # A day's difference is a matter of time zones.
        return shown if shown and _days_between(shown, declared) > 1 else declared
    return (
        shown
        or _path_date(declarations)
        or parse_date(declarations.meta(*_VAGUE_META), lang)
        or _marked_date(surroundings, lang)
        # With no other date, the one under the headline is when this text was published.
        or update
    )


def _path_date(declarations: Declarations) -> str | None:
    match = _DATED_PATH.search(declarations.path)
    return parse_date("-".join(match.groups()), None) if match else None


def _declared(
    declarations: Declarations, surroundings: Surroundings, lang: str | None
) -> str | None:
    works = declarations.linked.works
    linked = _first_date((text_of(work, key) for key in _LINKED for work in works), lang)
    in_meta = _first_date(map(declarations.meta, _PUBLICATION_META), lang)
    # The meta tag may add the time of day.
    if in_meta and in_meta.startswith(linked or ""):
        return in_meta
    return linked or _first_date(map(_value_of, surroundings.select(*_MICRODATA)), lang)


def _first_date(values: Iterable[str], lang: str | None) -> str | None:
    return next(filter(None, (parse_date(value, lang) for value in values if value)), None)


def _value_of(element: Element) -> str:
    return _attribute_of(element) or short_text(element, 100)


def _attribute_of(element: Element) -> str:
    return element.attr("datetime") or element.attr("content") or element.attr("title") or ""


def _days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end[:10]) - date.fromisoformat(start[:10])).days


def _near_headline(surroundings: Surroundings, lang: str | None) -> Iterator[tuple[str, bool]]:
    """Each date that is shown there, and whether it is that of an update."""
    for run, index in surroundings.lines():
        for label, iso, holder in _dates_in(run[index], lang):
            # A label may have a line of its own.
            if not label and index and not re.search(r"\d", run[index - 1].text):
                label = run[index - 1].text[-_MAX_LABEL_LENGTH:]
            label = label.lower()
            if _OTHER_EVENT.search(label) or _is_sentence(run[index], label):
                continue
            if not (holder.closest(CODE) or surroundings.is_aside(holder)):
                yield iso, _is_update(label, holder)


def _is_sentence(line: Line, label: str) -> bool:
    """Whether the date is part of the story, as in "The ferry sank on 4 March 2021."."""
    is_long = line.text.count(" ") > (4 if line.text.endswith(".") else _MAX_WORDS)
    return is_long and not _PUBLICATION.search(label)


def _dates_in(line: Line, lang: str | None) -> Iterator[tuple[str, str, Element]]:
    """Each date, with the words before it and its element."""
    start = 0
    for written in find_dates(line.text, lang):
        holder = line.holders[line.locate(written.start)[0]]
        exact = parse_date(_attribute_of(holder.closest("time") or holder), lang)
        iso = exact if exact and abs(_days_between(exact, written.iso)) <= 1 else written.iso
        yield line.text[start : written.start][-_MAX_LABEL_LENGTH:], iso, holder
        start = written.end
    if not start:
        # "3 hours ago" and "Dec 23" are dates only through their markup.
        for index, holder in enumerate(line.holders):
            if (value := holder.attr("datetime")) and (exact := parse_date(value, lang)):
                yield " ".join(line.pieces[: index + 1])[-_MAX_LABEL_LENGTH * 2 :], exact, holder


def _marked_date(surroundings: Surroundings, lang: str | None) -> str | None:
    """A date further from the headline, which only its markup points out."""
    for element in surroundings.select("time", "abbr.published"):
        found = parse_date(_value_of(element), lang)
        if found and isinstance(element.parent, Element):
            label = re.split(r"\d", short_text(element.parent, 100))[0].lower()
            if not (_OTHER_EVENT.search(label) or _is_update(label, element)):
                return found
    return None


def _is_update(label: str, element: Element) -> bool:
    names = f"{class_and_id(element)} {element.attr('itemprop') or ''}".lower()
    # WordPress marks a post that was never edited "published updated".
    return bool(_UPDATE.search(label) or ("publish" not in names and _UPDATE.search(names)))
