"""Small pages, each showing a kind of fault that users reported against other extractors."""

import json
from pathlib import Path

import pytest
import turbohtml

import readcrawl

CASES = Path(__file__).parents[1] / "cases"
ORIGIN = "https://example.org"


def collapsed(text):
    return " ".join(text.split())


def test_the_cases_are_all_there():
    assert len(list(CASES.glob("*/case.json"))) == 28


@pytest.mark.parametrize("extractor", ["auto", "readability"])
@pytest.mark.parametrize("name", sorted(path.parent.name for path in CASES.glob("*/case.json")))
def test_case(name, extractor):
    case = json.loads((CASES / name / "case.json").read_text())
    article = readcrawl.extract(
        (CASES / name / "page.html").read_bytes(),
        url=ORIGIN + case["path"],
        content_type=case["content_type"],
        extractor=extractor,
    )
    text, content = collapsed(article.text_content), turbohtml.parse(article.content)
    for wanted in case["text_has"]:
        assert wanted in text
    for unwanted in case["text_lacks"]:
        assert unwanted not in text
    for code in case.get("pre_has", []):
        assert any(code in pre.text for pre in content.select("pre"))
    for selector in case.get("select", []):
        assert content.select(selector.replace("{origin}", ORIGIN)), selector
    for selector in case.get("select_none", []):
        assert not content.select(selector), selector
    fields = case.get("fields", {})
    assert {name: article.to_dict()[name] for name in fields} == fields
    if "published" in case:
        assert article.published_time[:10] == case["published"]
