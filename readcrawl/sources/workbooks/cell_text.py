"""Numbers and times as text that is the same in every language."""

from datetime import datetime, timedelta
from decimal import Decimal


def from_number(written: str, *, is_percentage: bool = False) -> str:
    """To the 15 digits that a spreadsheet shows, so 0.1 + 0.2 is 0.3. Never with an exponent."""
    if is_percentage:
        return f"{from_number(repr(float(written) * 100))}%"
    return written if written.isdecimal() else f"{Decimal(f'{float(written):.15g}'):f}"


def in_formula(written: str) -> str | None:
    """A number as `&` joins it. None for a fraction or a huge one, whose spelling varies."""
    number = float(written)
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else None


def from_moment(moment: datetime) -> str:
    """ISO 8601, to the nearest second. Midnight is a date."""
    moment += timedelta(microseconds=500_000)
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00")


def from_seconds(seconds: float) -> str:
    minutes, second = divmod(round(abs(seconds)), 60)
    return f"{'-' if seconds < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{second:02}"
