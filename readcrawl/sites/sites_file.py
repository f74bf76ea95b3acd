"""Reads the sites file. A message names the line, and never quotes a header or a cookie."""

import difflib
import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import turbohtml

from readcrawl.model import UsageError, hint
from readcrawl.sites.rules import RENDER_MODES, SiteRule
from readcrawl.sites.secrets import Cookie, Header
from readcrawl.urls import InvalidUrl, host_of, normalize

KeyPath = tuple[str | int, ...]

_KEYS = ("keep", "drop", "headers", "cookies", "render", "delay")
_LONGEST_DELAY = 3600
_LONGEST_VALUE = 16_384
_MOST_SELECTORS = 200
_SITE = re.compile(r"(https?://)?(?:\*?\.)?([^\s/:@?#*\[\]\\]+|\[[0-9a-f:.]+\])/?", re.I)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)
_COOKIE_NAME = re.compile(r"[^\s;=\0-\x1f\x7f]+")
_CONTROL = re.compile("[\0-\x08\x0a-\x1f\x7f]")
# The download, the cache and the proxy depend on these headers.
_OUR_HEADERS = re.compile(
    "host|connection|upgrade|te|range|content-length|transfer-encoding|accept-encoding"
    "|(if|proxy)-.*",
    re.I,
)


class _Mistake(Exception):
    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path


def read_sites(text: str, name: str) -> tuple[dict[str, SiteRule], list[Header | Cookie]]:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{name}, {_syntax_error(str(error), text)}") from None
    except ValueError:
        raise UsageError(f"{name} has a number that is too long") from None
    except RecursionError:
        raise UsageError(f"{name} is nested too deeply") from None
    return read_tables(document, lambda path: f"{name}, line {_line_of(text, path)}")


def read_tables(
    document: dict[str, Any], place: Callable[[KeyPath], str]
) -> tuple[dict[str, SiteRule], list[Header | Cookie]]:
    """`place` says where a mistake stands."""
    rules: dict[str, SiteRule] = {}
    secrets: list[Header | Cookie] = []
    try:
        for path, table in _tables(document):
            domain, is_secure = _site(path)
            if domain in rules:
                raise _Mistake(path, f"{domain} has a table already")
            rules[domain] = _rule(path, table)
            secrets += _secrets(path, table, domain, is_secure)
    except _Mistake as mistake:
        raise UsageError(f"{place(mistake.path)}: {mistake}") from None
    return rules, secrets


def _syntax_error(message: str, text: str) -> str:
    what, _, where = message.rpartition(" (at ")
    found = re.match(r"line (\d+)", where)
    number = int(found[1]) if found else text.rstrip().count("\n") + 1
    line = text.split("\n")[number - 1]
    if set(line) & set("“”‘’„"):
        what += '; use straight quotes, such as "this"'
    elif "\xa0" in line:
        what += "; the line has a non-breaking space"
    elif "\\" in line:
        what += "; put text with a backslash in 'single quotes'"
    return f"line {number}: not valid TOML: {what}"


def _tables(document: dict[str, Any]) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    """TOML reads [example.org], without quotes, as a table `org` inside a table `example`."""
    pending: list[tuple[KeyPath, Any]] = [((key,), one) for key, one in reversed(document.items())]
    while pending:
        path, table = pending.pop()
        if not isinstance(table, dict):
            raise _Mistake(path, 'begin each site with its name, such as ["example.org"]')
        inner = {
            key: one
            for key, one in table.items()
            if isinstance(one, dict)
            and "." not in str(path[0])
            and not difflib.get_close_matches(key, ("headers", "cookies"), cutoff=0.8)
        }
        if len(inner) < len(table) or not inner:
            yield path, {key: one for key, one in table.items() if key not in inner}
        pending += (((*path, key), one) for key, one in reversed(inner.items()))


def _site(path: KeyPath) -> tuple[str, bool]:
    """The name's domain, and whether its secrets are for https only."""
    if found := _SITE.fullmatch(".".join(map(str, path)).strip()):
        with suppress(InvalidUrl):
            host = host_of(normalize(f"http://{found[2]}"))
            return host.removesuffix("."), (found[1] or "").lower() == "https://"
    raise _Mistake(path, 'a site is a host name without a port or path, such as ["example.org"]')


