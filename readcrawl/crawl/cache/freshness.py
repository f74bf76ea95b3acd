"""When a stored response may be used without asking. Values and a clock in, decisions out."""

import hashlib
import math
import re
from collections.abc import Set
from dataclasses import replace
from datetime import UTC
from email.utils import parsedate_to_datetime

from readcrawl.model import UsageError
from readcrawl.store.cache import StoredResponse

Headers = dict[str, list[str]]
# A mode's name, or seconds.
Refresh = str | float

MODES = ("default", "force", "once", "never")
HEURISTIC_CAP = 24 * 3600
# RFC 9111, 1.2.2 caps every age at this value.
_OLDEST = 2**31
REDIRECTS = frozenset({301, 302, 303, 307, 308})
GOOD_STATUSES = frozenset({200, 203})

_HEURISTIC_STATUSES = GOOD_STATUSES | {301, 308}
_DIRECTIVE = re.compile(r'([^\s,;="]+)(?:\s*=\s*(?:"([^"]*)"|([^\s,;]*)))?')
# Cookies, and what RFC 9111, 3.1 says is for one connection or one proxy.
_NEVER_STORED = frozenset(
    "set-cookie set-cookie2 connection keep-alive te transfer-encoding upgrade proxy-connection"
    " proxy-authenticate proxy-authentication-info proxy-authorization".split()
)
# The three date formats of RFC 9110, 5.6.7.
_HTTP_DATE = re.compile(
    r"[a-z]{3}, \d\d [a-z]{3} \d{4} \d\d:\d\d:\d\d gmt"
    r"|[a-z]{6,9}, \d\d-[a-z]{3}-\d\d \d\d:\d\d:\d\d gmt"
    r"|[a-z]{3} [a-z]{3} [ \d]\d \d\d:\d\d:\d\d \d{4}",
    re.I,
)
_OF_THE_BODY = frozenset({"content-type", "content-length", "content-encoding"})


def parse_refresh(value: object) -> Refresh:
    text = str(value).strip().lower()
    if text in MODES:
        return text
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    raise UsageError(f"refresh must be {', '.join(MODES)} or a number of seconds, not {value!r}")


def is_fresh(
    entry: StoredResponse,
    refresh: Refresh,
    now: float,
    run_started: float,
    ignored: Set[str] = frozenset(),
) -> bool:
    """`ignored` are the Cache-Control directives that do not count."""
    match refresh:
        case "force":
            return False
        case "never":
            return True
        case "once":
            return entry.received_at >= run_started
        case float():
            return 0 <= now - entry.received_at < refresh
    controls = directives(entry.headers, ignored)
    if "no-cache" in controls or "*" in _names_in(entry.headers, "vary"):
        return False
    return current_age(entry, now) < _lifetime(entry, controls.get("max-age"))


def directives(headers: Headers, ignored: Set[str]) -> dict[str, str]:
    """Cache-Control, from all of its lines. Of a repeated directive the first counts."""
    found: dict[str, str] = {}
    for name, quoted, plain in _DIRECTIVE.findall(",".join(headers.get("cache-control", []))):
        if name.lower() not in ignored:
            found.setdefault(name.lower(), quoted or plain)
    return found


def validators(entry: StoredResponse) -> dict[str, str]:
    # A 304 for the shell says nothing about what its scripts would load.
    if entry.rendered or entry.status not in GOOD_STATUSES:
        return {}
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    return {ask: entry.headers[name][0] for name, ask in names.items() if name in entry.headers}


def variant(response_headers: Headers, request_headers: Headers) -> str:
    named = [(name, request_headers.get(name)) for name in _names_in(response_headers, "vary")]
    return hashlib.sha256(repr(named).encode()).hexdigest()[:32]


def storable_headers(headers: Headers) -> Headers:
    left_out = _NEVER_STORED.union(_names_in(headers, "connection"))
    return {name: lines for name, lines in headers.items() if name not in left_out}


def revalidated(
    entry: StoredResponse, reply: StoredResponse, request_headers: Headers
) -> StoredResponse:
    """`entry` brought up to date by a 304 (RFC 9111, 4.3.4)."""
    kept = {name: lines for name, lines in entry.headers.items() if name not in ("age", "date")}
    updates = {name: lines for name, lines in reply.headers.items() if name not in _OF_THE_BODY}
    headers = kept | updates
    return replace(
        entry,
        headers=headers,
        variant=variant(headers, request_headers),
        requested_at=reply.requested_at,
        received_at=reply.received_at,
    )


def http_date(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def delta_seconds(text: str) -> float | None:
    return float(text) if re.fullmatch(r"\s*[0-9]+\s*", text) else None


def _names_in(headers: Headers, name: str) -> list[str]:
    return sorted(set(re.findall(r"[^\s,]+", ",".join(headers.get(name, [])).lower())))


def _first(entry: StoredResponse, name: str) -> str:
    return entry.headers.get(name, [""])[0]


def _date(entry: StoredResponse) -> float:
    return http_date(_first(entry, "date")) or entry.received_at


def _lifetime(entry: StoredResponse, max_age: str | None) -> float:
    """RFC 9111, 4.2.1, for a private cache. An unreadable value counts as expired."""
    if max_age is not None:
        return delta_seconds(max_age) or 0
    if "expires" in entry.headers:
        expires = _HTTP_DATE.fullmatch(",".join(entry.headers["expires"]).strip())
        return ((expires and http_date(expires[0])) or -math.inf) - _date(entry)
    modified = http_date(_first(entry, "last-modified"))
    if modified is None or entry.status not in _HEURISTIC_STATUSES:
        return 0
    return min((_date(entry) - modified) / 10, HEURISTIC_CAP)


def current_age(entry: StoredResponse, now: float) -> float:
    """RFC 9111, 4.2.3."""
    apparent = max(0.0, entry.received_at - _date(entry))
    declared = delta_seconds(_first(entry, "age").partition(",")[0]) or 0
    corrected = declared + entry.received_at - entry.requested_at
    return min(max(apparent, corrected), _OLDEST) + max(0.0, now - entry.received_at)
