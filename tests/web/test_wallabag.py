"""wallabag's API on the real server. The tests share one, and each has a user of its own."""

import hashlib
import io
import subprocess
import sys
import threading
from contextlib import closing
from itertools import count
from pathlib import Path

import lxml.html
import pytest
from PIL import Image

from readcrawl.library.app_logins import AppLogins
from readcrawl.store import schema
from readcrawl.store.database import Database, sqlite_url
from readcrawl.web.wallabag.shapes import tag
from tests.libraries import Library, exported, imported
from tests.running import Workspace, wait_until
from tests.serving import Server, save
from tests.site import Reply, article, paragraphs
from tests.web.wallabag_apps import (
    CLIENT,
    PASSWORD,
    QUIET,
    TOKEN_PATH,
    Android,
    book_text,
    connect,
    credentials,
    entry,
    ok,
    page_of,
)

_numbers = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(Workspace(tmp_path_factory.mktemp("wallabag"), forks=True), "-v", *QUIET)
    with closing(Database(sqlite_url(server.workspace.home / "library.sqlite3"))) as database:
        server.library = Library(database)
        yield server
    server.stop()
    assert "Traceback" not in server.log, server.log


def new_user(server):
    return server.library.accounts.add(f"user{next(_numbers)}", PASSWORD)


@pytest.fixture
def user(server):
    return new_user(server)


@pytest.fixture
def app(server, user):
    return connect(server, user.name)


@pytest.fixture
def own(server, user):
    """The same user in readcrawl's own API."""
    return server.client(server.library.accounts.new_token(user, "test")[1])


def add(app, url, **fields):
    return entry(ok(app.post("entries.json", json={"url": url, **fields})))


def patch(app, saved, path="", **fields):
    return entry(ok(app.patch(f"entries/{saved['id']}{path}.json", json=fields)))


def labels(saved):
    return sorted(tag["label"] for tag in saved["tags"])


def refresh(server, app):
    fields = {"grant_type": "refresh_token", "refresh_token": app.grant["refresh_token"]}
    return server.anyone.post(TOKEN_PATH, json=CLIENT | fields)


def is_logged_out(server, app):
    return (app.get("tags").status_code, refresh(server, app).status_code) == (401, 400)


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


def test_tokens_come_by_form_json_or_query_and_stay_out_of_the_log(server, user):
    ask, given = server.anyone.request, credentials(user.name)
    for method, way in (("POST", "data"), ("POST", "json"), ("GET", "params")):
        grant = ok(ask(method, TOKEN_PATH, **{way: given}))
        assert (grant["token_type"], grant["expires_in"], grant["scope"]) == ("bearer", 3600, None)
        query = {"access_token": grant["access_token"]}
        assert ok(ask("GET", "/wallabag/api/user", params=query))["username"] == user.name
    again = CLIENT | {"grant_type": "refresh_token", "refresh_token": grant["refresh_token"]}
    assert ok(ask("GET", TOKEN_PATH, params=again))["access_token"] != grant["access_token"]
    assert server.client(grant["refresh_token"]).get("/wallabag/api/tags").status_code == 401
    assert server.client(grant["access_token"]).get("/api/v1/tokens").status_code == 401
    for wrong, error in (("password", "invalid_grant"), ("client_id", "invalid_client")):
        reply = ask("POST", TOKEN_PATH, data=given | {wrong: "no"})
        assert (reply.status_code, reply.json()["error"]) == (400, error)
    # Somebody who leaves /wallabag out of the address still sends their password.
    assert ask("GET", "/oauth/v2/token", params=given).status_code == 404
    assert TOKEN_PATH in server.log
    assert "horse" not in server.log and "rc_" not in server.log


