"""The way through one followed input: what to fetch next, and what each page turned out to be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from readcrawl.crawl.following import leads
from readcrawl.crawl.following.agenda import Agenda, Rank, Visit
from readcrawl.crawl.following.scope import Globs, Scope
from readcrawl.crawl.following.texts import Texts
from readcrawl.crawl.following.traps import IdleParameters, Patience, shape_of
from readcrawl.crawl.run.ledger import Fetched
from readcrawl.extraction.completeness.page_numbers import readings
from readcrawl.extraction.job import Links
from readcrawl.extraction.navigation import addresses
from readcrawl.model import Article, Entry, Failure, Outcome, Source
from readcrawl.sources.feeds.dates import earliest, is_before
from readcrawl.urls import place_key

_MOST_FEEDS = 5
_LEAST_SITEMAPS = 100
# A page that links to this many PDFs is a list of papers, even if it has a text.
_MANY_PDFS = 5
_POSTS = (Rank.TEASER, Rank.LISTED, Rank.LINK)

_INDEX = Failure(Outcome.SOURCE, "an index page")
_CLOSED_INDEX = Failure(Outcome.SOURCE, "an index page, whose robots tag says nofollow")
_OLD = Failure(Outcome.SOURCE, "an article from before `since`")
_STRAYED = Failure(Outcome.BLOCKED, "it redirects out of the followed section")
_UNWANTED = Failure(Outcome.SOURCE, "left out by `include` or `exclude`; read for its links")
_NO_SOURCE = Failure(Outcome.NOT_ARTICLE, "not a feed or sitemap")


class Past(Enum):
    """What earlier runs under `only_new` know of an address."""

    NOTHING = auto()
    # The page was exported, and needs no visit.
    DONE = auto()
    # The page is read again, since it may have changed or lead to new pages.
    SEEN = auto()


@dataclass(frozen=True, slots=True)
class Bounds:
    limit: int
    since: float
    per_source: int
    # How many pages are fetched at a time. The fewer, the better the order is kept.
    window: int
    depth: int | None
    globs: Globs


class Trail:
    def __init__(self, scope: Scope, bounds: Bounds, past: Callable[[Visit], Past]) -> None:
        self.scope, self._bounds, self._past = scope, bounds, past
        self._agenda, self._patience = Agenda(), Patience()
        # Pages that earlier runs saw have an allowance of their own, so they starve no new ones.
        self._room = {Past.NOTHING: bounds.limit - 1, Past.SEEN: bounds.limit}
        self._sitemaps_left = max(_LEAST_SITEMAPS, bounds.limit // 10)
        self._open: list[Visit] = []
        self._texts, self._idle = Texts(), IdleParameters()
        self._read: list[str] = []
        self._pdfs: set[str] = set()
        # The pages that a feed or a sitemap dates before `since`.
        self._old: set[str] = set()
        # Dated articles less undated ones. A blog or a paper has more, and a manual fewer.
        self._dated_lead = 0
        # How many addresses were left for the limit, and how many as traps.
        self.past_limit = self.given_up = 0
        self.has_met_old = False
        # The pages that a feed or a sitemap names, and the links that leave the section.
        self.announced: set[str] = set()
        self.beyond: set[str] = set()

    @property
    def is_at_end(self) -> bool:
        return not (self._open or self._agenda)

    def next_visits(self) -> Iterator[tuple[Visit, Past]]:
        """Each visit that is not DONE must come back through `read`, `skip` or `forget`."""
        while (visit := self._agenda.first()) and self._has_turn(visit):
            self._agenda.close(visit.entry.url)
            if (plain := self._without_idle(visit)) is not visit:
                self._agenda.add(plain)
            elif self._patience.is_spent(visit):
                self.given_up += 1
            elif visit.rank is not Rank.ABOUT_THE_SITE or self._dated_lead <= 0:
                past = Past.NOTHING if visit.is_source else self._past(visit)
                if past is Past.DONE:
                    self._dated_lead += 1
                    yield visit, past
                elif self._admits(visit, past):
                    self._open.append(visit)
                    yield visit, past

    def forget(self, visit: Visit, past: Past) -> None:
        """For a page that another input has taken."""
        self._open.remove(visit)
        self._room[past] += 1

    def unread(self) -> list[str]:
        """The known pages that the trail would still ask for, in their order."""
        visits = (one for one in (*self._open, *self._agenda) if not one.is_source)
        return [one.entry.url for one in visits if not self._patience.is_spent(one)]

    def skip(self, visit: Visit) -> None:
        """For a page that is taken on its source's word."""
        self._open.remove(visit)
        self._dated_lead += bool(visit.entry.published)

    def read(self, visit: Visit, fetched: Fetched) -> Failure | None:
        """The outcome of a page that is not to be exported."""
        if visit.rank is Rank.START:
            self._begin(visit, fetched)
        else:
            self._open.remove(visit)
        if isinstance(fetched.value, Source):
            return Failure(Outcome.SOURCE, self._read_source(visit, fetched.value))
        if visit.is_source:
            if isinstance(fetched.value, Article) or fetched.links:
                return _NO_SOURCE
            return fetched.value
        return self._read_page(visit, fetched, fetched.value)

    def _has_turn(self, visit: Visit) -> bool:
        if not self._open:
            return True
        # What a feed names goes before the links that are waiting.
        if len(self._open) >= self._bounds.window or any(one.is_source for one in self._open):
            return False
        # A page that is still open may show a shorter way to this one.
        if any(one.depth + 1 < visit.depth for one in self._open):
            return False
        # An article's first page goes before its second, which is then known to be part of it.
        stems = {one.stem for one in readings(visit.entry.url)[1:]}
        firsts = (first for one in self._open for first in readings(one.entry.url)[:1])
        if stems and any(one.stem in stems for one in firsts):
            return False
        # Whether the site is a blog is known only once its other pages are in.
        return visit.rank is not Rank.ABOUT_THE_SITE

    def _without_idle(self, visit: Visit) -> Visit:
        url = visit.entry.url if visit.is_source else self._idle.removed(visit.entry.url)
        if url == visit.entry.url:
            return visit
        return replace(visit, entry=replace(visit.entry, url=url))

    def _admits(self, visit: Visit, past: Past) -> bool:
        if visit.rank is Rank.SITEMAP:
            self._sitemaps_left -= 1
        has_room = self._room[Past.NOTHING] and self._room[past]
        if not has_room or (visit.rank is Rank.SITEMAP and self._sitemaps_left < 0):
            self.past_limit += not visit.is_guess
            return False
        self._room[past] -= not visit.is_source
        return True

    def _begin(self, visit: Visit, fetched: Fetched) -> None:
        self._agenda.close(visit.entry.url)
        # A sitemap would put every page one step from the input.
        if self._bounds.depth is not None:
            return
        advertised = fetched.links.sources if fetched.links else ()
        for url in (*advertised[:_MOST_FEEDS], *fetched.sitemaps[:_LEAST_SITEMAPS]):
            if found := leads.from_entry(self.scope, Entry(url), Rank.SOURCE):
                self._agenda.add(found)
        url = fetched.url or visit.entry.url
        for guess in leads.guesses(self.scope, url, has_sitemap=bool(fetched.sitemaps)):
            self._agenda.add(guess)

    def _holds(self, visit: Visit, url: str) -> bool:
        is_named = visit.is_adopted or self._bounds.globs.reach(url)
        return self.scope.holds(url) or (is_named and self.scope.is_on_site(url))

    def _read_source(self, visit: Visit, source: Source) -> str:
        rank = Rank.SITEMAP_ENTRY if source.is_sitemap else Rank.FEED_ENTRY
        rank = Rank.SITEMAP if source.is_index else rank
        # A category's own feed says what is in the category.
        is_own = self.scope.lists_elsewhere and self.scope.holds(visit.entry.url)
        adopts = is_own and rank is Rank.FEED_ENTRY
        entries = sorted(source.entries, key=earliest, reverse=True)
        visits = (leads.from_entry(self.scope, one, rank, adopts=adopts) for one in entries)
        held = [one for one in visits if one and (one.is_source or self._holds(one, one.entry.url))]
        wanted = [one for one in held if one.is_source or self._bounds.globs.want(one.entry.url)]
        recent, old = [], 0
        for found in wanted:
            # A sitemap's date for an index page seldom moves with the posts on it.
            if (found.is_announced or found.is_source) and self._is_old(found.entry):
                self._agenda.close(found.entry.url)
                self._old.add(place_key(found.entry.url))
                old += 1
            else:
                recent.append(found)
        taken = recent if source.is_index else recent[: self._bounds.per_source or None]
        for found in taken:
            self._agenda.add(found)
        self.announced.update(place_key(one.entry.url) for one in taken if one.is_announced)
        counts = {
            "elsewhere": len(entries) - len(held),
            "left out by `include` or `exclude`": len(held) - len(wanted),
            "from before `since`": old,
            "past `per_source`": len(recent) - len(taken),
        }
        notes = [source.in_words]
        notes += (f"{number:,} {what}" for what, number in counts.items() if number)
        return ", ".join(filter(None, (*notes, source.note)))

    def _read_page(
        self, visit: Visit, fetched: Fetched, value: Article | Failure
    ) -> Failure | None:
        url = fetched.url or visit.entry.url
        if fetched.links is None and isinstance(value, Failure):
            # An outage says nothing about where the site's other links lead.
            if not value.outage:
                self._patience.spend(visit)
            return value
        if not self._holds(visit, url):
            self._patience.spend(visit)
            return _STRAYED
        self._close(url, value)
        # A feed's entry is a post, even if it looks like an index.
        is_index = fetched.is_index and visit.rank is not Rank.FEED_ENTRY
        objection: Failure | None
        if not self._bounds.globs.want(url):
            objection = _UNWANTED
        elif is_index:
            objection = _CLOSED_INDEX if fetched.links and fetched.links.is_nofollow else _INDEX
        elif isinstance(value, Failure):
            objection = value
        else:
            published = value.published_time or visit.entry.published
            self._dated_lead += 1 if published else -1
            is_old = self._is_old(Entry(url, published))
            objection = _OLD if is_old else self._texts.objection(value)
        # An old post links to older posts. New posts are found on the index pages.
        is_dead_end = objection is _OLD and visit.rank is not Rank.START
        is_dead_end |= visit.depth == self._bounds.depth
        leads_on = not is_dead_end and self._take_links(visit, fetched, is_index=is_index)
        if objection is None or objection is _OLD:
            self._patience.renew(visit.entry.url)
        else:
            is_futile = objection.outcome in (Outcome.SOURCE, Outcome.DUPLICATE)
            self._patience.spend(visit, is_futile=is_futile, leads_on=leads_on)
        return objection

    def _close(self, url: str, value: Article | Failure) -> None:
        """Closes the address also in its form without idle parameters."""
        self._agenda.close(url)
        self._read.append(url)
        first = self._texts.first_with(value) if isinstance(value, Article) else None
        for one in self._read if first and self._idle.learn(url, first) else [url]:
            self._agenda.close(self._idle.removed(one))

    def _take_links(self, visit: Visit, fetched: Fetched, *, is_index: bool) -> bool:
        """Returns whether the links lead to posts that pages of this shape had not led to."""
        url, links = fetched.url or visit.entry.url, fetched.links or Links()
        adopts = is_index and self.scope.lists_elsewhere and self.scope.holds(url)
        posts, has_new, shape = set(), False, shape_of(url)
        # Only new PDFs count, since a footer may link to several.
        pdfs = set(filter(leads.is_pdf, links.pages)) - self._pdfs
        self._pdfs |= pdfs
        visits = leads.from_links(
            self.scope, links, is_index=is_index, adopts=adopts, lists_pdfs=len(pdfs) >= _MANY_PDFS
        )
        for found in map(self._without_idle, visits):
            link = found.entry.url
            if not self._holds(found, link):
                self.beyond.add(place_key(link))
                continue
            if self._bounds.since and self._is_old(Entry(link, leads.month_in(link))):
                continue
            is_new = self._add_link(found, visit)
            if found.rank in _POSTS and (found.rank is Rank.TEASER or shape_of(link) != shape):
                posts.add(place_key(link))
                has_new |= is_new
            if is_new and (found.rank is Rank.TEASER or visit.rank is Rank.DETOUR):
                self._patience.renew(link)
        is_series = addresses.is_later_page(url) or addresses.is_by_date(url) or "?" not in url
        return (
            is_index and is_series and self._patience.advances(url, posts - self._old)
        ) or has_new

    def _add_link(self, found: Visit, parent: Visit) -> bool:
        """Returns whether the link leads to a new page that is wanted."""
        globs, url = self._bounds.globs, found.entry.url
        if self._bounds.depth is not None:
            found = replace(found, depth=parent.depth + 1)
        if globs.want(url):
            return self._agenda.add(found)
        if not globs.bar(url) and found.depth != self._bounds.depth:
            is_list = found.rank in (Rank.OVERVIEW, Rank.PAGER) or globs.lie_below(url)
            self._agenda.add(replace(found, rank=Rank.PAGER if is_list else Rank.DETOUR))
        return False

    def _is_old(self, entry: Entry) -> bool:
        is_old = is_before(entry, self._bounds.since)
        self.has_met_old |= is_old
        return is_old
