"""A first sync and later ones, as each of wallabag's apps makes them."""

import time
from contextlib import closing

import pytest
from sqlalchemy import insert, make_url, update

from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.app_logins import AppLogins
from readcrawl.library.errors import NotFound
from readcrawl.library.sync_pages import Query, page_of
from readcrawl.library.syncing import Syncing
from readcrawl.model import Failure, Outcome
from readcrawl.store import backup, pages, revisions, saves, schema, tags
from readcrawl.store.database import Database, sqlite_url
from readcrawl.store.saves import Filter
from tests.libraries import URL, Library, copy
from tests.serving import Server
from tests.site import article
from tests.web.wallabag_apps import (
    PASSWORD,
    QUIET,
    Android,
    Ios,
    KOReader,
    Plato,
    connect,
    ok,
    refresh,
)


def add_saves(library, user, urls, *, is_ready):
    """The server has no fetch due for them, so the test says when each is fetched."""
    with library.database.writing() as db:
        states, shown = [], []
        for number, url in enumerate(urls):
            state, own = pages.new_row(url, None, pages.Urgency.ROUTINE), {}
            if is_ready:
                text = copy(f"Story {number} 🦦.", url, title=f"Story {number}")
                own = {"revision_id": revisions.add(db, text, is_private=False)}
                state |= own | {"status": "ready", "checked_at": time.time()}
                own |= {"awaits_version": False, "archived": number % 5 == 4}
            states.append(state)
            shown.append(own)
        rows = [
            saves.new_row(user, page_id, urls[number], 1e9 + number) | shown[number]
            for number, page_id in enumerate(inserted(db, schema.pages, states))
        ]
        return inserted(db, schema.saves, rows)


def inserted(db, table, rows):
    return list(db.scalars(insert(table).returning(table.c.id, sort_by_parameter_order=True), rows))


class Shelf:
    """Ida's saves, of which the newest are the odd ones, and Bo's save of one of her pages."""

    def __init__(self, library, site, size):
        self.library = library
        self.ida, bo = (library.accounts.add(name, PASSWORD).id for name in ("ida", "bo"))

        def add(name, count, is_ready=False):
            urls = [f"{site.origin}/{name}/{number}" for number in range(count)]
            return add_saves(library, self.ida, urls, is_ready=is_ready)

        self.ready = add("ready", size, True)
        self.late, self.waiting = add("pending", 2)
        self.gone, (self.failed,) = add("gone", 3), add("failed", 1)
        self.damaged, self.deleted = add("odd", 2, True)
        for one in self.gone:
            library.fetched(self.url(one), "We have closed.", f"{site.origin}/", title="Closed")
            assert library.saves.get(self.ida, one)["reason"] == "gone"
        library.fetched(self.url(self.failed), Failure(Outcome.HTTP_ERROR, "HTTP 404", status=404))
        library.saves.delete(self.ida, self.deleted)
        library.highlights.add(self.ida, self.ready[0], Anchor("0 🦦"), None)
        theirs = library.saves.add(bo, self.url(self.ready[0]), tags=["bo's"])[0]["id"]
        library.highlights.add(bo, theirs, Anchor("Story"), "Bo's note")
        with library.database.writing() as db:
            tags.add(db, self.ida, {one: [f"Topic {one % 7}"] for one in self.ready[::10]})
            broken = schema.revisions.c.id == saves.get(db, self.ida, self.damaged).revision_id
            db.execute(update(schema.revisions).where(broken).values(article='{"content": "<p'))
        odd = (self.late, self.waiting, *self.gone, self.failed, self.damaged)
        self.live = {*self.ready, *odd}
        self.unread = self.live - set(self.ready[4::5])

    def url(self, save_id):
        with self.library.database.reading() as db:
            return saves.get(db, self.ida, save_id).url

    def change(self, save_id, **changes):
        self.library.saves.change(self.ida, save_id, changes)


@pytest.fixture(params=[("sqlite", 2000), ("postgresql", 130)], ids=lambda one: one[0])
def syncing(request, workspace, site):
    kind, size = request.param
    workspace.home.mkdir(exist_ok=True)
    url = sqlite_url(workspace.home / "library.sqlite3")
    if kind == "postgresql":
        given = request.getfixturevalue("new_postgres_database")()
        url, workspace.env["READCRAWL_DATABASE_URL"] = make_url(given), given
    with closing(Database(url)) as database:
        shelf, server = Shelf(Library(database), site, size), Server(workspace, *QUIET)
        yield server, shelf
        server.stop()


