"""Which of a page's dates is its first publication."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from turbohtml import Element

from readcrawl.extraction.metadata.dates import find_dates, parse_date
from readcrawl.extraction.metadata.declarations import SOURCES, Declarations
from readcrawl.extraction.metadata.lines import Line, block_of, read_lines
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import class_and_id, short_text
from readcrawl.extraction.words import with_words

_MICRODATA = ("meta[itemprop~=datePublished]", "time[itemprop~=datePublished]")
_MARKUP = ("time", "abbr.published", "span[class*=date]", "p[class*=date]")
_MAX_WORDS = 17
_MAX_LABEL_LENGTH = 30
_MAX_MARKED_NODES = 40
_FULL_LENGTH = len("2021-03-04T05:06:07+00:00")
_DATED_PATH = re.compile(r"(?<=/)(?:19|20)\d\d[/-]\d\d?[/-]\d\d?(?=[/-]|$)")


def find_published(page: Declarations, surroundings: Surroundings, lang: str | None) -> str | None:
    if page.is_catalogue:
        return None
    shown, update = _shown(surroundings.lines(), surroundings, lang)
    microdata = map(_value_of, surroundings.select(*_MICRODATA))
    declared = _first(page.values(SOURCES["published"]), lang) or _first(microdata, lang)
    if declared:
        if len(declared) < _FULL_LENGTH:
            # Another declaration may add the time of day or the zone.
            others = (parse_date(value, lang) or "" for value in page.values(SOURCES["published"]))
            declared = max([declared, *(it for it in others if it.startswith(declared))])
        # Site generators often declare the latest build or import while showing the true date.
        # A day's difference is a matter of time zones.
        return shown if shown and _days_between(shown, declared) > 1 else declared
    marked = (
        line
        for element in surroundings.select(*_MARKUP)
        for line in read_lines(block_of(element).descendants, _MAX_MARKED_NODES)
    )
    return (
        shown
        or _first(_DATED_PATH.findall(page.path), None)
        or _first(page.values(SOURCES["vague_date"]), lang)
        or _shown(marked, surroundings, lang)[0]
        # With no other date, the one under the headline is when this text was published.
        or update
    )


def _first(values: Iterable[str], lang: str | None) -> str | None:
    return next(filter(None, (parse_date(value, lang) for value in values if value)), None)


def _value_of(element: Element) -> str:
    value = element.attr("datetime") or element.attr("content") or element.attr("title")
    return value or (short_text(element, 100) if element.tag == "time" else "")


def _days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end[:10]) - date.fromisoformat(start[:10])).days


def _shown(
    lines: Iterable[Line], surroundings: Surroundings, lang: str | None
) -> tuple[str | None, str | None]:
    """The first date of publication in these lines, and the first of an update before it."""
    update = None
    for line in lines:
        for label, iso, holder in _dates_in(line, lang):
            # A label may have a line of its own.
            if not label and not any(map(str.isdigit, line.before)):
                label = line.before
            label = label[-_MAX_LABEL_LENGTH:].lower()
            if _is_other_event(line, label) or surroundings.is_aside(holder):
                continue
            if not _is_update(label, holder):
                return iso, update
            update = update or iso
    return None, update


def _dates_in(line: Line, lang: str | None) -> Iterator[tuple[str, str, Element]]:
    """Each date, with the words before it and its element."""
    start = 0
    for written in find_dates(line.text, lang):
        holder = line.holders[line.locate(written.start)[0]]
        exact = _first([_value_of(holder.closest("time") or holder)], lang)
        iso = exact if exact and abs(_days_between(exact, written.iso)) <= 1 else written.iso
        yield line.text[start : written.start], iso, holder
        start = written.end
    if not start:
        # "3 hours ago" and "Dec 23" are dates only through their markup.
        for index, holder in enumerate(line.holders):
            if holder.tag in ("time", "abbr") and (exact := parse_date(_value_of(holder), lang)):
                yield " ".join(line.pieces[: index + 1]), exact, holder


def _is_other_event(line: Line, label: str) -> bool:
    """Whether the date is of something else, such as a member's joining or a story's event."""
    is_sentence = line.text.count(" ") > (4 if line.text.endswith(".") else _MAX_WORDS)
    if is_sentence and not with_words(r"<date.publication>|^\W*$").search(label):
        return True
    return bool(with_words("<date.other_event>").search(label))


def _is_update(label: str, element: Element) -> bool:
    names = f"{class_and_id(element)} {element.attr('itemprop', '')}".lower()
    # WordPress marks a post that was never edited "published updated".
    marks = label if "publish" in names else f"{label} {names}"
    return bool(with_words("<date.update>").search(marks))
