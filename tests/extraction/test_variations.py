# One case on each line.
# ruff: noqa: E501
"""Text that is folded, inline, embedded or beside other posts, in the ways that pages write it."""

import base64
import json

import pytest
import turbohtml

import readcrawl
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.library.anchoring.placement import Text
from tests.paged import page as paged
from tests.paged import words
from tests.site import article, paragraphs

URL = "https://example.org/post/"
FOLDED = "The keeper's second log, found behind the stove, tells quite another story of that night."
SAID = "<p>The keeper wrote this down in the log that evening: {} and went to bed.</p>"
NOT_FREE = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": "False"}</script>'
CHART = '<svg viewBox="0 0 600 300" onload="go()"><script>go()</script><image href="//x.test/a"/><rect width="9" height="9" fill="url(//x.test/b)"/><text>May</text><text>June</text></svg>'


def extract(markup, head=""):
    return readcrawl.extract(article(extra=markup + paragraphs("more"), head=head), URL)


FOLDS = [
    f'<button>Show more</button><div hidden><p>{FOLDED}</p></div>',
    f'<div class="story-rest hidden"><p>{FOLDED}</p></div>',
    f'<button aria-controls="x">The log</button><div id="x" hidden><p>{FOLDED}</p></div>',
    f'<p>It was thought lost<span id="dots">...</span><span id="more" style="display:none">. {FOLDED}</span></p><button>Read more</button>',
    f'<p>{FOLDED[:50]}…</p><p class="fullText" hidden>{FOLDED}</p>',
    f'<button>Read the rest of the story</button><div style="display:none"><p>{FOLDED}</p></div>',
    f'<dl><dt>Who kept it?</dt><dd style="display:none"><p>{FOLDED}</p></dd></dl>',
    f'<div class="callout is-collapsed"><div class="callout-title">Aside</div><div class="callout-content" style="display:none"><p>{FOLDED}</p></div></div>',
]  # fmt: skip


@pytest.mark.parametrize("markup", FOLDS)
def test_folded_text_is_kept_once(markup):
    text = extract(markup).text_content
    assert FOLDED in text
    assert text.count("second log") == 1
    assert "..." not in text


@pytest.mark.parametrize("markup", FOLDS[:4])
@pytest.mark.parametrize(
    ("wall", "head"),
    [
        ("", NOT_FREE),
        ('<div class="paywall"></div>', ""),
        ('<div class="paywall md:hidden"></div>', ""),
        ('<div class="paywall w-condition-invisible"></div>', ""),
        ("<p>Subscribe to keep reading.</p>", ""),
    ],
)
def test_folded_text_behind_a_paywall_stays_withheld(markup, wall, head):
    assert "second log" not in extract(markup + wall, head).text_content


@pytest.mark.parametrize(
    ("declared", "shown", "is_used"),
    [
        ({}, "", True),
        ({"isAccessibleForFree": False}, "", False),
        ({}, "<p>Already a subscriber?</p>", False),
        ({}, f"<p>{FOLDED}</p>", False),
    ],
)
def test_the_body_in_json_ld_is_used_only_for_an_empty_free_page(declared, shown, is_used):
    work = {"@type": "Article", "articleBody": f"{FOLDED}\n" * 4 + f"The end. {FOLDED}", **declared}
    page = f'<script type="application/ld+json">{json.dumps(work)}</script><body>{shown}'
    assert ("The end." in readcrawl.extract(page, URL).text_content) == is_used


@pytest.mark.parametrize(
    "wall",
    [
        '<div role="region" hidden>{}</div><p>Subscribe to continue reading.</p>',
        '<div class="paywall"><div class="accordion" style="display:none">{}</div></div>',
        '<div amp-access="subscriber" amp-access-hide>{}</div>',
        '<section subscriptions-section="content">{}</section>',
        '<div style="filter: blur(5px)">{}</div>',
        '<a href="#p2">1</a><div id="p2" class="paywall" hidden>{}</div>',
    ],
)
def test_what_a_paywall_covers_is_withheld(wall):
    rest = "".join(f"<p>{one}</p>" for one in words(7))
    found = readcrawl.extract(paged(1, wall.format(rest), head=NOT_FREE), URL)
    assert (found.partial, words(7)[1] in found.text_content) == ("paywall", False)


def test_text_that_fades_in_on_a_free_page_is_kept():
    text = words(7)[0]
    assert text in extract(f'<p style="filter: blur(5px)">{text}</p>').text_content


def test_an_accordion_keeps_a_title_that_is_a_link():
    item = f'<div class="elementor-toggle-item"><div class="elementor-tab-title"><a class="elementor-toggle-title">Who kept it?</a></div><div role="region" hidden><p>{FOLDED}</p></div></div>'
    assert f"Who kept it?\n\n{FOLDED}" in extract(item).text_content


def test_a_consent_dialog_over_an_empty_page_is_not_the_story():
    page = f'<div role="dialog"><p>We use cookies.</p>{paragraphs("partners")}</div>'
    assert not readcrawl.extract(page, URL).text_content


