"""PDFs and text through the crawl, the command, the API and the library."""

import csv
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from readcrawl.formats.spreadsheet import COLUMNS, header
from tests.browsing import PASSWORD
from tests.pdfs import SCAN, STORY, locked, paragraph, pdf, picture, report, scanned, text, unmarked
from tests.running import descendants, wait_until
from tests.serving import save, settled
from tests.site import Reply

TEXT = f"The cable ferry\n\n{STORY}\n\n{STORY}\n"


def served(body, content_type="application/pdf"):
    return Reply(body, headers={"Content-Type": content_type, "Cache-Control": "max-age=600"})


def test_a_crawl_reads_documents_without_the_browser_and_extracts_them_once(workspace, site):
    listed = site.add("/listed.pdf", served(report("Listed")))
    partly = pdf(paragraph() + paragraph(y=600), picture(SCAN))
    large = report("Large").replace(b"startxref", b"%" + b"x" * 150_000 + b"\nstartxref")
    expected = {
        site.add("/a.pdf", served(report())): "ok",
        site.add("/download", served(report(), "binary/octet-stream")): "ok",
        site.add("/large.pdf", served(large)): "ok",
        site.add("/partly.pdf", served(partly)): "ok",
        site.add("/a.txt", served(TEXT, "text/plain")): "ok",
        site.add("/a.md", served(f"# {TEXT}", "text/markdown")): "ok",
        site.add("/sitemap.txt", served(listed, "text/plain")): "source",
        site.add("/short.pdf", served(pdf(text("Back soon.")))): "too_short",
        site.add("/scan.pdf", served(pdf(picture(SCAN)))): "unsupported_type",
        site.add("/locked.pdf", served(locked())): "unsupported_type",
        site.add("/data", served('{"a": 1}', "text/plain")): "unsupported_type",
    }
    settings = {"LOG_LEVEL": "INFO", "DOWNLOAD_MAXSIZE": 100_000}
    first, second = (workspace.crawl(expected, render="always", settings=settings) for _ in "12")
    for crawled in (first, second):
        assert {row["input"]: row["outcome"] for row in crawled.rows} == expected | {listed: "ok"}
        assert "'render/" not in crawled.log
        assert (
            "1 of the PDF's 2 pages are scanned"
            in crawled.row(f"{site.origin}/partly.pdf")["detail"]
        )
        for name in ("a.pdf", "download", "a.txt", "a.md"):
            found = crawled.article(f"{site.origin}/{name}")
            assert (found["title"], unmarked(found["content"])) == (
                "The cable ferry",
                f"<p>{STORY}</p>" * 2,
            )
    assert "'extraction/reused': 12" in second.log
    assert len(site.asked("/a.pdf")) == 1


def test_read_takes_files(workspace):
    (workspace.folder / "a.pdf").write_bytes(report())
    (workspace.folder / "a.txt").write_text(TEXT)
    for name in ("a.pdf", "a.txt"):
        assert workspace.readcrawl("read", name).stdout.split() == f"# {TEXT}".split()
    refused = workspace.readcrawl("read", "-", input=locked(), text=False)
    assert (refused.returncode, b"locked with a password" in refused.stderr) == (1, True)


