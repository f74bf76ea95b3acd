"""The ledger of a list whose lines are sites: each address that a trail visits becomes an input."""

from dataclasses import replace
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings

from readcrawl.crawl.following.agenda import Rank, Visit
from readcrawl.crawl.following.scope import Globs, Scope
from readcrawl.crawl.following.texts import identity
from readcrawl.crawl.following.trail import Bounds, Past, Trail
from readcrawl.crawl.run.ledger import Fetched, Keeper, Ledger, Origin, Task, digest, is_complete
from readcrawl.model import Article, Entry, Outcome, Source
from readcrawl.sources import Input
from readcrawl.urls import host_of, page_key, place_key, site_of, without_credentials

_NAMED_LINES = 3
_GUESSED = "this address was a guess; if the site has it, the pages that it lists may be missing"
_GLOBS = ("READCRAWL_INCLUDE", "READCRAWL_EXCLUDE")


class FollowingLedger(Ledger):
    def __init__(self, inputs: list[Input], settings: BaseSettings, keeper: Keeper | None) -> None:
        super().__init__(inputs, settings, keeper, typed=True)
        self.bounds = Bounds(
            limit=settings.getint("READCRAWL_LIMIT"),
            since=settings["READCRAWL_SINCE"] or 0,
            per_source=settings.getint("READCRAWL_PER_SOURCE"),
            # Some pages are being extracted while the others download.
            window=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") + 2,
            depth=settings["READCRAWL_DEPTH"],
            globs=Globs(*(tuple(settings[name] or ()) for name in _GLOBS)),
        )
        self.report.needs_articles = bool(self.bounds.globs.include) and not self.bounds.since
        # For a line that is a feed, which is read as it is without `follow`.
        self._most_entries = min(self._most_entries or self.bounds.limit, self.bounds.limit)
        # Index pages bring news of new posts, as feeds do. `force` also refuses a stored copy.
        self._always_ask = None if settings["READCRAWL_REFRESH"] == "force" else 0
        self._trails: dict[int, Trail] = {}
        self._visits: dict[int, tuple[Visit, Past]] = {}
        # By line: how many addresses it left for the limit.
        self._cut_short: dict[int, int] = {}
        self._given_up, self._has_match = 0, False
        # A link that leaves one section may be taken all the same, by a list or another input.
        self._beyond: set[str] = set()
        self._taken: set[str] = set()

    def task(self, index: int) -> Task:
        task, origin = super().task(index), self._origins.get(index)
        if origin is None:
            return replace(task, wants_links=True, refresh=self._always_ask)
        if index not in self._visits:
            return task
        visit, past = self._visits[index]
        may_have_news = past is Past.SEEN or visit.rank in (Rank.OVERVIEW, Rank.PAGER)
        return replace(
            task,
            url=_with_login(task.url, super().task(origin.line_index).url),
            wants_links=True,
            may_be_source=visit.is_source,
            site=self._trails[origin.line_index].scope.site,
            refresh=self._always_ask if may_have_news else None,
        )

    def record(self, index: int, fetched: Fetched) -> Article | None:
        if index not in self._visits and not self._begins_trail(index, fetched):
            return super().record(index, fetched)
        line, visit, value = self.line_of(index), self._visits[index][0], fetched.value
        objection = self._trails[line].read(visit, fetched)
        article = None
        if objection and visit.is_guess and not (objection.outage or isinstance(value, Source)):
            # The address was only a guess, so its absence is no failure.
            self.report.withdraw(index)
        elif objection:
            if objection.outcome is Outcome.DUPLICATE and isinstance(value, Article):
                # The next run will not fetch the original, and so could not recognize this copy.
                self._to_remember[self._digest(index, visit.entry.url)] = value.content_hash
            note = _GUESSED if visit.is_guess and objection.outage else fetched.note
            self._finish(index, objection.outcome, fetched.url, objection.detail, note)
        else:
            article = super().record(index, fetched)
        if self._history and not visit.is_source:
            self._mark(visit, fetched, is_exported=article is not None)
        del self._visits[index]
        self._advance(line)
        return article

    def wants(self, url: str) -> bool:
        is_wanted = self.bounds.globs.want(url)
        self._has_match |= is_wanted
        return is_wanted

    def unread(self) -> list[str]:
        return [url for one in self._trails.values() for url in one.unread() if self.wants(url)]

    def skip_if_announced(self, index: int) -> bool:
        """For a map, which need not fetch a page that a feed or a sitemap names."""
        origin = self._origins.get(index)
        if origin is None or origin.is_sitemap:
            return False
        if trail := self._trails.get(origin.line_index):
            if place_key(origin.entry.url) not in trail.announced:
                return False
            trail.skip(self._visits.pop(index)[0])
            self._advance(origin.line_index)
        return True

    def remarks(self) -> list[str]:
        short = self.report.counts[Outcome.TOO_SHORT]
        hint = f"Short:    {short:,} had little text; --min-length 1 exports such pages"
        return self.omissions() + [hint] * bool(short)

    def left_by_limit(self) -> dict[int, int]:
        """How many pages the limit kept out, for each input that met it."""
        feeds = {line: one.left for line, one in self._expansions.items() if one.left}
        return self._cut_short | (feeds if self._most_entries == self.bounds.limit else {})

    def omissions(self) -> list[str]:
        said = []
        if cut_short := self.left_by_limit():
            places = [self.report.inputs[line].place for line in sorted(cut_short)]
            more = len(places) - _NAMED_LINES
            named = ", ".join(places[:_NAMED_LINES]) + (f" and {more:,} more" if more > 0 else "")
            said.append(
                f"Limit:    {named} met the limit of {self.bounds.limit:,} pages, and left"
                f" {sum(cut_short.values()):,} or more; raise --limit for the rest"
            )
        if self.report.needs_articles and not (self._has_match or self.report.did_some_good):
            said.append("Include:  no page matches; a glob is for the path, such as '/docs/api/*'")
        if self._given_up:
            said.append(f"Skipped:  {self._given_up:,} links like others that led to nothing new")
        beyond = self._beyond.union(*(one.beyond for one in self._trails.values()))
        if count := len(beyond - self._taken):
            links = "1 link leads" if count == 1 else f"{count:,} links lead"
            said.append(
                f"Left out: {links} beyond the section; --include '/*' takes the whole site"
            )
        return said

    def _begins_trail(self, index: int, fetched: Fetched) -> bool:
        is_typed = index not in self._origins and not self.report.inputs[index].saved
        if not (is_typed and fetched.url and fetched.links) or isinstance(fetched.value, Source):
            return False
        typed = without_credentials(self.task(index).url)
        scope = Scope.of(typed, fetched.url, fetched.links, is_index=fetched.is_index)
        self._trails[index] = Trail(scope, self.bounds, self._past)
        self._taken |= {place_key(typed), place_key(fetched.url)}
        self._visits[index] = Visit(Entry(typed), Rank.START), Past.NOTHING
        return True

    def _advance(self, line: int) -> None:
        trail = self._trails[line]
        for visit, past in trail.next_visits():
            index, url = self._add(Origin(line, visit.entry, is_sitemap=False)), visit.entry.url
            self._taken.add(place_key(url))
            # Two sections of one site both need its sitemap.
            first = None if visit.is_source else self.listed.get(page_key(url))
            if past is Past.DONE:
                self._finish(index, Outcome.UNCHANGED, url, "exported by an earlier run")
            elif first:
                trail.forget(visit, past)
                self._finish(index, Outcome.DUPLICATE, url, f"same page as {first.place}")
            else:
                self.listed.setdefault(page_key(url), self.report.inputs[index])
                self._visits[index] = visit, past
                self._queue(host_of(url), index)
        self.report.has_old_articles |= trail.has_met_old
        if trail.past_limit:
            self._cut_short[line] = trail.past_limit
        if trail.is_at_end:
            self._given_up += self._trails.pop(line).given_up
            self._beyond |= trail.beyond

    def _expand(self, index: int, source: Source, fetched: Fetched) -> None:
        """The globs also hold for a line that is a feed or a sitemap."""
        wanted = (one for one in source.entries if self.wants(one.url))
        kept = source if source.is_index else replace(source, entries=tuple(wanted))
        super()._expand(index, kept, fetched)

    def _past(self, visit: Visit) -> Past:
        if not self._history:
            return Past.NOTHING
        key = digest(page_key(visit.entry.url))
        exported, mark = (self._history.content_hash(one) for one in (key, f"seen {key}"))
        # Where no feed or sitemap announces pages, a new one may be linked from an old one alone.
        is_settled = visit.is_announced or not mark
        if is_complete(exported) and is_settled and not self._wants_changes:
            return Past.DONE
        return Past.SEEN if exported or mark else Past.NOTHING

    def _mark(self, visit: Visit, fetched: Fetched, *, is_exported: bool) -> None:
        """Notes whether the next run reads the page again. It skips only a dated post."""
        assert self._history
        asked, value = page_key(visit.entry.url), fetched.value
        key = f"seen {digest(asked)}"
        is_dated = isinstance(value, Article) and (value.published_time or visit.entry.published)
        is_known = is_exported or self._history.content_hash(digest(asked))
        if not (is_known and is_dated and asked == page_key(fetched.url or "")):
            self._to_remember[key] = "1"
        elif self._history.content_hash(key):
            self._to_remember[key] = ""

    def _history_keys(self, index: int, article: Article) -> list[str]:
        """Adds a key for the text, which recognizes an old post under a new address."""
        keys = super()._history_keys(index, article)
        if index in self._visits and self._history and not self._history.content_hash(keys[0]):
            site = site_of(article.url or "")
            keys.append("text " + digest(f"{site} {identity(article)}"))
        return keys


def _with_login(url: str, typed: str) -> str:
    """The typed address's user and password are for all pages with its scheme, host and port."""
    own, given = urlsplit(url), urlsplit(typed)
    is_same_origin = (own.scheme, own.netloc) == (given.scheme, given.netloc.rpartition("@")[2])
    return url.replace(own.netloc, given.netloc, 1) if is_same_origin else url
