"""Entries, tags, books and pictures in wallabag's API."""

import hashlib
import io
import subprocess
import sys
import threading
from pathlib import Path

import lxml.html
from PIL import Image

from readcrawl.web.wallabag.shapes import tag
from tests.libraries import exported, imported
from tests.running import wait_until
from tests.serving import save
from tests.site import Reply, article, paragraphs
from tests.web.wallabag.steps import add, labels, new_user, patch
from tests.web.wallabag_apps import (
    PASSWORD,
    Android,
    book_text,
    connect,
    entry,
    ok,
    page_of,
)


def test_wallabag_client_from_pypi(server, user, own, site, tmp_path):
    def run(*arguments, typed=None):
        command = [Path(sys.executable).with_name("wallabag"), "--no-spinner", "--config", "ini"]
        done = subprocess.run(
            [*command, *arguments],
            input=typed,
            cwd=tmp_path,
            env=server.workspace.env,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    answers = (f"{server.origin}/wallabag", user.name, PASSWORD, "readcrawl", "readcrawl")
    run("config", typed="\n".join(answers) + "\n")
    url = site.add("/a", article())
    assert "The cable ferry" in run("add", "--tags", "boats,Rivers", url)
    number = str(own.get("/api/v1/saves").json()["items"][0]["id"])
    own.post(f"/api/v1/saves/{number}/highlights", json={"quote": "about ferry", "note": "Mine"})
    shown = run("show", number)
    assert "twenty" in shown and "about ferry" in shown
    run("update", "--title", "Crossing", "--starred", number)
    assert "Crossing" in run("list", "--starred", "--tags", "rivers")
    run("export", "--format", "epub", "--output", str(tmp_path), number)
    (book,) = tmp_path.glob("*.epub")
    assert "about ferry" in book_text(book.read_bytes())
    run("delete", "--force", number)
    assert [one["title"] for one in own.get("/api/v1/trash/saves").json()["items"]] == ["Crossing"]
    assert "horse" not in server.log


def test_an_edited_title_is_kept(server, user, app, site):
    saved = add(app, url := site.add("/a", article()))
    patch(app, saved, title=saved["title"])
    site.add("/a", article(title="The new ferry"))
    assert patch(app, saved, "/reload")["title"] == "The new ferry"
    extension = {"Origin": "moz-extension://1"}
    ok(app.patch(f"entries/{saved['id']}", json={"title": "Mine &amp; yours"}, headers=extension))
    site.add("/a", article("boats", title="The third ferry"))
    reloaded = patch(app, saved, "/reload")
    assert (reloaded["title"], "about boats" in reloaded["content"]) == ("Mine & yours", True)
    assert add(app, url, title="The third ferry")["title"] == "Mine & yours"
    patch(app, saved, tags="Boats")
    heir = new_user(server)
    imported(server.library, heir.id, exported(server.library, user.id))
    moved = page_of(connect(server, heir.name).get("entries"))[1][0]
    assert (moved["title"], labels(moved)) == ("Mine & yours", ["boats"])
    site.add("/a", Reply(status=404))
    assert app.patch(f"entries/{saved['id']}/reload").status_code == 304
    assert "about boats" in ok(app.get(f"entries/{saved['id']}"))["content"]


def test_tags_keep_their_commas_and_capitals(app, own, site):
    saved = save(own, site.add("/a", article()), tags=["Salt, Sand", "NASA"])
    path = f"entries/{saved['id']}"

    def stored():
        return sorted(own.get(f"/api/v1/saves/{saved['id']}").json()["tags"])

    assert labels(ok(app.get(path))) == ["nasa", "salt, sand"]
    patch(app, saved, tags="nasa,salt, sand,New")
    patch(app, saved, tags="")
    assert stored() == ["NASA", "New", "Salt, Sand"]
    for wanted, total in (("nasa,NEW", 1), ("salt, sand", 1), ("nasa,other", 0), ("", 1)):
        assert page_of(app.get("entries", params={"tags": wanted}))[0]["total"] == total, wanted
    second = add(app, site.add("/b", article("boats")), tags="salt, sand")
    assert labels(second) == ["salt, sand"]
    assert labels(patch(app, second, tags="b,salt, sand")) == ["b", "salt, sand"]
    ids = {tag["label"]: tag["id"] for tag in ok(app.get("tags"))}
    ok(app.delete(f"{path}/tags/{ids['new']}"))
    ok(app.delete(f"tags/{ids['nasa']}"))
    ok(app.post(f"{path}/tags", data={"tags": "one, two"}))
    assert stored() == ["Salt, Sand", "one", "two"]


def test_html_from_a_client_is_a_private_copy(server, app, site):
    url = site.add("/a", article("the public notice"))
    fragment = add(app, url, content="<p onclick='x()'>Short.</p><script>x()</script>", title="T")
    assert (fragment["title"], fragment["content"]) == ("T", "<p>Short.</p>")
    whole = add(app, url, content=article("my letters"))
    assert whole["id"] == fragment["id"]
    assert "my letters" in whole["content"] and "Home" not in whole["content"]
    assert "the public notice" in add(connect(server, new_user(server).name), url)["content"]
    assert "my letters" in ok(app.get(f"entries/{whole['id']}"))["content"]


def test_exists_and_the_trash(app, own, site):
    saved = add(app, url := site.add("/caf%C3%A9", article()), starred="1", archive=None)
    hashes = [hashlib.sha1(one.encode()).hexdigest() for one in (url, f"{site.origin}/café", "no")]

    def exists(**query):
        return ok(app.get("entries/exists.json", params=query))

    assert exists(url=f"{url}?utm_source=mail") == {"exists": True}
    assert exists(url="no address", return_id=1) == {"exists": None}
    found = exists(return_id=1, **{"hashed_urls[]": hashes})
    assert list(found.values()) == [saved["id"], saved["id"], None]
    assert ok(app.delete(f"entries/{saved['id']}?expect=id")) == {"id": saved["id"]}
    assert exists(url=url) == exists(hashed_url=hashes[0]) == {"exists": False}
    assert app.get(f"entries/{saved['id']}").status_code == 404
    own.post(f"/api/v1/saves/{saved['id']}/restore").raise_for_status()
    assert ok(app.get(f"entries/{saved['id']}"))["is_starred"] == 1


def test_a_pending_book_is_waited_for_only_briefly(app, own, site):
    release = threading.Event()
    saved = save(own, site.add("/slow", lambda _: release.wait(60) and article()))
    reply = app.get(path := f"entries/{saved['id']}/export.epub")
    release.set()
    assert reply.status_code == 503 and "not been fetched yet" in book_text(reply.content)
    assert "about ferry" in book_text(app.get(path).raise_for_status().content)


def test_pictures_come_only_by_their_signed_address(server, app, site):
    Image.new("RGB", (600, 400), "teal").save(png := io.BytesIO(), "PNG")
    site.add("/p.png", Reply(png.getvalue(), headers={"Content-Type": "image/png"}))
    picture = '<p><img alt="a > b" src="/p.png?a=1&amp;b=2" srcset="/p.png?big 2x"></p>'
    saved = add(app, site.add("/a", article(extra=picture)))
    assert site.origin not in saved["content"]
    (address,) = lxml.html.fromstring(saved["content"]).xpath("//img/@src")
    assert server.anyone.get(address).content == png.getvalue()
    start, signature = address.rsplit("/", 1)
    other = add(app, site.add("/b", article("boats", extra=picture)))
    moved = "/".join([*address.split("/")[:-3], str(other["id"]), *address.split("/")[-2:]])
    for wrong in (start, f"{start}/{'0' * 32}", f"{start}/é", moved):
        assert server.anyone.get(wrong).status_code == 404
    ok(app.delete(f"entries/{saved['id']}"))
    assert server.anyone.get(address).status_code == 404
    assert "/wallabag/images/" in server.log and signature not in server.log


def test_bad_input_is_refused_in_wallabags_shape(app, site):
    saved = add(app, site.add("/a", article()), title="Half \0a pair")
    json = {"Content-Type": "application/json"}
    for query in ("page=0", "perPage=x", "sort=up", "archive=2", "since=1e3"):
        reply = app.get(f"entries?{query}")
        assert (reply.status_code, reply.json()["error"]) == (400, "invalid_request")
    for body in ("{", "7", "{}", '{"url": ["a"]}', '{"url": "file:///a"}'):
        assert app.post("entries", content=body, headers=json).status_code == 400, body
    for query in (f"since=-{'9' * 20}", f"perPage={2**63 - 1}", "tags=%00"):
        assert page_of(app.get(f"entries?{query}", headers=json))[0]["total"] == 1
    assert app.get(f"entries/{'9' * 30}").is_client_error
    half = '{"title": "\\ud83e", "tags": "\\ud83e"}'
    entry(ok(app.patch(f"entries/{saved['id']}", content=half, headers=json)))
    for ranges in (7, [7], [{"start": "/p[0]/b", "startOffset": -1}], [{"startOffset": 10**8}]):
        ok(app.post(f"annotations/{saved['id']}", json={"quote": "ferry", "ranges": ranges}))


def test_a_page_that_is_asked_for_again_skips_nothing(app, site):
    saved = [add(app, f"{site.origin}/{number}", content=paragraphs()) for number in range(3)]

    def ids(page):
        query = {"sort": "updated", "order": "asc", "perPage": 1, "page": page}
        return [one["id"] for one in page_of(app.get("entries", params=query))[1]]

    assert ids(1) == [saved[0]["id"]]
    patch(app, saved[0], starred=1)
    assert ids(2) == ids(2) == [saved[1]["id"]]


def test_the_title_of_a_pending_save_sent_back_later_is_no_edit(app, site):
    saved = add(app, url := site.add("/a", article()))
    assert patch(app, saved, title=url, starred=1)["title"] == saved["title"] != url


def test_android_drops_a_feeds_entry_that_is_unstarred(server, user, own, site):
    item = f"<item><title>One</title><link>{site.add('/a', article())}</link></item>"
    feed = f'<rss version="2.0"><channel><title>Feed</title>{item}</channel></rss>'
    own.post("/api/v1/feeds", json={"url": site.add("/feed", feed)})
    (found,) = wait_until(lambda: own.get("/api/v1/saves?feed=true").json()["items"])
    phone = Android(server, user.name)
    for is_starred in (True, False):
        own.patch(f"/api/v1/saves/{found['id']}", json={"favorite": is_starred})
        phone.sync()
        assert (found["id"] in phone.entries) == is_starred


def test_tags_that_differ_in_punctuation_have_their_own_slugs():
    slugs = [tag(number, name)["slug"] for number, name in enumerate(["C", "C#", "C++", "a b"])]
    assert slugs == ["t:c", "t:c-1", "t:c-2", "t:a-b"]
