# One case on each line.
# ruff: noqa: E501
"""Markdown says what the content says, with raw HTML only where nothing else can."""

from html import escape

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.markdown.footnotes import find_notes

RENDERER = MarkdownIt().enable(["table", "strikethrough"])
MARK = '<sup><a href="#rc-n" id="rc-back">7</a></sup>'


@pytest.mark.parametrize(
    ("content", "markdown"),
    [
        ("<b>Ebb\xa0</b>and<i> flow </i>too", "**Ebb**\xa0and *flow* too"),
        ("<b>Note:</b>low water<i>—at six</i>", "**Note**:low water—*at six*"),
        ("<b>Sl</b><strong>ack <b>water</b></strong><i>.</i>", "**Slack water**."),
        ("<b>High<br>low</b>", "**High**  \n**low**"),
        ("<b>潮位。</b>次", "**潮位**。次"),
        ("<i>a</i> <b>(b)</b>c <b>d</b>", "*a* <strong>(b)</strong>c **d**"),
        ("10<sup>-6</sup> CO<sub>2</sub> 4<sup>th</sup> Oar<sup>®</sup> x<sup>y</sup>", "10⁻⁶ CO₂ 4th Oar® x<sup>y</sup>"),
        ("<ruby>漢<rt>かん</rt>字<rt>じ</rt></ruby>と<b><ruby>山<rt>やま</rt></ruby></b>", "漢(かん)字(じ)と**山(やま)**"),
        ('<p>A<a href="#rc-fn1">1</a> b<a href="#rc-fn2">2</a></p><p id="rc-fn1">1</p><p>The log</p><p>Its end</p><p id="rc-fn2">2</p><p>The map</p>', "A[^1] b[^2]\n\n[^1]: The log\n\n    Its end\n\n[^2]: The map"),
        ('<p>A<a href="#rc-fn1">1</a> b<a href="#rc-fn2">2</a></p><p id="rc-fn1">1</p><p>The log</p><p id="rc-fn2">2</p><p>The map</p><p>Its key</p>', "A[^1] b[^2]\n\n[^1]: The log\n\n[^2]: The map\n\n    Its key"),
        ("<dl><dt>Ebb<dt>Fall<dd>Out<dd><pre>go()</pre><dt><code>Flow</code><dd>In</dl>", "- **Ebb**\n\n  **Fall**\n\n  Out\n\n  ```\n  go()\n  ```\n\n- **`Flow`**\n\n  In"),
        ("<details><summary>Linux</summary><figure><figcaption>a.py</figcaption><pre>go()</pre></figure></details>", "**Linux**\n\n**a.py**\n\n```\ngo()\n```"),
        ("<ul><li>☑ Row<ul><li>☐ <b>Rest</b></ul><li>Say ☑ twice</ul>", "- [x] Row\n  - [ ] **Rest**\n- Say ☑ twice"),
        ("<h2>Low\xa0water</h2><p>\u2003At 6\xa0m<br>\xa0or <code>&amp;#160;</code>\xa0</p>", "## Low water\n\nAt 6\xa0m  \nor `&#160;`"),
        (f'<p>A{MARK}</p><p id="rc-n">The log\xa0<a href="#rc-back">↩</a></p>', "A[^1]\n\n[^1]: The log"),
        ("<math><mi>x</mi><mo>&lt;</mo><mn>2</mn></math><math></math>", r"$x\lt 2$"),
        ('<a href="#rc-b">Go</a><h2>Fares?</h2><h2 id="rc-b">Fares</h2>', "[Go](#fares-1)\n\n## Fares?\n\n## Fares"),
        ('<a href="#rc-a b">Go</a><h2 id="rc-a b">Fares</h2>', "[Go](#fares)\n\n## Fares"),
        ('<ul><li><p><math alttext="x"></math></p></li></ul>', "- $x$"),
        ('<p>See step <a href="#rc-s">1</a></p><ol><li id="rc-s">Row</li></ol>', "See step 1\n\n1. Row"),
        (f'<p>Tides{MARK}(sic)</p><ol><li id="rc-n">7 of them. <a href="#rc-back">↩</a></li></ol>', "Tides[^1]\\(sic)\n\n[^1]: 7 of them."),
        (f'<p>A{MARK} b{MARK}</p><p id="rc-n">7. The <i>log</i></p><p>End</p>', "A[^1] b[^1]\n\nEnd\n\n[^1]: The *log*"),
        (f'<p>A{MARK}</p><p><a id="rc-n" href="#rc-back">7</a></p><p>The log</p>', "A[^1]\n\n[^1]: The log"),
        (f'<p>A{MARK}</p><ol><li id="rc-n"><p>The log</p><p>Its end</p></li></ol>', "A[^1]\n\n[^1]: The log\n\n    Its end"),
        ('<table><caption>Fares</caption><tr><th colspan="2">A<tr><td rowspan="2">b<td>c<tr><td>d</table>', "Fares\n\n| A |  |\n| --- | --- |\n| b | c |\n| b | d |"),
    ],
)  # fmt: skip
def test_spelling(content, markdown):
    assert to_markdown(content) == markdown


@pytest.mark.parametrize("note", ["Ibid.", "javascript:x", 'javascript:x "a"', "Lee (2004)"])
def test_a_renderer_without_footnotes_shows_a_note_and_makes_no_link(note):
    html = RENDERER.render(to_markdown(f'<p>A{MARK}</p><p id="rc-n">{note}</p>'))
    assert "<a" not in html
    assert note in turbohtml.parse(html).text.replace("\u200b", "")


def test_a_table_of_huge_spans_stays_in_proportion():
    content = "<table>" + '<tr><td colspan="999" rowspan="999"><b>a</b>' * 200
    markdown = to_markdown(content)
    assert len(markdown) < 2 * len(content)
    assert "<b>a</b>" in markdown


phrases = st.recursive(
    st.sampled_from([*"ab潮 \xa0.:!(“*_~\\<&", "<br>"]).map(
        lambda it: it if it[1:] else escape(it)
    ),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "i", "s"]), inner)
    ),
    max_leaves=12,
)


def styled_letters(html):
    return [
        (character, character.isalnum() and [bool(node.parent.closest(it)) for it in STYLES])
        for node in turbohtml.parse(html).descendants
        if isinstance(node, turbohtml.Text)
        for character in "".join(node.data.split())
    ]


STYLES = ("b, strong", "i, em", "s, del")


@given(phrases)
def test_every_letter_keeps_its_emphasis(phrase):
    content = f"<p>a{phrase}a</p>"
    assert styled_letters(RENDERER.render(to_markdown(content))) == styled_letters(content)


def test_a_note_does_not_run_on_into_a_story_that_cites_the_next():
    content = (
        '<p>A<a href="#rc-fn1">1</a></p><hr><p id="rc-fn1">1</p><p>The log</p>'
        '<p>B<a href="#rc-fn2">2</a></p><h2>Notes</h2><p id="rc-fn2">The map</p>'
    )
    notes = find_notes(turbohtml.parse_fragment(content))
    assert [[part.text for part in parts] for _, parts in notes] == [["1", "The log"], ["The map"]]
    assert "B[^2]\n\n## Notes" in to_markdown(content)
