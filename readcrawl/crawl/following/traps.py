"""Links that would use up a crawl and give no article: files, forms, sessions and endless lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit, urlunsplit

from readcrawl.crawl.following.agenda import Rank, Visit
from readcrawl.extraction.navigation import addresses
from readcrawl.urls import place_key, without_tracking

_FILE = re.compile(
    r"\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|og[gv]|wav|flac|webm|mov|avi"
    r"|mkv|zip|[tx]?gz|bz2|xz|zst|7z|rar|tar|exe|dmg|msi|deb|rpm|apk|iso|whl|jar|css|json|xml|rss"
    r"|atom|rdf|opml|ics|vcf|csv|tsv|docx?|xlsx?|pptx?|od[tsp]|epub|mobi|woff2?|ttf|txt|md|rst"
    r"|ipynb|py|sh|ya?ml|toml|asc|sig)$",
    re.I,
)
_MACHINERY = re.compile(
    r"/(?:wp-admin|wp-json|cdn-cgi|_sources|_modules|_static|_downloads)/|/(?:wp-login|xmlrpc)\.php"
    r"|/(?:feed|rss|trackback)(?:/(?:atom|rss2?))?/?$|/(?:log|sign)[_-]?(?:out|off)(?:\.\w+|/)?$"
    r"|/(?:special|talk|user|user_talk|file):"
    r"|[?&](?:(?:action|do)=(?:edit|history|raw|info|log|sign|regis|delete|diff|revisions|export)"
    r"|(?:oldid|diff|feed|ical|add[_-]to[_-]cart)="
    # A search, unless it is a page's number or path.
    r"|(?:q|s|search|query)=(?!\d+(?:&|$)|[^&]*(?:/|%2f)))",
    re.I,
)
_ABOUT_THE_SITE = re.compile(
    r"(?:/[^/]+)?/(?:about(?:-?(?:us|me))?|contact(?:-?us)?|privacy(?:-policy)?|cookies?-policy"
    r"|terms(?:-[a-z-]+)?|legal|imprint|impressum|kontakt|datenschutz\w*|disclaimer|advertise"
    r"|subscribe|newsletters?|search|log-?in|sign-?(?:in|up)|register|account|cart|checkout|404)"
    r"(?:\.\w+|/|/index\.\w+)?",
    re.I,
)
# Parameters that only sort or restyle a page, or identify a visitor.
_VIEW = re.compile(
    r"(?:phpsessid|jsessionid|cfid|cftoken|zenid|oscsid|sort\w*|order_?by|replytocom|share"
    r"|print(?:able)?|amp|per_?page|page_?size|highlight)(?:=.*)?"
    r"|(?:order|dir|direction)=\D*|(?:\w*sess(?:ion)?_?(?:id)?|sid)=(?!\d{1,9}$).{8,}|c=[nmsd];o=[ad]",
    re.I,
)
_PATH_SESSION = re.compile(r";\w*(?:sessionid|sid)=[^/]*|/\(S\(\w+\)\)", re.I)
_TOKEN = re.compile(r"[^=]+=(?=\D*\d)[\w-]{12,}")
_SHARED_BY = 3
_DEEPEST = 15
_BARREN_RUN = 12
_PATIENCE = 120
# Some traps have addresses with no shape in common, such as filters in the path.
_BARREN_RANK = 100


def is_worthless(url: str) -> bool:
    parts = urlsplit(url)
    folders = [one for one in parts.path.split("/") if one and not one.isdigit()]
    # A relative link on a page that answers at any depth makes /a/a/a/.
    is_loop = len(folders) > _DEEPEST or max(Counter(folders).values(), default=0) > 2
    return is_loop or bool(_FILE.search(parts.path) or _MACHINERY.search(url))


def is_about_the_site(url: str) -> bool:
    """Such a page is no article on a blog. A manual may have a chapter called "search"."""
    return bool(_ABOUT_THE_SITE.fullmatch(urlsplit(url).path))


def session_pairs(links: Iterable[str]) -> frozenset[str]:
    """Session ids: long values that one page adds to its links to several other pages."""
    paths = defaultdict(set)
    for parts in (urlsplit(url) for url in links if "?" in url):
        for pair in filter(_TOKEN.fullmatch, parts.query.split("&")):
            if not addresses.names_a_page(pair.partition("=")[0]):
                paths[pair].add(parts.path)
    return frozenset(pair for pair, some in paths.items() if len(some) >= _SHARED_BY)


def plain(url: str, session: frozenset[str] = frozenset()) -> str:
    """The address without parameters that track a visitor, or sort or restyle the page."""
    if not re.search(r"[?;(]", url):
        return url
    parts = urlsplit(without_tracking(url))
    pairs = [one for one in parts.query.split("&") if not (one in session or _VIEW.fullmatch(one))]
    return urlunsplit(parts._replace(path=_PATH_SESSION.sub("", parts.path), query="&".join(pairs)))


class IdleParameters:
    """Learns the parameters that choose nothing, such as a visitor's number under any name."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        # For each name, the pages that were the same whatever its value.
        self._pages: defaultdict[str, set[str]] = defaultdict(set)

    def learn(self, url: str, same_as: str) -> bool:
        """Whether an idle name was learnt. It takes two pages: ?p=1 and ?p=2 may both be 404s."""
        pairs = [set(urlsplit(one).query.split("&")) for one in (url, same_as)]
        names = {pair.partition("=")[0] for pair in pairs[0] ^ pairs[1] if pair} - self._names
        page, other = (place_key(_without(one, names | self._names)) for one in (url, same_as))
        is_paged = any(map(addresses.is_later_page, (url, same_as)))
        if len(names) != 1 or page != other or is_paged:
            return False
        (name,) = names
        self._pages[name].add(page)
        if len(self._pages[name]) > 1:
            self._names.add(name)
        return name in self._names

    def removed(self, url: str) -> str:
        return _without(url, self._names) if self._names and "?" in url else url


