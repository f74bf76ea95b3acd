"""Dates as services write them and as spreadsheets write them again, in Unix seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from readcrawl.dates import NumericRule, read_moment
from readcrawl.model import UsageError
from readcrawl.sources import values
from readcrawl.timestamps import parse_iso

_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
_DAY = 86_400
# A spreadsheet counts days from 1899, and these are 1970 and 2200.
_SERIAL_DAYS = (25_569, 109_575)
_GROUPED = re.compile(r"\d{1,3}([,. '’\xa0\u202f]\d{3}){3,}([.,]0+)?")
_COMPACT = re.compile(r"(19|20)\d{6}")
_YEAR_LAST = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_MONTH_ALONE = re.compile(r"([^\W\d]+\.?)[ ,-]+(\d{4})|(\d{4})[-/](\d\d?)")
_LONGEST = 64


def unix_time(value: object, day_first: bool = False) -> float | None:
    """A date in Unix seconds, or None unless it is from 1970 to 2200. No zone means UTC."""
    if isinstance(value, str):
        value = value.strip().removeprefix("'")
        if not value or len(value) > _LONGEST:
            return None
        if grouped := _GROUPED.fullmatch(value):
            value = re.sub(r"\D", "", value.removesuffix(grouped[2] or ""))
    seconds = values.number(value)
    if isinstance(value, str) and (seconds is None or _COMPACT.fullmatch(value)):
        seconds = _from_text(value, day_first)
    elif seconds is not None:
        seconds = _from_number(seconds)
    return seconds if seconds is not None and 0 < seconds < _LATEST else None


def unix_times(
    cells: Sequence[tuple[int, str]], day_first: bool | None = None
) -> list[float | None]:
    """A column's dates. One such as 25/02/2024 sets the order for all, overriding `day_first`."""
    orders: set[bool] = set()
    doubtful = None
    for line, cell in cells:
        if parts := _YEAR_LAST.match(cell.removeprefix("'")):
            first, second = sorted((int(parts[1]), int(parts[3])))
            if 0 < first <= 12 < second <= 31:
                orders.add(int(parts[1]) > 12)
            elif 0 < first < second <= 12 and parts[2] != ".":
                doubtful = doubtful or (line, cell)
    if orders:
        day_first = orders.pop() if len(orders) == 1 else None
    if doubtful and day_first is None:
        raise UsageError(
            f"line {doubtful[0]}: the date {doubtful[1][:_LONGEST]!r} may start with the day or"
            " the month; write dates as 2024-12-31"
        )
    return [unix_time(cell, bool(day_first)) for _, cell in cells]


def _from_number(count: float) -> float:
    if _SERIAL_DAYS[0] < count < _SERIAL_DAYS[1]:
        return round((count - _SERIAL_DAYS[0]) * _DAY, 0)
    # A larger count is in milli-, micro- or nanoseconds.
    for _ in range(3):
        if count >= 1e11:
            count /= 1000
    return count


def _from_text(text: str, day_first: bool) -> float | None:
    with suppress(ValueError):
        return parse_iso(text).timestamp()
    if month := _MONTH_ALONE.fullmatch(text):
        text = month.expand(r"1 \1 \2" if month[1] else r"\3-\4-1")
    # A date with dots, such as 01.02.2024, starts with the day.
    is_dotted = bool((parts := _YEAR_LAST.match(text)) and parts[2] == ".")
    rule = NumericRule(day_first or is_dotted, short_years=True, like_versions=True)
    found = read_moment(text, rule)
    return found[0].timestamp() if found else None
