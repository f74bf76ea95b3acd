"""Sorting, filters, phrases and tags, on both databases."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from readcrawl.library.errors import NotFound
from readcrawl.model import UsageError
from readcrawl.store.database import Database, sqlite_url
from readcrawl.store.saves import Filter
from tests.libraries import URL, Library, imported
from tests.running import ROOT


def test_every_order_pages_through_all_that_match(library):
    ida, ids = library.user(), []
    hosts = ["a.example", "www.a.example", "b.example", "a.example", "news.a.example"]
    for number, (host, minutes) in enumerate(zip(hosts, [7, 2, 12, None, 7], strict=True)):
        url = f"https://{host}/{number}"
        ids.append(library.saves.add(ida, url)[0]["id"])
        if minutes:
            library.fetched(url, "text " * 230 * minutes)
    library.ready(library.user("bo"), "https://a.example/other")

    def walk(order="newest", **wanted):
        found, cursor = [], None
        while True:
            page = library.saves.listing(ida, Filter(**wanted), cursor, 2, order)
            found += [ids.index(item["id"]) for item in page["items"]]
            if not (cursor := page["next"]):
                assert page["total"] == len(found)
                return found

    assert (walk(), walk("oldest")) == ([4, 3, 2, 1, 0], [0, 1, 2, 3, 4])
    assert (walk("shortest"), walk("longest")) == ([1, 4, 0, 2, 3], [2, 4, 0, 1, 3])
    assert walk(site="WWW.A.example") == [3, 1, 0]
    assert (walk(max_minutes=7), walk(min_minutes=8)) == ([4, 1, 0], [2])
    assert walk("shortest", site="a.example", min_minutes=2, query="text") == [1, 0]
    assert library.saves.sites(ida) == {"a.example": 3, "b.example": 1, "news.a.example": 1}


def test_phrases_and_letters_with_strokes(library):
    ida = library.user()
    texts = [
        "The tide mill, of old, turns.",
        "A mill of the tide; the tide turns. Tide mills turn.",
        "Søren left Łódź for Đà Nẵng.",
        "東京。都の朝",
        f"{'filler words ' * 20_000}the very end",
    ]
    ids = [library.ready(ida, f"{URL}/{n}", words) for n, words in enumerate(texts)]
    library.saves.change(ida, ids[2], {"note": "Ask Bjørn first", "tags": ["trip"]})
    expected = {
        "tide mill": [1, 0], '"tide mill"': [0], "“Tide Mill of”": [0], '"mill tide"': [],
        '"of the tide turns"': [], '"the tide turns" mills': [1], '"turn"': [1], '""': [],
        "soren lodz": [2], '"da nang"': [2], "SØREN": [2], '"ask bjorn"': [2], '"first trip"': [],
        "東京": [3], "京都": [], '"東京。都"': [3], '"the very end"': [4],
    }  # fmt: skip
    assert {q: [ids.index(one) for one in library.ids(ida, query=q)] for q in expected} == expected
    for query, match in (('"mill of old"', "mill, of old"), ("lodz", "Łódź")):
        (found,) = library.saves.listing(ida, Filter(query=query), None, 5)["items"]
        assert found["snippet"][1] == match


def test_tags_ignore_case_and_can_be_renamed_merged_and_deleted(library):
    ida, bo, many = library.user(), library.user("bo"), library.saves.many
    first = library.ready(ida, f"{URL}/1", tags=["Boats", "BOATS", "Été"])
    second = library.ready(ida, f"{URL}/2", tags=["boats", "ships"])
    library.ready(bo, f"{URL}/1", tags=["boats", "ships"])
    imported(library, ida, f"title,url,time_added,tags,status\nx,{URL}/3,1,éTÉ,unread".encode())
    assert library.saves.tags(ida) == {"Boats": 2, "ships": 1, "Été": 2}
    assert library.ids(ida, tag="bOATS") == [second, first]
    many.rename_tag(ida, "boats", "BOATS")
    assert library.saves.get(ida, first)["tags"] == ["BOATS", "Été"]
    many.rename_tag(ida, "boats", "Ships")
    many.delete_tag(ida, "été")
    assert library.saves.tags(ida) == {"Ships": 2}
    assert library.ids(ida, query="ships") == [second, first]
    assert library.ids(ida, query="boats") == []
    assert library.saves.tags(bo) == {"boats": 1, "ships": 1}
    for name in ("boats", "", " "):
        with pytest.raises(NotFound):
            many.delete_tag(ida, name)
    with pytest.raises(UsageError, match="needs a name"):
        many.rename_tag(ida, "ships", " ")


def test_many_saves_change_at_once_and_never_another_users(library):
    ida, bo, many = library.user(), library.user("bo"), library.saves.many
    own = [library.ready(ida, f"{URL}/{number}", tags=["old"]) for number in range(2)]
    ids = [*own, library.ready(bo, URL), 999]
    many.change(ida, ids, {"archived": True})
    many.retag(ida, ids, added=["new"], removed=["OLD"])
    many.delete(ida, ids)
    assert many.matching(ida, Filter()) == []
    many.undelete(ida, ids)
    state = {"archived": True, "favorite": False, "tags": ["new"]}
    assert many.matching(ida, Filter(query="new")) == [{"id": one, **state} for one in own]
    assert many.matching(bo, Filter()) == [{**state, "id": ids[2], "archived": False, "tags": []}]
    with pytest.raises(UsageError, match="100 tags"):
        many.retag(ida, own, added=[str(number) for number in range(100)])
    assert library.saves.tags(ida) == {"new": 2}


def test_what_schema_3_stored_is_folded_and_its_tags_are_merged(tmp_path):
    path = tmp_path / "old.sqlite3"
    path.write_bytes(gzip.decompress((ROOT / "tests/stored/library-v3.sqlite3.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE revisions SET article = json_set(article, '$.byline', 'Łucja Sørby')")
        db.execute("UPDATE saves SET note = 'From Đurđa' WHERE id = 1")
        db.execute("DELETE FROM tags")
        db.execute("INSERT INTO tags VALUES (1, 'Sea'), (1, 'sea'), (2, 'sea')")
    with closing(Database(sqlite_url(path))) as database:
        library = Library(database)
        assert library.ids(1, query='"lucja sorby" "from durda"') == [1]
        assert library.saves.tags(1) == {"sea": 2}
