"""The service's addresses and replies: its CDX index, and the captures that it plays back."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from html import escape
from urllib.parse import unquote, urlencode, urlsplit

from readcrawl.model import Article
from readcrawl.urls import without_credentials

_ROW = re.compile(r"(\d{14}) (\S+) (\S+)", re.A)
_PLAYBACK = re.compile(r"/web/(\d{14})id_/(https?://.+)", re.A)
# Content is sanitized, so each attribute has double quotes and none is inside a value.
_PICTURE = re.compile(r"""<img(?: [\w-]+="[^"]*")*""")
_SOURCE = re.compile(r' src="(?=https?:)')
_OTHER_SIZES = re.compile(r' (?:srcset|sizes)="[^"]*"')
_NEAREST = 2


@dataclass(frozen=True, slots=True)
class Capture:
    timestamp: str
    original: str

    @property
    def time(self) -> datetime:
        # Some old rows have a stray 00 before the month or the day, which pushes out the seconds.
        digits = re.sub(r"^(\d{4}|\d{6})00(\d+)", r"\1\g<2>00", self.timestamp)
        month, day, hour, minute, second = map(int, re.findall("..", digits[4:]))
        return datetime(int(digits[:4]), month or 1, day or 1, hour, minute, second, tzinfo=UTC)

    def address(self, service: str, mode: str = "") -> str:
        """The mode `id_` gives the page as it was captured, without the service's own additions."""
        return f"{service}/web/{self.timestamp}{mode}/{self.original}"

    def is_of_same_page(self, other: "Capture") -> bool:
        return _index_key(self.original) == _index_key(other.original)


def _index_key(url: str) -> tuple[str, str, list[str]]:
    """The index ignores case, the scheme, `www.`, a last slash and the order of parameters."""
    parts = urlsplit(url.lower())
    host = re.sub(r"^www\d*\.", "", parts.hostname or "")
    return host, unquote(parts.path).rstrip("/"), sorted(unquote(parts.query).split("&"))


def index_address(service: str, url: str) -> str:
    """Asks for the first capture on each day that the site gave the page."""
    query = {
        # At the end, a star would ask for every address that starts like this one.
        "url": re.sub(r"\*$", "%2A", url),
        "fl": "timestamp,original,digest",
        "filter": "statuscode:200",
        "collapse": "timestamp:8",
    }
    return f"{service}/cdx/search/cdx?{urlencode(query)}"


def worth_trying(index: str, near: float) -> list[Capture] | None:
    """The nearest captures that differ, then the first, in case the site died early.

    None if the reply is not an index.
    """
    rows = [row for line in index.splitlines() if (row := _ROW.fullmatch(line))]
    if index.strip() and not rows:
        return None
    dated = []
    for row in rows:
        # The index has a few times that do not exist.
        with suppress(ValueError):
            capture = Capture(row[1], row[2])
            dated.append((abs(capture.time.timestamp() - near), row[3], capture))
    by_body: dict[str, Capture] = {}
    for _, digest, capture in sorted(dated, key=lambda one: one[0]):
        by_body.setdefault(digest, capture)
    distinct = list(by_body.values())
    return distinct[:_NEAREST] + sorted(distinct[_NEAREST:], key=lambda one: one.timestamp)[:1]


def played_back(service: str, url: str) -> Capture | None:
    """The capture at an address. The service may redirect from one to another."""
    found = _PLAYBACK.fullmatch(url.removeprefix(service))
    return Capture(found[1], without_credentials(found[2])) if found else None


def as_copy(article: Article, capture: Capture, service: str) -> Article:
    """Marks the article as a copy. Its pictures come from the archive, as the site is gone."""
    prefix = replace(capture, original="").address(service, "im_")

    def archived(picture: re.Match[str]) -> str:
        return _SOURCE.sub(lambda src: src[0] + escape(prefix), _OTHER_SIZES.sub("", picture[0]))

    return replace(
        article,
        content=_PICTURE.sub(archived, article.content),
        image=article.image and prefix + article.image,
        copied_from=capture.address(service),
        archived_at=capture.time.isoformat(),
    )
