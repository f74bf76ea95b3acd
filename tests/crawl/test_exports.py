import csv
import json
import resource

import pytest

from readcrawl.formats import spreadsheet
from readcrawl.formats.markdown import file_name, with_front_matter
from readcrawl.model import FIELDS
from tests.running import json_lines, wait_until
from tests.site import Reply, article, paragraphs


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_for_excel(workspace, site):
    out = workspace.folder / "out.csv"
    for url in (
        site.add("/a", article(title="=1+1 café")),
        site.add("/b", article(extra=paragraphs() * 60)),
    ):
        workspace.scrapy_crawl("-a", f"urls={url}", "-o", out, "-o", "out.jsonl")
    assert out.read_bytes().startswith(b"\xef\xbb\xbftitle,")
    assert out.read_bytes().count(b"\xef\xbb\xbf") == 1
    formula, long = csv_rows(out)
    assert list(formula) == [name for name in FIELDS if name != "extra"]
    assert formula["title"] == "'=1+1 café"
    assert len(long["content"]) == spreadsheet.MAX_CELL
    whole = workspace.folder / long["content"].rpartition(" are in ")[2].rstrip("]")
    assert whole.read_text() == json_lines(workspace.folder / "out.jsonl")[1]["content"]


def test_a_csv_of_an_earlier_release_keeps_its_columns(workspace, site):
    released = spreadsheet.COLUMNS[:22]
    # The row is whole, though an editor has dropped its line break.
    earlier = spreadsheet.header(released) + spreadsheet.row({"title": "Old"}, None, released)[:-2]
    added, whole, replaced = (workspace.folder / f"{name}.csv" for name in "abc")
    for path in (added, whole, replaced):
        path.write_bytes(earlier)
    feeds = {
        str(added): {"format": "csv"},
        str(whole): {"format": "csv", "whole": True},
        str(replaced): {"format": "csv", "overwrite": True},
    }
    url = site.add("/a", article(title="New"))
    workspace.scrapy_crawl("-a", f"urls={url}", "-s", f"FEEDS={json.dumps(feeds)}")
    for path in (added, whole):
        rows = [(row["title"], tuple(row)) for row in csv_rows(path)]
        assert rows == [("Old", released), ("New", released)]
    assert [row["pages"] for row in csv_rows(replaced)] == ["1"]


def test_a_cell_is_measured_as_excel_measures_it():
    cell = spreadsheet.row({"title": "😀" * 20_000}, None).decode().rstrip(",\r\n")
    assert len(cell.strip('"').encode("utf-16-le")) <= 2 * spreadsheet.MAX_CELL
    assert "truncated" in cell


def test_a_folder_of_markdown_files(workspace, site):
    url = site.add("/notes/ferry", article(title="Ferry: &quot;one&quot;"))
    (workspace.folder / "notes").mkdir()
    (workspace.folder / "notes/mine.md").write_text("mine")
    assert workspace.scrapy_crawl("-a", f"urls={url}", "-O", "notes:markdown").returncode == 0
    text = (workspace.folder / "notes" / file_name(url)).read_text()
    assert text.startswith('---\ntitle: "Ferry: \\"one\\""\n')
    assert "\n---\n\nThis is about ferry." in text
    assert len(list((workspace.folder / "notes").iterdir())) == 2


def test_a_page_cannot_choose_its_file_or_add_front_matter():
    assert file_name("https://a.org/..%2F..%2Fetc/" + "%E8%AA%9E" * 200).startswith("a-org-etc-語")
    assert len(file_name("https://a.org/" + "%E8%AA%9E" * 200).encode()) < 140
    text = with_front_matter({"title": "a\n---\nb: \u2028c", "content": "<p>x</p>"})
    assert text.splitlines() == ["---", 'title: "a\\n---\\nb: \\u2028c"', "---", "", "x"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("out.json", "not a JSON array"), ("out.atom", "cannot append"), ("out.csv", "columns")],
)
def test_an_append_that_would_spoil_the_file_is_refused(workspace, site, name, cause):
    (workspace.folder / name).write_text("{}")
    done = workspace.scrapy_crawl("-a", f"urls={site.origin}", "-o", name)
    assert (done.returncode, (workspace.folder / name).read_text()) == (2, "{}")
    assert cause in done.stderr


def test_a_killed_crawl_leaves_the_previous_export(workspace, site):
    running = workspace.start([site.add("/a", article()), site.add("/b", Reply(delay=20))])
    (running.folder / "articles.jsonl").write_text(json.dumps("previous"))
    report = running.folder / "report.jsonl"
    wait_until(lambda: report.exists() and report.stat().st_size)
    running.process.kill()
    assert running.finish().articles == ["previous"]
    assert len(json_lines(running.folder / "articles.jsonl.part")) == 1


def test_a_full_disk_fails_the_crawl(workspace, site):
    url = site.add("/a", article())
    done = workspace.scrapy_crawl("-a", f"urls={url}", "-a", "report=r", "-O", "/dev/full:jsonl")
    assert done.returncode == 1
    assert "No space left" in json_lines(workspace.folder / "r")[0]["detail"]
    done = workspace.scrapy_crawl("-a", f"urls={url}", "-a", "report=/dev/full", "-O", "a.jsonl")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "The report could not be written" in done.stderr
    assert json_lines(workspace.folder / "a.jsonl")


@pytest.mark.parametrize("name", ["out.atom", "out.json", "out.csv"])
def test_an_export_that_does_not_fit_leaves_no_partial_file(workspace, site, name):
    url = site.add("/a", article(extra=paragraphs() * 20))
    done = workspace.readcrawl(
        *("crawl", url, "-O", name, "-s", "HTTPCACHE_ENABLED=0"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert (done.returncode, "File too large" in done.stderr) == (1, True)
    assert list(workspace.folder.glob("*out.*")) == []
    assert json_lines(next(workspace.folder.glob("output/report*")))[0]["outcome"] == "interrupted"