@pytest.mark.parametrize(
    "markup",
    [
        SAID.format(f'fog<span class="footnote"><sup>1</sup><span class="footnote-text" hidden>{FOLDED}</span></span>'),
        SAID.format(f'fog<button>1</button><span role="tooltip">{FOLDED}</span>'),
        SAID.format(f'fog<span class="sidenote">{FOLDED}</span>'),
        SAID.format(f'fog<button popovertarget="n">1</button><span popover id="n">{FOLDED}</span>'),
        SAID.format(f'<span class="tooltip">fog<span class="tooltiptext">{FOLDED}</span></span>'),
        SAID.format(f'fog<a href="#" data-toggle="popover" data-content="<p>{FOLDED}</p>">1</a>'),
        SAID.format(f'<span data-bs-toggle="popover" data-bs-content="{FOLDED}">fog</span>'),
        SAID.format(f"fog<d-footnote>{FOLDED}</d-footnote>"),
        SAID.format('fog<a href="#n1">1</a>') + f'<aside id="n1" role="dialog" hidden>{FOLDED}</aside>',
    ],
)  # fmt: skip
def test_a_pop_up_note_becomes_a_footnote(markup):
    found = extract(markup)
    assert "fog1 and went to bed." in found.text_content
    assert found.text_content.count(FOLDED) == 1
    assert 'href="#rc-' in found.content


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>−3</sup>", "10⁻³"),
        ("2<sup><i>n</i>+1</sup>", "2ⁿ⁺¹"),
        ("10 <sup>6</sup>", "10 ⁶"),
        ("<ruby>川<rtc>かわ</rtc></ruby>", ": 川 and"),
        ("<ruby><rb>川</rb><rtc><rt>かわ</rt></rtc></ruby>", ": 川 and"),
        ("5 m<sup>2</sup>", "5 m²"),
        ('10<span style="vertical-align: super">6</span>', "10⁶"),
        ('10<span class="superscript">6</span>', "10⁶"),
        ("10<sup>(n+1)</sup> e<sup>−kt</sup> 2<sup>nd</sup>", "10⁽ⁿ⁺¹⁾ e⁻ᵏᵗ 2nd"),
        ("101<sub>2</sub>", "101₂"),
        ('in 1964<sup><a href="/n">2</a></sup>', "in 1964²"),
        ("the 1<sup>st</sup>", "the 1st"),
        ("<ruby>川<rp>(</rp><rt>かわ</rt><rp>)</rp></ruby>", ": 川 and"),
        ("<math><mroot><mi>x</mi><mn>3</mn></mroot></math>", r"\sqrt[3]{x}"),
        ("<math><msup><mi>e</mi><mrow><mo>−</mo><mi>x</mi></mrow></msup></math>", "e^{-x}"),
        ("<math><mover><mi>x</mi><mo>¯</mo></mover></math>", r"\overline{x}"),
        ("<math><munderover><mo>∑</mo><mi>i</mi><mn>10</mn></munderover></math>", r"\sum_i^{10}"),
        ('<math><mfenced><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac></mfenced></math>', r"({n \atop k})"),
        ("<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable></math>", r"\begin{matrix}1 & 2\end{matrix}"),
    ],
)  # fmt: skip
def test_plain_text_keeps_the_meaning(markup, text):
    assert text in extract(SAID.format(markup)).text_content


def test_a_selection_in_the_html_is_found_in_text_with_exponents():
    assert Text(extract(SAID.format("10<sup>−3</sup> m")).text_content).has("evening: 10−3 m")
    assert Text(extract(SAID.format("2<sup>(n+1)</sup>")).text_content).has("evening: 2(n+1)")


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ('<div style="font-family:monospace">a = 1<br>b = 2</div>', "a = 1\nb = 2"),
        ('<pre><span class="x">9</span>a = 1\n<span class="x">10</span>b = 2</pre>', "a = 1\nb = 2"),
        ('<pre><span class="mi">1</span> oar\n<span class="mi">2</span> sails</pre>', "1 oar\n2 sails"),
        ('<div class="CodeMirror"><div class="CodeMirror-measure"><pre>xxxx</pre></div><div class="CodeMirror-code"><div><div class="CodeMirror-linenumber">1</div><pre>if a:</pre></div><div><div class="CodeMirror-linenumber">2</div><pre>  go()</pre></div></div></div>', "if a:\n  go()"),
        ('<div class="cm-editor"><div class="cm-gutters"><div>1</div></div><div class="cm-content"><div class="cm-line">if a:</div><div class="cm-line"><br></div><div class="cm-line">  go()</div></div></div>', "if a:\n\n  go()"),
        ('<div class="css-1d8ad8q"><div>js</div><pre class="language-js">go()</pre></div>', "go()"),
    ],
)  # fmt: skip
def test_a_listing_is_only_its_code(markup, code):
    found = extract(markup)
    assert [pre.text for pre in turbohtml.parse(found.content).select("pre")] == [code]
    assert "\njs\n" not in found.text_content


