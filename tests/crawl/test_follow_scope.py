"""What the user means by an input: its folder, globs and a depth."""

import pytest

from readcrawl.crawl.following.scope import Globs
from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from tests.crawl.test_follow_trails import SITE, follow  # noqa: F401
from tests.listings import links, listing, post, sitemap

# ruff: noqa: F811


def manual(**leads):
    """Each name is a page, with _ for /, and its value names the pages that it links to."""
    return {
        name.replace("_", "/"): post(name, day=None, extra=links(paths.split()))
        for name, paths in leads.items()
    }


@pytest.mark.parametrize("end", ["", "/"])
def test_a_page_that_is_no_section_stands_for_its_folder(follow, end):
    sidebar = [f"/docs/{one}{end}" for one in ("intro", "install", "usage")]
    pages = {one: post(one, extra=links(["/", "/news/", *sidebar])) for one in sidebar}
    done = follow(pages, sidebar[0])
    assert done.exported == done.asked == sidebar
    assert "2 links lead beyond the section; --include '/*'" in done.remarks
    done = follow(pages | {"/news/": post("news")}, sidebar[0], include=["/*"])
    assert (set(done.exported), done.remarks) == ({*sidebar, "/news/"}, "")


def test_a_page_with_pages_below_it_is_a_section(follow):
    pages = manual(_docs_api="/docs/api/a /docs/use", _docs_api_a="/docs/use", _docs_use="")
    done = follow(pages, "/docs/api")
    assert done.exported == ["/docs/api", "/docs/api/a"]
    assert "1 link leads beyond" in done.remarks


@pytest.mark.parametrize(
    ("glob", "named", "others"),
    [
        ("/old/*", "/old /old/ /old/a/b?c=1", "/older /a/old/b"),
        ("/old", "/old /old/a", "/older"),
        ("*.pdf", "/a/b.pdf", "/a?b.pdf"),
        ("/café/*", "/caf%C3%A9/a", "/cafe/a"),
    ],
)
def test_what_a_glob_names(glob, named, others):
    paths = f"{named} {others}".split()
    assert [one for one in paths if Globs((glob,)).want(SITE + one)] == named.split()


def test_an_included_page_is_reached_through_others_but_never_through_an_excluded_one(follow):
    pages = manual(_="/guide /old/a", _guide="/api/a", _old_a="/api/b", _api_a="", _api_b="")
    done = follow(pages, include=["/api/*"], exclude=["/old/*"])
    assert (done.exported, done.asked) == (["/api/a"], ["/", "/guide", "/api/a"])
    assert done.rows["/guide"]["outcome"] == "source"


def test_a_glob_that_starts_with_a_star_keeps_to_the_section(follow):
    pages = manual(_v2_="/v2/api/a /v1/api/a", _v2_api_a="", _v1_api_a="")
    assert follow(pages, "/v2/", include=["*/api/*"]).exported == ["/v2/api/a"]


@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
def test_globs_choose_among_a_sitemaps_entries(follow, start):
    pages = manual(_="", _a_1="", _a_2="", _b="")
    pages["/sitemap.xml"] = sitemap([SITE + one for one in ("/a/1", "/a/2", "/b")])
    done = follow(pages, start, include=["/a/*"], exclude=["*2"])
    assert done.exported == ["/a/1"]
    assert not {"/a/2", "/b"} & set(done.asked)


def test_depth_counts_the_shortest_way_and_reads_no_sitemap(follow):
    pages = manual(_a="/b", _b="/c", _c="/d", _d="", _orphan="")
    pages["/"] = listing(["/a", "/x", "/y"], extra=links(["/b"]))
    pages["/a"] = listing(["/b", "/x", "/y"])
    pages["/sitemap.xml"] = sitemap([f"{SITE}/orphan"])
    assert follow(pages, depth=0).asked == ["/"]
    assert follow(pages, depth=1).exported == ["/b"]
    assert follow(pages, depth=2).exported == ["/b", "/c"]
    assert sorted(follow(pages).exported) == ["/b", "/c", "/d", "/orphan"]


def test_a_chapter_with_one_sentence_above_its_contents_is_no_index():
    entries = "".join(
        f'<li class="toctree-l1"><a class="reference internal" href="f{n}.html">'
        f"<code>module{n}</code> — Functions of kind {n}</a></li>"
        for n in range(12)
    )
    sentence = "<p>This chapter describes the functions and macros that define new types.</p>"
    for introduction in (sentence, ""):
        html = (
            '<title>Types — Mill 3.1 documentation</title><div class="document"><div role="main">'
            f'<section><h1>Types</h1>{introduction}<div class="toctree-wrapper"><ul>{entries}'
        )
        result = judge(Job(html, f"{SITE}/docs/api/types.html", "text/html", "auto", 1, False))
        assert result.is_index == (not introduction)


def test_a_glob_that_matches_nothing_fails_and_keeps_the_earlier_export(workspace, site):
    start = site.add("/docs/", post("intro"))
    (export := workspace.folder / "manual.md").write_text("Earlier")
    done = workspace.readcrawl("crawl", start, "--follow", "--include", "/typo/*", "-O", export)
    assert (done.returncode, export.read_text()) == (1, "Earlier")
    assert "no page matches" in done.stderr
