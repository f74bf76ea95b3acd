"""How found metadata is compared with a corpus label. A missing value matches a missing label."""

import re
import zlib
from urllib.parse import urlsplit


def title_matches(found: str | None, label: str | None) -> bool:
    return _words(found) == _words(label)


def byline_matches(found: str | None, label: str | None) -> bool:
    return _words(found) == _words(label)


def date_matches(found: str | None, label: str | None) -> bool:
    """Whether two ISO 8601 values name the same day."""
    return (found or "")[:10] == (label or "")[:10]


def is_set_aside(url: str) -> bool:
    """True for the third of all sites whose errors are never read while rules are tuned."""
    return zlib.crc32((urlsplit(url).hostname or "").encode()) % 3 == 0


def _words(text: str | None) -> list[str]:
    return re.findall(r"\w+", (text or "").lower())
