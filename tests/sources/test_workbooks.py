"""Workbooks as lists, and the other columns of every kind of table."""

import datetime
import json
import random
import re
import zipfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from readcrawl.model import UsageError
from readcrawl.sources import limits
from readcrawl.sources.imports.recognition import read_collection, read_listed
from readcrawl.sources.workbooks.sheet import Sheet
from tests.fuzzing import damaged
from tests.running import pocket_zip

SAMPLES = Path(__file__).parent.parent / "samples"
WORKBOOKS = Path(__file__).parent / "workbooks"
A, B, C = (f"https://example.org/{name}" for name in "abc")
ODS = (WORKBOOKS / "libreoffice.ods").read_bytes()
SHEET = "xl/worksheets/sheet1.xml"


def listed(data, name="list"):
    return list(read_listed(BytesIO(data.encode() if isinstance(data, str) else data), name))


def book(*rows):
    """A cell is a value, or its text and its link."""
    workbook = openpyxl.Workbook()
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = workbook.active.cell(line, column)
            cell.value, cell.hyperlink = value if isinstance(value, tuple) else (value, None)
    return workbook


def saved(workbook):
    workbook.save(file := BytesIO())
    return file.getvalue()


def edited(data, path, edit):
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(file := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == path else old.read(name))
    return file.getvalue()


def with_rows(xml, after=""):
    content = f"<worksheet><sheetData>{xml}</sheetData>{after}</worksheet>"
    return edited(saved(book()), SHEET, lambda _: content)


def ods_with_rows(xml):
    content = f'<document><table name="One">{xml}</table></document>'
    return edited(ODS, "content.xml", lambda _: content)


def inline(text, place=""):
    return f'<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>'


@pytest.mark.parametrize("name", ["openpyxl.xlsx", "libreoffice.xlsx", "libreoffice.ods"])
def test_one_workbook_as_three_programs_wrote_it(name):
    """It has a title, an empty row, a merged cell, and sheets that are hidden or list nothing."""
    headings = ["sheet", "id", "Topic", "Article", "Read on", "Share", "Done", "Note"]
    rows = [
        (
            4,
            f"{A}?x=1&y=2#top",
            "Spring|12|Rivers|Otters|2024-02-01|12.5%|TRUE|two  spaces\nà 日本",
        ),
        (5, B, 'Spring|00340|Rivers|Say "eels"|2024-02-03T09:30:00|0.3|FALSE|=1+1'),
        (7, f"{C}/1234567890123", "Spring|1234567890123||Tides|26:15:00|0.00000012||"),
    ]
    assert listed((WORKBOOKS / name).read_bytes()) == [
        *((*row[:2], dict(zip(headings, row[2].split("|"), strict=True))) for row in rows),
        (2, f"{A}/autumn", {"sheet": "Autumn", "id": "7"}),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[A], [B], ["oops"]], [(1, A, None), (2, B, None), (3, "oops", None)]),
        ([[], [None, "Pages"], [None, A]], [(3, A, None)]),
        ([["url"], ["example.org"]], [(2, "example.org", None)]),
        ([["Otters", A]], [(1, A, {"column 1": "Otters"})]),
        ([[A, B]], [(1, A, None), (1, B, None)]),
        ([["url", "n"], [f"{A}\n{B}", 1]], [(2, A, {"n": "1"}), (2, B, {"n": "1"})]),
        ([["url", "n"], [f" {A},1 "], ["url", "n"]], [(2, f"{A},1", {"n": ""})]),
        (
            [["n", "url"], [1, A], [2]],
            [(2, A, {"n": "1"}), (3, "no address in column 2", {"n": "2"})],
        ),
        ([["From", C], ["url", "n"], [A, 1]], [(1, C, None), (3, A, {"n": "1"})]),
        ([["Link"], [("open", A)]], [(2, A, {"Link": "open"})]),
        ([["url"], [(A, B)], [(f"{A}…", C)]], [(2, A, None), (3, C, {"url": f"{A}…"})]),
        (
            [["Title", "url", "By"], [("T", B), A, ("Ida", "mailto:ida@example.org")]],
            [(2, A, {"Title": "T", "By": "Ida", "Title (link)": B})],
        ),
        (
            [["Title", "n"], ["Lost", 1], [("T", A), 2]],
            [(2, "Lost", {"n": "1"}), (3, A, {"Title": "T", "n": "2"})],
        ),
        (
            [["Title", "n"], [("T", A), 1], ["Lost", 2]],
            [(2, A, {"Title": "T", "n": "1"}), (3, "Lost", {"n": "2"})],
        ),
        ([["url"], [A], [("Mine", "file:///notes.html")]], [(2, A, None), (3, "Mine", None)]),
        ([["n", "url"], ["a", '=CONCATENATE("https://example.org/",A2)']], [(2, A, {"n": "a"})]),
        ([["url"], [f'=HYPERLINK("{A}"&LOWER(B2))']], [(2, f'=HYPERLINK("{A}"&LOWER(B2))', None)]),
    ],
)
def test_where_a_sheet_has_its_addresses(rows, expected):
    assert listed(saved(book(*rows))) == expected


