"""Asking for fewer fields saves work, and changes no value and no outcome."""

from dataclasses import replace

import pytest

import readcrawl
from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from readcrawl.model import FIELDS, Article
from tests.extraction.test_cases import CASES, NAMES, ORIGIN, read_case
from tests.site import article

# The others come with the text, or from the fetch.
COMPUTED = (
    *("textContent", "content", "markdown", "byline", "publishedTime", "excerpt", "image"),
    *("dir", "textLang", "confidence"),
)
SIGNED = article(extra="<figure><img src='/a.jpg' width=600></figure>").replace(
    "</h1>", "</h1><p>By Ann Lee | 4 March 2021</p>"
)


def exported(result, names):
    """The result, with only these of its article's fields."""
    if not isinstance(result.value, Article):
        return result
    return replace(result, value={name: getattr(result.value, FIELDS[name]) for name in names})


@pytest.mark.parametrize("name", NAMES)
def test_each_field_and_the_outcome_are_as_in_a_full_run(name):
    case, body = read_case(name), (CASES / name / "page.html").read_bytes()
    job = Job(body, ORIGIN + case["path"], case["content_type"], "auto", 250, markdown=True)
    full = judge(job)
    for field in COMPUTED:
        names = [field, *(one for one in FIELDS if one not in COMPUTED)]
        lean = judge(replace(job, fields=frozenset([field])))
        assert exported(lean, names) == exported(full, names)


def test_extract_leaves_out_what_is_not_asked_for():
    full = readcrawl.extract(SIGNED, ORIGIN)
    lean = readcrawl.extract(SIGNED, ORIGIN, fields=["textContent"])
    assert lean.text_content == full.text_content
    for name in ("content", "excerpt", "text_lang", "confidence", "byline", "published_time"):
        assert getattr(full, name)
        assert not getattr(lean, name)


@pytest.mark.parametrize(
    "options", [{"fields": "title, Markdown"}, {"fields": ["title"], "markdown": True}]
)
def test_markdown_is_asked_for_in_either_way(options):
    expected = readcrawl.extract(SIGNED, ORIGIN, markdown=True).markdown
    assert readcrawl.extract(SIGNED, ORIGIN, **options).markdown == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [(["text_content"], "unknown field 'text_content'; did you mean textContent"), ([], "empty")],
)
def test_a_wrong_choice_is_refused(fields, message):
    with pytest.raises(readcrawl.UsageError, match=message):
        readcrawl.extract(SIGNED, fields=fields)