def test_each_app_ends_with_what_the_library_has(syncing, site):
    server, shelf = syncing
    android, ios, koreader, plato = (app(server, "ida") for app in (Android, Ios, KOReader, Plato))
    first, starred, trashed, read = shelf.ready[:4]

    assert android.sync() == shelf.live
    # A sync that finds a new change ends as a second starts, so the next change is in that second.
    for one in (starred, first):
        shelf.change(one, favorite=True)
        assert android.sync() == {one}
    for one in (shelf.late, shelf.failed, shelf.damaged, *shelf.gone):
        assert "readcrawl has no text for this page" in android.entries[one]["content"]
    assert [one["quote"] for one in android.entries[first]["annotations"]] == ["0 🦦"]
    ios.sync()
    assert ios.entries == android.entries
    assert "bo's" not in str(ios.entries).lower()

    def become_ready():
        plato.between_pages = lambda: None
        shelf.library.fetched(shelf.url(shelf.late), "Here at last.")
        # This moves a save from the page that was sent to the end of the list.
        shelf.change(read, own_title="Mine")

    plato.between_pages = become_ready
    assert plato.sync() == shelf.unread - {shelf.late, shelf.waiting}
    assert plato.sync() == {shelf.late}

    site.add("/pending/1", article("the waiting page"))
    books = koreader.sync(most=9)
    assert "the waiting page" in books[shelf.waiting]
    assert "Here at last." in books[shelf.late]
    assert "does not exist" in books[shelf.failed]
    assert "damaged" in books[shelf.damaged]
    assert koreader.entries.keys() == shelf.unread

    ok(koreader.client.patch(f"entries/{read}.json", json={"archive": 1}))
    ok(koreader.client.delete(f"entries/{trashed}.json"))
    # Neither a refresh that finds the same text nor reading is an update.
    shelf.library.fetched(shelf.url(shelf.late), "Here at last.")
    shelf.library.fetched(shelf.url(first), "Story 0 🦦.", title="Story 0")
    shelf.change(first, progress=0.5, archived=False)
    assert android.sync() == {shelf.late, shelf.waiting, read}
    assert android.entries.keys() == shelf.live - {trashed}
    assert (android.entries[read]["title"], android.entries[read]["is_archived"]) == ("Mine", 1)
    assert android.sync() == set()
    ios.sync()
    assert ios.entries == android.entries
    assert koreader.sync(most=9).keys() == {shelf.waiting}
    assert koreader.entries.keys() == shelf.unread - {read, trashed}
    assert plato.sync() == {shelf.waiting}


@pytest.mark.parametrize("secret", ["password", "API token"])
@pytest.mark.parametrize("syncing", [("sqlite", 70)], indirect=True, ids=["sqlite"])
def test_two_phones_that_sync_at_once_lose_no_change(syncing, secret):
    server, shelf = syncing
    accounts = shelf.library.accounts
    token = accounts.new_token(accounts.named("ida"), "Both phones")[1]
    password = PASSWORD if secret == "password" else token
    phone, tablet = Android(server, "ida", password), Android(server, "ida", password)

    def change_and_sync_the_tablet():
        phone.between_pages = lambda: None
        shelf.change(shelf.ready[0], favorite=True)
        shelf.library.fetched(shelf.url(shelf.late), "Here at last.")
        tablet.sync()

    phone.between_pages = change_and_sync_the_tablet
    assert phone.sync() == shelf.live
    assert shelf.ready[0] in phone.sync()
    assert phone.entries == tablet.entries


@pytest.mark.parametrize("secret", ["password", "API token"])
def test_a_phone_that_renews_its_token_keeps_its_own_place(library, workspace, serve, secret):
    workspace.env["READCRAWL_DATABASE_URL"] = library.database.name
    ida = library.accounts.add("ida", PASSWORD)
    password = PASSWORD if secret == "password" else library.accounts.new_token(ida, "Both")[1]
    ids = add_saves(library, ida.id, [f"{URL}/{number}" for number in range(70)], is_ready=True)
    server = serve(*QUIET)
    phone, tablet = Android(server, "ida", password), Android(server, "ida", password)

    def start_the_tablet_and_renew():
        phone.between_pages = lambda: None
        library.saves.delete(ida.id, ids[1])
        next(tablet.pages(perPage=30, order="asc", sort="created"))
        token = ok(refresh(server, phone.client))["access_token"]
        phone.client.headers["Authorization"] = f"Bearer {token}"

    phone.between_pages = start_the_tablet_and_renew
    assert phone.sync() == set(ids)


