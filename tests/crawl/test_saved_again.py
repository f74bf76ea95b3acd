"""A second crawl of files whose names say nothing about their pages."""

from tests.crawl.test_saved_pages import crawl
from tests.site import article


def test_another_article_under_an_old_name_is_new(workspace):
    for piped, filed, edit in ("otters", "herons", ""), ("eels", "voles", "<p>And more words.</p>"):
        (workspace.folder / "page1.html").write_text(article(filed, title=filed))
        (workspace.folder / "edited.html").write_text(article("newts", extra=edit))
        names = ("-", "page1.html", "edited.html")
        _, _, rows = crawl(workspace, *names, "--only-new=n", input=article(piped))
    assert [row["outcome"] for row in rows] == ["ok", "ok", "unchanged"]
