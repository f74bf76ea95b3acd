"""`-O manual.md`: a crawl as one Markdown file."""

import re
from itertools import permutations

import pytest

from readcrawl.extraction.job import Links
from readcrawl.formats.contents import Contents
from readcrawl.formats.manual import as_manual
from readcrawl.model import Article
from tests.running import json_lines
from tests.site import article, redirect

SITE = "https://example.org/"
QUICK = ("--render", "never", "-s", "DOWNLOAD_DELAY=0", "-s", "READCRAWL_WORKERS=1")


def links(listed="", others="", following=None):
    contents, rest = (tuple(SITE + name for name in names) for names in (listed, others))
    return Links(
        items=contents, others=rest, contents=contents, next=following and SITE + following
    )


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        # A mention of "c" does not take it from the chapter that lists it.
        ({"i": links("ba"), "b": links(others="c"), "a": links("c"), "c": links()}, "ibac"),
        # The first page stands where its sidebar has it.
        ({"i": links("bia"), "a": links("bia"), "b": links("bia"), "z": links()}, "biaz"),
        (
            {"i": links("ab"), "b": links(following="c"), "c": links("", "", "a"), "a": links()},
            "ibca",
        ),
        ({"i": links("ba"), "a": links("", "", "b"), "b": links("", "", "a")}, "iba"),
        ({"i": links("a", "", "b"), "a": links("", "", "i"), "b": links()}, "aib"),
    ],
)
def test_the_order_is_the_sites_own_however_the_pages_arrive(pages, expected):
    for names in permutations(pages):
        contents = Contents()
        for number, name in enumerate(names, 1):
            url, index = SITE + name, 0 if name == "i" else number
            contents.add_page(0, index, url, url, pages[name])
            contents.add_article(0, index, Article(content="", text_content="", url=url))
        order = contents.order([(None, SITE + name) for name in names])
        assert "".join(names[one] for one in order) == expected


def test_pages_share_no_footnote_or_slug_and_their_text_stays_text():
    def page(name, title, other):
        content = (
            f'<p>See <a href="{SITE}{other}#use">use</a>, <a href="{SITE}{other}#f">f</a> and'
            f' <a href="{SITE}x">x</a>.<sup><a href="#rc-fn1">1</a></sup></p>'
            '<h2 id="rc-use">Use</h2><dl><dt id="rc-f">f()</dt><dd>Runs.</dd></dl><h2>Use 1</h2>'
            f'<ol><li id="rc-fn1">The note of {name}.</li></ol>'
        )
        return {"url": SITE + name, "title": title, "content": content, "partial": None}

    text = as_manual([page("a", "<b>[A](x)", "b"), page("b", "B", "a")], Contents().page_at)
    assert f"See [use](#use-2), [f](#1.1) and [x]({SITE}x).[^1]" in text
    assert f"See [use](#use), [f](#0.1) and [x]({SITE}x).[^2]" in text
    assert '**<a id="1.1"></a>f()**' in text
    assert "[^2]: The note of b." in text
    assert text.startswith(r"# \<b>\[A\](x)")


def test_a_followed_site_and_a_list_become_one_file(workspace, site):
    menu = "".join(f'<li><a href="{name}">{name}</a></li>' for name in ("c", "old", "a"))
    site.add("/docs/", f"<title>Contents</title><ul>{menu}</ul>")
    site.add("/docs/old", redirect("/docs/b"))
    see = '<p>For the times of the boats, see <a href="old">the second page</a>.</p>'
    urls = [site.add(f"/docs/{n}", article(n, title=f"Page {n}", extra=see)) for n in "abc"]
    manual = workspace.folder / "manual.md"

    def crawl(*arguments):
        return workspace.readcrawl("crawl", *arguments, "--report", "report.jsonl", *QUICK)

    done = crawl(f"{site.origin}/docs/", "--follow", "-O", manual)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"^# Page (.)\n\nSource: <.*/docs/\1>", manual.read_text(), re.M) == [*"cba"]
    assert manual.read_text().count("[the second page](#page-b)") == 3
    outcomes = [row["outcome"] for row in json_lines(workspace.folder / "report.jsonl")]
    assert outcomes.count("ok") == 3

    assert crawl(urls[1], urls[0], urls[2], "--no-links", "-O", manual).returncode == 0
    assert re.findall("^# Page (.)", text := manual.read_text(), re.M) == [*"bac"]
    assert "](" not in text

    assert "cannot append" in crawl(urls[0], "-o", manual).stderr
    assert "fields cannot" in crawl(urls[0], "--fields", "title", "-O", manual).stderr
    assert manual.read_text() == text
