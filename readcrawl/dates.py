"""The one parser of dates as people and machines write them, for pages, feeds and imports.

The patterns are our own because callers need a date's place in a line, its time and zone, and no
guess at 01/02/2024. dateutil knows only English months, dateparser is about 100 times as slow, and
turbohtml gives only the day.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from importlib.resources import files

# Line 1 has the names of January, and so on. `python -m scripts.month_names` writes the file.
_NAMES = (files("readcrawl") / "extraction/metadata/months.txt").read_text("utf-8").splitlines()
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
    (?:\ ?(?:GMT|UTC?)?(?P<sign>[+-])(?P<hours>[01]\d|(?<=[TC].)\d)
        (?::?(?P<minutes>[0-5]\d))?(?![\d:])
      |\ ?(?P<zone>[A-Z]{1,4})\b)?""",
    re.X | re.I | re.ASCII,
)
# Each of these names has one meaning. CST, IST and BST have several.
_ZONES_BY_HOURS: dict[float, str] = {
    **{-10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "MDT", -5: "EST CDT", -4: "EDT"},
    **{-3: "BRT", 0: "Z UT UTC GMT WET", 1: "CET MET MEZ WEST WAT", 2: "CEST MEST MESZ EET SAST"},
    **{3: "EEST MSK EAT", 8: "HKT SGT AWST", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT"},
    **{11: "AEDT", 12: "NZST", 13: "NZDT"},
}
_ZONES = {
    name: timezone(timedelta(hours=hours))
    for hours, names in _ZONES_BY_HOURS.items()
    for name in names.split()
}
# Feeds and exports follow RFC 822, which has the American CST and ignores case.
_RFC_822_ZONES = _ZONES | {"CST": _ZONES["MDT"]}
_RFC_822_ZONES |= {name.lower(): zone for name, zone in _RFC_822_ZONES.items()}
_TWO_DIGITS = re.compile(r"\d\d")
_LONGEST_START = 30
_LONGEST_VALUE = 100
_REWRITES = (
    # 20210304, perhaps with a time
    (re.compile(rf"^({_YEAR})(\d\d)(\d\d)(?:T?\d{{4,6}}Z?)?$"), r"\1-\2-\3"),
    # Thu Mar 04 05:06:07 UTC 2021
    (re.compile(rf"( \d\d:\d\d:\d\d(?: [A-Z]{{3,4}}| [+-]\d{{4}})?)( {_YEAR})$"), r"\2\1"),
)
# These are for a field that holds only a date. In running text they would misread other things.
_TIME_REWRITES = (
    # 1.2.2024 09.05
    (re.compile(r"(?<=\d{4} )(\d\d?)\.(\d\d)$"), r"\1:\2"),
    (re.compile(r"(?<=\d{4} )(\d\d?)\.(\d\d)\.(\d\d)$"), r"\1:\2:\3"),
    # 10 PM
    (re.compile(r"(?<= )(\d\d?)(?= ?[ap]\.?m\b)", re.I), r"\1:00"),
    # 10:00 +5:30
    (re.compile(r"(?<=:\d\d) ?([+-]\d(?::\d\d)?)$"), r" GMT\1"),
)
_DAY_REWRITES = (
    # 2026 07 01
    (re.compile(rf"^({_YEAR}) (\d\d?) (\d\d?)\b"), r"\1-\2-\3"),
    # Jul/01/2026
    (re.compile(r"[,/] ?"), " "),
    # 01-Jul-26 and Jul 1 26
    (
        re.compile(rf"(?<![\d:])(\d\d?[ -]?{_MONTH}\.?[ -]?|{_MONTH}\.? \d\d? )(\d\d)(?![\d:])"),
        r"\1'\2",
    ),
)
_ENDS_WITH_TIME = re.compile(r"(?<![\d+-])\d\d?:\d\d[\d:.,]*(?: ?[ap]\.?m\.?)?$", re.I)
# What software writes when it has no date.
_PLACEHOLDERS = (date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1899, 12, 30))


@dataclass(frozen=True, slots=True)
class NumericRule:
    """How a caller reads dates such as 01/02/2024, where only a number above 12 shows the order."""

    # With None, such a date is passed over.
    day_first: bool | None = None
    # Whether 13/02/24 is a date. Some languages put the year first.
    short_years: bool = False
    # Whether 3.11.15 is a date too. In running text it is more often a version.
    like_versions: bool = False


@dataclass(frozen=True, slots=True)
class WrittenDate:
    day: date
    # It has a `tzinfo` only if a known zone is written.
    clock: time | None
    start: int
    end: int

    @property
    def iso(self) -> str:
        return (datetime.combine(self.day, self.clock) if self.clock else self.day).isoformat()


def find_dates(
    text: str, rule: NumericRule, zones: dict[str, timezone] = _ZONES
) -> Iterator[WrittenDate]:
    """Each complete, unambiguous date in `text`, whose whitespace must be collapsed."""
    digits = _TWO_DIGITS.search(text)
    # Every date has two digits in a row, and no more than a day and a month before them.
    position = max(0, digits.start() - _LONGEST_START) if digits else len(text)
    while match := _DATE.search(text, position):
        day = _day(match, rule)
        if day is None:
            position = match.start() + 1
            continue
        after = _TIME.match(text, match.end())
        clock = _clock(after, zones) if after else None
        position = after.end() if after and clock else match.end()
        yield WrittenDate(day, clock, match.start(), position)


def normalized(value: str) -> str:
    """A value that holds only a date, rewritten so that `find_dates` knows its form."""
    return _rewritten(" ".join(value[:_LONGEST_VALUE].split()), _REWRITES)


def read_moment(value: str, rule: NumericRule) -> tuple[datetime, bool] | None:
    """The date in a feed's or an export's field, and whether its time and zone are known.

    No zone means UTC. After an unknown zone, the time is given as if it were UTC.
    """
    value = _rewritten(normalized(value), _TIME_REWRITES)
    forms = (value, _rewritten(value, _DAY_REWRITES))
    found = next((one for form in forms for one in find_dates(form, rule, _RFC_822_ZONES)), None)
    if not found:
        return None
    clock = found.clock or time()
    is_known = bool(found.clock and (clock.tzinfo or _ENDS_WITH_TIME.search(value)))
    return datetime.combine(found.day, clock, clock.tzinfo or UTC), is_known


def _rewritten(value: str, rewrites: Iterable[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rewrites:
        value = pattern.sub(replacement, value)
    return value


def _day(match: re.Match[str], rule: NumericRule) -> date | None:
    if match["mark"]:
        year, month, day = match["year"], int(match["first"]), int(match["second"])
        is_like_version = match["mark"] == "." and len(match["first"] + match["second"]) < 4
        if len(year) == 2 and not (rule.like_versions if is_like_version else rule.short_years):
            return None
        if month > 12 or month == day or (day <= 12 and rule.day_first):
            month, day = day, month
        elif day <= 12 and rule.day_first is None:
            return None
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


def _clock(match: re.Match[str], zones: dict[str, timezone]) -> time | None:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    if hour > 23 or minute > 59 or second > 59:
        return None
    zone = zones.get(match["zone"] or "")
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    return time(hour, minute, second, tzinfo=zone)
