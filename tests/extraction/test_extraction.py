"""Selection, its model file, its limits and its explanation."""

import gc
import subprocess
import sys
import zipfile

import pytest
import turbohtml
from threadpoolctl import threadpool_info, threadpool_limits

import readcrawl
from readcrawl.extraction.blocks.outline import Box
from readcrawl.extraction.job import Job
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.selection import scorer
from readcrawl.extraction.stages import run_stages
from readcrawl.extraction.verdict import judge
from readcrawl.model import Outcome
from tests.running import ROOT
from tests.site import SENTENCES, article, paragraphs

MENU = (
    "<ul class='menu'>" + "".join(f"<li><a href='/{n}'>Section {n}</a>" for n in range(9)) + "</ul>"
)


@pytest.mark.parametrize(
    "page", ["", b"", " ", "<html>", "<frameset></frameset>", "<img src=a.png>"]
)
def test_a_page_without_text_gives_an_empty_article(page):
    found = readcrawl.extract(page).to_dict()
    assert (found["content"], found["length"], found["wordCount"], found["title"]) == (
        "",
        0,
        0,
        None,
    )


@pytest.mark.parametrize(
    "page", ["<p>Shut today.</p>", "Shut today.", "<h1>Ferry</h1><p>Shut today."]
)
def test_there_is_no_minimum_length(page):
    assert readcrawl.extract(page).text_content == "Shut today."


def test_every_post_of_a_forum_thread_is_kept():
    posts = "".join(
        f'<div class="post"><div class="user"><a href="/u/{n}">user{n}</a></div>'
        f'<div class="post-body"><p>Reply {n}: {sentence}</p></div><a href="/q">Quote</a></div>'
        for n, sentence in enumerate(SENTENCES * 2)
    )
    text = readcrawl.extract(f"<body class='forum'>{MENU}<h1>Which ferry?</h1>{posts}").text_content
    assert all(f"Reply {n}" in text for n in range(8))
    assert "Section" not in text


def test_readability_is_asked_only_for_a_short_result():
    short = f"<title>Ferry</title><article><h1>Ferry</h1><p>{SENTENCES[0]}</article>"

    def asked(page, extractor="auto"):
        return run_stages(Job(page, extractor=extractor)).selection.asked_readability

    assert [asked(article()), asked(short), asked(article(), "readability")] == [
        False,
        True,
        True,
    ]


def test_a_long_junk_page_is_not_an_article():
    page = (
        "<title>Page not found</title><h1>Page not found</h1>"
        "<p>Sorry, the page you are looking for"
        " could not be found. It may have moved or been deleted, or the address is mistyped.</p>"
        "<p>Please check the address, go to the home page, or use the search box to find what"
        " you were looking for. If the problem persists, please contact us.</p>"
    )
    assert judge(Job(page, None, None, "auto", 250, False)).value.outcome == Outcome.NOT_ARTICLE


@pytest.mark.parametrize("extractor", ["auto", "readability"])
def test_deep_nesting_and_a_huge_table_lose_nothing(extractor):
    deep = readcrawl.extract("<div>" * 5000 + paragraphs("depth"), extractor=extractor)
    assert "about depth" in deep.text_content
    table = (
        "<table><tr><th>A<th>B"
        + "".join(f"<tr><td>Pier {n}<td><b>{n}</b>" for n in range(5000))
        + "</table>"
    )
    assert (
        readcrawl.extract(article(extra=table), extractor=extractor).content.count("<tr>") == 5001
    )


@pytest.mark.parametrize(("unit", "limit"), [("<p>", "500,000 tags"), ("x" * 40, "20 MB")])
def test_a_page_past_the_limits_is_refused(unit, limit):
    with pytest.raises(readcrawl.PageTooLarge, match=limit):
        readcrawl.extract(unit * 600_000)


def test_scoring_takes_one_thread_and_leaves_the_callers_setting(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    during, forward = [], scorer.logits_of
    monkeypatch.setattr(
        scorer, "logits_of", lambda *given: during.append(threads()) or forward(*given)
    )
    with threadpool_limits(2):
        readcrawl.extract(article())
        assert (during, threads()) == ([{1}], {2})


def test_a_page_is_freed_without_the_garbage_collector():
    def leftovers():
        return sum(type(one) in (Surroundings, Box) for one in gc.get_objects())

    head = '<meta name="citation_author" content="Ida"><meta name="pubdate" content="2026-01-02">'
    gc.collect()
    gc.disable()
    try:
        before = leftovers()
        readcrawl.extract(f"{head}<h1>Ferry</h1>" + "<p>A short line.</p>" * 50)
        assert leftovers() == before
    finally:
        gc.enable()


def test_the_model_is_small_and_loads_from_a_zipped_egg(tmp_path):
    assert (ROOT / "readcrawl/extraction/selection/model.npz").stat().st_size < 2_000_000
    with zipfile.ZipFile(tmp_path / "readcrawl.egg", "w") as egg:
        for path in (ROOT / "readcrawl").rglob("*"):
            egg.write(path, path.relative_to(ROOT))
    code = (
        "import sys; sys.path.insert(0, 'readcrawl.egg'); import readcrawl;"
        "print(readcrawl.__file__, readcrawl.extract(sys.stdin.read()).text_content)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, input=article(), text=True
    )
    assert "readcrawl.egg/readcrawl/__init__.py This is about ferry." in output


def test_explain_shows_scores_and_keeps_the_pages_text_as_text(workspace, site):
    page = article(extra="<p>The sign says &lt;script&gt;alert(1)&lt;/script&gt; in red paint.</p>")
    for source, given in ((site.add("/a", page), None), ("-", page)):
        shown = turbohtml.parse(
            workspace.readcrawl("read", source, "--explain", input=given).stdout
        )
        rows = {row[2].text: (row[0].text, row[1].text) for row in shown.select("tr[class]")}
        assert float(rows["Home"][0]) < 0.5 < float(rows[SENTENCES[0]][0])
        assert (rows["Home"][1], rows[SENTENCES[0]][1]) == ("dropped", "kept")
        assert any("<script>" in text for text in rows)
        assert not shown.select("script")
