"""A part of a page means what it meant in the whole."""

import readcrawl
from readcrawl.extraction.parts.chunks import chunks_of
from readcrawl.extraction.parts.lookup import Lookup
from readcrawl.extraction.parts.markup import Markup
from tests.site import article


def test_a_footnote_keeps_its_number_when_its_mark_is_in_another_chunk():
    content = (
        '<h2>A</h2><p>One<sup><a href="#fn2">2</a></sup></p>'
        '<h2>B</h2><p>Two<sup><a href="#fn1">1</a></sup></p>'
        '<ol><li id="fn1">First note</li><li id="fn2">Second note</li></ol>'
    )
    first, second = (one["markdown"] for one in chunks_of(content, 1500))
    assert "One²" in first
    assert "Two¹" in second
    assert "1. First note\n2. Second note" in second


def test_a_heading_stays_with_the_term_under_it():
    content = f"<h2>Functions</h2><dl><dt>check()</dt><dd><p>{'word ' * 39}</p></dd></dl>"
    assert "check()" in chunks_of(content, 200)[0]["markdown"]


def test_an_id_with_escapes_is_found_by_its_decoded_fragment():
    lookup = Lookup(Markup('<h2 id="rc-%E6%BD%AE">Tides</h2><p>They turn.</p>'))
    assert lookup.named("潮").path == ["Tides"]


def test_better_matches_elsewhere_do_not_hide_those_of_a_section():
    lookup = Lookup(
        Markup(
            '<h2 id="rc-a">Ferry timetable</h2><p>The ferry timetable has the fare.</p>'
            '<h2 id="rc-b">Buses</h2><p>Pay the fare to the driver.</p>'
        )
    )
    assert lookup.matches("ferry timetable fare", lookup.named("b"))


def test_rows_under_a_spanning_cell_keep_their_columns():
    rows = "".join(f"<tr><td>operator {number}</td></tr>" for number in range(20))
    content = (
        "<table><thead><tr><th>Name</th><th>Operator</th></tr></thead><tbody>"
        f'<tr><td rowspan="21">inet</td><td>first</td></tr>{rows}</tbody></table>'
    )
    assert "| inet | operator 19 |" in chunks_of(content, 200)[-1]["markdown"]


def test_a_listing_keeps_its_heading_and_is_not_taken_for_the_title():
    synopsis = (
        '<div id="usage"><div class="titlepage"><h2>Synopsis</h2></div><pre>CHECKPOINT</pre></div>'
    )
    page = article(title="CHECKPOINT").replace("</h1>", f"</h1>{synopsis}")
    first = readcrawl.extract(page).chunks(40)[0]
    assert (first["markdown"], first["anchor"]) == ("## Synopsis\n\n```\nCHECKPOINT\n```", "usage")
