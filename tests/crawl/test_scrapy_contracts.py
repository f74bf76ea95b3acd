"""What the crawl assumes of Scrapy beyond its manual, and the one door to `Request.meta`."""

import ast
import re

from tests.running import ROOT
from tests.site import article

SOURCES = {
    path.relative_to(ROOT / "readcrawl").as_posix(): path.read_text()
    for folder in ("crawl", "cli", "commands")
    for path in (ROOT / "readcrawl" / folder).rglob("*.py")
}


def test_request_meta_is_reached_only_through_its_typed_view():
    users = [
        name
        for name, source in SOURCES.items()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and node.attr == "meta"
    ]
    assert users == ["crawl/meta.py"]


def test_one_private_method_of_scrapys_is_overridden():
    found = re.findall(r"super\(\)\.(_[a-z]\w+)", source := "\n".join(SOURCES.values()))
    # One that is defined twice overrides a method of our own.
    assert [name for name in found if source.count(f"def {name}(") == 1] == ["_close_slot"]


def test_scrapy_calls_it_so_an_export_whose_end_fails_is_a_failure(workspace, site):
    (workspace.folder / "own.py").write_text("""
from scrapy.exporters import JsonLinesItemExporter
class Failing(JsonLinesItemExporter):
    def finish_exporting(self):
        raise OSError("no room for the end")
""")
    (workspace.folder / "a.jsonl").write_text("earlier")
    url, exporters = site.add("/a", article()), 'FEED_EXPORTERS={"jsonl": "own.Failing"}'
    done = workspace.scrapy_crawl("-a", f"urls={url}", "-O", "a.jsonl", "-s", exporters)
    assert (done.returncode, "no room for the end" in done.stderr) == (1, True)
    assert [path.read_text() for path in workspace.folder.glob("a.jsonl*")] == ["earlier"]
