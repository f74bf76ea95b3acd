# One case on each line.
# ruff: noqa: E501
"""What stands among a story's paragraphs and belongs to it, and what stands near and does not."""

import pytest
import turbohtml

import readcrawl
from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.selection.structure import join_introductions
from tests.paged import page, words
from tests.site import article, paragraphs

URL = "https://example.org/post/"
OTHER = "".join(f"<p>{one}</p>" for one in words(7))


def extract(markup):
    return readcrawl.extract(article(extra=markup + paragraphs("more")), URL)


@pytest.mark.parametrize(
    "markup",
    [
        "<aside>Mind the cable.</aside>",
        "<aside><h4>Note</h4><p>Mind the cable.</p></aside>",
        '<div class="alert alert-warning" role="alert">Mind the cable.</div>',
        '<div class="note"><p>Mind the cable.</p></div>',
        '<p class="warning"><b>Warning:</b> Mind the cable.</p>',
    ],
)
def test_a_short_callout_is_kept(markup):
    assert "Mind the cable." in extract(markup).text_content


@pytest.mark.parametrize(
    "markup",
    [
        '<aside><a href="/buses">Buses are back.</a></aside>',
        '<div class="alert"><form>Buses by mail.<input></form></div>',
        '<aside class="promo">Buses are back.</aside>',
    ],
)
def test_a_box_that_is_no_callout_is_dropped(markup):
    assert "Buses" not in extract(markup).text_content


@pytest.mark.parametrize(
    "item",
    [
        '<h3><button aria-expanded="false" aria-controls="a">Are dogs allowed?</button></h3><div id="a" hidden><p>No.</p></div>',
        '<div><button>Are dogs allowed?</button><div style="display:none">No.</div></div>',
        '<div class="accordion-item"><button>Are dogs allowed?</button><div class="accordion-body" hidden>No.</div></div>',
        '<div class="faq"><h3>Are dogs allowed?</h3><div class="answer" hidden>No.</div></div>',
    ],
)
def test_a_very_short_answer_is_kept(item):
    assert "Are dogs allowed?\n\nNo." in extract(item).text_content


@pytest.mark.parametrize(
    ("markup", "address"),
    [
        ('<div class="flourish-embed" data-src="visualisation/12?x"><script src="https://public.flourish.studio/resources/embed.js"></script></div>', "https://public.flourish.studio/visualisation/12/"),
        ('<div><script defer src="https://datawrapper.dwcdn.net/aB1/embed.js?v=2"></script></div>', "https://datawrapper.dwcdn.net/aB1/"),
    ],
)  # fmt: skip
def test_a_chart_from_a_script_becomes_a_link(markup, address):
    assert f'href="{address}"' in extract(markup).content


@pytest.mark.parametrize(
    ("size", "is_chart"),
    [('width="100%" height="300"', True), ('viewBox="0 0 100 50"', True), ("", True), ('width="24"', False)],
)  # fmt: skip
def test_a_chart_needs_no_width(size, is_chart):
    svg = f'<svg {size}><rect width="9" height="9"/><text>May</text><text>June</text></svg>'
    assert ("data:image/svg" in extract(svg).content) == is_chart


@pytest.mark.parametrize(
    "markup",
    [
        '<div><img src="/a.jpg"><span class="caption">The ferry at dawn</span></div>',
        '<p><span class="photo"><a href="/a"><img src="/a.jpg"></a> <span class="imgCaption">The ferry at dawn</span></span></p>',
        '<figure><img src="/a.jpg"><span>The ferry at dawn</span></figure>',
    ],
)
def test_a_span_beside_a_picture_is_its_caption(markup):
    figure = turbohtml.parse(extract(markup).content).select_one("figure:has(img)")
    assert figure.select_one("figcaption").text == "The ferry at dawn"


