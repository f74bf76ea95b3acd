"""Lists as people save them."""

import pytest

from readcrawl.model import UsageError
from readcrawl.sources import read_inputs
from readcrawl.sources.lists import entries_in_list

A, B = "https://example.org/a", "https://example.org/b,c?x=1;y"


def texts(text):
    return [one.address for one in entries_in_list(text)]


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
        f"{A},{B}",
        f'"{A}",\n"{B}"',
        f"URL\n{A}\n{B}",
        f'url\n{A}\n"{B}"',
        f'title,url\nOne,{A}\n"Two, and\nmore","{B}"',
        f'My reading;;\n;;\nTitle;Link;Tags\nOne;{A};x\n;;\nTwo;"{B}";',
        f'sep=;\nTitel;Quelle\nEins;{A}\nZwei;"{B}"',
        f"#\tPage URL\timage_url\n1\t{A}\t{A}.png\n2\t{B}\t{A}.png",
        f"{A}\tOne\n{B}\tTwo",
        f'{A},One title\n"{B}",Another title',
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