def test_many_logins_neither_pile_up_nor_log_another_device_out(server, user, app):
    library = server.library
    token = library.accounts.new_token(user, "For apps")[1]
    by_token, rows = connect(server, user.name, password=token), library.count(schema.app_tokens)
    # Checking a password takes a while, so these logins start after that step.
    logins = AppLogins(library.database, library.accounts)
    for _ in range(200):
        logins.log_in(user, "wallabag app: Miniflux")
    for _ in range(60):
        ok(server.anyone.post(TOKEN_PATH, json=credentials(user.name, token)))
    assert library.count(schema.app_tokens) - rows <= 100
    connect(server, user.name, "Mozilla/5.0 (compatible; Miniflux/2.2; +https://miniflux.app)")
    names = [one["name"] for one in server.client(token).get("/api/v1/tokens").json()["items"]]
    assert sorted(names) == ["For apps", "wallabag app: Miniflux", "wallabag app: tests"]
    for device in (app, by_token):
        assert ok(device.get("tags")) == [] and ok(refresh(server, device))


def test_wrong_passwords_lock_the_name(server, user, app):
    for _ in range(10):
        server.anyone.post(TOKEN_PATH, data=credentials(user.name, "a guess"))
    reply = server.anyone.post(TOKEN_PATH, data=credentials(user.name))
    assert reply.status_code == 429 and reply.json()["error_description"]
    login = {"name": user.name, "password": PASSWORD}
    assert server.client().post("/login", data=login).status_code == 429
    assert ok(refresh(server, app))


def test_revoking_or_a_new_password_logs_an_app_out(server, user, app, own):
    other = connect(server, user.name, "KOReader/1")
    token_id, token = server.library.accounts.new_token(user, "For apps")
    by_token = connect(server, user.name, password=token)
    ids = {one["name"]: one["id"] for one in own.get("/api/v1/tokens").json()["items"]}
    for one in (ids["wallabag app: tests"], token_id):
        own.delete(f"/api/v1/tokens/{one}").raise_for_status()
    assert is_logged_out(server, app) and is_logged_out(server, by_token)
    assert ok(other.get("tags")) == []
    server.library.accounts.set_password(user, "another password")
    assert is_logged_out(server, other)


def test_other_origins_reach_only_wallabag_and_never_by_the_cookie(server, user, app):
    browser, origin = server.client(), {"Origin": "https://other.example"}
    browser.post("/login", data={"name": user.name, "password": PASSWORD})
    assert browser.get("/api/v1/saves").status_code == 200
    for method, status in (("OPTIONS", 200), ("GET", 401), ("POST", 401)):
        reply = browser.request(method, "/wallabag/api/entries", headers=origin)
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, "*")
        assert "access-control-allow-credentials" not in reply.headers
        for path in ("/api/v1/saves", "/wallabagger"):
            reply = browser.request(method, path, headers=origin)
            assert reply.is_client_error and "access-control-allow-origin" not in reply.headers
    assert ok(app.get("tags", headers=origin)) == []


def test_another_users_things_are_neither_seen_nor_changed(server, app, site):
    saved = add(app, url := site.add("/a", article()), tags="mine")
    path, tag = f"entries/{saved['id']}", saved["tags"][0]["id"]
    note = ok(app.post(f"annotations/{saved['id']}", json={"quote": "about ferry", "text": "n"}))
    before, other = ok(app.get(path)), connect(server, new_user(server).name)
    for request in (
        *(f"{method} {path}" for method in ("GET", "PATCH", "DELETE")),
        *(f"{method} {path}/tags" for method in ("GET", "POST")),
        *(f"{method} annotations/{saved['id']}" for method in ("GET", "POST")),
        *(f"{method} annotations/{note['id']}" for method in ("PUT", "DELETE")),
        *(f"DELETE {one}" for one in (f"{path}/tags/{tag}", f"tags/{tag}", "tags/label")),
        f"PATCH {path}/reload",
        f"GET {path}/export.epub",
    ):
        fields = {"archive": 1, "tags": "mine", "quote": "ferry", "text": "theirs"}
        assert other.request(*request.split(), json=fields).status_code == 404, request
    assert (page_of(other.get("entries"))[1], ok(other.get("tags"))) == ([], [])
    for query in ({"url": url}, {"hashed_url": saved["hashed_url"]}):
        assert ok(other.get("entries/exists", params=query)) == {"exists": False}
    theirs = add(other, url, tags="mine")
    assert theirs["annotations"] == [] and theirs["tags"][0]["id"] != tag
    ok(other.delete("tags/label", params={"tags": "mine"}))
    assert ok(app.get(path)) == before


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


