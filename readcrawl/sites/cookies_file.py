"""Reads a Netscape cookies.txt. A message names the line, and never quotes it.

Python's own reader needs the heading line, and puts a bad line into its error.
"""

import re

from readcrawl.model import UsageError
from readcrawl.sites.secrets import Cookie
from readcrawl.urls import InvalidUrl, host_of, normalize

_HTTP_ONLY = "#HttpOnly_"
# Pasting turns tabs into spaces, and editors trim the tab before an empty value.
_LINE = re.compile(
    r"(?P<domain>\S*)[ \t]+(?P<subdomains>true|false)[ \t]+(?P<path>/[^\t]*?)"
    r"[ \t]+(?P<secure>true|false)(?:\t\t|[ \t]+(?P<expires>-?[0-9]+(?:\.[0-9]+)?)(?:\t| +))"
    r"(?P<pair>[^\0-\x08\x0a-\x1f\x7f]*)",
    re.I | re.A,
)
_LONGEST_LINE = 20_000


def read_cookies(text: str, name: str) -> list[Cookie]:
    if re.match(r'\s*(\[\s*[{\]]|\{\s*["}])', text):
        raise UsageError(f"{name} is JSON; export the cookies in the Netscape format")
    cookies = []
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.strip().removeprefix(_HTTP_ONLY)
        if not line or line.startswith("#"):
            continue
        if (
            len(line) > _LONGEST_LINE
            or line.count("\t") > 6
            or not (found := _LINE.fullmatch(line))
        ):
            raise UsageError(
                f"{name}, line {number}: not a line of a Netscape cookies.txt, which has a domain,"
                " TRUE or FALSE, a path, TRUE or FALSE, an expiry, a name and a value, between tabs"
            )
        if cookie := _cookie(found, is_http_only=line != whole.strip()):
            cookies.append(cookie)
    if not cookies:
        raise UsageError(f"{name} holds no cookies")
    return cookies


def _cookie(line: re.Match[str], *, is_http_only: bool) -> Cookie | None:
    """None for a cookie that no site could be sent, such as a browser extension's."""
    domain = line["domain"].removeprefix(".")
    is_bare_ipv6 = domain.count(":") > 1 and "[" not in domain
    try:
        domain = host_of(normalize(f"http://[{domain}]" if is_bare_ipv6 else f"http://{domain}"))
    except InvalidUrl:
        return None
    name, _, value = line["pair"].partition("\t" if "\t" in line["pair"] else " ")
    expires = float(line["expires"] or 0)
    return Cookie(
        domain.removesuffix("."),
        name.strip(),
        value.strip(),
        is_secure=line["secure"].lower() == "true",
        has_subdomains=line["subdomains"].lower() == "true",
        path=line["path"],
        # Exporters write 0, -1 or nothing for a cookie that lasts until the browser closes.
        expires=expires if expires > 0 else None,
        is_http_only=is_http_only,
    )
