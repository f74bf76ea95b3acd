"""Refresh decisions, from values and a time."""

import pytest

from readcrawl.library.fetching.refresh import DAY, Known, decide
from readcrawl.model import Article, Failure, Outcome

URL = "https://example.org/story"
PARAGRAPHS = [f"Paragraph {word} of the story says a thing or two." for word in "abcdefghij"]


def page(paragraphs, url=URL, **fields):
    text = "\n\n".join(paragraphs)
    return Article(content=text, text_content=text, url=url, **fields)


GOOD = Known(page(PARAGRAPHS), 0, 4 * DAY)


def test_a_page_is_asked_for_less_often_while_it_does_not_change():
    assert decide(GOOD, page(PARAGRAPHS), 0).due_at == 8 * DAY
    assert decide(Known(GOOD.article, 0, 170 * DAY), GOOD.article, 0).due_at == 180 * DAY
    assert decide(GOOD, page(PARAGRAPHS[1:]), 0).due_at == DAY


@pytest.mark.parametrize(
    "new",
    [
        Failure(Outcome.NOT_ARTICLE, "a bot check"),
        Failure(Outcome.TIMEOUT, "slow", outage=True),
        page(PARAGRAPHS, cache="stale"),
    ],
)
def test_a_page_that_has_an_article_stays_ready_after_a_failure(new):
    decision = decide(GOOD, new, 0)
    assert (decision.status, decision.article) == ("ready", None)
    assert decision.failure and decision.due_at >= 3600


def test_a_new_page_is_retried_with_back_off_only_after_an_outage():
    down = Failure(Outcome.TIMEOUT, "slow", outage=True)
    decisions = [decide(Known(None, failures, 0), down, 0) for failures in range(7)]
    assert [one.due_at for one in decisions] == [5, 30, 120, 3600, 6 * 3600, DAY, None]
    assert [one.status for one in decisions] == ["pending"] * 3 + ["failed"] * 4
    gone = decide(Known(None, 0, 0), Failure(Outcome.HTTP_ERROR, "HTTP 404"), 0)
    assert (gone.status, gone.due_at) == ("failed", None)
