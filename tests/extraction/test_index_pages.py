import pytest

from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from tests.listings import listing, post
from tests.stories import story

PROSE = "".join(f"<p>{one}</p>" for one in story("prose", 4))
ITEMS = "".join(f'<li><a href="/page-{n}">Chapter {n} of the manual</a></li>' for n in range(80))
TEASERS = listing(["/a", "/b", "/c"])
ELSEWHERE = [f"https://other.net/{n}" for n in range(3)]
CARDS = "".join(
    f'<article><h2>Post {n}</h2><p>{story(n, 1)[0]}</p><a href="/p{n}"></a></article>'
    for n in range(4)
)
DECLARED = (
    '<head><script type="application/ld+json">'
    '{"@type": "NewsArticle", "datePublished": "2026-01-02"}</script>'
)
VERSES = "".join(f"<p>The ferry goes over and back, time {n}</p>" for n in range(14))

INDEXES = {
    "teasers": ("/essays/", TEASERS),
    "teasers with adverts": ("/essays/", listing(["/a", "/b", "/c", "/d", *ELSEWHERE])),
    "cards whose link lies over them": ("/essays/", f"<h1>Essays</h1>{CARDS}"),
    "a table of contents": ("/guide/", f"<h1>Guide</h1><ul>{ITEMS}</ul>"),
    "a tag's one post in full": (
        "/tag/rare.html",
        f'<aside><article><h1><a href="/mill.html">Mill</a></h1>{PROSE}</article></aside>',
    ),
    "an empty month": ("/calendar/2031/05/", f"<h1>May 2031</h1>{PROSE}"),
}
ARTICLES = {
    "a post": ("/mill", post("mill")),
    "a round-up of other sites": ("/links", listing(["/a", "/b", *ELSEWHERE])),
    "a post by its number": ("/?p=12", post("mill", extra=f"<ul>{ITEMS}</ul>")),
    "a post above teasers": ("/mill", post("mill", day=None) + TEASERS),
    "a story that is a list": ("/best-of", TEASERS.replace("<head>", DECLARED)),
    "a menu that is not marked": ("/use", f"<ul>{ITEMS}</ul><div><h1>Use</h1>{PROSE}</div>"),
    "a poem beside a menu": ("/ode", f"<ul>{ITEMS}</ul><main><h1>Ode</h1>{VERSES}</main>"),
    "a manual's front page": ("/", f"<nav><ul>{ITEMS}</ul></nav><main><h1>Manual</h1>{PROSE}"),
    "a yearly report": ("/reports/2019/", post("report")),
}


@pytest.mark.parametrize("name", INDEXES | ARTICLES)
def test_whether_a_page_is_an_index(name):
    path, html = (INDEXES | ARTICLES)[name]
    result = judge(Job(html, f"https://example.org{path}", "text/html", "auto", 250, False))
    assert result.is_index == (name in INDEXES)