def _rule(path: KeyPath, table: dict[str, Any]) -> SiteRule:
    for key in table:
        if key not in _KEYS:
            why = f"unknown key {key[:20]!r}; {hint(key.lower(), list(_KEYS))}"
            raise _Mistake((*path, key), why)
    render, delay = table.get("render"), table.get("delay")
    if render is not None and (render := str(render).strip().lower()) not in RENDER_MODES:
        raise _Mistake((*path, "render"), 'render must be "auto", "never" or "always"')
    if delay is not None and not (type(delay) in (int, float) and 0 <= delay <= _LONGEST_DELAY):
        why = f"delay must be a number of seconds from 0 to {_LONGEST_DELAY}, without quotes"
        raise _Mistake((*path, "delay"), why)
    keep, drop = (_selectors((*path, key), table.get(key)) for key in ("keep", "drop"))
    return SiteRule(keep, drop, render, delay)


def _selectors(path: KeyPath, given: object) -> tuple[str, ...] | None:
    if given is None:
        return None
    selectors: list[Any] = given if isinstance(given, list) else [given]
    if len(selectors) > _MOST_SELECTORS:
        raise _Mistake(path, f"{path[-1]} has more than {_MOST_SELECTORS} selectors")
    empty_page = turbohtml.parse("")
    for number, selector in enumerate(selectors):
        place = (*path, number) if selectors is given else path
        if not isinstance(selector, str):
            raise _Mistake(place, f'{path[-1]} takes CSS selectors, such as ["div.story"]')
        try:
            empty_page.select(selector)
        except ValueError as error:
            raise _Mistake(place, str(error)[:300]) from None
    return tuple(selectors)


def _secrets(
    site: KeyPath, table: dict[str, Any], domain: str, is_secure: bool
) -> Iterator[Header | Cookie]:
    for path, name, value in _pairs((*site, "headers"), table.get("headers", {})):
        if not _HEADER_NAME.fullmatch(name):
            raise _Mistake(path, "a header's name has no spaces or colons")
        if _OUR_HEADERS.fullmatch(name):
            raise _Mistake(path, f"the header {name} is set by readcrawl")
        if not (value and value.isascii()):
            raise _Mistake(path, f"the header {name} needs a value, in ASCII")
        if name.lower() == "cookie":
            yield from _cookies(path, value, domain, is_secure)
        else:
            yield Header(domain, name, value, is_secure)
    yield from _cookies((*site, "cookies"), table.get("cookies", {}), domain, is_secure)


def _cookies(path: KeyPath, given: object, domain: str, is_secure: bool) -> Iterator[Cookie]:
    """Reads a table, or a Cookie header as it is copied out of a browser."""
    pairs = []
    if isinstance(given, str):
        for pair in filter(str.strip, re.sub(r"(?i)^\s*cookie:", "", given).split(";")):
            name, equals, value = pair.partition("=")
            pairs.append((path, name.strip() if equals else "", _value(path, value)))
    else:
        pairs += _pairs(path, given)
    for place, name, value in pairs:
        if not _COOKIE_NAME.fullmatch(name) or ";" in value:
            raise _Mistake(place, 'give each cookie by its name, such as {sid = "…", lang = "…"}')
        yield Cookie(domain, name, value, is_secure)


def _pairs(path: KeyPath, given: object) -> Iterator[tuple[KeyPath, str, str]]:
    if not isinstance(given, dict):
        raise _Mistake(path, f'{path[-1]} must be a table, such as {{name = "value"}}')
    for name, value in given.items():
        yield (*path, name), name, _value((*path, name), value)


def _value(path: KeyPath, value: object) -> str:
    if type(value) not in (str, int):
        raise _Mistake(path, "put the value in quotes, and the name too if it has a dot")
    text = str(value).strip()
    if _CONTROL.search(text) or len(text) > _LONGEST_VALUE:
        raise _Mistake(path, f"a value is one line of at most {_LONGEST_VALUE:,} characters")
    return text


def _line_of(text: str, path: KeyPath) -> int:
    """tomllib tells no lines, so this finds the shortest beginning of the text that has `path`."""
    lines = text.split("\n")
    return bisect_left(range(len(lines)), True, key=lambda end: _has(_parsed(lines, end), path))


def _parsed(lines: list[str], end: int) -> dict[str, Any]:
    """An array that is open at `end` is closed there. Anything else is read to its end."""
    for count in range(end, len(lines)):
        for closing in ("", "\n]"):
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads("\n".join(lines[:count]) + closing)
    return tomllib.loads("\n".join(lines))


def _has(value: Any, path: KeyPath) -> bool:
    try:
        for key in path:
            value = value[key]
    except LookupError:
        return False
    return True
