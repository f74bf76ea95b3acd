"""Pagers and joining."""

from dataclasses import replace
from html import escape

import pytest
import turbohtml

import readcrawl
from readcrawl.extraction.completeness.continuation import continues, repeats
from readcrawl.extraction.completeness.joining import join_pages
from readcrawl.extraction.job import Job, Pager
from readcrawl.extraction.stages import run_stages
from readcrawl.urls import MAX_URL_LENGTH
from tests.paged import numbers, page, words
from tests.stories import story

SITE = "https://example.org"
MENU = "<ul>" + "".join(f'<li><a href="?page={n}">{n}</a></li>' for n in range(1, 8)) + "</ul>"


def link(href, label):
    return f'<div><a href="{href}">{label}</a></div>'


def extracted(html, path="/ferry"):
    return run_stages(Job(html, SITE + path, markdown=True))


@pytest.mark.parametrize(
    ("path", "pager", "following"),
    [
        ("/ferry", numbers(3, 1), "/ferry?page=2"),
        ("/ferry?utm_source=x", numbers(3, 1, "/ferry/{}/"), "/ferry/2/"),
        ("/ferry?ref=home", numbers(3, 1), "/ferry?page=2"),
        ("/the-cable-ferry?xtor=7", numbers(3, 1, "/the-cable-ferry/{}"), "/the-cable-ferry/2"),
        ("/read.php?id=7&from=rss", link("?id=7&amp;page=2", "2"), "/read.php?id=7&page=2"),
        ("/ferry/", link("2/", "Next"), "/ferry/2/"),
        ("/ferry.html", numbers(2, 1, "ferry_{}.html"), "/ferry_2.html"),
        ("/ferry-1.html", numbers(2, 1, "ferry-{}.html"), "/ferry-2.html"),
        ("/ferry", link("/ferry/seite-2", "Nächste Seite"), "/ferry/seite-2"),
        ("/ferry", link("http://www.example.org/ferry/page/2", "»"), "/ferry/page/2"),
        ("/a/7", link("/a/7?p=2", "次のページ"), "/a/7?p=2"),
        ("/read.php?id=7", link("read.php?id=7&amp;page=2", "Next"), "/read.php?id=7&page=2"),
        ("/ferry", link("?page=1", "2"), "/ferry?page=1"),
        ("/%E8%88%B9", link("/船/2", "下一页"), "/%E8%88%B9/2"),
        ("/a-question-of-community", numbers(2, 1), "/a-question-of-community?page=2"),
        ("/forum-reopens", numbers(2, 1), "/forum-reopens?page=2"),
        ("/ferry", MENU, "/ferry?page=2"),
        ("/ferry", f"<nav>{MENU}</nav>", "/ferry?page=2"),
        ("/ferry", '<link rel="next" href="/ferry/2/">', "/ferry/2/"),
        ("/ferry", link("?page=0,1", "next ›"), "/ferry?page=0,1"),
        ("/ferry", link("?start=4000", "Next"), "/ferry?start=4000"),
        ("/ferry", link("?k=Zm9v", "Next page"), "/ferry?k=Zm9v"),
        ("/ferry.html", link("ferry_2.html", "2"), "/ferry_2.html"),
        ("/ferry", numbers(3, 1, "/x{}y"), "/x2y"),
        ("/ferry", "<p>Page 1 of 3</p>" + link("/the-cable", "Next"), "/the-cable"),
        ("/a/7", "<p>Seite 1 von 2</p>" + link("/a/8", "Weiter"), "/a/8"),
        ("/ferry", '<div>1/3 <a href="/ferry_2">Next</a></div>', "/ferry_2"),
        ("/ferry", link("/rest/7", "Load more"), "/rest/7"),
        ("/ferry", link("?page=2", "Continue reading this article"), "/ferry?page=2"),
        ("/ferry", link("?page=2", "Lire la suite de l’article"), "/ferry?page=2"),
        ("/ferry", '<button data-url="/rest/7">Load more</button>', "/rest/7"),
    ],
)
def test_a_pager_is_found_and_left_out(path, pager, following):
    found = extracted(page(1, pager), path)
    assert (found.article.partial, found.pager.next_url) == ("missing_pages", SITE + following)
    assert not found.pager.has_previous
    assert found.article.text_content.endswith(words(1)[-1])


@pytest.mark.parametrize(
    "pager",
    [
        "<button>Load more</button>",
        '<div class="more"><a href="#">Load the rest of the story</a></div>',
        "<div>Page 1 of 3 <button>Next</button></div>",
        "<p>Page 1 of 2</p>" + link(f"/{'x' * MAX_URL_LENGTH}", "Next"),
        numbers(3, 1, "javascript:go({})"),
    ],
    ids=lambda value: value[:20],
)
def test_a_pager_that_only_a_script_can_follow_is_marked(pager):
    found = extracted(page(1, pager))
    assert (found.article.partial, found.pager.next_url) == ("missing_pages", None)