def test_a_chart_holds_only_shapes_and_text():
    picture = turbohtml.parse(extract(CHART).content).select_one("img").attr("src")
    drawing = base64.b64decode(picture.partition(",")[2]).decode()
    assert "<text>May</text>" in drawing
    assert "go()" not in drawing
    assert "x.test" not in drawing


def test_a_chart_keeps_its_copies_of_shapes_and_no_other():
    copies = '<use xlink:href="#a" x="5"/><g id="b"><use href="#b"/></g><use href="//x.test/#a"/>'
    chart = CHART.replace("<text>", f'<defs><path id="a" d="M0 0"/></defs>{copies}<text>', 1)
    source = turbohtml.parse(extract(chart).content).select_one("img").attr("src")
    drawing = base64.b64decode(source.partition(",")[2]).decode()
    assert drawing.count("<use") == 1 and '<use x="5" href="#a">' in drawing


def test_the_sanitizer_refuses_any_other_svg():
    address = "data:image/svg+xml;base64," + base64.b64encode(CHART.encode()).decode()
    assert "data:" not in sanitize(f'<img src="{address}">')


def test_an_embedded_post_is_a_quotation():
    post = '<div class="social-share-embed"><blockquote class="twitter-tweet"><p>Fog! <a href="/t">#ferry</a></p>— Keeper <a href="https://social.example/k/status/1">May 1</a></blockquote></div>'
    quotation = turbohtml.parse(extract(post).content).select_one("blockquote")
    assert "Fog!" in quotation.text
    assert "Keeper" in quotation.text


def test_a_gallery_does_not_repeat_every_size_of_every_picture():
    sizes = ", ".join(f"/{width}.jpg {width}w" for width in range(200, 3000, 200))
    content = extract(f'<p><img src="/200.jpg" srcset="{sizes}"></p>' * 50).content
    pictures = turbohtml.parse(content).select("img")
    assert pictures[0].attr("srcset").count(",") == 2
    assert pictures[-1].attr("srcset") is None
    assert pictures[-1].attr("src").endswith("/1600.jpg")


@pytest.mark.parametrize(
    "other",
    [
        '<div class="post"><h1>Buses</h1>{}</div>',
        '<div class="post"><h2><a href="/buses">Buses</a></h2>{}</div>',
        '<section><div class="post"><h1>Buses</h1>{}</div></section>',
        '<section><div class="post"><h2><a href="/buses">Buses</a></h2>{}</div></section>',
    ],
)
@pytest.mark.parametrize("headline", ["h1", "h3"])
def test_a_second_story_is_left_out(other, headline):
    own = f'<div class="post"><h1>Ferries</h1>{paragraphs("ferries")}</div>'
    page = f"<title>Ferries</title><main>{own}{other.format(paragraphs('buses') * 2)}</main>"
    page = page.replace("h1>", f"{headline}>")
    text = readcrawl.extract(page, URL).text_content
    assert "about ferries" in text
    assert "about buses" not in text


@pytest.mark.parametrize("layout", ["{author}{text}", "{text}{author}"])
def test_each_post_of_a_thread_has_a_boundary_and_an_author(layout):
    posts = {"ann": paragraphs("oars"), "bob": paragraphs("sails"), "cyd": "<p>Thanks!</p>"}
    page = "<h1>Oars or sails?</h1>" + "".join(
        '<div class="message">'
        + layout.format(author=f'<div><a href="/u/{name}">{name}</a></div>', text=f'<div class="body">{text}</div>')
        + "</div>"
        for name, text in posts.items()
    )  # fmt: skip
    content = readcrawl.extract(page, "https://example.org/forum/1").content
    assert content.startswith("<p><strong>ann</strong></p>")
    assert "<hr><p><strong>bob</strong></p>" in content
    assert content.endswith("<hr><p><strong>cyd</strong></p><p>Thanks!</p>")


def test_a_product_keeps_its_own_price():
    prices = '<div class="price">$179</div><div class="price">$9</div>'
    page = f'<meta property="og:type" content="product"><h1>Oar</h1>{prices}<div>{paragraphs("oars")}</div>'
    assert readcrawl.extract(page, URL).text_content.startswith("$179")


def test_a_thread_is_extracted_the_same_way_each_time():
    texts = [
        (kind, "".join(f"<p>{one}</p>" for one in words(at))) for at, kind in enumerate("aabb")
    ]
    texts += [("a", '<a href="/x">This one</a>'), ("b", '<a href="/y">That one</a>')]
    posts = "".join(
        f'<div class="post"><div class="author">Member {at}</div><div class="{kind}">{text}</div></div>'
        for at, (kind, text) in enumerate(texts)
    )
    page = f"<title>Fares</title><h1>Fares</h1>{posts}"
    found = [readcrawl.extract(page, "https://example.org/threads/fares.12/") for _ in range(20)]
    assert len({one.content for one in found}) == 1
