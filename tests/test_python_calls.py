"""`read`, `read_many` and their async twins."""

import asyncio
import itertools
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

import readcrawl
from readcrawl.client.batch import LOOK_AHEAD
from tests.browsing import HEADLESS_SHELL
from tests.pdfs import paragraph, pdf, scanned
from tests.running import Workspace, descendants, processes_of, wait_until
from tests.site import Reply, article, redirect, shell

QUICK = {"settings": {"DOWNLOAD_DELAY": 0, "RETRY_TIMES": 0, "READCRAWL_WORKERS": 1}}


def engines():
    return descendants(psutil.Process(), "readcrawl.client.child")


@pytest.fixture(scope="module")
def shared_engine(tmp_path_factory):
    """The environment is the same for each test, and so is the engine."""
    env = Workspace(tmp_path_factory.mktemp("calls")).env
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - env.keys():
            patch.delenv(name)
        for name in (one for one in env if one.startswith("READCRAWL_")):
            patch.setenv(name, env[name])
        if HEADLESS_SHELL:
            patch.setenv("READCRAWL_CHROMIUM", HEADLESS_SHELL)
        yield
    for engine in engines():
        engine.kill()


pytestmark = pytest.mark.usefixtures("shared_engine")


def outcome_of(url, **options):
    with pytest.raises(readcrawl.ReadError) as raised:
        readcrawl.read(url, **QUICK, **options)
    return pickle.loads(pickle.dumps(raised.value)).outcome


def test_the_name_of_a_file_is_not_looked_up_as_a_host(site, tmp_path, monkeypatch):
    url = site.add("/story", article())
    readcrawl.read(url, **QUICK)
    monkeypatch.chdir(tmp_path)
    # The name is a loopback address, so that a fault here sends nothing out.
    name = url.removeprefix("http://")
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).touch()
    found = {one.input: one for one in readcrawl.read_many([name, url], **QUICK)}
    assert (found[name].outcome, found[url].outcome) == ("invalid_url", "ok")
    assert "name of a file" in found[name].detail
    assert outcome_of(tmp_path / name) == "invalid_url"
    assert outcome_of(name, trusted=False) == "blocked"

    async def read_async():
        with pytest.raises(readcrawl.ReadError, match="name of a file"):
            await readcrawl.aread(name, **QUICK)
        return [one.outcome async for one in readcrawl.aread_many([name], **QUICK)]

    assert asyncio.run(read_async()) == ["invalid_url"]


def test_a_call_may_ask_for_ocr_and_some_of_a_pdfs_pages(site):
    reply = Reply(
        pdf(paragraph("Left out."), scanned()), headers={"Content-Type": "application/pdf"}
    )
    before = engines()
    found = readcrawl.read(site.add("/a.pdf", reply), ocr=True, pdf_pages="2", **QUICK)
    assert (found.ocr, found.text_content.count("brass bell")) == (True, 2)
    assert "Left out" not in found.text_content
    # Other tests count the engines.
    for engine in set(engines()) - set(before):
        engine.kill()


def test_a_call_may_ask_for_fewer_fields(site):
    url = site.add("/few", article(head='<meta name="author" content="Ann Lee">'))
    lean = readcrawl.read(url, fields=["textContent"], **QUICK)
    assert (lean.content, lean.excerpt) == ("", None)
    (result,) = readcrawl.read_many([url], fields="markdown", refresh="never", **QUICK)
    assert result.article.markdown.startswith("This is about ferry.")
    full = readcrawl.read(url, refresh="never", **QUICK)
    assert (full.cache, full.byline, full.text_content) == ("hit", "Ann Lee", lean.text_content)
    with pytest.raises(readcrawl.UsageError, match="unknown field 'author'"):
        readcrawl.read(url, fields=["author"], **QUICK)


def test_each_call_has_its_own_options(site):
    url = site.add("/a", article(extra='<p>See <a href="/t">the timetable</a>.</p>'))
    first = readcrawl.read(url, **QUICK)
    assert (first.input_url, first.cache, first.markdown) == (url, "miss", None)
    again = readcrawl.read(url, refresh="never", markdown=True, extractor="readability", **QUICK)
    assert (again.cache, again.confidence) == ("hit", None)
    assert f"[the timetable]({site.origin}/t)" in again.markdown
    assert "See the timetable." in readcrawl.read(url, links=False, **QUICK).markdown
    assert outcome_of(url, min_length=5000, render="never") == "too_short"


