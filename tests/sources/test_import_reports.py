"""An import says what it left out, and leaves out no row that it can read."""

import json
from contextlib import closing

import pytest

from readcrawl.library.accounts import Accounts
from readcrawl.library.transfer.importing import import_collection
from readcrawl.model import UsageError
from readcrawl.store.database import Database, sqlite_url
from tests.sample_contents import EXPECTED, SNAILS, TIDES
from tests.sources.test_imports import POCKET, collection, files_of, read, sample, zipped


@pytest.fixture
def imported(tmp_path):
    with closing(Database(sqlite_url(tmp_path / "library.sqlite3"))) as database:
        user = Accounts(database).add("ada", None)
        yield lambda data: import_collection(database, user.id, collection(data))


@pytest.mark.parametrize("name", EXPECTED)
def test_every_column_of_a_known_export_is_understood(name):
    assert collection(sample(name)).unread_columns == ()


RATED = f"title,url,time_added,tags,status,Rating\nA,{SNAILS},1700000000,,unread,5\n"


@pytest.mark.parametrize(
    ("data", "unread"),
    [
        (f"Link,Titel,Leer,Tags\n{TIDES},,,a\n{SNAILS},Schnecken,,b\n", ("Titel",)),
        (f"{SNAILS}\tSnails\n{TIDES}\tTides\n", ("column 2",)),
        (f"url,date\n{SNAILS},last spring\n", ("date",)),
        (RATED, ("Rating",)),
        (zipped({"part_000000.csv": RATED}), ("Rating",)),
        ([{"link": SNAILS, "title": "A", "memo": "Read first.", "lists": []}], ("memo",)),
        ([{"url": SNAILS, "is_read": 1, "notes": "Read first."}], ("notes",)),
        (f"{SNAILS}\n{TIDES}\n", ()),
    ],
)
def test_columns_that_are_not_understood_are_named(data, unread):
    assert collection(data).unread_columns == unread


def test_the_summary_names_them(imported):
    assert imported(RATED).summary().endswith("not understood, and not imported: 'Rating'")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_line_break_in_an_address_is_dropped_but_joins_no_two(imported, end):
    rows = f'{POCKET}A,"{SNAILS}?a=\n&b=7",1,,unread\nB,"{TIDES}\nexample.org/b",1,,unread\n'
    assert read(rows.replace("\n", end))[0].url == f"{SNAILS}?a=&b=7"
    result = imported(rows.replace("\n", end))
    assert (result.added, len(result.skipped)) == (1, 1)


def test_omnivore_highlights_with_bare_carriage_returns():
    files = {path: data.replace(b"\n", b"\r") for path, data in files_of("omnivore").items()}
    assert read(zipped(files)) == read(sample("omnivore"))


def test_saves_without_an_address_are_reported_and_feeds_followed(imported):
    karakeep = json.loads(sample("karakeep.json"))
    karakeep["bookmarks"] += [{"content": {"type": "text", "text": "Flour"}}, {"content": None}]
    linkwarden = json.loads(sample("linkwarden.json"))
    linkwarden["collections"][0]["links"].append({"id": 9, "type": "pdf", "url": None})
    linkwarden["collections"][0]["rssSubscriptions"].append({"url": f"{TIDES}.xml"})
    first, second = imported(karakeep), imported(linkwarden)
    assert (first.added, len(first.skipped), len(second.skipped), second.feeds) == (2, 2, 1, 1)
    assert first.skipped[0].startswith("3: a note or file without an address")


def test_readeck_is_not_taken_for_wallabag_nor_are_its_users_mixed():
    listed = [{"url": SNAILS, "is_archived": False, "is_marked": True, "labels": ["garden"]}]
    assert [(one.favorite, one.tags) for one in read(listed)] == [(True, ("garden",))]
    other = {"bookmarks/c3/info.json": json.dumps({"URL": TIDES, "UserID": 2})}
    with pytest.raises(UsageError, match="several Readeck users"):
        collection(zipped(files_of("readeck") | other))


@pytest.mark.parametrize(
    "end", ["https://exampl", '"https://exampl', '"https://example.org/?a\n&b']
)
def test_a_csv_that_is_cut_in_an_address_invents_no_save(imported, end):
    result = imported(f"title,url,time_added,tags,status\nA,{SNAILS},1700000000,,unread\nB,{end}")
    assert result.added == 1
    assert result.skipped[0].startswith("3: cut short in the address https://exampl")


@pytest.mark.parametrize("header", ["title,url,added,tags", POCKET.strip()])
def test_a_row_with_a_bare_comma_in_its_title_keeps_its_other_cells(header):
    end = "," * (header.count(",") - 3)
    _, found = read(f"{header}\nA,{TIDES},,{end}\nSnails, again,{SNAILS},1700000000,garden{end}\n")
    assert (found.title, found.saved_at, found.tags) == ("Snails, again", 1700000000, ("garden",))


def test_row_numbers_without_a_heading_leave_the_columns_in_place():
    found = collection(f"url\ttitle\n{TIDES}\tTides\n2\t{SNAILS}\tSnails\n")
    assert [(one.url, one.title) for one in found.bookmarks] == [
        (TIDES, "Tides"),
        (SNAILS, "Snails"),
    ]
    assert found.unread_columns == ("column 3",)


def test_of_two_columns_with_one_heading_the_one_that_is_named_is_left_out():
    found = collection(f"url,note,note\n{SNAILS},First,Second\n")
    assert (found.bookmarks[0].note, found.unread_columns) == ("First", ("note (2)",))


def test_a_value_without_a_heading_is_named_in_any_row():
    assert collection(f"url\ttitle\n{TIDES}\tA\n{SNAILS}\tB\tMore\n").unread_columns == (
        "column 3",
    )