def test_a_formula_that_excel_filled_down():
    first = '<f t="shared" si="0" ref="B2:B3">HYPERLINK($C$1&amp;A2,UPPER(A2))</f><v>A</v>'
    data = with_rows(
        f"<row>{inline('id')}{inline('link')}</row>"
        f'<row>{inline("a")}<c t="str">{first}</c></row>'.replace("$C$1", '"https://example.org/"')
        + f'<row>{inline("b")}<c t="str"><f t="shared" si="0"/><v>B</v></c></row>'
    )
    assert listed(data) == [(2, A, {"id": "a", "link": "A"}), (3, B, {"id": "b", "link": "B"})]


def test_a_link_that_cannot_be_worked_out_is_reported():
    formula = 'IF(B1="","",HYPERLINK(B1,"Open"))'
    row = '<row><c t="str"><f>' + formula + "</f><v>{}</v></c></row>"
    found = listed(with_rows(row.format("Open") + row.format("")))
    assert found == [(1, f"={formula}", {"column 1": "Open"})]


@pytest.mark.parametrize("rename", [str.upper, lambda path: path.replace("xl/", "")])
def test_parts_may_have_any_case_and_lie_in_any_folder(rename):
    data = (WORKBOOKS / "libreoffice.xlsx").read_bytes()
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(file := BytesIO(), "w") as new:
        for path in old.namelist():
            moved = rename(path) if path.startswith("xl/") else path
            new.writestr(moved, old.read(path).replace(b"xl/", rename("xl/").lower().encode()))
    assert listed(file.getvalue()) == listed(data)


@pytest.mark.parametrize(
    ("value", "number_format", "joined"),
    [
        (340, "00000", "340"),
        (2, "0%", "2"),
        (datetime.date(2024, 2, 1), "yyyy-mm-dd", "45323"),
        (None, "General", ""),
        (1.5, "General", None),
        (True, "General", None),
        ("#N/A", "General", None),
        ("=LOWER(C2)", "General", None),
    ],
)
def test_a_formula_joins_a_cells_value_or_is_reported(value, number_format, joined):
    formula = f'=HYPERLINK("{A}/"&B2,"Open")'
    workbook = book(["url", "id"], [formula, value])
    workbook.active["B2"].number_format = number_format
    assert listed(saved(workbook))[0][1] == (formula if joined is None else f"{A}/{joined}")


def test_a_formula_in_an_ods_joins_a_cells_value():
    number = '<table-cell value-type="float" value="340"><p>00340</p></table-cell>'
    link = f"""<table-cell formula='of:=HYPERLINK("{A}/"&amp;[.A1])'/>"""
    found = listed(ods_with_rows(f"<table-row>{number}{link}</table-row>"))
    assert found == [(1, f"{A}/340", {"column 1": "00340"})]


@pytest.mark.parametrize("rest", ["LOG10(B1)", "&".join(["B1"] * 50)])
def test_a_function_named_like_a_cell_and_a_very_long_formula_are_reported(rest):
    formula = f'=HYPERLINK("{A}"&{rest})'
    assert listed(saved(book([formula])))[0][1] == formula