def test_the_server_reads_documents_and_outlives_a_crash(serve, site):
    server, path = serve(), "/api/v1/article"
    url = site.add("/a.pdf", served(report()))

    def post(body, content_type):
        return server.anyone.post(path, content=body, headers={"Content-Type": content_type})

    def crash_workers():
        for worker in descendants(server.process, "workers.worker"):
            with suppress(psutil.Error):
                if any("pdfium" in it.path for it in worker.memory_maps()):
                    os.kill(worker.pid, signal.SIGSEGV)
        return doomed.done()

    with ThreadPoolExecutor() as caller:
        doomed = caller.submit(post, pdf(*[paragraph(STORY * 12)] * 1000), "application/pdf")
        wait_until(crash_workers)
    assert "worker died" in doomed.result().json()["detail"]

    for reply in (
        server.anyone.get(path, params={"url": url}),
        post(report(), "application/pdf"),
        post(report(), "application/x-www-form-urlencoded"),
        post(TEXT, "text/plain"),
        post(f"# {TEXT}", "text/markdown"),
        post(f"<h1>The cable ferry</h1><p>{STORY}<p>{STORY}", "text/plain"),
    ):
        assert reply.json()["title"] == "The cable ferry"
        assert unmarked(reply.json()["content"]).startswith(f"<p>{STORY}</p>")
    refused = post(locked(), "application/pdf")
    assert (refused.status_code, refused.json()["reason"]) == (415, "unsupported_type")
    ida = server.user("ida", PASSWORD)
    saved = settled(ida, save(ida, url))
    assert (saved["title"], saved["article"]["textContent"]) == (
        "The cable ferry",
        f"{STORY}\n\n{STORY}",
    )


def test_a_crawl_reads_scans_and_ranges_when_asked(workspace, site):
    url = site.add("/scan.pdf", served(pdf(paragraph() + paragraph(y=600), scanned())))
    plain = workspace.crawl([url])
    assert "need OCR (--ocr)" in plain.row(url)["detail"]
    # Each of these must pass over the results that the others stored.
    read = workspace.crawl([url], ocr=True)
    assert read.row(url)["detail"] == "read by OCR"
    assert (read.article(url)["ocr"], read.article(url)["textContent"].count("brass")) == (True, 4)
    first = workspace.crawl([url], pdf_pages="1")
    assert "--pdf-pages chose 1-1 of 2 pages" in first.row(url)["detail"]


def test_ocr_has_its_own_time_limit_and_what_it_left_is_not_stored(workspace, site):
    url = site.add("/scan.pdf", served(pdf(paragraph() + paragraph(y=600), scanned())))
    hurried = workspace.crawl([url], ocr=True, settings={"READCRAWL_OCR_TIMEOUT": 0.001})
    assert "OCR ran out of time" in hurried.row(url)["detail"]
    assert workspace.crawl([url], ocr=True).article(url)["partial"] is None


def test_read_takes_the_options_for_pdfs(workspace):
    (workspace.folder / "a.pdf").write_bytes(pdf(text("Left out."), scanned()))
    done = workspace.readcrawl("read", "a.pdf", "--ocr", "--pdf-pages", "2-", "-f", "json")
    found = json.loads(done.stdout)
    assert (found["ocr"], found["textContent"].count("brass bell")) == (True, 2)
    assert "Left out" not in found["textContent"]
    refused = workspace.readcrawl("crawl", "a.pdf", "-O", "a.json", "--ocr", "--ocr-languages=xx")
    assert "tesseract lacks the language 'xx'" in refused.stderr
    assert not (workspace.folder / "a.json").exists()


def test_a_csv_without_the_ocr_column_keeps_its_columns(workspace):
    (workspace.folder / "a.pdf").write_bytes(report())
    earlier = [name for name in COLUMNS if name != "ocr"]
    (workspace.folder / "a.csv").write_bytes(header(earlier))
    workspace.readcrawl("crawl", "a.pdf", "-o", "a.csv")
    with (workspace.folder / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        head, row = csv.reader(file)
    assert (head, len(row), row[0]) == (earlier, len(earlier), "The cable ferry")


def test_the_server_can_be_set_to_read_scans(serve, site):
    server, scan = serve("--ocr"), pdf(scanned())
    posted = server.anyone.post("/api/v1/article", content=scan).json()
    ida = server.user("ida", PASSWORD)
    saved = settled(ida, save(ida, site.add("/a.pdf", served(scan))))
    for found in (posted, saved["article"]):
        assert (found["ocr"], found["textContent"].count("brass bell")) == (True, 2)
