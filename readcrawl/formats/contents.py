"""The order in which a crawl's pages are read: that of the inputs, and of each site's contents."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from readcrawl.extraction.job import Links
from readcrawl.model import Article
from readcrawl.urls import InvalidUrl, page_key, place_key


@lru_cache(maxsize=1 << 14)
def _key(url: str) -> str:
    try:
        return sys.intern(place_key(page_key(url)))
    except InvalidUrl:
        return url


class Contents:
    """The answers do not depend on the order in which the pages arrived."""

    def __init__(self) -> None:
        self._redirects: dict[str, str] = {}
        # Each page has the links of its lists and menus, and then all of its links.
        self._links: dict[str, tuple[list[str], list[str]]] = {}
        self._next: dict[str, str] = {}
        # The first page of each line that is followed.
        self._starts: dict[int, str] = {}
        self._inputs: dict[tuple[str | None, str | None], tuple[int, int]] = {}

    def add_page(self, line: int, index: int, asked: str, url: str, links: Links | None) -> None:
        """A page that is not exported is added too, since it may be a table of contents."""
        page = _key(url)
        if _key(asked) != page:
            self._redirects[_key(asked)] = page
        if links:
            self._links[page] = list(map(_key, links.contents)), list(map(_key, links.pages))
            if links.next:
                self._next[page] = _key(links.next)
            if index == line:
                self._starts[line] = page

    def add_article(self, line: int, index: int, article: Article) -> None:
        self._inputs[article.input_url, article.url] = line, index

    def page_at(self, url: str) -> str:
        """A key that is equal for all addresses that lead to one page."""
        return self._moved(_key(url))

    def order(self, articles: list[tuple[str | None, str | None]]) -> list[int]:
        """The positions of articles, given by `inputUrl` and `url`, in the order of reading."""
        ranks = {page: rank for rank, page in enumerate(self._as_read())}

        def place(position: int) -> tuple[int, int, str]:
            line, index = self._inputs.get(articles[position], (0, position))
            url = articles[position][1] or ""
            if line not in self._starts:
                return line, index, url
            return line, ranks.get(self.page_at(url), len(ranks)), url

        return sorted(range(len(articles)), key=place)

    def _moved(self, page: str) -> str:
        return self._redirects.get(page, page)

    def _as_read(self) -> list[str]:
        """Each run stands where its page that is nearest to the start is listed."""
        nearest, listed = self._tree()
        distance = {page: nearest.get(page, len(listed)) for page in listed}
        runs = {
            min(distance.keys() & run, key=lambda one: (distance[one], one)): run
            for run in self._runs(listed)
        }
        return [page for one in listed for page in runs.get(one, ())]

    def _tree(self) -> tuple[dict[str, int], list[str]]:
        """The pages by their distance from the start, and as a table of contents has them.

        Each comes under the nearest page that lists it, or else under one that links to it.
        """
        starts = [page for _, page in sorted(self._starts.items())]
        reached, nearest = starts.copy(), dict.fromkeys(starts, 0)
        under: dict[str, list[str]] = defaultdict(list)
        for kind in (0, 1):
            for page in reached:
                for link in map(self._moved, self._links[page][kind]):
                    if link in self._links and link not in nearest:
                        nearest[link] = len(reached)
                        reached.append(link)
                        under[page].append(link)
                    elif link == page and page in starts and kind == 0:
                        # A sidebar shows where the first page stands among the others.
                        under[page].append(link)
        listed, pending = [], [(page, False) for page in reversed(starts)]
        while pending:
            page, is_opened = pending.pop()
            if is_opened or page not in under[page]:
                listed.append(page)
            if not is_opened:
                pending += ((one, one == page) for one in reversed(under[page]))
        return nearest, list(dict.fromkeys([*listed, *sorted(self._links)]))

    def _runs(self, pages: list[str]) -> Iterator[list[str]]:
        """The pages that `rel=next` joins, in that order."""
        before: dict[str, str] = {}
        for page in pages:
            if page in self._next:
                before.setdefault(self._moved(self._next[page]), page)
        after, seen = {page: following for following, page in before.items()}, set()
        for page in pages:
            if page in seen:
                continue
            run = [page]
            while after.get(run[-1], page) != page:
                run.append(after[run[-1]])
            # Where the last page leads back to the first, the run is whole already.
            while run[-1] not in after and run[0] in before:
                run.insert(0, before[run[0]])
            seen.update(run)
            yield run
