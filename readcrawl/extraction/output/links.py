"""Makes addresses absolute, and keeps links within the article working."""

import re
from html import escape
from urllib.parse import unquote

from readcrawl.extraction.limits import Allowance
from readcrawl.urls import resolve

ID_PREFIX = "rc-"
# With a number, this names the start of a PDF's page.
PAGE_ID = f"{ID_PREFIX}page-"
# With a number, this marks the ids of an article's later pages, which its own address lacks.
LATER_PAGE_ID = f"{ID_PREFIX}-p"
_MOST_PICTURES_WITH_SRCSET = 30

# Browsers drop these wherever they stand in an address.
_IGNORED = re.compile(r"[\x00-\x1f\x7f]")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.I)
_LINK_SCHEMES = ("http", "https", "mailto", "tel")
# A URL parser would leave such a path as it is, and takes ten times as long.
_PLAIN_PATH = re.compile(r"(?:/[\w-][\w.-]*+)++/?", re.A)
# No escaped text or attribute holds a "<", so a page cannot forge these.
_PENDING_LINK = re.compile(r'href="<(\d+)"')
_PENDING_ID = re.compile(r' id="<(\d+)"')
_PENDING_ANCHOR = re.compile(r'<span id="<(\d+)"></span>')
_HEADING_OR_TERM = re.compile(r"<(h[2-6]|dt)\b.*?</\1>", re.S)


class Links:
    """Ids and same-page links get placeholders, as only the end shows which of them are kept."""

    def __init__(self, url: str | None, base: str | None, limit: int) -> None:
        self._page = url.partition("#")[0] if url else None
        self._base = base
        is_web = base is not None and base.startswith(("https://", "http://"))
        self._origin = (resolve(base, "/") or "")[:-1] if is_web else ""
        self._allowance = Allowance(limit)
        # The fragment of each same-page link, and its reference as the page wrote it.
        self._fragments: list[tuple[str, str]] = []
        self._ids: list[str] = []
        self._pictures = 0

    def allows_srcset(self) -> bool:
        """Call this once for each picture. In a large gallery, srcsets would dwarf the text."""
        self._pictures += 1
        return self._pictures <= _MOST_PICTURES_WITH_SRCSET

    def absolute(self, reference: str) -> str | None:
        """Returns None for an unsafe or broken address. Without a base, it stays relative."""
        address = self._resolved(reference, ("http", "https"))
        self._allowance.spend(len(address or ""))
        return address

    def _resolved(self, reference: str, schemes: tuple[str, ...]) -> str | None:
        reference = (reference if reference.isprintable() else _IGNORED.sub("", reference)).strip()
        if reference.startswith(("https://", "http://")):
            return reference
        if self._origin and _PLAIN_PATH.fullmatch(reference):
            return self._origin + reference
        path, mark, rest = reference.partition("?")
        reference = path.replace("\\", "/") + mark + rest
        address = resolve(self._base, reference) if self._base else reference
        scheme = _SCHEME.match(address or "")
        return address if not scheme or scheme[1].lower() in schemes else None

    def href(self, reference: str) -> str | None:
        """The attribute's value, escaped."""
        address = self._resolved(reference, _LINK_SCHEMES)
        if not address:
            return None
        page, _, fragment = address.partition("#")
        if fragment and (reference.lstrip().startswith("#") or page == self._page):
            self._allowance.spend(len(fragment) + len(reference))
            self._fragments.append((unquote(fragment), reference))
            return f"<{len(self._fragments) - 1}"
        return escape(address)

    def id_attribute(self, identifier: str | None) -> str:
        if not identifier:
            return ""
        self._allowance.spend(len(identifier))
        self._ids.append(identifier)
        return f' id="<{len(self._ids) - 1}"'

    def anchor(self, identifier: str) -> str:
        return f"<span{self.id_attribute(identifier)}></span>"

    def fill_placeholders(self, html: str) -> str:
        """Keeps the ids that a link needs, and those by which a section can be cited.

        They get a prefix, so that they cannot clash with those of a page that shows them.
        """
        if not (self._ids or self._fragments):
            return html

        def ids_in(markup: str) -> set[str]:
            return {self._ids[int(number)] for number in _PENDING_ID.findall(markup)}

        live = ids_in("".join(found[0] for found in _HEADING_OR_TERM.finditer(html)))
        if self._fragments:
            live |= ids_in(html) & {fragment for fragment, _ in self._fragments}
        unplaced = set(live)

        def link(found: re.Match[str]) -> str:
            fragment, reference = self._fragments[int(found[1])]
            if fragment in live:
                return f'href="#{ID_PREFIX}{escape(fragment)}"'
            address = escape(self._resolved(reference, _LINK_SCHEMES) or "")
            self._allowance.spend(len(address))
            return f'href="{address}"'

        def anchor(found: re.Match[str]) -> str:
            return found[0] if self._ids[int(found[1])] in live else ""

        def identifier(found: re.Match[str]) -> str:
            name = self._ids[int(found[1])]
            if name not in unplaced:
                return ""
            unplaced.remove(name)
            return f' id="{ID_PREFIX}{escape(name)}"'

        html = _PENDING_ID.sub(identifier, _PENDING_ANCHOR.sub(anchor, html))
        return _PENDING_LINK.sub(link, html).replace("<span></span>", "")
