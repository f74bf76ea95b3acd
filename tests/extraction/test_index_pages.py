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
TERMS = "".join(
    f'<dt>T{n}</dt><dd><a href="{"/term" if n % 8 == 0 else "https://other.net/"}{n}">'
    f"The long name of term {n}</a></dd>"
    for n in range(70)
)
PICKS = (
    "<h1>This week's reading</h1>{}<p>"
    + story("week", 1)[0]
    + "</p>"
    + "".join(
        f'<h2><a href="/pick-{n}">Pick {n}</a></h2><p>{" ".join(story(n, 2))}</p>' for n in range(6)
    )
)
TIME = '<time datetime="2026-01-02">2 January</time>'

INDEXES = {
    "teasers under an introduction": ("/essays/", f"<main>{PICKS.format('')}</main>"),
    "a front page of whole posts": (
        "/",
        "".join(f'<h2><a href="/p{n}">Post {n}</a></h2><h3>Part</h3>{PROSE}' for n in range(3)),
    ),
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
    "a list of terms that mostly lead elsewhere": ("/acronyms", f"<h1>Terms</h1><dl>{TERMS}</dl>"),
    "a short manual with examples": (
        "/client",
        "<h1>Client</h1><p>It sends:</p><pre>send(a)</pre><h2>See also</h2><ul>"
        + "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Broker", "Topics", "Errors")),
    ),
    "a round-up in one article": ("/week", f"<article>{PICKS.format('')}</article>"),
    "a round-up with one date": ("/week", f"<main>{PICKS.format(TIME)}</main>"),
    "a round-up below a date": ("/2026/01/week", f"<main>{PICKS.format('')}</main>"),
    "a story under linked headings": (
        "/mill",
        f'<h1>Mill</h1><h2><a href="/a">News</a></h2><h2><a href="/b">Kent</a></h2>{PROSE}',
    ),
    "a thread whose posts link to themselves": (
        "/viewtopic.php?t=7",
        "".join(f'<h3><a href="?p={n}#p{n}">Re: Mills</a></h3>{PROSE}' for n in range(3)),
    ),
    "a yearly report": ("/reports/2019/", post("report")),
}


@pytest.mark.parametrize("name", INDEXES | ARTICLES)
def test_whether_a_page_is_an_index(name):
    path, html = (INDEXES | ARTICLES)[name]
    result = judge(Job(html, f"https://example.org{path}", "text/html", "auto", 250, False))
    assert result.is_index == (name in INDEXES)
