"""A stored text that cannot be read spoils nothing else, and a new fetch replaces it."""

import asyncio
import json
import time
import zipfile
from io import BytesIO

import pytest
from sqlalchemy import update

from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.transfer.exporting import Exports
from readcrawl.model import Failure, Outcome
from readcrawl.store import pages, schema
from readcrawl.store.saves import Filter
from tests.libraries import URL, copy, exported

WORDS = "The ferry crosses the river at dawn."


def damage(library):
    with library.database.writing() as db:
        db.execute(update(schema.revisions).values(article='{"content": "<p'))


def refreshed(library, user, save_id, fetched, **fields):
    library.saves.refresh(user, save_id)
    library.fetched(URL, fetched, **fields)
    return library.saves.get(user, save_id)["refresh"]["state"]


@pytest.mark.parametrize("private", [None, copy(WORDS, title="Mine")], ids=["public", "private"])
@pytest.mark.parametrize("words", [WORDS, f"Timetable changes follow. {WORDS}"])
def test_a_refresh_replaces_a_damaged_text(library, private, words):
    ida = library.user()
    saved = library.ready(ida, URL, WORDS, private=private)
    damage(library)
    library.highlights.add(ida, saved, Anchor("the river"), None)
    assert refreshed(library, ida, saved, Failure(Outcome.HTTP_ERROR, "HTTP 404")) == "failed"
    assert refreshed(library, ida, saved, words) == "updated"
    assert library.texts(ida, saved) == [library.text(ida, saved)] == [words]
    assert [one["start"] for one in library.highlights.of(ida, saved)] == [words.index("the river")]


def test_a_new_save_of_a_damaged_page_has_it_fetched_at_once(library):
    library.ready(library.user(), URL, WORDS)
    damage(library)
    bo = library.user("bo")
    saved = library.saves.add(bo, URL)[0]["id"]
    with library.database.reading() as db:
        assert [page.url for page in pages.due(db, pages.Urgency.NOW, time.time(), 9)] == [URL]
    library.fetched(URL, WORDS)
    assert library.text(bo, saved) == WORDS


@pytest.mark.parametrize("is_private", [True, False], ids=["private", "older"])
def test_a_damaged_text_of_the_users_choice_is_replaced_only_when_they_ask(library, is_private):
    ida = library.user()
    saved = library.ready(ida, URL, WORDS, private=copy(WORDS) if is_private else None)
    chosen = library.saves.get(ida, saved)["revision"]
    library.fetched(URL, f"{WORDS} Subscribe.")
    library.saves.change(ida, saved, {"revision": chosen})
    damage(library)
    library.fetched(URL, "Subscribe today.")
    assert library.saves.get(ida, saved)["revision"] == chosen
    assert refreshed(library, ida, saved, "Subscribe today.") == "updated"
    assert library.text(ida, saved) == "Subscribe today."


def test_a_front_page_does_not_replace_a_damaged_text(library):
    ida = library.user()
    saved = library.ready(ida, URL, WORDS)
    damage(library)
    assert refreshed(library, ida, saved, "Welcome.", final="https://example.org/") == "changed"
    assert library.text(ida, saved) is None


def test_a_private_copy_that_is_sent_again_replaces_its_damaged_text(library):
    ida = library.user()
    saved = library.saves.add(ida, URL, private=copy(WORDS))[0]["id"]
    damage(library)
    library.saves.add(ida, URL, private=copy(WORDS))
    assert library.text(ida, saved) == WORDS


def test_a_damaged_text_fails_neither_a_search_nor_an_export(library, caplog):
    ida = library.user()
    damaged = library.ready(ida, URL, WORDS)
    damage(library)
    whole = library.ready(ida, f"{URL}/2", "Another ferry.")
    assert library.ids(ida, query="ferry") == [whole, damaged]
    articles = [one["article"] for one in json.loads(exported(library, ida))["saves"]]
    assert [one and one["textContent"] for one in articles] == ["Another ferry.", None]
    assert "is damaged" in caplog.text


@pytest.mark.parametrize("is_shown", [True, False], ids=["shown", "an older version"])
def test_an_export_names_and_marks_a_save_whose_text_it_lacks(library, is_shown):
    ida = library.user()
    library.ready(ida, URL, WORDS, private=copy(WORDS))
    damage(library)
    if not is_shown:
        library.saves.add(ida, URL, private=copy("A later copy."))
    library.ready(ida, f"{URL}/2", "Another ferry.")
    said = asyncio.run(Exports(library.database).write(file := BytesIO(), "json", ida, Filter()))
    assert said == [f"{URL}: A stored text of it is damaged"]
    whole, damaged = json.loads(file.getvalue())["saves"]
    assert ("damaged" in whole, damaged["damaged"]) == (False, True)
    # An import would take an entry without an article for the shown version.
    assert len([one for one in damaged["versions"] if one]) == 1
    archive = zipfile.ZipFile(BytesIO(exported(library, ida, "markdown")))
    assert [b"damaged: true" in archive.read(one) for one in archive.namelist()] == [
        False,
        is_shown,
    ]
