"""Tags, the section, comments and chunks, from a page to each way out."""

import csv
import json

import pyarrow.parquet as pq
import pytest

import readcrawl
from readcrawl.datatrove import Reader
from readcrawl.extraction.job import Job
from readcrawl.extraction.stages import run_stages
from readcrawl.formats import spreadsheet
from readcrawl.model import WARC_FIELDS, Article, UsageError
from readcrawl.saved.options import Options
from tests.paged import add_story
from tests.site import Reply, article

HEAD = '<meta name="keywords" content="Ferries, tides"><meta name="article:section" content="Sea">'
SAID = "I took this boat as a child."
THREAD = f"""<section id="comments"><h2>1 comment</h2><ol><li class="comment">
<div class="comment-author">Bo says</div><div class="comment-content"><p>{SAID}</p></div>
<a href="#r">Reply</a></li></ol><form class="comment-form"><p>Your address stays secret.</p></form>
</section><ul class="recent-comments"><li class="comment-text">On another page.</li></ul>"""
LINKED = '<h2 id="times">Times</h2><p class="see">See <a href="/t">the timetable</a> first.</p>'
PAGE = article(head=HEAD, extra=LINKED).replace("</article>", f"</article>{THREAD}")


def meta(name, *values):
    return "".join(f'<meta property="{name}" content="{value}">' for value in values)


def linked_data(**values):
    return (
        f'<script type="application/ld+json">{json.dumps({"@type": "Article", **values})}</script>'
    )


@pytest.mark.parametrize(
    ("head", "extra", "tags", "section"),
    [
        ("", "", None, None),
        (
            meta("article:tag", "Paris, Texas", "Film") + meta("keywords", "film, 10,000 km,"),
            "",
            ["Paris, Texas", "Film", "10,000 km"],
            None,
        ),
        (
            linked_data(keywords=["a", {"name": "b"}, 3], articleSection=["Sea", "Air"]),
            "",
            ["a", "b"],
            "Sea",
        ),
        (
            "",
            '<a rel="tag" href="/t">#boats</a> <a rel="category tag" href="/c">Sea</a>',
            ["boats"],
            "Sea",
        ),
        ("", '<div class="related"><a rel="tag" href="/t">cars</a></div>', None, None),
    ],
)
def test_tags_and_section_are_what_the_page_declares(head, extra, tags, section):
    found = readcrawl.extract(article(head=head, extra=extra))
    assert (found.tags, found.section) == (tags, section)


def test_comments_come_on_request_and_leave_the_text_alone():
    html = PAGE.replace("<article", '<article class="post comments-open"')
    plain, asked = (run_stages(Job(html, comments=one)).article.to_dict() for one in (False, True))
    assert asked.pop("comments") == SAID
    assert asked == plain


def test_an_article_shows_briefly_and_as_itself():
    shown = Article(content="<p>Hi</p>", text_content="Hi" * 999, title="<script>" * 99)
    assert len(repr(shown)) < 150
    assert "<p>Hi</p>" in shown._repr_html_()
    assert "<script" not in shown._repr_html_()


def test_naming_a_field_asks_for_it():
    assert Options.checked(fields="comments").job().comments
    with pytest.raises(UsageError, match="needs a size"):
        Options.checked(fields="chunks")