@pytest.mark.parametrize("place", ["extra", "after"])
@pytest.mark.parametrize(
    "other",
    [
        "<section><h2>Up next</h2><h3>Buses</h3>{}</section>",
        "<p>Next story:</p><div><h2>Buses</h2>{}</div>",
        '<div class="up-next"><h2>Buses</h2><div>{}</div></div>',
    ],
)
def test_the_story_that_is_up_next_is_left_out(other, place):
    text = readcrawl.extract(page(1, **{place: other.format(OTHER)}), URL).text_content
    assert text.endswith(words(1)[-1])


def test_a_section_on_what_comes_next_is_kept():
    html = page(1, f"<section><h2>Up next</h2>{OTHER}</section>")
    assert words(7)[1] in readcrawl.extract(html, URL).text_content


def test_the_page_behind_a_story_in_a_dialog_is_left_out():
    dialog = f"<dialog open><h1>Buses</h1>{OTHER}{paragraphs('buses')}</dialog>"
    html = f"<title>Buses | News</title><main>{paragraphs('others')}</main>{dialog}"
    text = readcrawl.extract(html, URL).text_content
    assert text.startswith(words(7)[0]) and "about others" not in text


def test_a_dialog_over_a_story_does_not_replace_it():
    html = page(1, after=f"<dialog open><h2>The cable ferry</h2>{OTHER}</dialog>")
    assert readcrawl.extract(html, URL).text_content.endswith(words(1)[-1])


BOOKS = ["Salt Road", "The Last Lock", "Eel Country", "Slack Water"]
LINKED = [f'<a href="/books/{at}">{book}</a>' for at, book in enumerate(BOOKS)]


@pytest.mark.parametrize(
    "lead", ["<p>The four shortlisted books are:</p>", "<h2>The shortlist</h2>"]
)
@pytest.mark.parametrize(
    "listed",
    [f"<ul><li>{'<li>'.join(LINKED)}</ul>", f"<table><tr><th>Book<th>Votes<tr><td>{'<td>3<tr><td>'.join(LINKED)}<td>1</table>"],
)  # fmt: skip
def test_the_links_that_the_text_leads_into_are_kept(lead, listed):
    text = extract(lead + listed).text_content
    assert "shortlist" in text
    assert all(book in text for book in BOOKS)


@pytest.mark.parametrize(
    "sentence",
    ["The weekly newsletter will continue.", "Subscribers will be refunded by June.", "Share prices fell."],
)  # fmt: skip
def test_a_sentence_is_not_dropped_for_a_word_that_promos_use(sentence):
    assert sentence in extract(f"<p>{sentence}</p>").text_content


def test_comments_that_are_named_only_by_their_heading_are_left_out():
    said = "".join(f"<div><p><b>Reader {at}</b> says:</p><p>{one}</p></div>" for at, one in enumerate(words(7)))  # fmt: skip
    html = page(1, after=f'<section id="comments"><h2>Comments</h2>{said}</section>')
    assert readcrawl.extract(html, URL).text_content.endswith(words(1)[-1])


def test_a_button_that_a_step_names_stays_in_its_sentence():
    steps = "<ol><li>Open the gate.<li>Press <button>Apply</button> to finish.</ol>"
    assert "Press Apply to finish." in extract(steps).text_content


@pytest.mark.parametrize("opening", ["<h1>Introduction</h1>", "<p>The cable ferry.</p>"])
def test_only_the_title_is_taken_for_the_title(opening):
    text = readcrawl.extract(page(1, before=opening), URL).text_content
    assert text.startswith(turbohtml.parse(opening).text)


@pytest.mark.parametrize(
    ("is_story", "score", "is_kept"),
    [(True, 0.3, True), (True, 0.001, False), (False, 0.001, True)],
)
def test_a_story_regains_no_links_that_are_surely_promos(is_story, score, is_kept):
    outline = visible_outline(parse('<p>More:</p><ul><li><a href="/a">The new bridge</a></ul>'))
    kept = [True, False]
    join_introductions(outline, [1, score], kept, is_story=is_story)
    assert kept == [True, is_kept]