def test_a_short_page_goes_to_the_browser_with_the_calls_options(site):
    found = readcrawl.read(site.add("/app", shell("fill()")), extractor="readability", **QUICK)
    assert (found.rendered, found.confidence) == (True, None)


def test_only_the_host_that_the_program_named_may_be_private(site, new_site, tmp_path):
    other = new_site("127.0.0.2")
    url = site.add("/a", article())
    assert readcrawl.read(url, **QUICK).title == "The cable ferry"
    assert outcome_of(url, trusted=False, refresh="never") == "blocked"
    assert outcome_of(site.add("/away", redirect(other.add("/b", article())))) == "blocked"
    assert not other.log
    (tmp_path / "a.html").write_text(article())
    assert outcome_of((tmp_path / "a.html").as_uri()) == "invalid_url"


def test_rules_and_secrets_are_followed_and_an_edit_is_noticed(site, tmp_path):
    def page(asked):
        return article("Ida's letters" if asked.headers["Cookie"] else "the notice")

    url, rules = site.add("/mine", page), tmp_path / "sites.toml"
    settings = QUICK["settings"] | {"READCRAWL_ALLOW_HOSTS": site.host}
    settings |= {"LOG_FILE": tmp_path / "log", "LOG_LEVEL": "DEBUG"}
    options = {"sites": rules, "settings": settings, "refresh": "never"}
    rules.write_text(f'["{site.host}"]\ncookies = "sid=ida"\nrender = "never"')
    assert "Ida's letters" in readcrawl.read(url, **options).text_content
    assert "the notice" in readcrawl.read(url, trusted=False, **options).text_content
    (result,) = readcrawl.read_many([site.add("/app", shell("fill()"))], **options)
    assert result.outcome == "too_short"
    log = (tmp_path / "log").read_text()
    assert url in log and "sid=ida" not in log
    rules.write_text(f'["{site.host}"]\nkepe = "p"')
    with pytest.raises(readcrawl.UsageError, match="kepe"):
        readcrawl.read(url, **options)


def test_every_input_gets_a_result_and_robots_txt_is_obeyed(site):
    site.add("/robots.txt", Reply("User-agent: *\nDisallow: /no"))
    good, forbidden = site.add("/a", article()), site.add("/no", article())
    inputs = [good, good, f"{good}\n", forbidden, f"{site.origin}/gone", "", None]
    results = list(readcrawl.read_many(inputs, **QUICK))
    outcomes = ["ok"] * 3 + ["robots", "http_error"] + ["invalid_url"] * 2
    assert len(results) == len(inputs)
    assert {one.input: one.outcome for one in results} == dict(zip(inputs, outcomes, strict=True))
    assert all(bool(one.article) == (one.outcome == "ok") for one in results)
    assert not site.asked("/no")
    assert readcrawl.read(forbidden, **QUICK).title
    assert list(readcrawl.read_many([], **QUICK)) == []


def test_an_endless_iterable_is_read_only_so_far(site):
    url, numbers = site.add("/a", article()), itertools.count()
    results = readcrawl.read_many((f"{url}?n={n}" for n in numbers), **QUICK)
    assert [one.outcome for one in itertools.islice(results, 5)] == ["ok"] * 5
    results.close()
    assert next(numbers) < LOOK_AHEAD + 20
    assert len(site.log) < 20


def test_a_stalled_host_holds_up_no_other(site, new_site):
    release = threading.Event()
    stalled = site.add("/a", lambda _: release.wait(60) and article())
    last = new_site("127.0.0.2").add("/b", article())
    results = readcrawl.read_many([*(f"{stalled}?n={n}" for n in range(300)), last], **QUICK)
    assert next(results).input == last
    results.close()
    release.set()


def test_an_error_of_the_iterable_comes_after_the_results_so_far(site):
    def urls():
        yield site.add("/a", article())
        raise KeyError("the list broke")

    results = readcrawl.read_many(urls(), **QUICK)
    assert next(results).outcome == "ok"
    with pytest.raises(KeyError):
        next(results)


