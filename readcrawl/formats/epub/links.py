"""Addresses in the strict form that EPUB asks for."""

import re
from urllib.parse import quote, urlsplit, urlunsplit

from readcrawl.urls import normalize, resolve, without_credentials

_LABEL = "[a-z0-9]([a-z0-9-]*[a-z0-9])?"
# Browsers take more, such as underscores.
_HOST = re.compile(rf"({_LABEL}\.)*(?=[a-z]){_LABEL}\.?|[\d.]+|[\da-f]*:[\da-f:]+")
_STRAY_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")


def outward_link(base: str | None, reference: str) -> str | None:
    """Returns None if `reference` cannot be written as a link out of the book."""
    absolute = resolve(base, reference) or ""
    scheme, _, rest = absolute.partition(":")
    if scheme.lower() in ("mailto", "tel"):
        target = _escaped(rest.lstrip("/"))
        return f"{scheme.lower()}:{target}" if target else None
    try:
        parts = urlsplit(without_credentials(normalize(absolute)))
        fragment = urlsplit(absolute).fragment
    except ValueError:
        return None
    if not _HOST.fullmatch(parts.hostname or ""):
        return None
    path, query, fragment = map(_escaped, (parts.path, parts.query, fragment))
    return urlunsplit((parts.scheme, parts.netloc, path, query, fragment))


def _escaped(part: str) -> str:
    return quote(_STRAY_PERCENT.sub("%25", part), "%/:@!$&'()*+,;=?")
