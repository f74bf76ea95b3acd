"""Whatever a page or a user wrote, our Markdown renders as nothing active."""

import io
import json
import zipfile
from html import escape

import turbohtml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from readcrawl.extraction.output.sanitizer import TAGS, sanitize
from readcrawl.formats.documents import as_markdown
from readcrawl.formats.library_files import write_markdown
from readcrawl.formats.markdown import front_matter, with_front_matter
from readcrawl.model import Article
from tests.extraction.test_safety import assert_inert

RENDERERS = [MarkdownIt(), MarkdownIt().enable(["table", "strikethrough"])]
for renderer in RENDERERS:
    # CommonMark itself lets any scheme through.
    renderer.validateLink = lambda _: True

LIVE = "<img src=x onerror=alert(1)>"
PIECES = [
    *(LIVE, LIVE, "<script>", "<javascript:x>", "[a](javascript:x)", "](javascript:x)"),
    *(
        "[a]: javascript:x",
        "]:javascript:x",
        "(javascript:x)",
        "javascript:x",
        "[a]",
        "```",
        "``",
        "~~~",
        "\n\n",
    ),
    *("    ", "---", "1. ", "- ", "☑ ", "\xa0", "&lt;", "<!--", *"`\\|[]()<>!*_$#\"' \n\r\ta"),
]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
text = words.map(escape)
OPENINGS = [
    *(f"<{tag}>" for tag in "p code code pre sub sup b em s q kbd h2 blockquote br hr".split()),
    *("<ul><li>", "<ol><li>", "<li>", "<table><tr><td>", "<td>", "<tr><td>", "<table><caption>"),
    *(
        "<dl><dt>",
        "<dd>",
        "<figure>",
        "<figcaption>",
        "<details><summary>",
        "<span>",
        "<video></video>",
    ),
    *('<a href="http://a.org/{0}">', '<a href="{0}">', '<p id="rc-{0}">', '<b id="rc-{0}">'),
    *('<img src="http://a.org/{0}" alt="{1}" title="{0}">', '<video><source src="/{0}"></video>'),
    *('<math alttext="{0}"><mi>x</mi></math>', '<math display="block" alttext="{0}"></math>'),
    *("<math><mi>{0}</mi></math>", '<td rowspan="2">', '<td colspan="900">', "<b>a{0}</b>"),
    *("<i>{0}a</i>", "<s>{0}a</s>", '<a href="#rc-fn">1</a>', '<a href="#rc-fn">1</a>{0}'),
    *('<p id="rc-fn">', '<li id="rc-fn">', '<a href="#rc-fn">1</a><p id="rc-fn">{0}'),
    *("<code>{0}</code>", "<code>{0}</code>", '<pre><code class="language-a">{0}</code></pre>'),
]
contents = st.lists(
    st.builds(str.format, st.sampled_from(OPENINGS), text, text)
    | st.sampled_from("a p code pre sub b li ul table blockquote h2".split()).map("</{}>".format)
    | text,
    max_size=14,
).map("".join)


def assert_renders_inert(markdown):
    for renderer in RENDERERS:
        html = renderer.render(markdown)
        assert_inert(html)
        assert {one.tag for one in turbohtml.parse_fragment(html).select("*")} <= TAGS | {"h1"}


@given(contents, words)
@example(f'<math alttext="`"><mi>x</mi></math> and <code>{escape(LIVE)}</code>', LIVE)
@example(f"<sub><pre>a\n\n{escape(LIVE)}</pre></sub>", "[a](javascript:x)")
@example(f'<pre>a</pre><math alttext="x"></math><pre>{escape(LIVE)}</pre>', "`")
def test_markdown_is_inert(html, said):
    content = sanitize(html)
    assert_renders_inert(as_markdown(Article(content=content, text_content="", title=said)))
    assert_renders_inert(with_front_matter({"title": said, "byline": said, "content": content}))
    save = dict.fromkeys(("title", "savedTitle", "savedAt", "archived", "favorite", "note"), said)
    save |= {"url": "http://a.org/", "tags": [said], "article": {"content": content}}
    write_markdown(file := io.BytesIO(), [save | {"highlights": [{"quote": said, "note": said}]}])
    with zipfile.ZipFile(file) as archive:
        assert_renders_inert(archive.read(archive.namelist()[0]).decode())
    # Our YAML values are JSON too.
    assert json.loads(front_matter({"tags": [said]}).splitlines()[1][6:]) == [said]
