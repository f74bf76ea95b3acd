"""Plain text and Markdown as articles, and text that is no article."""

import json
import random
import textwrap

import pytest

from readcrawl import PageTooLarge, UnreadableDocument, extract
from readcrawl.extraction.job import Job
from readcrawl.extraction.limits import MAX_TEXT_SIZE
from readcrawl.extraction.verdict import judge
from tests.pdfs import STORY

WRAPPED = textwrap.fill(STORY, 70)
PLAIN = f"""The café ferry
==============

By Ida Marsh
3 March 2020

{WRAPPED}

FARES

- A cart pays <b>two</b> pence, and its driver is expected to help with
  the rope.
- A walker pays one.

    if late:
        ring()

The river is wide,
the rope is long.
"""


def judged(body, content_type="text/plain", url=None):
    body = body.encode() if isinstance(body, str) else body
    return judge(Job(body, url, content_type, "auto", 1, markdown=False))


def test_plain_text_keeps_its_structure():
    found = extract(PLAIN, content_type="text/plain")
    assert (found.title, found.byline, found.published_time, found.text_lang) == (
        "The café ferry",
        "Ida Marsh",
        "2020-03-03",
        "en",
    )
    assert found.content == (
        f"<p>By Ida Marsh<br>3 March 2020</p><p>{STORY}</p><h2>FARES</h2><ul><li>A cart pays"
        " &lt;b&gt;two&lt;/b&gt; pence, and its driver is expected to help with the rope.</li>"
        "<li>A walker pays one.</li></ul><pre><code>if late:\n    ring()</code></pre>"
        "<p>The river is wide,<br>the rope is long.</p>"
    )


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (PLAIN.replace("\n", "\r\n").encode("utf-8-sig"), "text/plain"),
        (PLAIN.encode("utf-16"), "Text/Plain"),
        (PLAIN.encode("cp1252"), "text/plain"),
        (PLAIN.encode("mac-roman"), "text/plain; charset=macintosh"),
    ],
    ids=["Windows", "UTF-16", "undeclared", "declared"],
)
def test_text_as_people_save_it(body, content_type):
    assert judged(body, content_type).value == judged(PLAIN).value


@pytest.mark.parametrize(
    "prose",
    [
        f"{STORY}\n{STORY}",
        "渡し船は川の最も狭いところを渡ります。流れが強いので、エンジンは要りません。\n" * 5,
        "Паром пересекает реку в самом узком месте, где течение достаточно сильное.\n" * 5,
        "Ida: How long have you kept the ferry?\nBo: For about nine years now.\n" * 5,
        "[Editor's note] " + STORY,
        f"{WRAPPED}\n\nUser-agent: *\nDisallow: /ferry\n\n{WRAPPED}",
        f"A page opens with <html> and has a <p> or two. {STORY}",
    ],
    ids=["unwrapped", "Japanese", "Russian", "transcript", "bracket", "about robots", "about HTML"],
)
def test_prose_of_many_kinds_is_an_article(prose):
    assert judged(prose).value.text_content.split() == prose.split()


@pytest.mark.parametrize(
    "body",
    [
        json.dumps({"story": STORY}),
        json.dumps([STORY, STORY], indent=2),
        "# Please be gentle with this site, as it is small\nUser-agent: *\nDisallow: /a\n",
        "body {\n  margin: 0 auto;\n  font-family: Times New Roman, serif;\n}\n" * 20,
        "// Rings the bell.\nfunction ring(times) {\n  return bell.ring(times);\n}\n" * 20,
        "var a=1;function b(c){return c+a}if(a){b(2)}else{throw new Error('no such bell')}" * 20,
        '127.0.0.1 - - [03/Mar/2020:10:00:00 +0000] "GET /ferry HTTP/1.1" 200 512\n' * 20,
        "2020-03-03 10:00:00 INFO the ferry has left the bank and is on its way over\n" * 20,
        f"/* {WRAPPED} */\n#include <bell.h>\nvoid ring(int times);\nvoid row(void);\n",
        "Unpacking the ferry and its rope ...  done\nSetting up the bell on the bank\n" * 40,
        "name,town,note\nIda Marsh,Hampton Loade,keeps the ferry\n" * 20,
        "https://example.org/a\nhttps://example.org/b\n" * 20,
        random.Random(1).randbytes(3000),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + STORY.encode(),
        f"<!doctype html><p>{STORY}",
    ],
    ids=lambda body: ascii(body[:12]),
)
def test_data_code_and_logs_are_not_articles(body):
    result = judged(body)
    assert (result.value.outcome, result.wants_browser) == ("unsupported_type", False)


@pytest.mark.parametrize(
    "notice",
    [
        "404 Not Found\n\nThe requested URL was not found on this server.",
        "Access denied. You do not have permission to access this page. Please contact the"
        " administrator of this site if you believe that this is an error.",
        "Sorry, this service is temporarily unavailable because of maintenance. Please try again"
        " later. We apologise for the inconvenience.",
        "Too many requests. Your IP address has been temporarily blocked.",
    ],
)
def test_a_notice_is_not_an_article(notice):
    result = judged(notice)
    assert (result.value.outcome, result.wants_browser) == ("not_article", False)


def test_markdown_is_rendered_and_sanitized():
    source = (
        "---\ntitle: 'The ferry'\nauthors:\n  - Ida Marsh\n  - Bo Chen\ndate: 2020-03-03\n---\n"
        f"# The ferry\n\n{WRAPPED}\n\n## Fares\n\nSee [the *map*](map) or [this](javascript:x())."
        '<script>alert(1)</script> <a href="javascript:x()" onclick="x()">Now</a>.\n\n'
        "| Year | Fare |\n|---|---|\n| 1931 | 2d |\n\n```python\nring()\n```\n"
    )
    url = "https://example.org/docs/ferry.md"
    found = judged(source, "text/markdown", url).value
    assert (found.title, found.byline, found.published_time) == (
        "The ferry",
        "Ida Marsh, Bo Chen",
        "2020-03-03",
    )
    assert found.content.startswith(f"<p>{STORY}</p><h2>Fares</h2>")
    for part in ('href="https://example.org/docs/map"', "<td>1931</td>", 'class="language-python"'):
        assert part in found.content
    for part in ("<script", "alert", "onclick", 'href="javascript'):
        assert part not in found.content
    # Code hosts serve it as plain text.
    assert judged(source, "text/plain", url).value == found


def test_extract_raises_for_what_it_cannot_read():
    with pytest.raises(UnreadableDocument, match="JSON"):
        extract('{"a": 1}', content_type="text/plain")
    with pytest.raises(PageTooLarge, match="10 MB"):
        extract(bytes(MAX_TEXT_SIZE + 1), content_type="text/plain")


def test_any_text_gives_an_article_or_an_outcome():
    generator = random.Random(3)
    parts = [
        "\n",
        "\n\n",
        " ",
        "\t",
        "\x85",
        "\u3000",
        "- ",
        "> ",
        ">",
        "===",
        "# ",
        "By ",
        "1. ",
        "A",
        STORY,
    ]
    for _ in range(300):
        body = "".join(generator.choices(parts, k=generator.randrange(12)))
        assert judged(body, generator.choice(("text/plain", "text/markdown"))).is_document