def _without(url: str, names: set[str]) -> str:
    parts = urlsplit(url)
    pairs = (one for one in parts.query.split("&") if one.partition("=")[0] not in names)
    return urlunsplit(parts._replace(query="&".join(pairs)))


@lru_cache(maxsize=5000)
def shape_of(url: str) -> str:
    """Equal for a pager's pages, for a calendar's, and for all mixtures of one page's filters."""
    parts = urlsplit(url)
    path = re.sub(r"\d+", "0", parts.path)
    if addresses.is_by_date(url):
        return f"{path.partition('0')[0]} by date"
    names = sorted({pair.partition("=")[0] for pair in parts.query.split("&") if pair})
    if len(names) > 1:
        names = [*filter(addresses.names_a_page, names), "*"]
    return f"{path}?{'&'.join(names)}"


class Patience:
    """Gives up on addresses of one shape or rank after a run of them that led to nothing new."""

    def __init__(self) -> None:
        self._barren: Counter[str] = Counter()
        self._futile: Counter[Rank] = Counter()
        self._named: defaultdict[str, set[str]] = defaultdict(set)

    def is_spent(self, visit: Visit) -> bool:
        if visit.is_source or visit.is_announced:
            return False
        is_futile = visit.rank is not Rank.PAGER and self._futile[visit.rank] >= _BARREN_RANK
        return is_futile or self._barren[shape_of(visit.entry.url)] >= _PATIENCE

    def renew(self, url: str) -> None:
        del self._barren[shape_of(url)]
        self._futile.clear()

    def spend(self, visit: Visit, *, is_futile: bool = False, leads_on: bool = False) -> None:
        """Headlines that fail are more likely a run of short posts than a trap."""
        cost = 1 if visit.is_promising and not is_futile else _PATIENCE // _BARREN_RUN
        shape = shape_of(visit.entry.url)
        self._barren[shape] = 0 if leads_on else self._barren[shape] + cost
        self._futile[visit.rank] += is_futile

    def advances(self, url: str, posts: set[str]) -> bool:
        """Whether a pager or an archive goes on to other posts, though a feed may have had them."""
        named = self._named[shape_of(url)]
        is_new = not posts <= named
        named |= posts
        return is_new