def test_results_arrive_while_an_async_iterable_waits(site):
    url = site.add("/a", article())

    async def run():
        answered, outcomes = asyncio.Event(), []

        async def urls():
            yield url
            await answered.wait()
            yield f"{site.origin}/gone"

        async for result in readcrawl.aread_many(urls(), **QUICK):
            outcomes.append(result.outcome)
            answered.set()
        return outcomes

    assert asyncio.run(run()) == ["ok", "http_error"]


def test_threads_and_loops_share_an_engine_and_a_cancelled_call_harms_none(site):
    async def read(number):
        url = site.add(f"/{number}", article(title=f"Ferry {number}"))
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0):
                await readcrawl.aread(url, **QUICK)
        return (await readcrawl.aread(url, **QUICK)).title, readcrawl.read(url, **QUICK).title

    with ThreadPoolExecutor(6) as threads:
        titles = list(threads.map(lambda number: asyncio.run(read(number)), range(6)))
    assert titles == [(f"Ferry {number}",) * 2 for number in range(6)]


def test_cancelled_calls_that_were_waiting_their_turn_are_never_sent(site, new_site):
    release = threading.Event()
    held = site.add("/held", lambda _: release.wait(60) and article())
    elsewhere = new_site("127.0.0.2").add("/b", article())

    async def run():
        calls = [asyncio.create_task(readcrawl.aread(f"{held}?{n}", **QUICK)) for n in range(40)]
        await asyncio.to_thread(wait_until, lambda: site.log)
        for call in calls:
            call.cancel()
        await asyncio.wait(calls)
        # Orders arrive in turn, so by this answer the engine has heard of the others.
        await readcrawl.aread(elsewhere, **QUICK)

    asyncio.run(run())
    release.set()
    assert readcrawl.read(f"{held}?last", **QUICK).title
    assert len(site.log) < 10