def test_text_and_links_as_excel_writes_them():
    runs = "<r><t>東</t></r><r><t>京_x000D_\n!</t></r><rPh><t>ト</t></rPh>"
    guided = f"<c t='inlineStr'><is>{runs}</is></c>"
    assert listed(with_rows(f"<row>{inline(A)}{guided}</row>")) == [(1, A, {"column 2": "東京\n!"})]
    linked = saved(book([("T", A)]))
    data = edited(
        linked, SHEET, lambda xml: xml.replace(b"<hyperlink ", b'<hyperlink location="x" ')
    )
    assert listed(data)[0][1] == f"{A}#x"


def test_dates_that_count_from_1904():
    workbook = book(["url", "day", "at"], [A, datetime.date(2024, 2, 1), datetime.time(9, 5)])
    workbook.epoch = CALENDAR_MAC_1904
    assert listed(saved(workbook)) == [(2, A, {"day": "2024-02-01", "at": "09:05:00"})]


def test_a_workbook_imports_like_its_csv():
    text = f'Title,URL,Added,Tags,Read\nOtters,{A},2024-02-01,"a, b",TRUE\n'
    workbook = book(
        text.split()[0].split(","), ["Otters", A, datetime.date(2024, 2, 1), "a, b", True]
    )
    found = read_collection(BytesIO(saved(workbook)), "list")
    assert found == read_collection(BytesIO(text.encode()), "list")
    assert (found.bookmarks[0].saved_at, found.bookmarks[0].archived) == (1706745600, True)
    pocket = book(["title", "url", "time_added", "tags", "status"], ["T", A, 1706745600, "a|b"])
    assert read_collection(BytesIO(saved(pocket)), "list").source == "Pocket"


def test_cells_far_apart_cost_nothing():
    data = with_rows(
        f'<row>{inline(A)}</row><row r="1048576">{inline(B)}{inline("x", "XFD1048576")}</row>',
        '<mergeCell ref="B1:XFC1048576"/>',
    )
    assert listed(data) == [(1, A, None), (1048576, B, {"column 16384": "x"})]
    empty = '<table-cell number-columns-repeated="16384"/>'
    rows = f'<table-row number-rows-repeated="999999">{empty}</table-row>'
    rows += f"<table-row><table-cell><p>{A}</p></table-cell></table-row>"
    assert listed(ods_with_rows(rows)) == [(1_000_000, A, None)]


REPEATED = (
    '<table-row number-rows-repeated="999999999"><table-cell number-columns-repeated="{}">'
    "<p>{}</p></table-cell></table-row>"
)
LOCKED = "<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>"
ONE = saved(book([A]))
REFUSED = [
    ("'Story' and 'Source' all hold", saved(book(["Story", "Source"], [("T", A), B]))),
    ("no visible sheet has a web address", saved(book(["a", "b"], [1, 2]))),
    ("a document or book", edited(ONE, "xl/workbook.xml", lambda _: "<document/>")),
    ("password", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)),
    ("a workbook with a password", edited(ODS, "META-INF/manifest.xml", lambda _: LOCKED)),
    ("damaged or incomplete", ONE[:-40]),
    ("damaged workbook", edited(ONE, SHEET, lambda xml: xml[:-30])),
    ("damaged workbook", with_rows('<row><c t="s"><v>99</v></c></row>')),
    ("damaged workbook", with_rows("<a>" * 200 + "</a>" * 200)),
    ("damaged workbook", edited(ONE, SHEET, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml)),
    ("more than 10,000 cells", with_rows(f"<row>{inline(A, 'ZZ1')}</row>" * 20)),
    ("more than 10,000 cells", ods_with_rows(REPEATED.replace("9" * 9, "600").format(9, A))),
    ("more than 1 MB of text", ods_with_rows(REPEATED.format(1, "a" * 9000))),
    ("unpacks to more than 1 MB", with_rows(" " * (1 << 20))),
]


