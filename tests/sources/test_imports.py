"""Other services' exports, clean and as people save them again."""

import csv
import gzip
import io
import json
import math
import zipfile
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readcrawl.model import Article, UsageError
from readcrawl.sources import limits, read_inputs
from readcrawl.sources.imports.bookmark import Quote, Version
from readcrawl.sources.imports.recognition import read_collection
from tests.sample_contents import EXPECTED, GARDEN, NOVEMBER, SEPTEMBER, SNAILS, TIDES, saved

SAMPLES = Path(__file__).parents[1] / "samples"
POCKET = "title,url,time_added,tags,status\n"
NETSCAPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return data.getvalue()


def files_of(name, top=""):
    paths = sorted((path for path in (SAMPLES / name).rglob("*") if path.is_file()), reverse=True)
    return {f"{top}{path.relative_to(SAMPLES / name)}": path.read_bytes() for path in paths}


def sample(name):
    return zipped(files_of(name)) if (SAMPLES / name).is_dir() else (SAMPLES / name).read_bytes()


def collection(data):
    if not isinstance(data, bytes):
        data = (data if isinstance(data, str) else json.dumps(data)).encode()
    return read_collection(io.BytesIO(data), "upload")


def read(data):
    """With the versions loaded, so that they can be compared."""
    return [
        replace(bookmark, line=0, versions=bookmark.versions and tuple(bookmark.versions()))
        for bookmark in collection(data).bookmarks
    ]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format(name):
    assert (collection(sample(name)).source, *read(sample(name))) == EXPECTED[name]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format_is_a_list_for_a_crawl(name, tmp_path):
    (tmp_path / "list").write_bytes(sample(name))
    found = [(one.line, one.text) for one in read_inputs(str(tmp_path / "list"))]
    assert found == [(one.line, one.url) for one in collection(sample(name)).bookmarks]


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".csv")])
@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16")])
def test_saved_again_by_a_spreadsheet(name, delimiter, encoding):
    header, *rows = csv.reader(io.StringIO(sample(name).decode()))
    empty, text = [""] * len(header), io.StringIO()
    table = [["My reading", *empty[1:]], empty, map(str.upper, header), empty, *rows, empty]
    csv.writer(text, delimiter=delimiter).writerows(table)
    assert read(text.getvalue().encode(encoding)) == read(sample(name))


@pytest.mark.parametrize("name", ["pocket", "omnivore"])
def test_zipped_again_on_a_mac(name):
    litter = {f"__MACOSX/export/._{Path(path).name}": b"\0\5\x16\7" for path in files_of(name)}
    files = {"export/": "", "export/.DS_Store": b"\0", **litter, **files_of(name, "export/")}
    assert read(zipped(files)) == read(sample(name))


@pytest.mark.parametrize("name", ["wallabag.json", "raindrop.csv", "bookmarks.html"])
def test_one_export_in_a_zip_or_a_code_fence(name):
    assert read(zipped({"export": sample(name)})) == read(sample(name))
    assert read(b"```\n" + sample(name) + b"```\n") == read(sample(name))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *[
            (written, NOVEMBER)
            for written in (
                "1700000000000",
                "1,700,000,000",
                "1.700.000.000,00",
                "2023-11-14T23:13:20+0100",
                "2023/11/14 22:13:20",
                "14.11.2023 22:13:20",
                "11/14/23 10:13:20 PM",
                "Tue, 14 Nov 2023 22:13:20 GMT",
                "14-Nov-23 17:13:20 EST",
                "14. marraskuuta 2023 22.13.20",
                "45244.925925926",
            )
        ],
        ("20231114", 1_699_920_000),
        ("01.02.2024", 1_706_745_600),
        *[
            (written, None)
            for written in (
                "",
                "0",
                "-5",
                "nan",
                "1e999",
                "soon",
                "May",
                "9999-01-01",
                "31/31/2024",
            )
        ],
    ],
)
def test_dates(written, expected):
    assert read(f'{POCKET}T,{SNAILS},"{written}",,unread')[0].saved_at == expected