MARKED = (
    "<p>An 🦦 otter and 👩‍👩‍👧 a <em>family of otters</em> swim.</p>"
    "<ul><li>First the tide</li><li>Then the tide<ol><li>Nested tide</li></ol>and after</li></ul>"
    "<table><tr><th>Boat</th><th>Knots</th></tr><tr><td>Heron</td><td>12 by the tide</td></tr>"
    "<tr><td>Gull</td><td>9</td></tr></table>"
    "<p>The speed <math><msup><mi>v</mi><mn>2</mn></msup></math> grows with the tide today.</p>"
    '<math display="block"><mfrac><mi>p</mi><mi>q</mi></mfrac></math>'
    "<pre>\n\nrow  boat\n  ashore</pre><p>Last comes the tide again, &lt;slowly&gt;.</p>"
)


def _solid(text):
    return "".join(text.split())


def resolved(content, place):
    """The text before a range and in it, without white space, as another parser finds them."""
    root = lxml.html.fragment_fromstring(content, create_parent="div")

    def before(path, offset):
        (element,) = root.xpath(f".{path}")
        inside = element.text_content().encode("utf-16-le")[: 2 * offset].decode("utf-16-le")
        return _solid("".join(element.xpath("preceding::text()")) + inside)

    start, end = (before(place[name], place[f"{name}Offset"]) for name in ("start", "end"))
    return start, end[len(start) :]


def test_highlights_go_both_ways(app, own, site):
    saved = add(app, url := site.origin + "/a", content=paragraphs() + MARKED)
    path = f"/api/v1/saves/{saved['id']}/highlights"

    def places():
        current = entry(ok(app.get(f"entries/{saved['id']}")))
        found = {}
        for one in current["annotations"]:
            for place in one["ranges"]:
                found[one["text"]], words = resolved(current["content"], place)
                assert words == _solid(one["quote"])
        return found

    wanted = [
        ("and", "👩‍👩‍👧 a family"), ("An", "🦦"), ("Then the", "tide"),
        ("Nested tide", "and after"), ("of", "otters swim. First"),
        ("Heron", "12 by the tide Gull"), ("grows with the", "tide"), ("boat", "ashore"),
        ("Last comes the", "tide"), ("again,", "<slowly>"),
    ]  # fmt: skip
    for prefix, quote in wanted:
        made = own.post(path, json={"quote": quote, "prefix": f"{prefix} ", "note": prefix})
        assert made.json()["placed"], quote
    text = own.get(f"/api/v1/saves/{saved['id']}").json()["article"]["textContent"]
    formula = text[text.index("The speed") : text.index(" grows")]
    assert own.post(path, json={"quote": formula, "note": "formula"}).json()["placed"]
    found = places()
    assert "formula" in found
    for prefix, _ in wanted:
        assert found[prefix].endswith(_solid(prefix)), prefix

    # An app marks each of the repeated words, and each must come back where it was.
    root, sent = lxml.html.fragment_fromstring(saved["content"], create_parent="div"), {}
    for element in root.xpath(".//*[contains(text(), 'tide')] | .//p[math[msup]]"):
        step = element.getroottree().getelementpath(element)
        at = element.text_content().index("tide")
        place = {"start": f"/{step}", "startOffset": str(at), "end": f"/{step}"}
        fields = {"quote": "tide", "text": step, "ranges": [place | {"endOffset": at + 4}]}
        made = ok(app.post(f"annotations/{saved['id']}.json", json=fields))
        sent[step] = resolved(saved["content"], place | {"startOffset": at, "endOffset": at})[0]
    assert len(sent) == 6 and sent.items() <= places().items()
    over_formula = {"quote": root.xpath("string(.//p[math])"), "text": "over a formula"}
    ok(app.post(f"annotations/{saved['id']}", json=over_formula))
    assert "over a formula" in places()
    stored = {one["note"]: one for one in own.get(path).json()["items"]}
    assert "speed v^2 grows" in stored["over a formula"]["quote"]
    stray = {"quote": "tide", "ranges": [{"start": "/p[1]", "startOffset": 0}]}
    assert ok(app.post(f"annotations/{saved['id']}", json=stray))["ranges"] == []

    assert ok(app.put(f"annotations/{made['id']}", json={"text": "New"}))["text"] == "New"
    ok(app.delete(f"annotations/{made['id']}"))
    assert [one["note"] for one in own.get("/api/v1/trash/highlights").json()["items"]] == ["New"]

    edited = MARKED.replace("<li>Then the tide", "<li>Later").replace("a <em>family", "a <em>raft")
    add(app, url, content=f"<p>Updated 🌊.</p>{paragraphs()}{edited}")
    found = places()
    assert "Then the" not in found and "and" not in found
    assert found["Last comes the"].endswith("Lastcomesthe")


