"""Lists as people save them."""

import pytest

from readcrawl.model import UsageError
from readcrawl.sources import read_inputs
from readcrawl.sources.lists.table import rows_in_list

A, B = "https://example.org/a", "https://example.org/b,c?x=1;y"


def texts(text, name="list.txt"):
    return [one.address for one in rows_in_list(text, name)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    path = tmp_path / "list.txt"
    path.write_bytes(
        newline.join(["# reading", "", "https://bücher.example/café", A]).encode(encoding)
    )
    found = [(one.line, one.text) for one in read_inputs(str(path))]
    assert found == [(3, "https://bücher.example/café"), (4, A)]


@pytest.mark.parametrize(
    "text",
    [
        f"  {A}  \n\n\t{B}\n",
        f"{A} # first\n{B}",
        f"see {A}.\nand ({B}), too",
        f'- [A title]({A} "tip")\n* <{B}>',
        f"1. [{A}]({A})\n2. **{B}**",
        f"{A} {B}",
        f'"{A}",\n"{B}"',
        f"URL\n{A}\n{B}",
        f'url\n{A}\n"{B}"',
        f'title,url\nOne,{A}\n"Two, and\nmore","{B}"',
        f'My reading;;\n;;\nTitle;Link;Tags\nOne;{A};x\n;;\nTwo;"{B}";',
        f'sep=;\nTitel;Quelle\nEins;{A}\nZwei;"{B}"',
        f"#\tPage URL\timage_url\n1\t{A}\t{A}.png\n2\t{B}\t{A}.png",
        f"{A}\tOne\n{B}\tTwo",
        f'title,url\n"Unclosed,{A}\nTwo,"{B}"',
        f'title,url\nOne,{A}\ntitle,url\nTwo,"{B}"',
        f"| Title | URL |\n|---|---|\n| One | {A} |\n| Two | {B} |",
        f"- [One]({A})\n\n| Title | URL |\n|---|---|\n| Two | {B} |",
        f"see {A}\nUseful links\n{B}",
        f'title,url\n"#MeToo, again",{A}\n# gone,{A}\n#12 The episode,"{B}"',
        f'title,tags,url\n,#news,{A}\nTwo,,"{B}"',
        f'title,url\nOne, unquoted,{A}\nTwo,"{B}"',
        pytest.param(f'url,text\n{A},"{"A line." * 20_000}\n{A}"\n"{B}",', id="a long cell"),
        f"{A} # was {A}/old\n{B}",
        f"{A}，{B}",
        f"['{A}','{B}']",
        f"[![One]({A}.png)]({A})\n[[{B}][Two]]",
    ],
)
def test_layouts(text):
    assert texts(text) == [A, B]


@pytest.mark.parametrize(
    "address",
    [
        "example.org/a",
        "https://example.org/wiki/Mill_(water)",
        "https://example.org/7,114883,1.html",
        "https://web.example/2020/https://example.org/a",
        "https://example.org/my notes.html",
        "https://example.org/?to=a,https://example.org/b",
    ],
)
def test_an_address_is_taken_whole(address):
    assert texts(f"{address}\n{address}") == [address, address]


C, D = "https://example.org/c", "https://example.net/d?v=1"


@pytest.mark.parametrize("delimiter", ",;|")
@pytest.mark.parametrize(
    "rests",
    [
        (",news", ",sport", ",news"),
        (",5", ",12", ",0"),
        (",1700000000,x", ",2024-01-02,y", ",1/2/2024,z"),
        (",news,old", ",sport", ","),
        (",One title", ",two,three", ","),
        (",One title", ",E=mc2 at last", ",Third title"),
        (",news", ",tech/ai", ",sport"),
        (",", ",", ",news"),
    ],
)
def test_a_csv_file_needs_no_header(rests, delimiter):
    rows = (f"{url}{rest}\n" for url, rest in zip((A, C, D), rests, strict=True))
    assert texts("".join(rows).replace(",", delimiter), "List.CSV") == [A, C, D]


def test_a_table_without_a_header_in_its_other_forms():
    assert texts("a.org/1,news\nb.org/2,sport", "a.csv") == ["a.org/1", "b.org/2"]
    assert texts(f"{A},{C},news\n{D},{A},sport", "a.csv") == [A, C, D, A]
    assert texts(f'{A},One title\n"{B}",Another title\n{C}', "a.csv") == [A, B, C]
    assert texts(f"One,{A},news\nTwo,{C},sport,old", "a.csv") == [A, C]
    assert texts(f"{A},1;news\n{C};sport", "a.csv") == [f"{A},1", C]
    assert texts(f"{A},1.\tOne\n{C},2\n{D}", "a.tsv") == [f"{A},1.", f"{C},2", D]
    assert texts(f"{A},1\tOne\n{C},2\tTwo") == [f"{A},1", f"{C},2"]
    assert texts(f"{A}, or else, {C}\n{D}, too") == [A, C, D]


WITH_COMMAS = [
    "https://example.org/7,114883,1.html",
    "https://example.org/wiki/Paris,_Texas",
    "https://example.org/maps/@52.1,13.4,15z",
    "https://example.org/find?ids=1,2,3",
    B,
]


@pytest.mark.parametrize("address", WITH_COMMAS)
def test_an_address_keeps_its_commas_where_its_end_is_clear(address):
    assert texts(f'url,tag\n"{address}",news\n{A},sport') == [address, A]
    assert texts(f"title|url\nOne|{address}") == [address]
    assert texts(f"url\n{address}", "a.csv") == [address]
    assert texts(f"<{address}> is good\nsee {address}, too\n{address} # old") == [address] * 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"{C}\n{A},One title"),
        ("a.txt", f"url\n{A};One title"),
        ("a.txt", f"{C}\nOne,{A},news"),
        ("a.txt", f"{C}\n{A},{C}"),
        ("a.txt", f"My links, March\n{A},2\n{C}"),
        ("a.txt", f"url,tag\n{A}/Paris,Texas,news"),
        ("a.csv", f"title,url\nOne,{A}/Paris,Texas"),
        ("a.csv", f"{C}\n{A};jsessionid=1"),
        ("a.csv", f"\n{A},news;old\n{C},sport;new"),
    ],
)
def test_a_separator_that_may_be_part_of_the_address_is_refused(name, text):
    with pytest.raises(UsageError, match=r"line 2: .* may end the address or be part of it"):
        texts(text, name)