@pytest.mark.parametrize(
    ("path", "pager"),
    [
        ("/ferry?page=2", numbers(3, 2)),
        ("/ferry/3", numbers(3, 3, "/ferry/{}", "/ferry")),
        ("/ferry/2/", link("/ferry/", "Previous")),
        ("/%E8%88%B9/2/", link("/船/index.html#top", "1")),
        ("/%E8%88%B9/2/", link("../", "1")),
        ("/%E8%88%B9?page=2", link(f"{SITE}/%e8%88%b9", "1")),
        ("/ferry?page=2", link("?page=3", "Next page")),
        ("/ferry?start=10", link("?start=20", "Next")),
        ("/diary/7/", link("/diary/8/", "Next page")),
        ("/the-cable", "<p>Page 3 of 3</p>"),
    ],
)
def test_a_later_page_lacks_those_before_it(path, pager):
    found = extracted(page(2, pager), path)
    assert (found.article.partial, found.pager.has_previous) == ("missing_pages", True)


def test_a_front_pages_second_page_has_a_pager_but_is_no_part_of_an_article():
    found = extracted(page(2, link(SITE, "1")), "/page/2")
    assert (found.article.partial, found.pager.has_previous) == (None, True)


COMMENTS = "<h2>12 comments</h2><p>Lovely.</p>" + numbers(3, 1)
POSTS = "".join(
    f'<h2><a href="/post-{one}">Post {one}</a></h2><p>{story(one, 1)[0]}</p>' for one in range(4)
)
GOODS = "".join(link(f"/boat-{one}", f"A boat of {one} feet") for one in range(10, 40))
THREAD = '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/ferry", page(1, '<a rel="next" href="/bridge">Next</a>')),
        ("/ferry", page(1, link("/ferry-2", "Next"))),
        ("/ferry", page(1, link("/ferry/2", "Next post"))),
        ("/posts/1", page(1, '<a rel="next" href="/posts/2">Next</a>')),
        ("/posts/2", page(1, link("/posts/1", "Previous"))),
        ("/?p=1", page(1, link("/?p=2", "Next"))),
        ("/ferry", page(1, link("https://example.net/ferry?page=2", "2"))),
        ("/ferry", page(1, link("/ferry/comment-page-2/", "2"))),
        ("/ferry", page(1, link("?page=2#comments", "2"))),
        ("/ferry", page(1, after=COMMENTS, head='<link rel="next" href="?page=2">')),
        ("/ferry", page(1, after=f'<div id="comments">{numbers(3, 1)}</div>')),
        ("/ferry?page=all", page(1, numbers(3, 1))),
        ("/the-cable-ferry?page=all&ref=home", page(1, numbers(3, 1))),
        ("/read.php?story=7", page(1, numbers(3, 1))),
        ("/ferry", page(1, link("/bridge", "Next page: The bridge"))),
        ("/ferry", page(1, link("#", "Next page"))),
        ("/ferry", page(1, '<div><a rel="next" href="/guitar">Jimmy Page</a></div>')),
        ("/ferry", page(1, after='<div id="comments"><button>Load more</button></div>')),
        ("/ferry", page(1, numbers(3, 1, "#note{}"))),
        ("/ferry", page(1, "<p>Page 1 of 1</p>")),
        ("/ferry", page(1, "<p>Page 2 of 2</p>", before="<p>Page 1 of 2</p>")),
        ("/ferry", page(1, "<button>Load more comments</button>")),
        ("/ferry", page(1, after=f"<aside>{GOODS}<button>Load more</button></aside>")),
        ("/boats", page(1, after=f"<section>{GOODS}{numbers(3, 1)}</section>")),
        ("/index.php?page=2", page(1)),
        ("/journal", page(1, numbers(3, 1), extra=POSTS)),
        ("/category/boats", page(1, numbers(3, 1))),
        ("/threads/ferry", page(1, numbers(3, 1))),
        ("/ferry", page(1, numbers(3, 1), head=THREAD)),
    ],
    ids=lambda value: value[:20],
)
def test_other_links_are_no_pager(path, html):
    assert extracted(html, path).article.partial is None


def test_links_to_other_articles_beside_a_pager_are_none_of_its_pages():
    others = f"<div>{link('/bridge', 'Prev')}{link('/tunnel', 'Next')}</div>"
    first = extracted(page(1, "<div>Page 1 of 2</div>" + link("?start=1", "Next") + others)).pager
    assert (first.next_url, first.has_previous) == (f"{SITE}/ferry?start=1", False)
    assert not extracted(page(2, numbers(2, 2) + others), "/ferry?page=2").pager.has_next


