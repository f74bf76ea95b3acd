"""`read_saved`, and the names and lists that it and a corpus take."""

import gzip
import pickle
import subprocess
import sys

import psutil
import pytest

import readcrawl
from readcrawl.sources.archives import find_files
from tests.archives import HOME, capture
from tests.site import article

PAGE = article(
    extra='<p>See <a href="/times">the timetable</a>.</p><p class="ad">Buy.</p>'
).encode()
BASE = "https://archives.test/"


@pytest.fixture
def archive(tmp_path):
    (path := tmp_path / "a.warc").write_bytes(capture("/a", PAGE) + capture("/b", b"<p>Hi</p>"))
    return path


def test_each_page_has_a_result_and_only_a_damaged_archive_has_its_own(archive, tmp_path):
    (cut := tmp_path / "cut.warc").write_bytes(capture("/c", PAGE)[:-200])
    results = pickle.loads(pickle.dumps(list(readcrawl.read_saved(tmp_path, links=False))))
    assert [(one.input, one.outcome, one.file, one.line) for one in results] == [
        (f"{HOME}/a", "ok", str(archive), 1),
        (f"{HOME}/b", "too_short", str(archive), 2),
        (f"{HOME}/c", "unreadable", str(cut), 1),
        (str(cut), "unreadable", None, None),
    ]
    assert "See the timetable." in results[0].article.markdown


def test_it_loads_no_scrapy_and_follows_a_sites_rules(archive, tmp_path):
    (sites := tmp_path / "sites.toml").write_text('["archived.test"]\nkeep = "h1, .ad"')
    program = (
        "import sys, readcrawl; first, _ = readcrawl.read_saved(sys.argv[1], sites=sys.argv[2],"
        " min_length=1); print(first.article.text_content, 'scrapy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, archive, sites], text=True)
    assert printed == "Buy. False\n"


def test_leaving_the_loop_ends_the_workers(archive):
    before = psutil.Process().children()
    for _ in readcrawl.read_saved([archive]):
        assert psutil.Process().children() != before
        break
    assert psutil.Process().children() == before


def test_a_fault_of_the_machine_is_raised_and_is_no_verdict(archive, monkeypatch):
    results = readcrawl.read_saved(archive)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/bin/false")
        with pytest.raises(readcrawl.Unavailable, match="no extraction worker"):
            list(readcrawl.read_saved(archive))
    archive.unlink()
    with pytest.raises(readcrawl.Unavailable, match="No such file"):
        list(results)


@pytest.mark.parametrize("options", [{"feilds": "url"}, {"workers": 0}, {"min_length": "x"}])
def test_a_bad_option_is_raised_by_the_call(archive, options):
    with pytest.raises(readcrawl.UsageError, match=next(iter(options))):
        readcrawl.read_saved(archive, **options)


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(b"x/1.warc.gz\nx/2.warc.gz\n"),
        b"\xef\xbb\xbfMarch crawl\r\n\r\n x/1.warc.gz \r\n# for later\r\n/x/2.warc.gz",
        'path\n"x/1.warc.gz"\n"x/2.warc.gz"\n'.encode("utf-16"),
    ],
)
def test_a_list_as_people_save_it(tmp_path, data):
    (tmp_path / "list").write_bytes(data)
    found = find_files([str(tmp_path / "list")], BASE)
    assert [one.address for one in found] == [f"{BASE}x/1.warc.gz", f"{BASE}x/2.warc.gz"]


@pytest.mark.parametrize(
    ("text", "base", "message"),
    [
        ("x/1.warc.gz", None, "line 1: there is no file x/1.warc.gz; .* --base"),
        ("x/1.warc.wet.gz", BASE, "WET and WAT files hold no pages"),
        ("x/1.warc.gz\n../2.warc.gz", BASE, "line 2: a path may not lead out"),
        ("x/1.warc.gz\nx/2.wa", BASE, "line 2: 'x/2.wa' is not the name"),
        ("https://ida:hush@archives.test/1.warc", None, "a password would be written"),
    ],
)
def test_a_list_that_cannot_be_used_names_the_line(tmp_path, text, base, message):
    (tmp_path / "list").write_text(text)
    with pytest.raises(readcrawl.UsageError, match=message):
        find_files([str(tmp_path / "list")], base)


def test_no_archive_at_the_top_of_a_list_is_taken_for_a_heading(archive, tmp_path):
    names = ["b.warc.open", "my crawl.warc"]
    for name in names:
        (tmp_path / name).write_bytes(archive.read_bytes())
    (tmp_path / "list").write_text("\n".join(["Our crawls", *names]))
    found = find_files([str(tmp_path / "list")], str(tmp_path))
    assert [one.address for one in found] == [str(tmp_path / name) for name in names]


@pytest.mark.parametrize(("limit", "lines"), [(1, [1]), (2, [1, 2])])
def test_a_limit_takes_an_archives_first_captures(archive, limit, lines):
    assert [one.line for one in readcrawl.read_saved(archive, limit=limit)] == lines
