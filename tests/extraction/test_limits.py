"""What a page costs follows its size, and past a limit it is refused."""

import tracemalloc

import pytest

import readcrawl
from readcrawl.extraction.imported_html import article_from_copy
from readcrawl.extraction.job import Job
from readcrawl.extraction.selection import network
from readcrawl.extraction.stages import run_stages
from tests.site import article

URL = "https://example.org/"
LONG = URL + "a" * 19_000 + "/"
WORDS = "The ferry crosses the river twice an hour, as it has for years. "


@pytest.mark.parametrize(
    ("url", "html"),
    [
        (URL, f'<base href="{LONG}">' + "<p><a href=x>Link</a>" * 2000),
        (LONG, "<p><a href=x>Link</a>" * 2000),
        (LONG, "<p><a href=#nowhere>Link</a>" * 2000),
        (LONG, "<p>Words<img src=x.png>" * 2000),
        (LONG, '<p>Words<img srcset="x.png 2x, y.png 3x">' * 2000),
        (LONG, "<p>Words<video>" + "<source src=x.mp4>" * 2000),
        (LONG, "<p>Words<iframe src=x.mp4></iframe>" * 2000),
        (LONG, "<table><tr><th>Head" + "<tr><td><a href=x>Link</a>" * 2000),
        (URL, f'<p>Words<picture><source srcset="{LONG}">' + "<img>" * 2000),
        (URL, f'<abbr title="{LONG}">' + "<p>Words</p>" * 2000),
        (URL, f'<b id="{LONG}">' + "<p>Words</p>" * 2000),
        (URL, f'<p><a href="{LONG}">' + "<p>Words" * 2000),
        (URL, f'<p><a href="#{LONG}">' + "<p>Words" * 2000),
    ],
    ids=lambda value: value[-24:],
)
def test_what_would_be_written_again_and_again_is_refused_early(url, html):
    if html.startswith("<base"):
        extract, arguments = readcrawl.extract, (html.replace("<p>", f"<p>{WORDS * 2}"), url)
        readcrawl.extract(article())
    else:
        extract, arguments = article_from_copy, (html, url, None)
    tracemalloc.start()
    try:
        with pytest.raises(readcrawl.PageTooLarge, match="characters of HTML"):
            extract(*arguments)
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()


def test_footnotes_at_a_long_address_and_a_dense_index_are_kept():
    notes = "".join(f"<p id=n{n}><a href=#n{n}>{n}</a>" for n in range(2000))
    assert article_from_copy(notes, LONG, None).content.count('href="#rc-n') == 2000
    index = "".join(f'<li><a href="{n}.html">Chapter {n}</a>' for n in range(10_000))
    assert article_from_copy(index, URL + "a" * 200 + "/", None).content.count(URL) == 10_000


@pytest.mark.parametrize(
    "html",
    [
        "<blockquote>" * 200 + "<pre>" + "a line\n" * 2000,
        "<ul><li>Item<li>" * 100 + f"<p>{WORDS}" * 500,
        "<table><tr>" + "<th>Head" * 500 + "<tr><td>Cell" * 500,
        "<table><tr><th>Head" + "<tr><td colspan=1000 rowspan=1000>Cell" * 500,
        "<table><tr><th>Head<tr><td>" * 30 + "a|b " * 500,
    ],
    ids=lambda html: html[:24],
)
def test_nesting_and_tables_stay_in_proportion(html):
    page = article(extra=html)
    found = readcrawl.extract(page, URL, markdown=True)
    assert max(len(found.content), found.length, len(found.markdown)) < 10 * len(page)


def test_a_page_of_too_many_blocks_is_refused():
    with pytest.raises(readcrawl.PageTooLarge, match="100,000 paragraphs"):
        readcrawl.extract("<p>a" * 100_001)


def test_scoring_in_parts_gives_the_same_scores(monkeypatch):
    def scores():
        return run_stages(Job(article(), URL)).selection.scores

    joined = scores()
    monkeypatch.setattr(network, "_MOST_ROWS_TO_JOIN", 0)
    assert scores() == pytest.approx(joined, abs=1e-4)