def test_saved_pages_have_them_also_in_datatrove(tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    reader = Reader(str(tmp_path), fields=["tags"], chunks=300, comments=True, markdown=True)
    (found,) = (document.metadata for document in reader.run())
    assert (found["tags"], found["comments"]) == ('["Ferries", "tides"]', SAID)
    assert found["markdown"].startswith(json.loads(found["chunks"])[0]["markdown"])


def test_every_export_has_them(workspace, site):
    urls = site.add("/a", PAGE), add_story(site, "/paged", 2)
    exports = ("-Oa.jsonl", "-Oa.csv", "-Oa.parquet", "-Oa.atom", "-Onotes/")
    options = ("--chunks=300", "--comments", "--no-links", "-sDOWNLOAD_DELAY=0")
    assert workspace.readcrawl("crawl", *urls, *exports, *options).returncode == 0
    folder, names = workspace.folder, ("tags", "section", "comments", "chunks")
    rows = [json.loads(line) for line in (folder / "a.jsonl").read_text().splitlines()]
    one, paged = sorted(rows, key=lambda row: row["url"])
    assert [one[name] for name in names[:3]] == [["Ferries", "tides"], "Sea", SAID]
    cited = next(part for part in one["chunks"] if "See the timetable first." in part["markdown"])
    assert (cited["headings"], cited["anchor"]) == (["Times"], "times")
    assert (
        "\n".join(part["markdown"] for part in paged["chunks"]).split() == paged["markdown"].split()
    )
    table = pq.read_table(folder / "a.parquet", columns=list(names))
    assert table.to_pylist() == [{name: row[name] for name in names} for row in rows]
    with (folder / "a.csv").open(encoding="utf-8-sig") as file:
        cells = next(row for row in csv.DictReader(file) if row["url"] == urls[0])
    assert (json.loads(cells["tags"]), json.loads(cells["chunks"])) == (one["tags"], one["chunks"])
    assert '<category term="tides"/>' in (folder / "a.atom").read_text()
    assert any('tags: ["Ferries", "tides"]' in note.read_text() for note in folder.glob("notes/*"))


@pytest.mark.parametrize("ending", [(), ("ocr", *WARC_FIELDS)])
def test_an_earlier_csv_keeps_the_lists_own_tags(ending):
    kept = (*spreadsheet.COLUMNS[: spreadsheet.COLUMNS.index("ocr")], "tags", "Comments", *ending)
    sources = spreadsheet.sources_of(kept, (), None)
    row = {"tags": ["the page's"], "extra": {"tags": "mine", "Comments": "read"}}
    assert b",mine,read" in spreadsheet.row(row, None, sources)


def test_an_earlier_csv_with_chosen_fields_keeps_them_too():
    kept, chosen = ("url", "tags"), ("url", "extra")
    assert spreadsheet.may_continue(kept, chosen)
    assert spreadsheet.sources_of(kept, (), chosen) == ["url", "extra.tags"]


def test_the_api_shapes_one_call_only(serve, site):
    anyone = serve().anyone
    url = site.add("/a", Reply(PAGE, headers={"Cache-Control": "max-age=600"}))

    def get(**options):
        return anyone.get("/api/v1/article", params={"url": url, "render": "never", **options})

    options = {"fields": "tags,comments,chunks", "chunks": 200, "drop": ["h2", ".see"]}
    shaped = get(**options).json()
    assert (list(shaped), shaped["comments"]) == (["tags", "comments", "chunks"], SAID)
    assert "timetable" not in str(shaped["chunks"])
    assert anyone.post("/api/v1/article", params=options, content=PAGE).json() == shaped
    batch = anyone.post("/api/v1/articles", params=options, json={"urls": [url]})
    assert batch.json()["article"] == shaped
    assert get(keep=".see", min_length=1).json()["textContent"] == "See the timetable first."
    plain = get().json()
    assert "timetable" in plain["textContent"]
    assert not plain.keys() & {"comments", "chunks"}
    for bad in (
        {"fields": "chunks"},
        {"chunks": 199},
        {"keep": "p["},
        {"fields": "url", "format": "text"},
    ):
        assert get(**bad).status_code == 422

    # The page has changed, and this caller's selectors leave nothing of it.
    site.add("/a", PAGE.replace("first.", "today."))
    assert get(refresh="force", drop="body").json()["reason"] == "too_short"
    assert "timetable today" in get(refresh="never").json()["textContent"]

    paged = add_story(site, "/paged", 2, extra=LINKED)
    joined = get(url=paged, drop=".see").json()
    assert (joined["pages"], "timetable" in joined["textContent"]) == (2, False)
