"""Small pages, each showing a kind of fault that users reported against other extractors."""

import json
from pathlib import Path

import pytest
import turbohtml
from markdown_it import MarkdownIt

import readcrawl
from readcrawl.extraction.job import EXTRACTORS, Job
from readcrawl.extraction.verdict import judge
from readcrawl.model import Failure

CASES = Path(__file__).parents[1] / "cases"
NAMES = sorted(path.name for path in CASES.iterdir() if path.is_dir())
ORIGIN = "https://example.org"
KEYS = {
    *("about", "source", "path", "content_type", "extractors", "exported", "fields", "published"),
    *("text_has", "text_lacks", "pre_has", "select", "select_none"),
    *("markdown_lacks", "markdown_renders", "markdown_cells"),
}


def collapsed(text):
    return " ".join(text.split())


def read_case(name):
    return json.loads((CASES / name / "case.json").read_text())


def test_the_cases_are_there_and_every_key_is_checked():
    assert NAMES
    assert {key for name in NAMES for key in read_case(name)} <= KEYS


@pytest.mark.parametrize(
    ("name", "extractor"),
    [(name, one) for name in NAMES for one in read_case(name).get("extractors", EXTRACTORS)],
)
def test_case(name, extractor):
    case, body = read_case(name), (CASES / name / "page.html").read_bytes()
    url, content_type = ORIGIN + case["path"], case["content_type"]
    if "exported" in case:
        result = judge(Job(body, url, content_type, extractor, min_length=0, markdown=False))
        assert isinstance(result.value, Failure) != case["exported"]
        if not case["exported"]:
            return
    article = readcrawl.extract(
        body, url=url, content_type=content_type, extractor=extractor, markdown=True
    )
    check_content(case, article)
    check_markdown(case, article.markdown)
    fields = case.get("fields", {})
    assert {name: article.to_dict()[name] for name in fields} == fields
    if "published" in case:
        assert article.published_time[:10] == case["published"]


def check_content(case, article):
    text, content = collapsed(article.text_content), turbohtml.parse(article.content)
    for wanted in case.get("text_has", []):
        assert wanted in text
    for unwanted in case.get("text_lacks", []):
        assert unwanted not in text
    for code in case.get("pre_has", []):
        assert any(code in pre.text for pre in content.select("pre"))
    for selector in case.get("select", []):
        assert content.select(selector.replace("{origin}", ORIGIN)), selector
    for selector in case.get("select_none", []):
        assert not content.select(selector.replace("{origin}", ORIGIN)), selector


def check_markdown(case, markdown):
    for unwanted in case.get("markdown_lacks", []):
        assert unwanted not in markdown
    rendered = turbohtml.parse(MarkdownIt("commonmark").enable("table").render(markdown))
    for wanted in case.get("markdown_renders", []):
        assert wanted in collapsed(rendered.text)
    cells = [
        [collapsed(heading.text), collapsed(cell.text)]
        for table in rendered.select("table")
        for row in table.select("tbody tr")
        for heading, cell in zip(table.select("th"), row.select("td"), strict=False)
    ]
    for pair in case.get("markdown_cells", []):
        assert pair in cells