@pytest.mark.parametrize(("cause", "data"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_a_workbook_is_refused_by_its_cause(cause, data, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_CELLS", 10_000)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1 << 20)
    with pytest.raises(UsageError, match=f"^cannot read list: .*{cause}"):
        listed(data)


@pytest.mark.parametrize(
    "data",
    [
        with_rows("<row><c><v>1</v></c></row>" * 1000),
        ods_with_rows(REPEATED.replace("999999999", "600").format(1, A) * 2),
        with_rows("<x:row><x:c><x:v>1</x:v></x:c></x:row>" * 1000),
        ods_with_rows("<t:table-row><t:table-cell><p>1</p></t:table-cell></t:table-row>" * 1000),
    ],
    ids=["xlsx", "ods", "xlsx with a prefix", "ods written out"],
)
def test_too_many_cells_are_refused_before_any_is_kept(data, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_CELLS", 10_000)
    monkeypatch.delattr(Sheet, "put")
    with pytest.raises(UsageError, match="more than 10,000 cells"):
        listed(data)


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice.ods"])
def test_damage_inside_a_workbook_raises_nothing_else(name):
    data, chance = (WORKBOOKS / name).read_bytes(), random.Random(1)
    names = zipfile.ZipFile(BytesIO(data)).namelist()
    paths = [path for path in names if re.search("^xl/(?!theme)|^content", path)]
    for _ in range(100):
        with suppress(UsageError):
            json.dumps(
                listed(edited(data, chance.choice(paths), lambda xml: damaged(chance, [xml], 0))),
                ensure_ascii=False,
            ).encode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'Study\n\nID;URL;My  note\n007;{A};"a;\nb"', {"ID": "007", "My note": "a;\nb"}),
        (f"n,url,n,n (2),n\n1,{A},2,3,4", {"n": "1", "n (3)": "2", "n (2)": "3", "n (4)": "4"}),
        (f",url,,n,,\n0,{A},,,x,", {"column 1": "0", "n": "", "column 5": "x"}),
        (f"url,n,m\n{A}", {"n": "", "m": ""}),
        (f"url\tn\n{A}\t1\t2 3", {"n": "1", "column 3": "2 3"}),
        (f"Eels\t{A}", {"column 1": "Eels"}),
        (f"| n | url |\n|---|---|\n| 1 | {A} |", {"n": "1"}),
        (f"url\n{A}", None),
        (f"Read {A} today", None),
        (
            json.dumps([{"id": 12, "link": A, "by": ["Zoë"], "ok": True, "no": None}]),
            {"id": "12", "by": '["Zoë"]', "ok": "true", "no": ""},
        ),
        (
            f"title,url,time_added,tags,status\nT,{A},1,a|b,unread",
            {"title": "T", "time_added": "1", "tags": "a|b", "status": "unread"},
        ),
    ],
)
def test_other_columns_are_carried_as_text(text, expected):
    assert [row[1:] for row in listed(text)] == [(A, expected)]


def test_a_title_with_a_bare_comma_keeps_the_columns_in_place():
    found = listed(f"title,url,n\nOtters,{A},1\nEels, again,{B},2")
    assert found[1] == (3, B, {"title": "Eels, again", "n": "2"})


def test_objects_without_an_address_are_reported():
    assert listed(json.dumps([{"url": A}, {"id": 2}, B])) == [
        (1, A, {"id": ""}),
        (2, "no address under 'url'", {"id": "2"}),
        (3, B, {"id": ""}),
    ]


def test_an_export_that_is_no_table_carries_titles_and_tags(tmp_path):
    for path in (pocket_zip(tmp_path), SAMPLES / "wallabag.json"):
        saves = read_collection(BytesIO(path.read_bytes()), "export").bookmarks
        assert any(one.title and one.tags for one in saves)
        assert [extra for _, _, extra in listed(path.read_bytes())] == [
            {"title": one.title or "", "tags": ", ".join(one.tags)} for one in saves
        ]


def test_too_many_other_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXTRA_VALUES", 3)
    with pytest.raises(UsageError, match="more than 3 cells"):
        listed(f"url,a,b\n{A}\n{B}")
