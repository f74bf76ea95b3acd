"""Dates as people and machines write them, read into ISO 8601.

The patterns are our own because callers need a date's place in a line, its time and zone, and no
guess at 01/02/2024. dateutil knows only English months, dateparser is about 100 times as slow, and
turbohtml gives only the day.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from importlib.resources import files

# Line 1 has the names of January, and so on. `python -m scripts.month_names` writes the file.
_NAMES = files(__package__).joinpath("months.txt").read_text("utf-8").splitlines()
_MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}

_YEAR = r"(?:1[89]|20)\d\d"
_MONTH = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963]){1,11}"
_ORDINAL = r"(?:st|nd|rd|th|er|º|°)?"
_DATE = re.compile(
    rf"""(?<!\d)(?:
      (?P<y1>{_YEAR})(?:[-/]|\.\ ?|\ ?[年년]\ ?)(?P<m1>\d\d?)(?:[-/]|\.\ ?|\ ?[月월]\ ?)
        (?P<d1>\d\d?)(?:\ ?[日일])?
    | (?P<d2>\d\d?){_ORDINAL}\.?(?:\ de|\ of)?[\ /-]?(?P<m2>{_MONTH})\.?,?(?:\ del?)?[\ /-]?
        (?P<y2>{_YEAR}|['’]\d\d)
    | \b(?P<m3>{_MONTH})\.?[\ -]?(?P<d3>\d\d?){_ORDINAL}(?:\ ?,\ ?|\.?\ |-)(?P<y3>{_YEAR}|['’]\d\d)
    | (?P<y4>{_YEAR})\.?[\ -](?P<m4>{_MONTH})\.?[\ -](?P<d4>\d\d?)
    | (?<![\d.]\.)(?P<first>\d\d?)(?P<mark>[-/.])\ ?(?P<second>\d\d?)(?P=mark)\ ?
        (?P<year>{_YEAR}|\d\d(?![-/.]\d))
    | (?P<d5>\d\d?)\ tháng\ (?P<m5>\d\d?)(?:,|\ năm)?\ (?P<y5>{_YEAR})
    )(?!\d)""",
    re.X | re.I,
)
_TIME = re.compile(
    r"""(?:T|,?\ ?(?:at|um|à|a\ las|às|alle|om|в|[-–|@·])?\ ?)
    (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?
    (?:\ ?(?P<half>[ap])\.?m\b\.?)?
    (?:\ ?(?:GMT|UTC)?(?P<sign>[+-])(?P<hours>[01]\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:])
      |\ ?(?P<zone>[A-Z]{1,4})\b)?""",
    re.X | re.I | re.ASCII,
)
# Only abbreviations with one meaning: CST, IST and BST each have several.
_ZONES = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT"), "+00:00"),
    **{"EST": "-05:00", "EDT": "-04:00", "PST": "-08:00", "PDT": "-07:00"},
    **{"CET": "+01:00", "CEST": "+02:00", "JST": "+09:00"},
}
_TWO_DIGITS = re.compile(r"\d\d")
_LONGEST_START = 30
_COMPACT = re.compile(rf"({_YEAR})(\d\d)(\d\d)(?:T?\d{{4,6}}Z?)?")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_CLOCK_BEFORE_YEAR = re.compile(rf"( \d\d:\d\d:\d\d(?: [A-Z]{{3,4}})?)( {_YEAR})$")
# What software writes when it has no date.
_PLACEHOLDERS = (date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1899, 12, 30))
_YEAR_FIRST_LANGUAGES = ("zh", "ja", "ko", "hu")
_DAY_FIRST_ENGLISH = ("en-GB", "en-AU", "en-NZ", "en-IE", "en-IN")


@dataclass(frozen=True, slots=True)
class WrittenDate:
    iso: str
    start: int
    end: int


def parse_date(value: str, lang: str | None) -> str | None:
    """The date in a value meant for machines, which may also be bare digits."""
    value = value[:100].strip()
    if stamp := _TIMESTAMP.fullmatch(value):
        return datetime.fromtimestamp(int(stamp[1]), UTC).isoformat()
    if compact := _COMPACT.fullmatch(value):
        value = "-".join(compact.groups())
    value = _CLOCK_BEFORE_YEAR.sub(r"\2\1", value)
    return next((written.iso for written in find_dates(value, lang)), None)


def find_dates(text: str, lang: str | None) -> Iterator[WrittenDate]:
    """Each complete, unambiguous date in `text`, whose whitespace must be collapsed."""
    digits = _TWO_DIGITS.search(text)
    # Every date has two digits in a row, and no more than a day and a month before them.
    position = max(0, digits.start() - _LONGEST_START) if digits else len(text)
    while match := _DATE.search(text, position):
        day = _day(match, lang)
        if day is None:
            position = match.start() + 1
            continue
        time = _TIME.match(text, match.end())
        clock = _clock(time) if time else ""
        position = time.end() if time and clock else match.end()
        yield WrittenDate(day.isoformat() + clock, match.start(), position)


def _day(match: re.Match[str], lang: str | None) -> date | None:
    if match["mark"]:
        parts = _numeric_parts(match, lang)
        if parts is None:
            return None
        year, month, day = parts
    else:
        form = next(number for number in "12345" if match[f"y{number}"])
        year, name, day = match[f"y{form}"], match[f"m{form}"], int(match[f"d{form}"])
        month = int(name) if name.isdecimal() else _MONTHS.get(name.lower(), 0)
    number = int(year.lstrip("'’"))
    if number < 100:
        number += 1900 if number >= 70 else 2000
    try:
        found = date(number, month, day)
    except ValueError:
        return None
    return None if found in _PLACEHOLDERS else found


def _numeric_parts(match: re.Match[str], lang: str | None) -> tuple[str, int, int] | None:
    first, second, year = int(match["first"]), int(match["second"]), match["year"]
    language = (lang or "").partition("-")[0]
    dotted = match["mark"] == "."
    if len(year) == 2:
        # 3.11.15 is more often a version than a date.
        padded = len(match["first"]) == len(match["second"]) == 2
        if language in _YEAR_FIRST_LANGUAGES or (dotted and not padded):
            return None
    if first > 12 or first == second:
        return year, second, first
    if second > 12 or lang == "en-US":
        return year, first, second
    if lang in _DAY_FIRST_ENGLISH or language not in ("", "en", *_YEAR_FIRST_LANGUAGES):
        return year, second, first
    return None


def _clock(time: re.Match[str]) -> str:
    hour, minute, second = (int(time[part] or 0) for part in ("hour", "minute", "second"))
    if time["half"] and hour <= 12:
        hour = hour % 12 + (12 if time["half"].lower() == "p" else 0)
    if hour > 23 or minute > 59 or second > 59:
        return ""
    if time["sign"]:
        offset = f"{time['sign']}{time['hours']}:{time['minutes'] or '00'}"
    else:
        offset = _ZONES.get(time["zone"] or "", "")
    return f"T{hour:02}:{minute:02}:{second:02}{offset}"
