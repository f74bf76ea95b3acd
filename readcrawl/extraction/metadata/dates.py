"""The dates on a page, whose language says whether the day or the month comes first."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

from readcrawl import dates

_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_YEAR_FIRST_LANGUAGES = ("zh", "ja", "ko", "hu")
_DAY_FIRST_ENGLISH = {"en-US": False} | dict.fromkeys("en-GB en-AU en-NZ en-IE en-IN".split(), True)


def parse_date(value: str, lang: str | None) -> str | None:
    """The date in a value meant for machines, which may also be bare digits, in ISO 8601."""
    value = dates.normalized(value)
    if stamp := _TIMESTAMP.fullmatch(value):
        return datetime.fromtimestamp(int(stamp[1]), UTC).isoformat()
    return next((written.iso for written in find_dates(value, lang)), None)


def find_dates(text: str, lang: str | None) -> Iterator[dates.WrittenDate]:
    return dates.find_dates(text, _rule(lang or ""))


@lru_cache
def _rule(lang: str) -> dates.NumericRule:
    language = lang.partition("-")[0]
    if language in _YEAR_FIRST_LANGUAGES:
        return dates.NumericRule()
    day_first = _DAY_FIRST_ENGLISH.get(lang) if language in ("", "en") else True
    return dates.NumericRule(day_first, short_years=True)
