"""Bodies that are called HTML and are not."""

import json

import brotli
import pytest

from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from tests.stories import html, story

TEXT = "川沿いの水車小屋は、百年以上も村の穀物を挽いてきた。" * 20


def judged(body, content_type="text/html"):
    return judge(Job(body, None, content_type, "auto", 250, False)).value


@pytest.mark.parametrize(
    "body",
    [brotli.compress(html(story(1)).encode()), json.dumps({"text": story(1)}).encode()],
    ids=["brotli", "json"],
)
def test_data_is_no_article(body):
    assert judged(body).outcome == "unsupported_type"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16le", "iso-2022-jp"])
def test_encodings_that_use_control_bytes_are_read(encoding):
    body = f"<center>{TEXT}</center>".encode(encoding)
    assert judged(body, f"text/html; charset={encoding}").text_content == TEXT
