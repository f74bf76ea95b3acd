# One case on each line.
# ruff: noqa: E501
"""What survives into HTML, text and Markdown, and what does not, with either selector."""

import pytest
import turbohtml

import readcrawl
from tests.site import article, paragraphs

URL = "https://example.org/post/"
SAID = "<p>The keeper wrote this down in the log that evening{}</p>"


@pytest.fixture(params=["auto", "readability"])
def extract(request):
    def run(extra, head=""):
        page = article(extra=extra + paragraphs("more"), head=head)
        return readcrawl.extract(page, URL, extractor=request.param, markdown=True)

    return run


def select(found, selector):
    return turbohtml.parse(found.content).select(selector)


@pytest.mark.parametrize(
    ("markup", "selector", "text", "markdown"),
    [
        ('<h2 id="a">Fares<a href="#a">¶</a></h2>', "h2", "\n\nFares\n\n", "## Fares\n"),
        ('<h3><a href="#b">Fares</a></h3>', "h3", "\n\nFares\n\n", "### Fares\n"),
        ("<h1>Part two</h1>", "h2", "\n\nPart two\n\n", "## Part two\n"),
        ("<h3><button>Is it safe?</button></h3>", "h3", "Is it safe?", "### Is it safe?"),
        ('<ol start="3"><li>Oars<ul><li>Ash</ul><li>Rope</ol>', "ol[start] > li > ul", "Oars\n\nAsh\n\nRope", "3. Oars\n   - Ash\n4. Rope"),
        ("<blockquote><p>Never again.</p><footer>The keeper</footer></blockquote>", "blockquote p", "Never again.\n\nThe keeper", "> Never again."),
        ("<dl><dt>Ebb<dd>The falling tide</dl>", "dl > dt + dd", "Ebb\n\nThe falling tide", "- **Ebb**\n\n  The falling tide"),
        ("<table><tr><th>Day<th>Boats<tr><td>Mon<td><tr><td>Tue<td>4</table>", "tr > td:empty", "Day\tBoats\nMon\nTue\t4", "| Tue | 4 |"),
        ('<figure><img src="a.jpg" alt="Boat"><figcaption>At dawn</figcaption></figure>', "figure > img + figcaption", "At dawn", f"![Boat]({URL}a.jpg)"),
        ('<div class="wp-caption"><img src="a.jpg"><p class="wp-caption-text">At dawn</p></div>', "img", "At dawn", "At dawn"),
        ("<details><summary>Timetable</summary><p>Every twenty minutes.</p></details>", "details[open] > summary", "Every twenty minutes.", "Timetable"),
        ('<iframe src="//player.example/video/1" title="The crossing"></iframe>', 'a[href="https://player.example/video/1"]', "The crossing", "[The crossing](https://player.example/video/1)"),
        ('<audio src="bell.mp3"></audio>', "audio[controls] > source", "", f"[Audio]({URL}bell.mp3)"),
        (SAID.format(": H<sub>2</sub>O."), "sub", "H2O.", "H₂O."),
        (SAID.format(" &lt;b&gt; *so*."), "p", "<b> *so*.", r"\<b> \*so\*."),
        (SAID.format(' <script type="math/tex">a<b</script><span class="MathJax">ab</span>.'), "math", "evening a<b.", r"$a\lt b$"),
        (SAID.format(" <math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>."), "math mfrac", r"\frac{1}{x^2}.", r"$\frac{1}{x^2}$"),
        (SAID.format(' <mjx-container><svg><text>y</text></svg><mjx-assistive-mml><math><mi>y</mi></math></mjx-assistive-mml></mjx-container>.'), "math", "evening y.", "$y$"),
        (SAID.format(' <span class="mwe-math-element"><span style="display:none"><math alttext="{\\displaystyle z}"><mi>z</mi></math></span><img src="z.svg"></span>.'), "math", "evening z.", "$z$"),
    ],
)  # fmt: skip
def test_structure_survives(extract, markup, selector, text, markdown):
    found = extract(markup)
    assert select(found, selector)
    assert text in found.text_content
    assert markdown in found.markdown


@pytest.mark.parametrize(
    "markup",
    [
        '<pre class="language-python">if a:\n\n    b()</pre>',
        '<div class="highlight-python"><pre>if a:<br><br>&nbsp;&nbsp;&nbsp;&nbsp;b()</pre></div>',
        '<pre data-lang="python"><div>if a:</div><div></div><div>    b()</div></pre>',
        '<pre class="lang-python"><span class="line">if a:</span>\n<span class="line"></span>\n'
        '<span class="line">    b()</span><button>Copy</button></pre>',
        '<pre class="brush: python"><span class="ln">1</span>if a:\n<span class="ln">2</span>\n'
        '<span class="ln">3</span>    b()</pre>',
        '<table data-language="python"><tr><td class="blob-num"><td class="blob-code">if a:'
        '<tr><td class="blob-num"><td class="blob-code"><tr><td class="blob-num">'
        '<td class="blob-code">    b()</table>',
        '<div><pre class="gutter">1\n2\n3</pre><pre class="language-python">if a:\n\n    b()</pre></div>',
        '<div><code class="language-python">if a:\n\n    b()</code></div>',
    ],
)
def test_code_keeps_its_lines_and_language(extract, markup):
    found = extract(markup)
    assert [code.text for code in select(found, "pre > code.language-python")] == [
        "if a:\n\n    b()"
    ]
    assert len(select(found, "pre")) == 1
    assert "```python\nif a:\n\n    b()\n```" in found.markdown


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="blank.gif" data-lazy-src="a.jpg">',
        '<img src="data:image/svg+xml,x" data-srcset="a.jpg 1200w, b.jpg 300w">',
        '<img class="lazy" src="low.jpg"><noscript><img src="a.jpg"></noscript>',
        '<picture><source data-srcset="a.jpg"><img></picture>',
        '<a href="big.jpg"><img src="a.jpg"></a><img src="track.gif" width="1" height="1">',
        '<figure><button aria-label="Zoom"><img src="a.jpg" alt="Boat"></button></figure>',
        '<amp-img src="a.jpg"></amp-img>',
        '<figure><div><span class="css-1">Image</span><img src="a.jpg"></div></figure>',
        '<p><img src="a.jpg"></p><div><img class="avatar" src="me.jpg"></div>',
    ],
)
def test_an_image_is_kept_once_at_its_real_address(extract, markup):
    assert [image.attr("src") for image in select(extract(markup), "img")] == [f"{URL}a.jpg"]