def test_an_ambiguous_date_is_named_unless_another_settles_it(tmp_path):
    text = f"{POCKET}T,{SNAILS},01/02/2024,,unread\n"
    with pytest.raises(UsageError, match="line 2: the date '01/02/2024'"):
        read(text)
    assert read(f"{text}T,{TIDES},25/02/2024,,unread")[0].saved_at == 1_706_745_600
    assert read(f"{text}T,{TIDES},02/25/2024,,unread")[0].saved_at == 1_704_153_600
    (tmp_path / "list").write_text(text)
    assert [one.text for one in read_inputs(str(tmp_path / "list"))] == [SNAILS]


def test_an_odd_row_costs_only_itself():
    rows = [
        f'"Unclosed,{SNAILS},1700000000,,unread',
        f"# One, two,{TIDES},,a,archive",
        "Short",
        "Files,ftp://example.org/a,,,unread",
    ]
    assert read(POCKET + "\n".join(rows)) == [
        saved(SNAILS, "Unclosed", NOVEMBER),
        saved(TIDES, "# One, two", tags=("a",), archived=True),
        saved("", "Short"),
        saved("ftp://example.org/a", "Files"),
    ]


def test_a_highlight_on_a_page_that_pocket_does_not_list_is_kept():
    notes = [{"url": TIDES, "title": "Tides", "highlights": [{"quote": "Twice a day."}, 7]}, None]
    files = {"part_0.csv": f"{POCKET}S,{SNAILS},,,unread", "annotations/a.json": json.dumps(notes)}
    assert read(zipped(files))[1] == saved(TIDES, "Tides", quotes=(Quote("Twice a day."),))


def test_omnivore_highlights_lose_their_markdown():
    files = files_of("omnivore")
    files["highlights/tides-18f00000002.md"] = (
        "On the page.\n\n> **Two** [tides](https://a.example/b_(c)) a\\_day\n> \n> or so. "
    )
    tides = read(zipped(files))[1]
    assert (tides.note, tides.quotes) == ("On the page.", (Quote("Two tides a_day\n\nor so."),))