@pytest.mark.parametrize("has_new_token", [False, True], ids=["restart", "new token"])
def test_a_sync_that_is_interrupted_between_two_pages_loses_no_change(
    library, workspace, serve, has_new_token
):
    workspace.env["READCRAWL_DATABASE_URL"] = library.database.name
    ida = library.accounts.add("ida", PASSWORD).id
    ids = add_saves(library, ida, [f"{URL}/{number}" for number in range(70)], is_ready=True)
    server = serve(*QUIET)
    phone = Android(server, "ida")
    phone.sync()
    library.saves.many.change(ida, ids, {"favorite": True})

    def change_the_first_page():
        phone.between_pages = lambda: None
        library.saves.change(ida, ids[0], {"own_title": "Mine"})
        library.saves.delete(ida, ids[1])
        if has_new_token:
            phone.client = connect(server, "ida")
        else:
            server.stop()
            serve(*QUIET, port=server.port)

    phone.between_pages = change_the_first_page
    assert phone.sync() == set(ids)
    assert phone.sync() == {ids[0]}
    assert [one["is_starred"] for one in phone.entries.values()] == [1] * 69
    assert phone.entries[ids[0]]["title"] == "Mine"


@pytest.mark.parametrize("sort", ["created", "updated", "archived"])
@pytest.mark.parametrize("is_rising", [True, False])
def test_saves_that_leave_or_join_a_list_push_no_other_off_its_pages(library, sort, is_rising):
    ida = library.user()
    ids = add_saves(library, ida, [f"{URL}/{number}" for number in range(7)], is_ready=False)
    ids = ids if is_rising else ids[::-1]
    query = Query(Filter(favorite=False), 2, sort=sort, is_rising=is_rising)

    def page(number):
        return page_of(library.database, ida, "a token", query, number).ids

    def star(save_id, is_starred):
        with library.database.writing() as db:
            saves.change(db, save_id, favorite=is_starred, updated_at=1)

    for one in ids:
        star(one, one == ids[3])
    assert page(1) == ids[:2]
    star(ids[0], True)
    star(ids[3], False)
    assert page(2) == page(2) == ids[2:4]
    assert page(3) == ids[4:]
    assert library.count(schema.operations) == 1
    assert page(1) == ids[1:3]


def test_a_list_that_has_shrunk_to_one_page_has_no_second(library):
    ida = library.user()
    ids = add_saves(library, ida, [f"{URL}/{number}" for number in range(3)], is_ready=False)
    query = Query(Filter(), 2, is_rising=True)

    def page(token, number):
        return page_of(library.database, ida, token, query, number).ids

    assert page("phone", 1) + page("phone", 2) == ids
    library.saves.delete(ida, ids[0])
    for token in ("tablet", "tablet", "phone"):
        assert page(token, 1) == ids[1:]
        with pytest.raises(NotFound, match="the last is 1"):
            page(token, 2)


def test_a_backup_keeps_what_apps_rely_on(library, tmp_path, new_postgres_database):
    ida = library.accounts.add("ida", None)
    saved = library.ready(ida.id, "https://example.org/a", tags=["dropped", "kept"])
    library.saves.change(ida.id, saved, {"own_title": "Mine", "tags": ["kept"]})
    grant = AppLogins(library.database, library.accounts).log_in(ida, "An app")
    backup.back_up(library.database, tmp_path / "backup")
    is_sqlite = "sqlite3" in library.database.name
    url = make_url(new_postgres_database()) if is_sqlite else sqlite_url(tmp_path / "new")
    with closing(Database(url)) as database:
        backup.restore(tmp_path / "backup", database)
        restored, old, new = Library(database), Syncing(library.database), Syncing(database)
        assert new.one(ida.id, saved) == old.one(ida.id, saved)
        assert new.picture_key(ida.id) == old.picture_key(ida.id)
        logins = AppLogins(database, restored.accounts)
        assert logins.holder_of(grant.access_token).id == ida.id
        assert logins.refreshed(grant.refresh_token)
        restored.saves.add_tags(ida.id, saved, ["new"])
        assert new.tags(ida.id) == [(2, "kept", 1), (3, "new", 1)]
