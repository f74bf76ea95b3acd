"""A text that ends at a gate says so, and a whole story above a prompt does not."""

import json

import pytest

import readcrawl
from tests.paged import page
from tests.stories import story


def declared(**more):
    thing = {"@type": "NewsArticle", "isAccessibleForFree": False, **more}
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def paragraphs(count):
    return "".join(f"<p>{one}</p>" for one in story(5, count))


def partial(**parts):
    return readcrawl.extract(page(1, **parts), "https://example.org/ferry").partial


MIDDLING, LONG = paragraphs(12), paragraphs(40)
TRAILING = "<p>The ferryman, who has worked the crossing since he left school, said that…</p>"
OFFERS = [
    "Subscribe to continue reading.",
    "Become a paid subscriber to unlock this piece",
    "Jetzt abonnieren und weiterlesen",
    "Suscríbete para seguir leyendo",
    "Assine para continuar lendo",
    "Abbonati per continuare a leggere",
    "Log in om verder te lezen",
    "Оформите подписку, чтобы читать дальше",
    "订阅后继续阅读",
]
RESERVATIONS = [
    "This post is for paid subscribers",
    "This story is only available to registered users",
    "Cet article est réservé aux abonnés",
    "この記事は会員限定です。",
]
REGISTRATIONS = [
    "Create a free account to keep reading",
    "Register to read the full story",
    "Enter your email to continue reading",
    "Jetzt kostenlos registrieren und weiterlesen",
    "Erstellen Sie ein kostenloses Konto, um weiterzulesen",
    "Créez un compte gratuit pour lire la suite",
    "Crea una cuenta gratis para seguir leyendo",
    "Crie uma conta grátis para continuar lendo",
    "Registrati per continuare a leggere",
    "Maak een gratis account aan om verder te lezen",
    "Załóż darmowe konto, aby czytać dalej",
    "Зарегистрируйтесь, чтобы продолжить чтение",
    "無料登録で続きを読む",
    "免费注册即可继续阅读",
    "무료 가입하고 계속 읽기",
]


@pytest.mark.parametrize("gate", OFFERS + RESERVATIONS + REGISTRATIONS)
def test_a_gate_marks_a_text_of_any_length(gate):
    after = f"<div>{gate}</div>"
    assert partial(after=after) == "paywall"
    assert partial(extra=LONG, after=after) == "paywall"
    assert partial(extra=MIDDLING, after=after, head=declared()) == "paywall"


@pytest.mark.parametrize("gate", RESERVATIONS + REGISTRATIONS)
def test_a_wall_that_is_no_meter_marks_a_long_paid_text(gate):
    assert partial(extra=LONG, after=f"<div>{gate}</div>", head=declared()) == "paywall"


@pytest.mark.parametrize(
    "parts",
    [
        {"head": declared(), "extra": TRAILING},
        {"head": declared(), "extra": "<p>He said that…</p>"},
        {"head": declared(), "extra": f"<p>{story(9, 1)[0]} The ferryman then said that the</p>"},
        {"head": declared(wordCount=2000)},
        {"after": "<h3>Continue reading</h3><p>You need an account.</p><button>Join</button>"},
        {"extra": f"<div>{OFFERS[0]}</div><section><p>{story('author', 1)[0]}</p></section>"},
        {"head": declared(), "after": '<div class="paywall"><a href="/buy">Subscribe</a></div>'},
        {"head": declared(), "extra": LONG, "after": "<p>Il vous reste 57% de cet article.</p>"},
        {"head": declared(), "extra": LONG + TRAILING, "after": f"<div>{OFFERS[0]}</div>"},
        {"extra": LONG, "after": "<h3>Want to keep reading?</h3><a href=/join>Sign up</a>"},
        {"extra": f"<p>{REGISTRATIONS[0]}. It takes a minute, and we never ask for a card.</p>"},
    ],
)
def test_a_teaser_says_so(parts):
    assert partial(**parts) == "paywall"


SPENT = f"<div>You have reached your limit of free articles. {OFFERS[0]}</div>"


@pytest.mark.parametrize(
    "parts",
    [
        {"head": declared()},
        {"head": declared(), "extra": LONG, "after": f'<div class="paywall">{OFFERS[0]}</div>'},
        {"extra": MIDDLING, "after": SPENT},
        {"after": f"<div>You have 2 free articles left this month. {REGISTRATIONS[0]}</div>"},
        {"head": declared(wordCount=400), "extra": MIDDLING, "after": REGISTRATIONS[0]},
        {"head": declared(), "after": "<div>Subscribe to our newsletter.</div>"},
        {"after": "<div>Sign up for our newsletter to keep reading stories like this.</div>"},
        {"after": "<div>Become a member and help us to continue our work.</div>"},
        {"after": "<div>Log in to leave a comment.</div>"},
        {"head": declared(), "after": f"<div hidden>{OFFERS[0]}</div>"},
        {"extra": TRAILING},
        {"after": "<ul>" + "<li><a href=/b>Continue reading</a><li><a href=/s>Log in</a>" * 4},
        {"extra": f"<div>{OFFERS[0]}</div><section>{MIDDLING}</section>"},
        {"after": "<h3>Keep reading</h3><a href=/b>Members vote to close the old bridge</a>"},
        {"extra": f"<p>More and more sites greet their readers with “{OFFERS[0]}”</p>"},
        {"after": "<h3>Continue reading</h3><a href=/b>The bridge</a><p>Subscribe</p>"},
        {"head": declared(), "after": "<p><a href=/b>Continue reading</a></p><p>Subscribe</p>"},
    ],
)
def test_a_whole_story_is_no_teaser(parts):
    assert partial(**parts) is None
