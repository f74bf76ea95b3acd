"""ISO 8601 times, with one rule for those that name no zone."""

from datetime import UTC, datetime


def parse_iso(text: str) -> datetime:
    """A time without a zone is UTC, never this machine's. Raises ValueError for other text."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def to_iso(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None
