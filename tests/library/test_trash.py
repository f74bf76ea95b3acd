"""Nothing goes by one slip."""

import time

import pytest

from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.errors import NotFound
from readcrawl.library.expiry import expire
from readcrawl.library.fetching.refresh import DAY
from readcrawl.model import Entry
from readcrawl.store import saves, schema
from tests.libraries import URL, copy
from tests.serving import save
from tests.site import article


def test_deleting_saving_again_and_undeleting_leaves_one_save_with_everything(library):
    ida = library.user()
    saved = library.saves.add(ida, URL, tags=["old"], private=copy("My words."))[0]["id"]
    library.saves.change(ida, saved, {"note": "Why"})
    library.highlights.add(ida, saved, Anchor("words"), "Those")
    library.saves.delete(ida, saved)
    assert (library.ids(ida, query="words"), library.saves.tags(ida)) == ([], {})
    assert library.saves.add(ida, f"{URL}?utm_id=1", tags=["new"])[1]
    found = library.saves.undelete(ida, saved)
    assert (library.ids(ida), found["tags"], found["note"]) == ([saved], ["new", "old"], "Why")
    assert [one["note"] for one in library.highlights.of(ida, saved)] == ["Those"]
    assert library.text(ida, saved) == "My words."


def test_the_trash_keeps_things_for_30_days(library):
    ida = library.user()
    kept, deleted = library.ready(ida, URL), library.ready(ida, f"{URL}/b")
    mark = library.highlights.add(ida, kept, Anchor("words"), "zebra")["id"]
    library.highlights.delete(ida, kept, mark)
    library.saves.delete(ida, deleted)
    assert library.ids(ida, query="zebra") == library.ids(ida, highlighted=True) == []
    for days, left in ((29, 1), (31, 0)):
        expire(library.database, time.time() + days * DAY)
        assert len(library.trash.saves(ida, None, 9)["items"]) == left
        assert len(library.trash.highlights(ida, None, 9)["items"]) == left
    assert (library.ids(ida), library.count(schema.revisions)) == ([kept], 1)
    with pytest.raises(NotFound):
        library.saves.undelete(ida, deleted)


def test_an_old_entry_survives_a_slip(library):
    ida = library.user()
    library.followed(ida, *(Entry(f"{URL}/{number}") for number in range(3)))
    untagged, deleted, _ = ids = library.ids(ida)
    library.saves.add_tags(ida, untagged, ["boats"])
    with library.database.writing() as db:
        for one in ids:
            saves.change(db, one, touched_at=time.time() - 40 * DAY)
    library.saves.remove_tags(ida, untagged, ["boats"])
    library.saves.delete(ida, deleted)
    expire(library.database, time.time())
    library.saves.undelete(ida, deleted)
    expire(library.database, time.time())
    assert sorted(library.ids(ida)) == sorted([untagged, deleted])


def test_an_old_entry_stays_while_it_is_being_read(library):
    ida = library.user()
    library.followed(ida, Entry(URL))
    (entry,) = library.ids(ida)
    with library.database.writing() as db:
        saves.change(db, entry, saved_at=time.time() - 29 * DAY)
    library.saves.read_to(ida, entry, 0.5, time.time())
    expire(library.database, time.time() + 2 * DAY)
    assert library.ids(ida) == [entry]


def test_the_trash_through_the_api(serve, site):
    server = serve()
    ida, bo = server.user("ida"), server.user("bo")
    paths = [
        f"/api/v1/saves/{save(ida, f'{site.origin}/{number}', html=article())['id']}"
        for number in range(4)
    ]
    marks = [ida.post(f"{paths[0]}/highlights", json={"quote": one}).json() for one in "ab"]
    for path in (*(f"{paths[0]}/highlights/{mark['id']}" for mark in marks), *paths[1:]):
        assert [ida.delete(path).status_code for _ in range(2)] == [204, 404]
    assert bo.delete("/api/v1/trash").status_code == 204
    assert bo.delete("/api/v1/trash/saves/2").status_code == 404
    assert bo.delete("/api/v1/trash/highlights/1").status_code == 404

    def trashed(client, kind, **query):
        found = client.get(f"/api/v1/trash/{kind}", params=query).json()
        rest = trashed(client, kind, cursor=found["next"], limit=1) if found["next"] else []
        return [item["id"] for item in found["items"]] + rest

    assert (trashed(ida, "saves", limit=1), trashed(ida, "highlights", limit=1)) == (
        [4, 3, 2],
        [2, 1],
    )
    assert trashed(bo, "saves") == trashed(bo, "highlights") == []
    assert ida.post(f"{paths[1]}/restore").json()["status"] == "ready"
    assert ida.post(f"{paths[0]}/highlights/1/restore").json()["quote"] == "a"
    assert [ida.delete(f"/api/v1/trash/saves/{one}").status_code for one in (2, 3)] == [404, 204]
    assert ida.delete("/api/v1/trash/highlights/1").status_code == 404
    assert ida.delete("/api/v1/trash").status_code == 204
    assert trashed(ida, "saves") == trashed(ida, "highlights") == []
    assert [ida.get(path).status_code for path in paths] == [200, 200, 404, 404]


def test_a_queued_change_erases_nothing_that_another_device_wrote(serve, site):
    ida = serve().user("ida")
    saved = save(ida, site.origin, html=article(), tags=["old", "elsewhere"])["id"]
    path = f"/api/v1/saves/{saved}"
    mark = ida.post(f"{path}/highlights", json={"quote": "toll", "note": "Elsewhere"}).json()["id"]

    def note_after(key, **fields):
        operation = {"key": key * 8, "kind": "note", "save": saved, "highlight": mark, **fields}
        ida.post("/api/v1/operations", json=[operation])
        return ida.get(f"{path}/highlights").json()["items"][0]["note"]

    assert note_after("a", note=None, was="Earlier") == "Elsewhere"
    assert note_after("b", note="Here", was=None) == "Elsewhere\n\nHere"
    assert note_after("c", note="Both", was="Elsewhere\n\nHere") == "Both"
    untag = {"key": "untagging", "kind": "untag", "save": saved, "tags": ["old"]}
    ida.post("/api/v1/operations", json=[untag])
    assert ida.get(path).json()["tags"] == ["elsewhere"]
