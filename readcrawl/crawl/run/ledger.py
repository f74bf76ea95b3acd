"""The ledger of one list: what is still to fetch, and what became of each input.

It does no fetching, so it serves a crawl here and one that is spread over other machines alike.
"""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, replace

from scrapy.settings import BaseSettings

from readcrawl.crawl.run.expansion import Expansion
from readcrawl.crawl.run.report import Report
from readcrawl.extraction.job import Links
from readcrawl.formats.caveats import Tally, detail_of
from readcrawl.home import home
from readcrawl.model import CUT_OFF, MISSING_PAGES, Article, Entry, Failure, Outcome, Source
from readcrawl.saved.identity import identity
from readcrawl.sources import Input
from readcrawl.store.history import History
from readcrawl.urls import (
    InvalidUrl,
    host_of,
    mask_password,
    normalize,
    page_key,
    without_credentials,
)

# In the history, this marks the hash of an article that lacked some of its pages.
_INCOMPLETE = "~"


@dataclass(frozen=True, slots=True)
class Task:
    index: int
    url: str
    # The host that the operator typed, which may be private.
    trusted_host: str | None
    may_be_source: bool
    # The line that led here was https.
    came_by_https: bool = False
    # Under `follow`: the site that its redirects must keep to, and a refresh mode of its own.
    wants_links: bool = False
    site: str | None = None
    refresh: float | None = None


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str | None
    value: Article | Source | Failure
    note: str | None = None
    # A private address, a password or a cookie was needed to get the page.
    is_private: bool = False
    # The page lists other pages, and has little text of its own.
    is_index: bool = False
    # For a followed page: its links, and the sitemaps in its site's robots.txt.
    links: Links | None = None
    sitemaps: tuple[str, ...] = ()

    def explained(self) -> Article | Source | Failure:
        """For a caller without a report: a failure's detail gains the note."""
        if isinstance(self.value, Failure) and self.note:
            return replace(self.value, detail=f"{self.value.detail}; {self.note}")
        return self.value


# Takes the result for an address to the library.
Keeper = Callable[[str, Fetched], None]


@dataclass(frozen=True, slots=True)
class Origin:
    """Where an input came from, if a feed or sitemap named it: the list's line, and the entry."""

    line_index: int
    entry: Entry
    is_sitemap: bool


@dataclass(frozen=True, slots=True)
class _Exporting:
    """An article on its way to the export. Its input has no row until it is written."""

    url: str | None
    note: str | None
    history_keys: list[str]


