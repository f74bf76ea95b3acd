"""The dates of entries, in ISO 8601 and no more precise than they are known."""

import re
from datetime import UTC, datetime, timedelta

from readcrawl.dates import NumericRule, read_moment
from readcrawl.model import Entry
from readcrawl.sources import values
from readcrawl.timestamps import parse_iso

_LONGEST = 64
_PERIOD = re.compile(r"(\d{4}(?:-\d\d){0,2})(?:(?<=-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d))?", re.A)


def iso_date(value: object) -> str | None:
    """A year, a month, a day or a time in UTC. None for what is no date from 1971 to 2199."""
    text = values.text(value).strip()
    if not text or len(text) > _LONGEST:
        return None
    try:
        date = period[1] if (period := _PERIOD.fullmatch(text)) else _day_or_time(text)
        return date if date and 1970 < _start(date).year < 2200 else None
    except (ValueError, ArithmeticError):
        return None


def earliest(entry: Entry) -> float:
    """When the entry's date begins, for sorting. 0 if it has none."""
    date = entry.published or entry.modified
    return _start(date).timestamp() if date else 0


def is_before(entry: Entry, moment: float) -> bool:
    """A date without a time covers its whole day, month or year. An undated entry may be new."""
    date = entry.published or entry.modified
    if date and _PERIOD.fullmatch(date):
        day = datetime(1970, 1, 1) + timedelta(seconds=min(max(moment, 0), 1e10))
        return date < day.isoformat()[: len(date)]
    return bool(date) and earliest(entry) < moment


def _start(date: str) -> datetime:
    return parse_iso(date if len(date) >= 10 else f"{date}-01-01"[:10])


def _day_or_time(text: str) -> str | None:
    try:
        moment, has_time = parse_iso(text), bool(re.search(r"\d[:T]\d", text))
    except ValueError:
        if not (found := read_moment(text, NumericRule())):
            return None
        moment, has_time = found
    return moment.astimezone(UTC).isoformat() if has_time else moment.date().isoformat()