def test_an_engine_that_dies_is_replaced_once_for_a_page(site):
    def kills_the_engine(times):
        asked = itertools.count()

        def page(_):
            for engine in engines() if next(asked) < times else ():
                engine.kill()
            return article()

        return page

    assert readcrawl.read(site.add("/once", kills_the_engine(1)), **QUICK).title
    assert outcome_of(site.add("/always", kills_the_engine(9))) == "internal_error"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"render": "sometimes", **QUICK}, "render must be"),
        ({"cookies": {"sid": "ida"}}, "a file's path, not a dict$"),
        ({"trusted": "no"}, "True or False"),
        ({"settings": {"USER_AGENT": object()}}, "plain values"),
        ({"minlength": 5}, "did you mean min_length"),
        ({"settings": {"EXTENSIONS": {"json.Missing": 1}}}, "Missing"),
        ({"settings": {"CLOSESPIDER_PAGECOUNT": 1}}, "only a crawl has an end"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(readcrawl.UsageError, match=message):
        list(readcrawl.read_many([], **options))


def test_an_address_in_the_wrong_place_is_refused():
    for text in ("https://example.org/story", " example.org/story\n"):
        with pytest.raises(ValueError, match=r"readcrawl\.read"):
            readcrawl.extract(text)
    assert readcrawl.extract("See https://example.org/ today").text_content
    with pytest.raises(TypeError, match="iterable of addresses"):
        readcrawl.read_many("https://example.org/story")


PROGRAM = """
import logging, os, signal, sys
import readcrawl

def state():
    handlers = [signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)]
    return handlers, logging.root.level, logging.root.handlers[:]

assert not {"asyncio", "numpy", "turbohtml"} & set(sys.modules)
before = state()
readcrawl.read(sys.argv[1])
if not os.fork():
    print(readcrawl.read(sys.argv[1]).title, flush=True)
    sys.exit()
os.wait()
assert state() == before and "scrapy" not in sys.modules
print(readcrawl.read(sys.argv[1]).title, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_program_is_left_as_it_was_may_fork_and_leaves_nothing_when_killed(workspace, site):
    command = [sys.executable, "-c", PROGRAM, site.add("/a", article())]
    done = subprocess.run(
        command, cwd=workspace.folder, env=workspace.env, capture_output=True, timeout=120
    )
    assert (done.returncode, done.stdout, done.stderr) == (-9, b"The cable ferry\n" * 2, b"")
    wait_until(lambda: not processes_of(workspace.folder))


def test_sites_may_be_a_dict_whose_secrets_no_error_shows(site, tmp_path):
    html = article(extra='<p class="more">The timetable is posted at both landings.</p>')
    url, saved = site.add("/ruled", html), tmp_path / "page.html"
    saved.write_text(html.replace("</head>", f'<link rel="canonical" href="{url}"></head>'))
    sites = {site.host: {"drop": (".more",), "headers": {"X-Key": "s3cret"}}}
    options = {"sites": sites, "chunks": 300, "comments": True}
    found = [
        readcrawl.read(url, **options, **QUICK),
        readcrawl.extract(html, url, **options),
        readcrawl.extract(html, url, strict=True, **options),
        *(one.article for one in readcrawl.read_saved(saved, workers=1, **options)),
    ]
    assert site.asked("/ruled")[0].headers["X-Key"] == "s3cret"
    for one in found:
        assert "timetable" not in one.text_content
        assert (one.chunk_list, one.comments) == (one.chunks(300), "")
    for call in (partial(readcrawl.read, **QUICK), partial(readcrawl.extract, html)):
        for wrong in ({"ida:s3cret@example.org": {}}, {"a.org": {"cookies": {"id": b"s3cret"}}}):
            with pytest.raises(readcrawl.UsageError, match=r"^sites") as raised:
                call(url, sites=wrong)
            assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("url", ["https://fähre.example/a", "https://xn--fhre-loa.example/a"])
def test_extract_finds_a_sites_rules_however_its_name_is_spelled(url):
    sites = {"fähre.example": {"keep": ".more"}}
    html = article(extra='<p class="more">The timetable is posted.</p>')
    assert readcrawl.extract(html, url, sites=sites).text_content == "The timetable is posted."


def test_a_strict_extract_refuses_what_a_crawl_would():
    check = "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>"
    for html, outcome in ((check, "not_article"), ("<p>A ferry sank.</p>", "too_short")):
        assert readcrawl.extract(html).text_content
        with pytest.raises(readcrawl.ReadError, match=f"^{outcome}"):
            readcrawl.extract(html, strict=True)
    assert readcrawl.extract(article(), strict=True) == readcrawl.extract(article())


def book(site, count):
    for number in range(count):
        site.add(f"/book/{number}", article(f"part {number}", title=f"Part {number}"))
    items = (f'<li><a href="{number}">Part {number}</a></li>' for number in range(count + 1))
    return site.add("/book/", f"<title>Contents</title><ul>{''.join(items)}</ul>")


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_site_is_followed(site):
    url, options = book(site, 4), {"follow": True, "exclude": ["/book/1"], "render": "never"}
    expected = {f"{url}{n}": "ok" for n in (0, 2, 3)} | {
        f"{url}4": "http_error",
        "?": "invalid_url",
    }
    results = readcrawl.read_many([url, "?"], **options, **QUICK)
    assert {one.input: one.outcome for one in results} == expected

    async def read_async():
        results = readcrawl.aread_many([url, "?"], **options, **QUICK)
        return {one.input: one.outcome async for one in results}

    assert asyncio.run(read_async()) == expected
    with pytest.warns(UserWarning, match=f"^{url} met the limit of 3 pages, and left 2 ") as said:
        assert len(list(readcrawl.read_many([url], limit=3, **options, **QUICK))) == 2
    assert [one.filename for one in said] == [__file__]
    with pytest.raises(readcrawl.UsageError, match="read_many"):
        readcrawl.read(url, follow=True)
    with pytest.raises(readcrawl.UsageError, match="follow"):
        readcrawl.read_many([url], depth=1)
    with pytest.raises(readcrawl.UsageError, match="limit"):
        next(readcrawl.read_many([url], follow=True, limit=0, **QUICK))


def test_following_waits_for_the_loop_and_ends_with_it(site):
    results = readcrawl.read_many([book(site, 60)], follow=True, render="never", **QUICK)
    next(results)
    time.sleep(0.5)
    results.close()
    time.sleep(0.3)
    assert len(site.log) < 30


def test_following_goes_on_after_the_engine_dies_and_repeats_no_page(site):
    results = readcrawl.read_many([book(site, 12)], follow=True, render="never", **QUICK)
    pages = [next(results).input, next(results).input]
    for engine in engines():
        engine.kill()
    pages += (one.input for one in results)
    assert len(pages) == len(set(pages)) == 13
