"""Chunks are the whole text, once, and each says where it comes from."""

import random
import re
from functools import partial
from html import escape

import pytest
import turbohtml
from markdown_it import MarkdownIt

import readcrawl
from readcrawl.extraction.completeness.joining import join_pages
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.extraction.parts.chunks import chunks_of
from tests.pdfs import paragraph, pdf
from tests.site import SENTENCES, article

RENDERER = MarkdownIt("commonmark").enable("table")
PROSE = f"<p>{' '.join(SENTENCES)}</p>"


def words(markdown):
    return turbohtml.parse_fragment(RENDERER.render(markdown)).text


def made_content(chance):
    """Each @ is to become a word of its own number."""

    def some(make, most=4):
        return [make() for _ in range(chance.randint(1, most))]

    def around(tag, make, most=4):
        return f"<{tag}>{' '.join(some(make, most))}</{tag.split()[0]}>"

    def text():
        signs = ["@", "@", "@.", "@:", "<b>", "#", "|", "`", "&", "1."]
        return escape(" ".join(["@", *chance.choices(signs, k=chance.randint(0, 12))]))

    def inline():
        tag = chance.choice([None, None, "em", "code", 'a href="https://a.test/b"'])
        return around(tag, text, 2) if tag else text()

    def block(depth=0):
        inner = partial(block, depth + 1)
        rows = partial(around, "tbody", lambda: around("tr", lambda: around("td", inline, 1), 3), 8)
        kinds = [
            lambda: around("p", inline),
            lambda: around(chance.choice(["h2", "h3"]), text, 1),
            lambda: "<pre><code>{}</code></pre>".format("\n".join(some(text, 9))),
            lambda: f"<table><thead><tr><th>Name</th></tr></thead>{rows()}</table>",
            lambda: around("blockquote", inner, 2),
            lambda: around(chance.choice(["ul", "ol"]), lambda: around("li", inner, 2), 2),
            lambda: f'<dl><dt id="rc-term">{text()}</dt>{around("dd", inner, 2)}</dl>',
        ]
        return chance.choice(kinds[: 4 if depth > 1 else None])()

    return "".join(some(block))


@pytest.mark.parametrize("size", [20, 45, 120, 400, 2000])
def test_together_the_chunks_are_the_whole_text_once(size):
    for seed in range(min(size // 3, 60)):
        check_whole(made_content(random.Random(f"{size} {seed}")), size)


def check_whole(made, size):
    numbers = iter(range(10**6))
    content = sanitize(re.sub("@", lambda _: f"w{next(numbers)}x", made))
    chunks = [one["markdown"] for one in chunks_of(content, size)]
    assert all(0 < len(one) <= size for one in chunks)
    assert re.findall(r"w\d+x", " ".join(map(words, chunks))) == re.findall(r"w\d+x", content)
    assert "<b>" not in "".join(map(RENDERER.render, chunks))


def test_each_chunk_has_its_headings_and_the_pages_own_anchor():
    manual = f"""
        <section id="boats"><span id="index-3"></span><h2>Boats</h2>
          <h3 id="Ferry%20cables">Cables</h3>{PROSE}
          <h3>Oars</h3>{PROSE}
          <dl><dt id="boat.row">boat.row(speed)</dt><dd>{PROSE * 2}</dd></dl>{PROSE}
        </section>
        <h2><a name="fares"></a>What it costs</h2>{PROSE}"""
    chunks = readcrawl.extract(article(extra=manual)).chunks(480)
    assert [(one["headings"], one["anchor"]) for one in chunks[-7:]] == [
        ([], None),
        (["Boats", "Cables"], "Ferry%20cables"),
        (["Boats", "Oars"], "boats"),
        (["Boats", "Oars"], "boat.row"),
        (["Boats", "Oars"], "boat.row"),
        (["Boats", "Oars"], "boats"),
        (["What it costs"], "fares"),
    ]
    assert chunks[-6]["markdown"].startswith("## Boats\n\n### Cables\n\nThe ferry")


def test_a_listing_or_a_table_is_split_only_if_it_is_itself_too_long():
    lines = [f"fare[{number}] = {number}" for number in range(20)]
    listing = '<pre><code class="language-python">{}</code></pre>'.format("\n".join(lines))
    rows = "".join(f"<tr><td>{number}</td><td>pence</td></tr>" for number in range(20))
    table = (
        f"<table><thead><tr><th>Fare</th><th>Unit</th></tr></thead><tbody>{rows}</tbody></table>"
    )
    content = f"<h2>Fares</h2><p>{SENTENCES[0]}</p>{listing}{table}"
    assert [one["markdown"][:6] for one in chunks_of(content, 330)] == [
        "## Far",
        "```pyt",
        "| Fare",
    ]
    small = [one["markdown"] for one in chunks_of(content, 120)][1:]
    listings = [one.split("\n") for one in small if one.startswith("```python\n")]
    tables = [one.split("\n") for one in small if one.startswith("| Fare | Unit |\n| --- | --- |")]
    assert len(listings) + len(tables) == len(small) > 4
    assert [line for one in listings for line in one[1:-1]] == lines
    assert [row for one in tables for row in one[2:]] == [f"| {n} | pence |" for n in range(20)]


def test_a_list_counts_on():
    content = f'<ol start="4">{"".join(f"<li>{one}</li>" for one in SENTENCES)}</ol>'
    assert [one["markdown"][:2] for one in chunks_of(content, 100)] == ["4.", "5.", "6.", "7."]


def test_what_cannot_fit_loses_its_markup_and_not_its_words():
    address, said = f"https://a.test/{'b' * 300}", "A plan of the ferry " * 6
    content = (
        f'<p>See <a href="{address}">the plan</a>.</p><p><img src="{address}" alt="{said}"></p>'
    )
    assert (
        " ".join(one["markdown"] for one in chunks_of(content, 50))
        == f"See the plan. {said.strip()}"
    )


def test_a_pdfs_chunks_have_pages_and_a_later_web_pages_have_no_anchor():
    pages = [paragraph(f"Page {number} says this. {' '.join(SENTENCES)}") for number in (1, 2, 3)]
    chunks = readcrawl.extract(pdf(*pages)).chunks(400)
    assert [(one["markdown"][:6], one["page"]) for one in chunks] == [
        (f"Page {n}", n) for n in (1, 2, 3)
    ]
    first, second = (
        readcrawl.extract(article(name, extra=f'<h2 id="{name}">On {name}</h2>{PROSE}'))
        for name in ("oars", "sails")
    )
    assert [one["anchor"] for one in join_pages([first, second]).chunks(5000)] == [
        None,
        "oars",
        None,
    ]


def test_a_size_that_is_too_small_is_refused():
    with pytest.raises(readcrawl.UsageError, match="20 or more"):
        chunks_of("<p>Oars</p>", 5)
