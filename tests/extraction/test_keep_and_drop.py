"""A site's `keep` and `drop`, and the explanation that helps to write them."""

import pytest
import turbohtml

from readcrawl.extraction.explanation import explain
from readcrawl.extraction.job import Job
from readcrawl.extraction.stages import run_stages
from readcrawl.extraction.verdict import judge
from readcrawl.model import Selectors
from tests.running import ROOT
from tests.site import SENTENCES, article

URL = "https://example.org/story"
ASIDE = '<aside class="notes"><h1>The cable ferry</h1><p>Tickets.</p><p>Times.</p></aside>'


def judged(page, keep=(), drop=()):
    return judge(Job(page, URL, "text/html", "auto", 1, False, selectors=Selectors(keep, drop)))


def explained(page, selectors=None):
    stages = run_stages(Job(page, URL, selectors=selectors), names_boxes=True)
    return turbohtml.parse(explain(stages))


def test_keep_takes_the_place_of_the_model():
    result = judged(article() + ASIDE, keep=(".notes", ".absent"))
    found = result.value
    assert (found.title, found.text_content) == ("The cable ferry", "Tickets.\n\nTimes.")
    assert found.confidence is None and not result.keep_missed


def test_a_rule_reaches_one_entry_of_a_list_of_links():
    menu = "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Oars", "Sails", "Rope"))
    found = judged(article(extra=f"<ul>{menu}</ul>"), keep=("li:nth-child(2)",)).value
    assert found.text_content == "Sails"


@pytest.mark.parametrize("selector", [".absent", ".empty", ".withheld"])
def test_a_keep_that_finds_no_visible_text_leaves_the_choice_to_the_model(selector):
    page = article() + '<div class="empty"></div><div class="withheld" hidden><p>Hidden.</p></div>'
    result = judged(page, keep=(selector,))
    assert result.keep_missed and result.value == judged(page).value


@pytest.mark.parametrize("keep", [(), ("article",)])
@pytest.mark.parametrize(
    ("markup", "left"),
    [
        (f"<p class=x>GONE {SENTENCES[1]}</p>", ""),
        (f"<a class=x href=/a><div><p>GONE {SENTENCES[1]}</p></div></a>", ""),
        (f"<p>Well<b class=x> <i>GONE</i><br></b>, <i>so</i>. {SENTENCES[1]}", "Well, <i>so</i>."),
        (f"<p><img class=x src=/GONE.png>{SENTENCES[1]}", SENTENCES[1]),
        ("<pre>a = 1<span class=x> GONE</span>\nb = 2</pre>", "a = 1\nb = 2"),
        (
            "<table><tr><th>Day<th>Fare<tr class=x><td>GONE<td>1<tr><td class=x>GONE<td>2</table>",
            "<tr><td></td><td>2</td></tr>",
        ),
    ],
)
def test_drop_removes_boxes_and_parts_of_blocks(markup, left, keep):
    page = article(extra=markup)
    assert "GONE" in judged(page, keep=("article",)).value.content
    content = judged(page, keep, drop=(".x",)).value.content
    assert "GONE" not in content and left in content and SENTENCES[3] in content


def test_selectors_see_the_page_as_it_was_served():
    page = "<div><script></script><p hidden>One.</p><p>Two.</p><p>Three.</p></div>"
    assert judged(page, keep=("div > :nth-child(3)",)).value.text_content == "Two."


@pytest.mark.parametrize("keep", [(), ("article > p",)])
def test_a_dropped_pager_or_paywall_still_tells_that_text_is_missing(keep):
    pager = (
        '<nav class="x pagination">Page 1 of 2 <a rel="next" href="/story/2">Next page</a></nav>'
    )
    assert judged(article(extra=pager), keep, (".x",)).pager.next_url == f"{URL}/2"
    wall = '<div class="x paywall"><p>Subscribe to continue reading this article.</p></div>'
    page = article(extra=f"{wall}<!--").replace(f"<!--<p>{SENTENCES[0]}</p>", "")
    assert judged(page, keep, (".x",)).value.partial == "paywall"


def test_the_explanation_says_what_each_rule_did():
    page = article(extra='<p class="plug">Buy our book.</p>')
    shown = explained(page, Selectors(("article",), (".plug", "a[title='<b>']")))
    assert [one.text.strip() for one in shown.select("dd:has(code)")] == [
        "article matched 1 element, over 8 blocks",
        ".plug matched 1 element, over 1 block",
        "a[title='<b>'] matched nothing",
    ]
    decisions = {row[2].text: row[1].text for row in shown.select("tr[class]")}
    assert [decisions[text] for text in ("Home", "Buy our book.", SENTENCES[0])] == [
        "not kept by a rule",
        "dropped by a rule",
        "kept by a rule",
    ]
    assert "matched no text" in explained(page, Selectors((".absent",))).text


def test_a_caption_that_extraction_rebuilds_keeps_its_selector():
    page = article(
        extra='<div class="photo"><img src=/a.png><div class="caption">The boat</div></div>'
    )
    rows = explained(page, Selectors(drop=("div.caption",))).select("tr[class]")
    (row,) = (one for one in rows if one[2].text == "The boat")
    assert (row[1].text, row[3].text.strip()) == ("dropped by a rule", "div.caption")


def test_each_selector_that_is_shown_matches_one_box_of_the_served_page():
    odd = (
        '<div id="post-12345" class="md:w-1/2 Story"><script></script><p>One<p>Two</div>'
        '<div class="story"><o:p>Three</o:p><p id="a">Four<p id="a" class=\'"><b>\'>Five</div>'
    )
    pages = [path.read_text() for path in sorted(ROOT.glob("tests/cases/*/page.html"))[::8]]
    for page in (odd, *pages):
        served, shown = turbohtml.parse(page), explained(page).select("td code")
        found = [served.select(one.text) for one in shown]
        assert shown and {len(one) for one in found} == {1}
        assert not any(set(one.text) & set('"\\') or "12345" in one.text for one in shown)
    for row in explained(odd).select("tr[class]"):
        assert turbohtml.parse(odd).select_one(row.select("code")[-1].text).text == row[2].text
