"""The one verdict on a page, and what reads it."""

import re

import pytest

from readcrawl.crawl.extracting.stored_results import _decode, _encode
from readcrawl.extraction.job import Job
from readcrawl.extraction.kinds import PageKind
from readcrawl.extraction.verdict import judge
from readcrawl.extraction.words import concepts, words
from readcrawl.model import Cause
from tests.listings import listing, post
from tests.paged import numbers, page

THREAD = '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'


def judged(html, path="/ferry", extractor="auto"):
    return judge(Job(html, f"https://example.org{path}", "text/html", extractor, 0, False))


@pytest.mark.parametrize(
    ("html", "kind", "page_type", "partial"),
    [
        (post("mill"), PageKind.ARTICLE, "article", None),
        (page(1, numbers(3, 1)), PageKind.ARTICLE, "article", "missing_pages"),
        (page(1, numbers(3, 1), head=THREAD), PageKind.THREAD, "forum", None),
        (listing(["/a", "/b", "/c"]), PageKind.LISTING, "listing", None),
        (page(1, after="<p>Log in to keep reading</p>"), PageKind.TEASER, "article", "paywall"),
    ],
    ids=["a post", "a first page", "a thread", "an index", "a teaser"],
)
def test_the_fields_follow_the_verdict(html, kind, page_type, partial):
    result = judged(html)
    assert (result.verdict.kind, result.is_index) == (kind, kind is PageKind.LISTING)
    assert (result.value.page_type, result.value.partial) == (page_type, partial)
    plain = judged(html, extractor="readability")
    assert (plain.verdict.kind, plain.value.page_type) == (kind, None)


@pytest.mark.parametrize(
    ("text", "cause", "detail"),
    [
        ("Sorry, this page does not exist.", Cause.NOT_FOUND, "is a 'not found' page"),
        (
            "You must be logged in to view this.",
            Cause.LOGIN_WALL,
            "is a login or subscription wall",
        ),
        ("Please confirm that you are human.", Cause.BOT_CHECK, "is a bot check"),
        ("Please enable JavaScript.", Cause.SCRIPT_SHELL, "only asks for JavaScript"),
    ],
)
def test_a_notice_fails_with_its_cause(text, cause, detail):
    result = judged(f"<title>Valley Notebook</title><main><p>{text}</p></main>")
    assert (result.verdict.kind, result.verdict.cause) == (PageKind.NOTICE, cause)
    assert (result.value.cause, result.value.detail) == (cause, f"the page {detail}")
    stored = _decode(_encode(result))
    assert stored == result
    assert stored.value.cause is stored.verdict.cause is cause


@pytest.mark.parametrize("folder", ["/", "/2019/", "/news/"])
@pytest.mark.parametrize(
    "slug",
    ["community-garden-opens", "forum-reopens", "war", "tag-sale", "shop-talk", "events-of-2019"],
)
@pytest.mark.parametrize("html", [page(1, numbers(3, 1)), listing("abc")], ids=["paged", "index"])
def test_the_words_of_a_slug_change_nothing(html, folder, slug):
    assert judged(html, folder + slug).verdict == judged(html, folder + "ferry").verdict


def test_every_concept_compiles_and_matches_no_empty_text():
    for name, patterns in concepts().items():
        assert not words(name).search(""), name
        assert not any(re.search(r"(?<!\\)[A-ZА-Я]", one) for one in patterns), name
