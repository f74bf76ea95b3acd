"""The dates of entries, in ISO 8601 and no more precise than they are known."""

import re
from datetime import UTC, datetime, timedelta

from readcrawl.model import Entry
from readcrawl.sources import values
from readcrawl.timestamps import parse_iso

_LONGEST = 64
_PERIOD = re.compile(r"(\d{4}(?:-\d\d){0,2})(?:(?<=-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d))?", re.A)
_YEAR_OR_MONTH_NAME = re.compile(r"^\d{4}|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec", re.I)
# The weekday is often in the site's language. dateutil would read GMT+2 as two hours behind.
_MISLEADING = re.compile(r"^[^\W\d]+\.?,|(GMT|UTC?)(?=[+-]\d)")
# RFC 822's zones, and others whose names have one meaning. IST and BST have several.
_ZONES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "BRT",
    0: "UT WET",
    1: "CET MET MEZ WEST WAT",
    2: "CEST MEST MESZ EET SAST",
    3: "EEST MSK EAT",
    8: "HKT SGT AWST",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_OFFSETS = {
    name: int(hours * 3600) for hours, names in _ZONES_BY_HOURS.items() for name in names.split()
}


def iso_date(value: object) -> str | None:
    """A year, a month, a day or a time in UTC. None for what is no date from 1971 to 2199."""
    text = values.text(value).strip()
    if not text or len(text) > _LONGEST:
        return None
    try:
        date = period[1] if (period := _PERIOD.fullmatch(text)) else _day_or_time(text)
        return date if 1970 < _start(date).year < 2200 else None
    except (ValueError, ArithmeticError):
        return None


def earliest(entry: Entry) -> float:
    """For sorting. 0 for an entry without a date."""
    date = entry.published or entry.modified
    return _start(date).timestamp() if date else 0


def is_before(entry: Entry, moment: float) -> bool:
    """A date without a time covers its whole day, month or year. No date may well be new."""
    date = entry.published or entry.modified
    if date and _PERIOD.fullmatch(date):
        day = datetime(1970, 1, 1) + timedelta(seconds=min(max(moment, 0), 1e10))
        return date < day.isoformat()[: len(date)]
    return bool(date) and earliest(entry) < moment


def _start(date: str) -> datetime:
    return parse_iso(date if len(date) >= 10 else f"{date}-01-01"[:10])


def _day_or_time(text: str) -> str:
    try:
        moment, is_known = parse_iso(text), True
    except ValueError:
        moment, is_known = _from_free_form(text)
    has_time = is_known and bool(re.search(r"\d[:T]\d", text))
    return moment.astimezone(UTC).isoformat() if has_time else moment.date().isoformat()


def _from_free_form(text: str) -> tuple[datetime, bool]:
    """The time, and whether its zone is known. If not, only the day is."""
    from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

    text, unknown = _MISLEADING.sub(" ", text), []
    if not _YEAR_OR_MONTH_NAME.search(text):
        raise ValueError("it may start with the day or the month")

    def offset(name: str | None, seconds: int | None) -> int:
        if seconds is None and name and name not in _OFFSETS:
            unknown.append(name)
        return _OFFSETS.get(name or "", 0) if seconds is None else seconds

    # dateutil takes what is missing from the default, so two defaults show it.
    one, other = (
        parser.parse(text, default=datetime(*day, tzinfo=UTC), tzinfos=offset)
        for day in ((1904, 1, 1), (1908, 3, 3))
    )
    if one != other:
        raise ValueError("a part of the date is missing")
    return one, not unknown