@pytest.mark.parametrize(
    ("markdown", "page_note", "notes"),
    [
        ("> One \n\nPage\n\n", "Page", [None]),
        ("> One \n\n#label\n\nMine\n\nPage\n\n", "Page", ["Mine"]),
        ("> One \n\nPage\n\n\n\n> Two \n\nMine", "Page", [None, "Mine"]),
        ("Page\n\nMore\n\n\n\n> One \n\nMine\n\nMore\n", "Page\n\nMore", ["Mine\n\nMore"]),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_omnivore_page_note_is_not_a_highlights(markdown, page_note, notes, newline):
    files = files_of("omnivore")
    files["highlights/tides-18f00000002.md"] = markdown.replace("\n", newline)
    tides = read(zipped(files))[1]
    assert (tides.note, [quote.note for quote in tides.quotes]) == (page_note, notes)


def test_pinboard_is_not_taken_for_linkding():
    links = "".join(
        f'<DT><A HREF="{SNAILS}" ADD_DATE="1" PRIVATE="0" TOREAD="{flag}" TAGS="">S</A>'
        for flag in "01"
    )
    found = read(f"{NETSCAPE}<TITLE>Pinboard Bookmarks</TITLE><DL>{links}</DL>")
    assert [one.archived for one in found] == [True, False]


CAFE, META = "https://example.org/café", "<meta charset=koi8-r>"
QUOTING_A_CHARSET = {
    "wallabag.json": f'[{{"is_archived": 0, "content": "{META}", "url": "{CAFE}"}}]',
    "part_0.csv": f"{POCKET}{META},{CAFE},,,unread",
    "list.md": f"- [What {META} does]({CAFE})",
    "metadata_0_to_20.json": f'[{{"slug": "{META}", "savedAt": null, "url": "{CAFE}"}}]',
}


@pytest.mark.parametrize("name", QUOTING_A_CHARSET)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_quoted_charset_is_not_the_files(name, encoding):
    data = QUOTING_A_CHARSET[name].encode(encoding)
    assert [one.url for one in read(data) + read(zipped({name: data}))] == [CAFE, CAFE]


def test_an_html_export_declares_its_own_charset():
    html = f'{NETSCAPE}{META}<DL><DT><A HREF="{SNAILS}">Я</A>'
    assert read(html.encode("koi8-r")) == [saved(SNAILS, "Я")]


def test_wallabag_in_its_other_forms():
    first = {"0": "1", "url": SNAILS, "title": "S", "is_read": "1", "is_fav": "0", "tags": "a,b"}
    assert read([None, first]) == [saved(SNAILS, "S", tags=("a", "b"), archived=True)]
    failed = "wallabag can't retrieve contents for this article."
    entry = {"url": TIDES, "is_starred": 1, "tags": [{"label": "sea"}], "content": failed}
    assert read({"_embedded": {"items": [entry]}}) == [saved(TIDES, tags=("sea",), favorite=True)]
    table = (
        'Title;URL;Content;Tags;"MIME Type";Language;"Creation date"\n'
        f'S;{SNAILS};"<p>Slow; wet</p>";"a, b";text/html;en;"01/02/2024 00:00:00"'
    )
    assert read(table) == [saved(SNAILS, "S", 1_706_745_600, ("a", "b"), html="<p>Slow; wet</p>")]


@pytest.mark.parametrize("written", [("0.01", "0.5"), ("1", "50"), ("1%", "50%")])
def test_readwise_progress_on_either_scale(written):
    rows = "".join(f"{SNAILS},“x”,new,{progress}\n" for progress in written)
    found = read(f"URL,Document tags,Location,Reading progress\n{rows}")
    assert [one.progress for one in found] == [0.01, 0.5]


def test_lists_and_other_tables():
    assert read(f"- [One]({SNAILS})\nbuy milk") == [saved(SNAILS), saved("buy milk")]
    assert read([SNAILS, TIDES]) == [saved(SNAILS), saved(TIDES)]
    table = f"Name;Link;Tags;Date added\nSnails;{SNAILS};garden, slow life;2023-11-14 22:13:20"
    assert read(table) == [saved(SNAILS, "Snails", NOVEMBER, GARDEN)]


def own_export(*saves, version=1):
    return {"format": "readcrawl", "version": version, "saves": saves}


def test_own_json_comes_back_whole():
    article = Article(content="<p>a</p>", text_content="a\n", title="T", rendered=True, dir="rtl")
    article = replace(article, partial="paywall", pages=3, page_type="forum", confidence=0.25)
    highlight = {
        "quote": " a\n",
        "note": "n ",
        "createdAt": "2020-09-13T12:26:40Z",
        "prefix": "b ",
        "suffix": " c",
        "start": 0,
        "rival": 0.25,
    }
    save = {
        "url": SNAILS,
        "title": "S",
        "savedAt": "2023-11-14T22:13:20.000500+00:00",
        "tags": ["a, b"],
        "archived": True,
        "favorite": True,
        "progress": 0.5,
        "note": " x\r\n",
        "highlights": [highlight],
        "article": article.to_dict(),
    }
    quote = Quote(" a\n", "n ", SEPTEMBER, "b ", " c", 0, 0.25)
    assert read(own_export(save)) == [
        saved(
            SNAILS,
            "S",
            NOVEMBER + 0.0005,
            ("a, b",),
            archived=True,
            favorite=True,
            progress=0.5,
            note=" x\r\n",
            quotes=(quote,),
            versions=(Version(article, "copy", None, True),),
        )
    ]


OLD, NEW = (Article(content=f"<p>{text}</p>", text_content=text) for text in ("Old", "New"))


def test_own_versions_keep_their_indexes():
    versions = [
        {"kind": "saved", "keptAt": "2020-09-13T12:26:40Z", "article": OLD.to_dict()},
        7,
        {"kind": "copy", "article": {"title": "No text"}},
        {"kind": "unheard of", "article": None},
    ]
    highlights = [{"quote": "Old", "madeIn": 0}, {"quote": "New", "madeIn": None}]
    save = {"url": SNAILS, "article": NEW.to_dict(), "highlights": highlights}
    whole, unkept, empty = read(
        own_export(
            {**save, "versions": versions},
            {**save, "versions": versions[:1]},
            {"url": SNAILS, "article": None, "versions": []},
        )
    )
    first = Version(OLD, "saved", SEPTEMBER, False)
    assert whole.versions == (
        first,
        Version(None, "kept", None, False),
        Version(None, "copy", None, False),
        Version(NEW, "kept", None, True),
    )
    assert [quote.made_in for quote in whole.quotes] == [0, None]
    assert unkept.versions == (first, Version(NEW, "shown", None, True))
    assert empty.versions is None


def test_own_titles():
    save = {"url": SNAILS, "title": "Shown", "earlierTitles": ["First"]}
    found = read(own_export(save, {**save, "savedTitle": "Mine"}, {**save, "savedTitle": None}))
    assert [one.title for one in found] == ["Shown", "Mine", None]
    assert {one.earlier_titles for one in found} == {("First",)}
    table = (
        "url,title,savedAt,progress,highlights,savedTitle,earlierTitles\n"
        f'{SNAILS},Shown,,,,\'=Mine,"[""First, of all""]"\n{TIDES},Shown,,,,,[]\n'
    )
    assert read(table) == [
        saved(SNAILS, "=Mine", earlier_titles=("First, of all", "Shown")),
        saved(TIDES, "Shown"),
    ]


def test_own_csv_loses_the_guard_against_formulas():
    text = (
        "\ufeffurl,title,savedAt,tags,archived,favorite,progress,note,highlights\r\n"
        f'{SNAILS},\'=1+1,2023-11-14T22:13:20Z,"[""a""]",true,false,0.5,\'Tis so,'
        '"[{""quote"": ""q"", ""note"": ""n""}]"\r\n'
    )
    assert read(text) == [
        saved(
            SNAILS,
            "=1+1",
            NOVEMBER,
            ("a",),
            archived=True,
            progress=0.5,
            note="'Tis so",
            quotes=(Quote("q", "n"),),
        )
    ]


KEYS = st.sampled_from(
    (
        "title savedAt created_at tags labels label progress readingProgress note highlights quote"
        " annotations text start rival prefix createdAt article content textContent state archived"
        " versions kind keptAt madeIn savedTitle earlierTitles"
    ).split()
)
SCALARS = st.sampled_from(
    [
        None,
        True,
        -1,
        10**400,
        1e300,
        math.nan,
        math.inf,
        "",
        "a\0\ud800",
        '["\\u0000"]',
        "0001-01-01T00:00+23:59",
        "1 " * 20,
        "²",
    ]
)
ANYTHING = st.recursive(
    SCALARS, lambda one: st.lists(one) | st.dictionaries(KEYS, one), max_leaves=8
)


def assert_storable(value):
    if isinstance(value, dict | tuple):
        for one in value.values() if isinstance(value, dict) else value:
            assert_storable(one)
    elif isinstance(value, str):
        assert b"\0" not in value.encode()
    elif value is not None:
        assert math.isfinite(value)


@settings(deadline=None)
@given(st.dictionaries(KEYS, ANYTHING))
def test_any_json_value_gives_a_storable_bookmark(odd):
    item = {**odd, "url": SNAILS}
    for export in (own_export(item), [{**item, "is_read": 0}], [{"savedAt": 0, **item, "slug": 1}]):
        (bookmark,) = read(export)
        assert_storable(asdict(bookmark))
        assert 0 <= bookmark.progress <= 1
        assert 0 <= (bookmark.saved_at or 0) < 7_258_118_400


def patched(data, offset, value):
    """With one field of the first entry in the ZIP's directory overwritten."""
    at = data.index(b"PK\1\2") + offset
    return data[:at] + value + data[at + len(value) :]


ONE_PART = zipped({"part_0.csv": f"{POCKET}S,{SNAILS},,,unread"})
WRONG = [
    ("in PDF format", f"%PDF-1.7\n{SNAILS}"),
    ("in PNG format", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
    ("in RTF format", f"{{\\rtf1 {SNAILS}}}"),
    ("in GZ format", gzip.compress(SNAILS.encode())),
    ("not a text file", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)),
    ("not a text file", bytes(range(256))),
    ("JSON, but not an export", {"homepage": SNAILS}),
    ("broken or cut short at line 1", f'[{{"url": "{SNAILS}", "is_read'),
    ("nested too deeply", "[" * 100_000),
    ("version 2 of readcrawl's export", own_export(version=2)),
    ("not an export of bookmarks", f'<!doctype html><a href="{SNAILS}">a</a>'),
    ("no web addresses", "Dear diary,\nnothing today"),
    ("no web addresses", ""),
    ("damaged or incomplete ZIP", ONE_PART[:-30]),
    ("encrypted", patched(ONE_PART, 8, b"\1")),
    ("more than 2 GB", patched(ONE_PART, 24, b"\0\0\0\xf0")),
    ("part_0.csv: it is damaged", patched(ONE_PART, 24, b"\5\0\0\0")),
    ("too many files", ONE_PART[:-10] + b"\0\0\0\x70" + ONE_PART[-6:]),
    ("unusual way", zipped({"a.csv": SNAILS}, zipfile.ZIP_BZIP2)),
    ("workbook", zipped({"[Content_Types].xml": ""})),
    ("not an export of Pocket, Omnivore or Readeck", zipped({"a.jpg": "", "b.jpg": ""})),
]


@pytest.mark.parametrize(("cause", "data"), WRONG, ids=[cause for cause, _ in WRONG])
def test_a_wrong_file_is_refused_by_its_cause(cause, data):
    with pytest.raises(UsageError, match=f"^cannot read upload: .*{cause}"):
        read(data)


@pytest.mark.parametrize("start", ["BMW", "MZ", "ID3 tags", "GIFs", "SQLite", "BZh", "%!"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_list_that_starts_like_a_binary_file_is_read(start, encoding):
    found = read(f"{start} à lire\n{SNAILS}\n".encode(encoding))
    assert found[-1].url == SNAILS


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big").open("w+b") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
        with pytest.raises(UsageError, match="larger than 512 MB"):
            read_collection(file, "big")


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        *[("MAX_BOOKMARKS", name) for name in EXPECTED],
        ("MAX_LINES", "raindrop.csv"),
        ("MAX_JSON_VALUES", "wallabag.json"),
    ],
)
def test_too_much_in_a_file(limit, name, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UsageError, match="more than 1 "):
        read(sample(name))


def test_large_and_badly_closed_files():
    links = "".join(f'<DT><A HREF="{SNAILS}/{n}">{n}<p>\n' for n in range(20_000))
    found = read(f"{NETSCAPE}<DL><DT><H3>Big</H3><DL>{links}</DL><DT><A HREF={TIDES}>T</A>")
    assert found[-2:] == [saved(f"{SNAILS}/19999", "19999", tags=("Big",)), saved(TIDES, "T")]
    nested = "".join(f"<DT><H3>{n}</H3><DL><DT><A HREF={TIDES}>T</A>" for n in range(5000))
    assert read(NETSCAPE + nested)[-1].tags == tuple(map(str, range(4980, 5000)))
    assert len(read(POCKET + f'a",{SNAILS},,,"b\n' * 20_000)) == 20_000
