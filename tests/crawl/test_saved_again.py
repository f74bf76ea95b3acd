"""Commands on saved files: a second run, a destination among them, and `read`."""

import gzip
import json
import quopri

import pytest
from click.testing import CliRunner

from readcrawl.cli.single import read
from readcrawl.model import UsageError
from tests.archives import capture
from tests.crawl.test_saved_pages import crawl
from tests.extraction.test_pdf import SCAN
from tests.pdfs import paragraph, pdf, picture
from tests.site import article


def test_another_article_under_an_old_name_is_new(workspace):
    for piped, filed, edit in ("otters", "herons", ""), ("eels", "voles", "<p>And more words.</p>"):
        (workspace.folder / "page1.html").write_text(article(filed, title=filed))
        (workspace.folder / "edited.html").write_text(article("newts", extra=edit))
        names = ("-", "page1.html", "edited.html")
        _, _, rows = crawl(workspace, *names, "--only-new=n", input=article(piped))
    assert [row["outcome"] for row in rows] == ["ok", "ok", "unchanged"]


def test_a_folder_keeps_its_pages_and_a_partial_pdf_says_why(workspace):
    (workspace.folder / "a.pdf").write_bytes(pdf(paragraph(), paragraph(), picture(SCAN)))
    refused = workspace.readcrawl("crawl", ".", "--report=a.pdf")
    assert refused.returncode == 2 and "an input" in refused.stderr
    (workspace.folder / "out.jsonl").touch()
    _, _, rows = crawl(workspace, ".")
    assert rows[0]["outcome"] == "ok" and "scan" in rows[0]["detail"]


def test_read_takes_what_a_crawl_takes():
    page = article("Größe").replace("utf-8", "latin-1").encode()
    mhtml = (
        b"Content-Type: multipart/related; boundary=b\n\n--b\nContent-Location: https://a.test/\n"
        b"Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
        + quopri.encodestring(page)
        + b"\n--b--\n"
    )

    def printed(data):
        done = CliRunner().invoke(read, ["-", "-fjson"], input=data, catch_exceptions=False)
        return json.loads(done.stdout)

    plain, zipped, single = map(printed, (page, gzip.compress(page), mhtml))
    assert "Größe" in plain["textContent"]
    assert plain["textContent"] == zipped["textContent"] == single["textContent"]
    assert single["url"] == "https://a.test/"
    with pytest.raises(UsageError, match="web archive"):
        printed(capture("/a", page))