class Ledger:
    def __init__(
        self, inputs: list[Input], settings: BaseSettings, keeper: Keeper | None, *, typed: bool
    ) -> None:
        self.report = Report(inputs)
        self.tally = Tally()
        # These articles are stored copies, so even `unchanged` says nothing of their sites.
        self.stale_articles = 0
        # The page keys of the inputs so far, each with the first that has it.
        self.listed: dict[str, Input] = {}
        # The inputs that are files, which are read and not fetched.
        self.saved = {index: one.saved for index, one in enumerate(inputs) if one.saved}
        self._settings, self._keeper, self._typed = settings, keeper, typed
        name = settings["READCRAWL_ONLY_NEW"]
        self._history = History(home() / "exported.sqlite3", name) if name else None
        self._wants_changes = settings.getbool("READCRAWL_CHANGED")
        self._origins: dict[int, Origin] = {}
        self._expansions: dict[int, Expansion] = {}
        # The input that exports each article, by what tells the article from all others.
        self._exporters: dict[str, int] = {}
        self._exporting: dict[int, _Exporting] = {}
        self._to_remember: dict[str, str] = {}
        self._unread: list[int] = []
        self._most_entries = settings.getint("READCRAWL_PER_SOURCE")
        self._typed_index_pages = 0

    def begin(self, queue: Callable[[str, int], None]) -> None:
        """`queue` gets the host and the index of each input that is to be fetched."""
        self._queue = queue
        for index in range(len(self.report.inputs)):
            if not self.report.inputs[index].saved:
                self._consider(index)

    def task(self, index: int) -> Task:
        origin = self._origins.get(index)
        line_url = normalize(self.report.inputs[self.line_of(index)].text)
        trusted_host = host_of(line_url) if self._typed else None
        if not origin:
            return Task(index, line_url, trusted_host, may_be_source=self._typed)
        url = without_credentials(normalize(origin.entry.url))
        return Task(index, url, trusted_host, origin.is_sitemap, line_url.startswith("https:"))

    def origin(self, index: int) -> Origin | None:
        return self._origins.get(index)

    def line_of(self, index: int) -> int:
        """The index of the list's line that an input is, or came from."""
        return self._origins[index].line_index if index in self._origins else index

    def record(self, index: int, fetched: Fetched) -> Article | None:
        """The article to export, if there is one. Then `exported` or `not_exported` must follow."""
        value = fetched.value
        self._typed_index_pages += fetched.is_index and self._typed and index not in self._origins
        if isinstance(value, Source):
            self._expand(index, value, fetched)
            return None
        if isinstance(value, Article):
            value = self._with_origin(index, value)
            self.stale_articles += value.cache == "stale"
        is_saved = bool(self.report.inputs[index].saved)
        if self._keeper and is_saved and not fetched.url and isinstance(value, Article):
            value = Failure(Outcome.INVALID_URL, "the file names no address to be saved under")
        elif self._keeper:
            # A page that everyone shares takes nothing from one user's feed.
            kept = replace(fetched, value=value) if fetched.is_private else fetched
            self._keeper((fetched.url or "") if is_saved else self.task(index).url, kept)
        if isinstance(value, Article) and self._fragment(index):
            value = self._as_part(index, value)
        failure = value if isinstance(value, Failure) else self._objection(index, value)
        if failure:
            self._finish(index, failure.outcome, fetched.url, failure.detail, fetched.note)
            return None
        assert isinstance(value, Article)
        self.tally.add(value)
        note = detail_of(value, fetched.note)
        keys = self._history_keys(index, value) if self._history else []
        self._exporting[index] = _Exporting(value.url, note, keys)
        return value

    def exported(self, index: int) -> None:
        if article := self._exporting.pop(index, None):
            self._finish(index, Outcome.OK, article.url, article.note)

    def not_exported(self, index: int, failure: Failure) -> None:
        if article := self._exporting.pop(index, None):
            for key in article.history_keys:
                self._to_remember.pop(key, None)
            self._finish(index, failure.outcome, article.url, failure.detail, article.note)

    def close(self, reason: str) -> None:
        if self._exporting:
            # An export was interrupted, so the history must not count this run's articles.
            self._to_remember.clear()
            self._exporting.clear()
        for index in self.report.unreported():
            self.report.add(index, Outcome.INTERRUPTED, None, f"the crawl ended first ({reason})")
        self.report.close()

    def remarks(self) -> list[str]:
        if not (count := self._typed_index_pages):
            return []
        what = f"{count:,} addresses are index pages" if count > 1 else "1 address is an index page"
        return [f"Hint:     {what}; --follow finds the articles that one leads to"]

    def remember(self) -> None:
        """Call once the exports are written: a kill may repeat an article, never lose one."""
        if self._history:
            self._history.add(self._to_remember)

    def _consider(self, index: int) -> None:
        source = self.report.inputs[index]
        try:
            url = without_credentials(normalize(source.text))
            key = page_key(url)
        except InvalidUrl as error:
            return self._finish(index, Outcome.INVALID_URL, None, str(error))
        key += self._fragment(index)
        if first := self.listed.get(key):
            return self._finish(index, Outcome.DUPLICATE, url, f"same page as {first.place}")
        self.listed[key] = source
        # A line that may be a feed is always fetched: last time it may have shown a notice instead.
        if (
            self._history
            and not (self._wants_changes or self.task(index).may_be_source)
            and is_complete(self._history.content_hash(self._digest(index, url)))
        ):
            return self._finish(index, Outcome.UNCHANGED, url, "exported by an earlier run")
        return self._queue(host_of(url), index)

    def _fragment(self, index: int) -> str:
        """The fragment with its `#`, for an entry that shares its page with other entries."""
        origin = self._origins.get(index)
        return f"#{origin.entry.fragment}" if origin and origin.entry.fragment else ""

    def _digest(self, index: int, url: str) -> str:
        return digest(page_key(url) + self._fragment(index))

    def _identity(self, index: int, article: Article) -> str:
        if self.report.inputs[index].saved:
            return digest(identity(article))
        return page_key(article.url or "") + self._fragment(index)

    def _objection(self, index: int, article: Article) -> Failure | None:
        if (first := self._exporters.setdefault(self._identity(index, article), index)) != index:
            return Failure(Outcome.DUPLICATE, f"same page as {self.report.inputs[first].place}")
        if not self._history:
            return None
        keys = self._history_keys(index, article)
        hashes = [self._history.content_hash(key) for key in keys]
        own = _INCOMPLETE * (article.partial in (MISSING_PAGES, CUT_OFF)) + article.content_hash
        # The arrival of missing pages is news, and their loss is no change.
        is_alike = is_complete(own) == is_complete(hashes[0])
        is_news = self._wants_changes if is_alike else is_complete(own)
        if own in hashes or article.content_hash in hashes or (hashes[0] and not is_news):
            return Failure(Outcome.UNCHANGED, "exported by an earlier run")
        self._to_remember |= dict.fromkeys(keys, own)
        return None

    def _history_keys(self, index: int, article: Article) -> list[str]:
        """A redirect's key is marked, so that it is fetched again: it may lead elsewhere then."""
        source, url = self.report.inputs[index], article.url or ""
        if source.saved:
            # A saved page is known by its text, and also by a record's address or a file's path.
            own = self._identity(index, article)
            if source.file:
                return [self._digest(index, url), own]
            if source.saved.pipe:
                return [own]
            # A name such as page1.html is used again for other articles.
            named = page_key(url) if url else article.title
            return [digest(f"{os.path.realpath(source.saved.path)} {named}"), own]
        asked = self.task(index).url
        is_direct = page_key(asked) == page_key(url)
        key = self._digest(index, url)
        return [key] if is_direct else [key, f"via {self._digest(index, asked)}"]

    def _with_origin(self, index: int, article: Article) -> Article:
        source, origin = self.report.inputs[index], self._origins.get(index)
        entry = origin.entry if origin else Entry("")
        return replace(
            article,
            input_url=mask_password(source.text),
            feed=source.feed,
            extra=source.extra,
            title=article.title or entry.title,
            byline=article.byline or entry.author,
            published_time=article.published_time or entry.published,
        )

    def _as_part(self, index: int, article: Article) -> Article:
        """The page's own title and date are those of all its entries."""
        entry = self._origins[index].entry
        return replace(
            article,
            url=(article.url or "").partition("#")[0] + self._fragment(index),
            title=entry.title or article.title,
            published_time=entry.published or article.published_time,
        )

    def _expand(self, index: int, source: Source, fetched: Fetched) -> None:
        line_index, since = self.line_of(index), self._settings["READCRAWL_SINCE"]
        expansion = self._expansions.setdefault(line_index, Expansion(since, self._most_entries))
        entries, summary = expansion.take(source)
        for entry in entries:
            self._consider(self._add(Origin(line_index, entry, is_sitemap=False)))
        self._finish(index, Outcome.SOURCE, fetched.url, summary, fetched.note)

    def _add(self, origin: Origin) -> int:
        line = self.report.inputs[origin.line_index]
        found = replace(line, text=origin.entry.url, feed=mask_password(line.text))
        index = self.report.append(found)
        self._origins[index] = origin
        return index

    def _finish(self, index: int, outcome: Outcome, url: str | None, *notes: str | None) -> None:
        self.report.add(index, outcome, url, "; ".join(filter(None, notes)) or None)
        origin = self._origins.get(index)
        if index in self._expansions or (origin and origin.is_sitemap):
            self._next_sitemap(self.line_of(index))

    def _next_sitemap(self, line_index: int) -> None:
        # A loop, because a run of repeated or invalid sitemaps gets its rows without any fetch.
        self._unread.append(line_index)
        if len(self._unread) == 1:
            while self._unread:
                if entry := self._expansions[self._unread[0]].next_sitemap():
                    self._consider(self._add(Origin(self._unread[0], entry, is_sitemap=True)))
                self._unread.pop(0)


def digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def is_complete(remembered: str | None) -> bool:
    return bool(remembered and not remembered.startswith(_INCOMPLETE))
