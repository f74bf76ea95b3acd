"""Text that a site keeps from readers who do not pay is left out, and the article says so."""

import pytest

import readcrawl
from tests.paged import page, words

URL = "https://example.org/post/"
NOT_FREE = '<meta property="article:content_tier" content="locked">'
REST = "".join(f"<p>{one}</p>" for one in words(7))
SIGNS = [
    ("", NOT_FREE),
    ('<div class="paywall"></div>', ""),
    ('<div class="paywall" hidden></div>', ""),
    ('<div class="paywall md:hidden"></div>', ""),
    ("<p>For subscribers.</p>", ""),
    ("<h3>Like it</h3><p>Register to read on.</p>", ""),
    ("<p>Créez un compte pour lire.</p>", ""),
]


@pytest.mark.parametrize(("wall", "head"), SIGNS)
@pytest.mark.parametrize(
    "hidden",
    [
        f"<noscript>{REST}</noscript>",
        f'<div class="x7" style="display:none">{REST}</div>',
        f'<div><div class="story-rest" hidden>{REST}</div></div>',
        REST.replace("<p>", "<p hidden>"),
    ],
    ids=["noscript", "unnamed", "wrapped", "each"],
)
def test_a_hidden_remainder_is_withheld_and_marked(hidden, wall, head):
    found = readcrawl.extract(page(1, wall + hidden, head=head), URL)
    assert (found.partial, words(7)[1] in found.text_content) == ("paywall", False)


@pytest.mark.parametrize(
    ("hidden", "head"),
    [
        (f"<div hidden>{REST}</div>", ""),
        (f'<div class="comments" hidden>{REST}</div>', NOT_FREE),
        (f'<div class="tab__content" hidden>{REST}</div><p>Unlock the savings.</p>', ""),
        (f"<div hidden><h1>Buses</h1>{REST}</div>", NOT_FREE),
        (f"<div hidden><p>{words(7)[0]}</p></div>", NOT_FREE),
        ("<div hidden>" + "".join(f"<p>{one}</p>" for one in words(1)) + "</div>", NOT_FREE),
    ],
    ids=["free", "comments", "a tab", "another story", "one paragraph", "a copy"],
)
def test_other_hidden_text_marks_nothing(hidden, head):
    assert readcrawl.extract(page(1, hidden, head=head), URL).partial is None


def test_a_thread_in_noscript_may_speak_of_subscribers():
    html = f"<body><noscript>{REST}<p>Is the ferry for subscribers?</p></noscript>"
    assert words(7)[1] in readcrawl.extract(html, URL).text_content