def test_a_page_that_is_asked_for_again_skips_nothing(app, site):
    saved = [add(app, f"{site.origin}/{number}", content=paragraphs()) for number in range(3)]

    def ids(page):
        query = {"sort": "updated", "order": "asc", "perPage": 1, "page": page}
        return [one["id"] for one in page_of(app.get("entries", params=query))[1]]

    assert ids(1) == [saved[0]["id"]]
    patch(app, saved[0], starred=1)
    assert ids(2) == ids(2) == [saved[1]["id"]]


def test_a_highlight_made_in_an_earlier_version_stays_off_other_words(app, site):
    rest = f"{paragraphs()}<p>His deputy was found not guilty by the same court.</p>"
    saved = add(app, url := site.origin + "/a", content=f"<p>The mayor is guilty.</p>{rest}")
    add(app, url, content=f"<p>The mayor was cleared.</p>{rest}")
    fields = {"quote": "guilty", "ranges": [{"start": "/p[1]", "startOffset": 13}]}
    assert ok(app.post(f"annotations/{saved['id']}", json=fields))["ranges"] == []


def test_a_highlight_that_is_sent_again_is_added_once(app, site):
    path = f"annotations/{add(app, site.origin + '/a', content='<p>Row the boat.</p>')['id']}"
    ids = [ok(app.post(path, json={"quote": "boat", "text": note}))["id"] for note in "aab"]
    assert ids[0] == ids[1] != ids[2]


def test_the_servers_address_may_end_in_a_slash(server, user):
    ok(server.anyone.post("/wallabag//oauth/v2/token", data=credentials(user.name)))
    ok(server.anyone.get("/wallabag//api/version"))


def test_a_revoked_token_does_not_lock_the_name(server, user):
    token_id, token = server.library.accounts.new_token(user, "lost e-reader")
    server.library.accounts.revoke(user, token_id)
    for _ in range(11):
        assert server.anyone.get("/opds", auth=(user.name, token)).status_code == 401
    connect(server, user.name)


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


def test_a_token_sent_to_a_mistyped_address_stays_out_of_the_log(server, app):
    server.anyone.get("/api/entries", params={"access_token": app.grant["access_token"]})
    wait_until(lambda: "GET /api/entries" in server.log)
    assert app.grant["access_token"] not in server.log


def test_tags_that_differ_in_punctuation_have_their_own_slugs():
    slugs = [tag(number, name)["slug"] for number, name in enumerate(["C", "C#", "C++", "a b"])]
    assert slugs == ["t:c", "t:c-1", "t:c-2", "t:a-b"]
