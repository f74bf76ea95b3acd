"""Rules for sites in a crawl, and in another project."""

import io
import json
from itertools import pairwise

import pyarrow.parquet

from readcrawl.crawl.exports.exporters import CsvExporter
from readcrawl.extraction.job import KEEP_MISSED
from tests.running import json_lines
from tests.site import SENTENCES, article, redirect

PLUG = f'<p class="plug">Buy our book. {SENTENCES[1]}</p>'
PAGER = '<nav class="pagination">Page 1 of 2 <a rel="next" href="/paged/2">Next page</a></nav>'
SECOND = "<p>" + "On the far bank, a bell calls the boat over when nobody is aboard. " * 4
SPIDER = """
import dataclasses, datetime, numpy, scrapy
from readcrawl.addon import Page

Inner = dataclasses.make_dataclass("Inner", ["by"])

@dataclasses.dataclass(kw_only=True)
class Story(Page):
    desk: str

class News(scrapy.Spider):
    name = "news"

    async def start(self):
        yield scrapy.Request(self.url, meta={"article": True})

    def parse(self, response):
        yield {"own": "=1"}
        page = Story.from_response(response, desk="=A1", url="theirs")
        page.seen = datetime.date(2026, 1, 31)
        page.extra["rank"] = 3
        page.scores = [{page.seen: float("nan"), 3: numpy.array([0.5, "inf"], "float32")}]
        page.inner = Inner({(1, 2): numpy.int64(3)})
        page.teaser = "Café " + chr(0xD83D)
        page.input_url = "story-1"
        yield page
"""


def test_rules_reach_later_and_saved_pages_and_a_change_needs_no_download(workspace, site):
    site.add("/paged/2", f"<title>The cable ferry</title><article>{SECOND}{PLUG}</article>")
    paged = site.add("/paged", article(extra=PLUG + PAGER))
    canonical = f'<link rel="canonical" href="{site.origin}/saved">'
    (workspace.folder / "saved.html").write_text(article("a file", extra=PLUG, head=canonical))

    def crawl(rules):
        (workspace.folder / "sites.toml").write_text(f'["{site.host}"]\ndelay = 0\n{rules}')
        options = ("--refresh", "never", "-O", "out.jsonl", "--report", "report")
        done = workspace.readcrawl("crawl", paged, "saved.html", *options)
        assert done.returncode == 0, done.stderr
        found = json_lines(workspace.folder / "out.jsonl")
        notes = [
            KEEP_MISSED in (row["detail"] or "") for row in json_lines(workspace.folder / "report")
        ]
        return sorted((one["pages"], "Buy" in one["textContent"]) for one in found), notes

    workspace.env["READCRAWL_SITES"] = "sites.toml"
    assert crawl('keep = "div.gone"') == ([(1, True), (2, True)], [True, True])
    site.log.clear()
    assert crawl('keep = "article"\ndrop = ".plug"') == ([(1, False), (2, False)], [False, False])
    assert not site.log
    read = workspace.readcrawl("read", "saved.html", "--url", f"{site.origin}/saved")
    assert "a file" in read.stdout and "Buy" not in read.stdout
    (workspace.folder / "sites.toml").write_text('["a.example"]\nkeep = "div["')
    refused = workspace.readcrawl("crawl", paged)
    assert refused.returncode == 2 and "sites.toml, line 2: invalid CSS" in refused.stderr


def test_render_and_delay_are_those_of_the_site_that_is_reached(workspace, new_site):
    workspace.env["READCRAWL_ALLOW_HOSTS"] = "127.0.0.0/24"
    scripted, slow = new_site(), new_site("127.0.0.2")
    (workspace.folder / "sites.toml").write_text(
        '["127.0.0.1"]\nrender = "always"\n["127.0.0.2"]\ndelay = 0.4'
    )
    urls = [
        slow.add("/in", redirect(scripted.add("/page", article()))),
        scripted.add("/out", redirect(slow.add("/page", article()))),
    ]
    crawled = workspace.crawl(urls, sites="sites.toml")
    assert [crawled.article(url)["rendered"] for url in urls] == [True, False]
    assert len(slow.log) == 3
    assert all(after.started - before.started > 0.2 for before, after in pairwise(slow.log))


def test_our_csv_takes_the_columns_of_a_projects_values_from_its_first_article(caplog):
    exporter = CsvExporter(file := io.BytesIO(), None, fields_to_export=["title", "extra"])
    exporter.start_exporting()
    exporter.export_item({"title": "One", "extra": {"desk": "news"}})
    exporter.export_item({"title": "Two", "extra": {"desk": "sport", "late": 1}})
    exporter.finish_exporting()
    assert file.getvalue().decode("utf-8-sig").split() == ["title,desk", "One,news", "Two,sport"]
    assert "no column for ['late']" in caplog.text


def test_a_projects_values_and_rules_reach_our_formats(workspace, site):
    (workspace.folder / "news.py").write_text(SPIDER)
    (workspace.folder / "sites.toml").write_text(
        f'["{site.host}"]\ndrop = ".plug"\ncookies = "a=1"'
    )
    feeds = {
        "texts": {"format": "text"},
        "out.parquet": {"format": "parquet", "overwrite": True},
        "out.atom": {"format": "atom"},
        "out.csv": {"format": "csv", "fields": ["own", "desk", "extra.url"]},
        "out.jsonl": {"format": "jsonlines"},
    }
    (workspace.folder / "theirs.py").write_text(
        f'ADDONS = {{"readcrawl.addon.Addon": 500}}\nSPIDER_MODULES = ["news"]\nFEEDS = {feeds}\n'
        'READCRAWL_SITES = "sites.toml"'
    )
    workspace.env["SCRAPY_SETTINGS_MODULE"] = "theirs"
    done = workspace.run(
        "scrapy", "crawl", "news", "-a", f"url={site.add('/', article(extra=PLUG))}"
    )
    assert "ERROR" not in done.stderr and "cookies are not sent" in done.stderr, done.stderr
    own, found = json_lines(workspace.folder / "out.jsonl")
    extra = {"desk": "=A1", "seen": "2026-01-31", "url": "theirs", "rank": 3, "teaser": "Café ?"}
    extra |= {"scores": [{"2026-01-31": None, "3": [0.5, None]}], "inner": {"by": {"(1, 2)": 3}}}
    assert (own, found["extra"], found["inputUrl"]) == ({"own": "=1"}, extra, "story-1")
    assert (workspace.folder / "out.csv").read_text() == "own,desk,extra.url\n=1,,\n,'=A1,theirs\n"
    (row,) = pyarrow.parquet.read_table(workspace.folder / "out.parquet").to_pylist()
    assert json.loads(row["extra"]) == extra
    assert (workspace.folder / "out.atom").read_text().count("<entry") == 1
    (text,) = (workspace.folder / "texts").iterdir()
    assert "ferry" in text.read_text() and "Buy" not in text.read_text()
