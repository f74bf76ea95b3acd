"""Requests for archived copies, on both databases, with an archive that the test answers for."""

import asyncio

from readcrawl.library.lookups import Lookups
from readcrawl.model import Failure, Outcome
from tests.libraries import URL, copy, exported, imported

MISSING = Failure(Outcome.HTTP_ERROR, "HTTP 404 Not Found")
TAKEN_AT = "2014-03-04T05:06:07+00:00"


class Archive:
    def __init__(self):
        self.told = []

    async def copy_of(self, url, near, titles):
        self.told.append(url)
        if len(self.told) == 1:
            return Failure(Outcome.HTTP_ERROR, "busy", outage=True)
        return copy("Old words.", url, archived_at=TAKEN_AT, copied_from="https://archive.example/")

    async def turn(self):
        await asyncio.sleep(0)


def work_through(lookups, archive, user):
    async def work():
        task = asyncio.ensure_future(lookups.work_through(archive))
        async with asyncio.timeout(30):
            while lookups.counts(user)["pending"]:
                await asyncio.sleep(0.02)
        task.cancel()

    asyncio.run(work())


def test_a_copy_is_private_lasts_and_is_not_asked_for_a_page_that_came_back(library):
    ida, bo = library.user(), library.user("bo")
    urls = [f"{URL}/{name}" for name in ("dead", "gone", "back", "deleted")]
    dead, gone, back, deleted = (library.saves.add(ida, url)[0]["id"] for url in urls)
    for url in (urls[0], *urls[2:]):
        library.fetched(url, MISSING)
    library.fetched(urls[1], "Welcome.", final="https://example.org/")
    lookups, archive = Lookups(library.database), Archive()
    assert lookups.ask_for_all(ida)["pending"] == 4
    library.fetched(urls[2], "Here again.")
    library.saves.delete(ida, deleted)
    assert lookups.counts(ida)["pending"] == 2
    work_through(lookups, archive, ida)
    assert archive.told == [urls[0], urls[1], urls[0]]
    library.fetched(urls[0], "A new owner's words.")
    texts = [library.text(ida, one) for one in (dead, gone, back)]
    assert texts == ["Old words.", "Old words.", "Here again."]
    assert library.texts(bo, library.saves.add(bo, urls[0])[0]["id"]) == ["A new owner's words."]

    imported(library, cy := library.user("cy"), exported(library, ida))
    restored = [library.saves.get(cy, one)["article"]["archivedAt"] for one in library.ids(cy)]
    assert restored == [None, TAKEN_AT, TAKEN_AT]


def test_nothing_is_sent_after_a_stop_between_two_look_ups(library):
    ida, lookups = library.user(), Lookups(library.database)

    class Stopped(Archive):
        async def turn(self):
            lookups.cancel(ida)

    for url in (urls := [f"{URL}/first", f"{URL}/second"]):
        library.saves.add(ida, url)
        library.fetched(url, MISSING)
    lookups.ask_for_all(ida)
    work_through(lookups, archive := Stopped(), ida)
    assert archive.told == urls[:1]
