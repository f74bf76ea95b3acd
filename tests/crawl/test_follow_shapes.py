"""Sites that are not blogs."""

from tests.crawl.test_follow_trails import follow, numbered  # noqa: F401
from tests.listings import links, post


def test_a_list_of_papers_gives_its_pdfs_and_an_article_does_not(follow):  # noqa: F811
    papers = numbered(6, "/papers/{}.pdf")
    pages = {
        "/papers/": post("papers", extra=links([*papers, "/papers/note"])),
        "/papers/note": post("note", extra=links(["/papers/note.pdf", *papers])),
    }
    assert sorted(follow(pages, "/papers/").asked) == sorted([*pages, *papers])


def test_frames_lead_on(follow):  # noqa: F811
    posts = numbered(3)
    pages = {path: post(path) for path in posts} | {
        "/": '<frameset><frame src="menu.html"><frame src="/posts/0"></frameset>',
        "/menu.html": links(posts),
    }
    assert sorted(follow(pages).exported) == posts