@pytest.mark.parametrize(
    "note",
    [
        '<ol><li id="n1">Ibid.</li></ol>',
        '<aside id="n1"><p>Ibid.</p></aside>',
        '<p><a name="n1">1</a> Ibid.</p>',
    ],
)
@pytest.mark.parametrize("extractor", ["auto", "readability"])
def test_a_footnote_outside_the_article_is_kept_and_linked(note, extractor):
    page = article(extra=SAID.format('.<sup><a href="#n1">1</a></sup> <a href="#top">Top</a>'))
    page = page.replace("</main>", f"</main><div>{note}</div>")
    found = readcrawl.extract(page, URL, extractor=extractor, markdown=True)
    assert [link.attr("href") for link in select(found, "a[href]")] == ["#rc-n1", f"{URL}#top"]
    assert len(select(found, "#rc-n1")) == 1
    assert "Ibid." in found.text_content
    assert "evening.[^1] " in found.markdown
    assert "\n\n[^1]: Ibid." in found.markdown


@pytest.mark.parametrize(
    "markup",
    [
        '<p class="sr-only">{}</p>',
        '<p style="position:absolute;left:-9999px">{}</p>',
        '<p style="font-size:0">{}</p>',
        '<p class="by-sheet">{}</p>',
        "<dialog><p>{}</p></dialog>",
        "<template><p>{}</p></template>",
        "<noscript>{}</noscript>",
        "<select><option>{}</option></select>",
        '<div class="shareButtons"><p>{}</p></div>',
        '<aside class="related-posts"><p>{}</p></aside>',
        '<p>{} <a href="/join">Sign up for our newsletter</a>.</p>',
        '<p><b>Read more:</b> <a href="/other">{}</a></p>',
    ],
)
def test_what_is_not_the_article(extract, markup):
    sentence = "An unwanted sentence, which is long enough to pass for part of the story."
    found = extract(markup.format(sentence), head="<style>.by-sheet { display: none }</style>")
    assert "unwanted" not in found.content + found.text_content + found.markdown
    assert "This is about more." in found.text_content


@pytest.mark.parametrize(
    "markup",
    [
        '<p class="hidden md:block">{}</p>',
        '<div role="tabpanel" hidden><p>{}</p></div>',
        '<div style="opacity:0;transform:translateY(8px)"><p>{}</p></div>',
        '<div class="has-ads"><p>{}</p></div>',
        '<div class="section" id="sharing-a-boat"><h2>Sharing a boat</h2><p>{}</p></div>',
        '<my-note><template shadowrootmode="open"><p>{}</p></template></my-note>',
    ],
)
def test_what_only_looks_unwanted(extract, markup):
    sentence = "A wanted sentence, which the reader does see, sooner or later, like any other."
    assert sentence in extract(markup.format(sentence)).text_content


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (SAID.format(" <span class='a'>T</span><span class='b'>HE end</span>."), "THE end."),
        (SAID.format(" with a ferry&shy;man and a long<wbr>boat."), "ferryman and a longboat"),
        (SAID.format(": <a href='/a'>Oars</a><a href='/b'>Sails</a> and so on."), "Oars Sails"),
        (SAID.format("<span style='display:block'>Then he slept.</span>"), "evening\n\nThen"),
        (SAID.format("<b>, </b><i> </i>twice<br>over."), "evening, twice\nover."),
        (SAID.format(' <img class="emoji" alt="⛵" src="e.png">.'), "evening ⛵."),
    ],
)
def test_words_are_neither_glued_nor_split(extract, markup, text):
    assert text in extract(markup).text_content


def test_the_title_byline_and_date_leave_the_content():
    credit = '<p>By <a rel="author" href="/ida">Ida Marsh</a></p><p><time datetime="2026-03-04">4 March 2026</time></p>'
    found = readcrawl.extract(article().replace("</h1>", f"</h1>{credit}"), URL)
    assert (found.byline, found.published_time) == ("Ida Marsh", "2026-03-04")
    assert found.text_content.startswith("This is about ferry.")


def test_a_page_laid_out_with_a_table_is_not_a_table():
    text = paragraphs().replace("<p>", "").replace("</p>", "<br><br>")
    found = readcrawl.extract(f"<table><tr><td><a href='/'>Home</a><td>{text}</table>")
    assert len(select(found, "p")) == 5
    assert not select(found, "table")


def test_a_manuals_chapter_on_comments_is_not_a_discussion():
    chapter = f'<section id="comments"><h2>Comments</h2>{paragraphs("hashes")}</section>'
    assert "about hashes" in readcrawl.extract(article(extra=chapter)).text_content


def test_the_lead_image_is_the_declared_one_or_else_the_first_picture(extract):
    picture = '<figure><img src="a.jpg?w=1&amp;h=2"></figure>'
    assert extract(picture).image == f"{URL}a.jpg?w=1&h=2"
    assert (
        extract(picture, head='<meta property="og:image" content="b.jpg">').image == f"{URL}b.jpg"
    )