def test_another_chapter_or_another_first_page_continues_nothing():
    first, second = (extracted(page(1, title=f"Guide: {one}")).article for one in ("Oars", "Sails"))
    assert continues(first, Pager(is_explicit=True, number=1), second, Pager())
    assert not continues(first, Pager(is_explicit=True), second, Pager())
    assert not continues(first, Pager(number=1), first, Pager(number=1, count=2))


def test_a_long_text_with_a_further_paragraph_is_no_repeat():
    model, paragraphs = extracted(page(1)).article, story(5, 31)
    short, long = (replace(model, text_content=" ".join(paragraphs[:end])) for end in (29, 31))
    assert repeats(short, short)
    assert not repeats(short, long)


@pytest.mark.parametrize(("heading", "above"), [("Responses", None), ("4 responses", "")])
def test_a_section_of_the_story_is_not_its_comments(heading, above):
    assert extracted(page(2, before=f"<h2>{heading}</h2>")).pager.above_comments == above


def test_a_page_without_an_address_can_have_a_pager():
    assert readcrawl.extract(page(1, numbers(2, 1))).partial == "missing_pages"


@pytest.mark.parametrize(
    ("title", "is_same"),
    [
        ("Ferry 1 – Page 2 of 3", True),
        ("Ferry 1 (2/3)", True),
        ("Ferry 1: The cable", True),
        ("Ferry 1: Part 2", True),
        ("Ferry 2", False),
        ("Ferry 12", False),
        (None, False),
    ],
)
def test_a_later_page_has_the_same_title(title, is_same):
    first, second = (extracted(page(one)).article for one in (1, 2))
    first, second = replace(first, title="Ferry 1"), replace(second, title=title)
    assert continues(first, Pager(), second, Pager()) is is_same


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["Buy if", "balance >= price"], ["balance < price", "Else wait."]),
        (["Buy if", "balance >= price"], ["Wait if", "balance < price"]),
        (["Did you go?", "No, I did not."], ["Did you ask?", "No, I did not.", "Why?"]),
        (["One.", *words(1)], ["Two.", words(1)[1], "Three."]),
    ],
)
def test_joining_keeps_what_is_not_the_same_in_the_same_place(first, second):
    model = extracted(page(1)).article
    joined = join_pages(
        [
            replace(
                model,
                content="".join(f"<p>{escape(line)}</p>" for line in lines),
                text_content="\n\n".join(lines),
            )
            for lines in (first, second)
        ]
    )
    assert joined.text_content.split("\n\n") == first + second
    assert [one.text for one in turbohtml.parse(joined.content).select("p")] == first + second


def test_a_line_whose_words_are_in_a_dropped_one_stays():
    opening = "<p>Take these things now.</p><ul><li>Take these</li><li>{}</li></ul>"
    pages = [extracted(page(one, before=opening.format(one))).article for one in (1, 2)]
    lines = join_pages(pages).text_content.split("\n\n")
    assert (lines.count("Take these things now."), lines.count("Take these")) == (1, 2)


def test_pages_are_joined_without_repeats_or_clashing_ids():
    opening, closing = story(7, 2)

    def with_note(number):
        return (
            f'<p>{story(20 + number, 1)[0]}<sup><a href="#fn1" id="ref1">1</a></sup></p>'
            f'<ol class="footnotes"><li id="fn1">The note of page {number}.</li></ol>'
        )

    pages = [
        extracted(page(one, before=f"<p>{opening}</p>", extra=with_note(one))).article
        for one in (1, 2, 3)
    ]
    pages = [
        replace(
            one,
            content=f"{one.content}<p>{closing}</p>",
            text_content=f"{one.text_content}\n\n{closing}",
            confidence=confidence,
        )
        for one, confidence in zip(pages, (0.9, 0.5, None), strict=True)
    ]
    joined = join_pages(pages)
    assert (joined.pages, joined.confidence) == (3, 0.5)
    in_order = [opening, *words(1), *words(2), *words(3), closing]
    for form in (joined.content, joined.text_content, joined.markdown):
        assert [form.count(one) for one in in_order] == [1] * len(in_order)
        assert sorted(in_order, key=form.index) == in_order
    tree = turbohtml.parse(joined.content)
    notes = [tree.select_one(one.attr("href")).text for one in tree.select("sup a")]
    assert notes == [f"The note of page {one}." for one in (1, 2, 3)]
    assert all(f"[^{one}]: The note of page {one}." in joined.markdown for one in (1, 2, 3))
