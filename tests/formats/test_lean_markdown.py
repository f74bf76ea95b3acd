"""Markdown without links or images."""

import pytest
from markdown_it import MarkdownIt

from readcrawl.extraction.output.markdown import to_markdown
from tests.site import article

PICTURE = '<img src="https://example.org/a.png" alt="A ferry">'
LINKED = f'<p>See <a href="https://example.org/t">the timetable</a> first.</p><p>{PICTURE}</p>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (LINKED, "See the timetable first."),
        (f"<figure>{PICTURE}<figcaption>At dawn</figcaption></figure>", "At dawn"),
        (f'<ul><li><a href="https://example.org/">{PICTURE}</a></li></ul><p>End</p>', "End"),
        ('<p>So <img src="https://example.org/f.png" alt="x=2"> holds.</p>', "So x=2 holds."),
        ('<p>A</p><video><source src="https://example.org/v.mp4"></video>', "A"),
        (
            '<p>Fact<sup><a href="#fn1">1</a></sup></p>'
            '<ol><li id="fn1">See <a href="https://example.org/">this</a> book.</li></ol>',
            "Fact[^1]\n\n[^1]: See this book.",
        ),
    ],
)
def test_words_stay_and_addresses_go(content, expected):
    assert to_markdown(content, links=False, images=False) == expected


def test_an_icon_in_a_table_keeps_its_meaning():
    table = '<table><tr><th>Cars</th></tr><tr><td><img src="/y.png" alt="Yes"></td></tr></table>'
    assert "| Yes |" in to_markdown(table, images=False)


def test_each_switch_leaves_the_other_kind():
    assert to_markdown(LINKED, links=False).endswith(
        "first.\n\n![A ferry](https://example.org/a.png)"
    )
    assert to_markdown(LINKED, images=False) == "See [the timetable](https://example.org/t) first."


@pytest.mark.parametrize(
    "content",
    [
        '<p><a href="/a">[x]</a><a href="/b">(javascript:alert(1))</a></p>',
        '<p>So <img src="/a" alt="[x](javascript:alert(1)) <script>"></p>',
        '<p><a href="/a">&lt;</a><img src="/a">script&gt;</p>',
    ],
)
def test_text_that_comes_together_stays_text(content):
    renderer = MarkdownIt()
    renderer.validateLink = lambda _: True
    html = renderer.render(to_markdown(content, links=False, images=False))
    assert html.count("<") == 2, html


def test_the_commands_take_the_switches(workspace, site):
    url = site.add("/a", article(extra=LINKED))
    (workspace.folder / "a.html").write_text(article(extra=LINKED))
    lean = ("--no-links", "--no-images")
    assert workspace.readcrawl("crawl", url, "-O", "notes/", *lean).returncode == 0
    (note,) = (workspace.folder / "notes").glob("*.md")
    printed = [workspace.readcrawl("read", source, *lean).stdout for source in (url, "a.html")]
    for text in (note.read_text(), *printed):
        assert "See the timetable first." in text
        assert "](" not in text
    refused = workspace.readcrawl("read", "a.html", "-f", "html", "--no-links")
    assert (refused.returncode, "markdown and json" in refused.stderr) == (2, True)
