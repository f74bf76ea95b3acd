"""What counts as a web address, and the one rule for when two are the same page."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import quote, urlsplit, urlunsplit

import ada_url

MAX_URL_LENGTH = 65_536

# `name:8080/path` is a host and port, not a scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?")
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
# Other characters are the same page whether or not they are escaped.
_LEFT_UNESCAPED = "%/:@!$&'()*+,;=?"
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?|jsp)$", re.I)
_CREDENTIALS = re.compile(r"(?<=://)([^/?#\s:]*):[^/?#\s]*@")
# Only names that never choose the content: `ref`, `source` and `id` often do.
_TRACKING = re.compile(
    r"utm_\w+|mtm_\w+|pk_(campaign|kwd|medium|source)|hsa_\w+|_hs(enc|mi)|__hs(sc|tc|fp)"
    r"|(fb|g|d|ms|y|tw|tt)clid|[gw]braid|gclsrc|gad_(source|campaignid)|srsltid|_ga|_gl"
    r"|mc_[ce]id|mkt_tok|igsh(id)?|li_fat_id|oly_(anon|enc)_id|vero_(id|conv)|ck_subscriber_id"
    r"|wt[._](z?mc|mc_id)|ref_src|s_cid|_openstat|guccounter|guce_referrer(_sig)?",
    re.I,
)


class InvalidUrl(ValueError):
    """The message says what is wrong with the address."""


def normalize(typed: str) -> str:
    """The ASCII http(s) address that a browser would request for what a person typed.

    It is parsed by the WHATWG URL standard.
    """
    text = typed.strip()
    if len(text) > MAX_URL_LENGTH:
        raise InvalidUrl(f"the address is longer than {MAX_URL_LENGTH:,} characters")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise InvalidUrl(f"only http and https addresses are fetched, not {scheme[1].lower()}:")
    try:
        url = ada_url.normalize_url(text if scheme else _with_scheme(text.removeprefix("//")))
        host = host_of(url)
    except InvalidUrl:
        raise
    except ValueError:
        raise InvalidUrl("not a web address: its host, port or characters are not valid") from None
    if ":" not in host and (len(host) > 254 or not _HOST_NAME.fullmatch(host)):
        raise InvalidUrl("the host name is not valid")
    # A fragment such as #/post/1 or #!post picks the page in a script-driven site.
    page, _, fragment = url.partition("#")
    return url if len(fragment) > 2 and fragment[0] in "/!" else page


def page_key(url: str) -> str:
    """Equal for two addresses of one page. For comparing only: it is never fetched."""
    parts = urlsplit(without_credentials(normalize(url)))
    pairs = [pair.partition("=") for pair in _plain_escapes(parts.query).split("&") if pair]
    # The sort is stable, so the values of a repeated name keep their order.
    kept = sorted((pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), key=lambda p: p[0])
    query, route = "&".join(map("".join, kept)), quote(parts.fragment, _LEFT_UNESCAPED)
    return urlunsplit(parts._replace(path=_plain_escapes(parts.path), query=query, fragment=route))


@lru_cache(maxsize=5000)
def place_key(url: str) -> str:
    """Looser than a page key, since one site's links spell one page in several ways."""
    parts = urlsplit(page_key(url))
    return f"{site_of(url)}{bare_path(parts.path)}?{parts.query}#{parts.fragment}"


def bare_path(path: str) -> str:
    return _INDEX_FILE.sub("", path).rstrip("/")


def without_tracking(url: str) -> str:
    """The address that is safe to show to others. Unlike a page key, it can be fetched."""
    parts = urlsplit(url := normalize(url))
    pairs = parts.query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.fullmatch(pair.partition("=")[0])]
    return url if kept == pairs else urlunsplit(parts._replace(query="&".join(kept)))


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def site_of(url: str) -> str:
    """The host and port. The scheme and `www.` make no other site."""
    return urlsplit(url).netloc.removeprefix("www.")


def is_under(url: str, site: str) -> bool:
    return f".{site_of(url)}".endswith(f".{site}")


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url
    return url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)


def mask_password(text: str) -> str:
    return _CREDENTIALS.sub(r"\1:***@", text)


# All the links of a page have the same base.
_is_valid_base = lru_cache(maxsize=1)(ada_url.check_url)


def resolve(base: str | None, reference: str) -> str | None:
    try:
        if base and _is_valid_base(base):
            return ada_url.join_url(base, reference.strip())
        return ada_url.normalize_url(reference.strip())
    except ValueError:
        return None


def _with_scheme(text: str) -> str:
    parts = urlsplit(f"//{text}")
    host = parts.hostname or ""
    local = host == "localhost" or host.endswith(".localhost") or _is_ip_address(host)
    named = re.search(r"[^.]\.[^\W\d][\w-]+\.?$", host) or (host and (parts.port or 0) >= 80)
    if not (local or named) or "@" in parts.netloc:
        raise InvalidUrl("not a web address")
    plain = parts.port != 443 and (local or parts.port is not None)
    return f"{'http' if plain else 'https'}://{text}"


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _plain_escapes(text: str) -> str:
    """RFC 3986, 6.2.2: unreserved characters unescaped, other escapes in upper case."""

    def plain(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(plain, quote(re.sub("%(?![0-9a-fA-F]{2})", "%25", text), _LEFT_UNESCAPED))