def test_the_name_of_the_file_decides_what_a_comma_is(tmp_path):
    for name, expected in (("list.txt", [A, f"{A},2"]), ("list.csv", [A, A])):
        (tmp_path / name).write_text(f"{A}\n{A},2\n")
        assert [one.text for one in read_inputs(str(tmp_path / name))] == expected


@pytest.mark.parametrize(
    "addresses",
    [
        [A, f"{A},2", f"{C}/Paris,Texas", f"{C}?q=ferry,harbour"],
        [f"{A},news", f"{C},sport"],
        [f"{A};news", f"{C}|sport"],
        [f"{A},word"],
        [A, f"{C},word"],
        [f"{A},one", f"{A},two", *[C] * 5],
        [f"{A},123456", f"{C},nId,765432"],
        [f"{A},79cfc278", f"{C},6912345678901234a"],
        [f"{A},123456789", f"{C},12345678"],
        [f"{A},what-the-budget-means", f"{C},ferry-to-close"],
        [f"{A}/10,000_Maniacs", f"{C}/20,000_Leagues"],
        [f"{A},b/c", f"{C},d/e"],
        [f"{A};jsessionid=1", f"{C};jsessionid=2"],
        [f"{A}?tags=a,b", f"{C}?tags=c,d"],
        WITH_COMMAS,
    ],
)
def test_addresses_with_delimiters_are_no_table(addresses):
    assert texts("\n".join(addresses)) == addresses


@pytest.mark.parametrize(
    "form",
    [
        "<{}|label>",
        "Ida: see <{}|a label, with | in it> today",
        "<{}|example.org/cut…>",
        "[label|{}]",
        "[label|{}|smart-link]",
        "[[{}|a label]]",
        "[url={}]label[/url]",
        "[url]{}[/url]",
        "\\href{{{}}}{{label}}",
        "[Ida]({})'s page",
    ],
)
def test_a_links_label_is_not_part_of_its_address(form):
    assert texts(f"{form.format(A)}\n{form.format(D)}") == [A, D]


def test_brackets_and_escapes_in_a_sentence():
    assert texts(f"see {A}[1] and {C}[a label]") == [A, C]
    assert texts(f"<{D}&amp;w=2|label>") == [f"{D}&w=2"]
    for address in (f"{A}?b[]=1&c[d]", "http://[::1]:8/a", f"{A}_(b)", f"{A}[1].html"):
        assert texts(f"see ({address}) now") == [address]


def test_addresses_without_a_scheme_can_share_a_line():
    assert texts(f"a.org/1 b.org/2\nc.org/3 {A}") == ["a.org/1", "b.org/2", "c.org/3", A]


def test_a_line_without_an_address_is_kept_for_the_report():
    assert texts(f"buy milk\n{A}") == ["buy milk", A]
    assert texts("-\xa0,") == ["-\xa0,"]
    assert texts(f"title,url\nLost,\nOne,{A}") == ["no address in column 2", A]


def test_a_word_in_a_plain_list_does_not_hide_the_lines_above_it():
    assert texts(f"example.com\nlinks\n{A}") == ["example.com", "links", A]


def test_two_address_columns_are_ambiguous():
    with pytest.raises(UsageError, match="'old' and 'new'"):
        texts(f"old,new\n{A},{A}")


@pytest.mark.parametrize("data", [b"PK\x03\x04 workbook", A.encode("utf-16-le")])
def test_a_file_that_is_not_text(tmp_path, data):
    (tmp_path / "list").write_bytes(data)
    with pytest.raises(UsageError, match="save it as UTF-8"):
        read_inputs(str(tmp_path / "list"))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_line_break_in_a_quoted_address_is_dropped(end):
    rows = ["url,title", '"https://example.org/a-long', '-story",A', "https://example.org/b,B"]
    assert texts(end.join(rows), "list.csv") == [
        "https://example.org/a-long-story",
        "https://example.org/b",
    ]
