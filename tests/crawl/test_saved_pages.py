"""Crawls of folders, archives, several lists and standard input."""

import gzip

from lxml import etree

from tests.archives import capture
from tests.feeds import rss
from tests.running import json_lines
from tests.site import article, shell


def crawl(workspace, *arguments, **options):
    done = workspace.readcrawl(
        "crawl", *arguments, "-Oout.jsonl", "--report=report.jsonl", "-sDOWNLOAD_DELAY=0", **options
    )
    assert "Traceback" not in str(done.stderr), done.stderr
    found = (json_lines(workspace.folder / name) for name in ("out.jsonl", "report.jsonl"))
    return done.returncode, *found


def test_a_folder_and_an_archive_are_exported_without_the_network(workspace, site):
    front = f'<link rel="canonical" href="{site.origin}/news/">'
    link, pager = (
        '<p>See <a href="mill">the mill</a> too.</p>',
        '<a rel="next" href="?page=2">2</a>',
    )
    versions = [article(one).encode() for one in ("eels", "eels", "pike")]
    files = {
        "a.html": article("otters", head=front, extra=link).encode(),
        "b.html.gz": gzip.compress(article("herons", head=front).encode()),
        "c-copy": article("otters", head=front, extra=link).encode(),
        "d\udcff.htm": article("voles").encode(),
        "e.html": shell("fill()").encode(),
        "f.html.gz": gzip.compress(versions[0])[:-20],
        "g.txt": f"{site.origin}/listed".encode(),
        "h.html": article("newts", head=front.replace("news/", "h"), extra=pager).encode(),
        "i.warc": b"".join(capture("/x", one, origin=site.origin) for one in versions),
    }
    (workspace.folder / "pages").mkdir()
    for name, data in files.items():
        (workspace.folder / "pages" / name).write_bytes(data)
    arguments = ("pages", "pages/a.html", "--render=always", "--only-new=n", "--changed")
    status, articles, rows = crawl(workspace, *arguments, "-Onotes/", "-Oout.atom")
    assert (status, site.log) == (0, [])
    assert [row["outcome"] for row in rows] == [
        *("ok", "ok", "duplicate", "ok", "too_short", "unreadable", "unsupported_type", "ok"),
        *("source", "duplicate", "ok", "duplicate", "ok"),
    ]
    assert rows[2]["detail"] == "same page as pages/a.html"
    assert rows[-2]["detail"] == "same page as record 1 of pages/i.warc"
    assert [(one["inputUrl"], one["url"], one["fetchedAt"]) for one in articles] == [
        ("pages/a.html", f"{site.origin}/news/", None),
        ("pages/b.html.gz", f"{site.origin}/news/", None),
        ("pages/d\ufffd.htm", None, None),
        ("pages/h.html", f"{site.origin}/h", None),
        *[(f"{site.origin}/x", f"{site.origin}/x", "2019-03-04T05:06:07+00:00")] * 2,
    ]
    assert f'href="{site.origin}/news/mill"' in articles[0]["content"]
    ids = etree.parse(workspace.folder / "out.atom").iterfind("{*}entry/{*}id")
    assert len({one.text for one in ids}) == len(list((workspace.folder / "notes").iterdir())) == 6

    (workspace.folder / "pages/b.html.gz").write_bytes(gzip.compress(article("swans").encode()))
    _, articles, _ = crawl(workspace, *arguments)
    assert [one["inputUrl"] for one in articles] == ["pages/b.html.gz"]


def test_several_lists_and_standard_input_keep_their_columns(workspace, site):
    a, b, c, d = (site.add(f"/{name}", article(name)) for name in "abcd")
    feed = site.add("/feed", rss(d))
    (workspace.folder / "list.csv").write_text(f"id,url\n007,{a}\n8,{site.origin}/gone\n9,{feed}\n")
    status, articles, rows = crawl(workspace, "list.csv", b, "-", input=f"{c}\n{a}\n")
    assert status == 0
    assert [(row.get("file"), row["line"], row["outcome"], row.get("extra")) for row in rows] == [
        ("list.csv", 2, "ok", {"id": "007"}),
        ("list.csv", 3, "http_error", {"id": "8"}),
        ("list.csv", 4, "source", {"id": "9"}),
        ("list.csv", 4, "ok", {"id": "9"}),
        (None, 1, "ok", None),
        ("-", 1, "ok", None),
        ("-", 2, "duplicate", None),
    ]
    assert rows[-1]["detail"] == "same page as line 2 of list.csv"
    extras = {one["url"]: one["extra"] for one in articles}
    assert extras == {a: {"id": "007"}, b: None, c: None, d: {"id": "9"}}


def test_an_archive_on_standard_input_stops_where_it_is_told_to(workspace):
    data = b"".join(gzip.compress(capture(f"/{n}", article(n).encode())) for n in range(200))
    _, articles, rows = crawl(workspace, "-", "-sCLOSESPIDER_ITEMCOUNT=3", input=data, text=False)
    assert 3 <= len(articles) < 100
    assert [row["url"] for row in rows if row["outcome"] == "ok"] == [
        one["url"] for one in articles
    ]
    assert (rows[0]["input"], rows[0]["outcome"]) == ("-", "interrupted")
