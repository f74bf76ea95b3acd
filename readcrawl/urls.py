"""What counts as a web address, and the one rule for when two are the same page."""

import ipaddress
import re
import socket
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

import idna

MAX_URL_LENGTH = 65_536

_DEFAULT_PORTS = {"http": 80, "https": 443}
# `name:8080/path` is a host and port, not a scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?")
# As in browsers, a host whose last label is a number is an IPv4 address or nothing.
_NUMBER = re.compile(r"0x[0-9a-f]*|\d+")
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_LEFT_UNESCAPED = "%/:@!$&'()*+,;=?[]|^"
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
    """The ASCII http(s) address that a browser would request for what a person typed."""
    text = typed.strip()
    if len(text) > MAX_URL_LENGTH:
        raise InvalidUrl(f"the address is longer than {MAX_URL_LENGTH:,} characters")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in _DEFAULT_PORTS:
        raise InvalidUrl(f"only http and https addresses are fetched, not {scheme[1].lower()}:")
    try:
        parts = urlsplit(text if scheme else _with_scheme(text.removeprefix("//")))
        port = parts.port
        netloc = _ascii_host(parts.hostname or "")
        if port is not None and port != _DEFAULT_PORTS[parts.scheme]:
            netloc += f":{port}"
        if credentials := parts.netloc.rpartition("@")[0]:
            netloc = f"{quote(credentials, '%:')}@{netloc}"
        path, query, fragment = (
            quote(part, _LEFT_UNESCAPED) for part in (parts.path, parts.query, parts.fragment)
        )
    except InvalidUrl:
        raise
    except ValueError as error:
        raise InvalidUrl(f"not a web address: {error}") from error
    # A fragment such as #/post/1 or #!post picks the page in a script-driven site.
    route = fragment if len(fragment) > 2 and fragment[0] in "/!" else ""
    return urlunsplit((parts.scheme, netloc, _without_dot_segments(path), query, route))


def page_key(url: str) -> str:
    """Equal for two addresses of one page. For comparing only: it is never fetched."""
    parts = urlsplit(without_credentials(normalize(url)))
    pairs = [pair.partition("=") for pair in _plain_escapes(parts.query).split("&") if pair]
    # The sort is stable, so the values of a repeated name keep their order.
    kept = sorted((pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), key=lambda p: p[0])
    path = _without_dot_segments(_plain_escapes(parts.path))
    return urlunsplit(parts._replace(path=path, query="&".join(map("".join, kept))))


def without_tracking(url: str) -> str:
    """The address that is safe to show to others. Unlike a page key, it can be fetched."""
    parts = urlsplit(normalize(url))
    kept = (
        pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.partition("=")[0])
    )
    return urlunsplit(parts._replace(query="&".join(kept)))


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))


def mask_password(text: str) -> str:
    return _CREDENTIALS.sub(r"\1:***@", text)


def resolve(base: str | None, reference: str) -> str | None:
    """`reference` as an absolute address, or None when it cannot be one."""
    try:
        absolute = urljoin(base or "", reference.strip())
        return absolute if urlsplit(absolute).scheme else None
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


def _ascii_host(host: str) -> str:
    if not host:
        raise InvalidUrl("the address has no host name")
    if ":" in host and "%" not in host:
        return f"[{ipaddress.IPv6Address(host)}]"
    host = unquote(host).lower()
    if not host.isascii():
        host = idna.encode(host, uts46=True).decode()
    if len(host) > 254 or not _HOST_NAME.fullmatch(host):
        raise InvalidUrl("the host name is not valid")
    if _NUMBER.fullmatch(host.removesuffix(".").rpartition(".")[2]):
        try:
            return socket.inet_ntoa(socket.inet_aton(host.removesuffix(".")))
        except OSError:
            raise InvalidUrl(f"{host} is not an IP address") from None
    return host


def _without_dot_segments(path: str) -> str:
    if "/." not in path:
        return path or "/"
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def _plain_escapes(text: str) -> str:
    """RFC 3986, 6.2.2: unreserved characters unescaped, other escapes in upper case."""

    def plain(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(plain, re.sub("%(?![0-9a-fA-F]{2})", "%25", text))
