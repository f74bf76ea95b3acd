"""The library's routes and background work, on the real server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg
import pytest

from tests.feeds import rss
from tests.running import wait_until
from tests.serving import Server, save, settled
from tests.site import SENTENCES, Reply, add_sign_in, article, paragraphs, redirect


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, workspace):
    if request.param == "postgresql":
        url = request.getfixturevalue("new_postgres_database")()
        workspace.env["READCRAWL_DATABASE_URL"] = url


def test_a_page_is_fetched_once_for_everyone(either_database, serve, site):
    server = serve()
    ida, bo = server.user("ida"), server.user("bo")
    url = site.add("/a", Reply(article(), delay=0.3))
    first = save(ida, site.add("/short", redirect(f"{url}?mc_eid=ida")), tags=["boats"])
    assert (first["status"], first["tags"]) == ("pending", ["boats"])
    assert settled(ida, first)["article"]["title"] == "The cable ferry"
    site.log.clear()
    second = save(bo, f"{url}?utm_source=mail")
    assert (second["status"], second["title"]) == ("ready", "The cable ferry")
    assert "ida" not in bo.get(f"/api/v1/saves/{second['id']}").text
    short = settled(bo, save(bo, f"{site.origin}/short"))
    assert short["sameAs"] == [{"id": second["id"], "url": second["url"]}]
    assert not site.log


def test_refreshing_reanchors_highlights_and_keeps_a_good_revision(serve, site):
    server = serve()
    ida, bo = server.user("ida"), server.user("bo")
    url = site.add(
        "/a", article(extra="<p>The night boat leaves at nine, or when the dog is aboard.</p>")
    )
    mine, theirs = settled(ida, save(ida, url)), save(bo, url)
    path = f"/api/v1/saves/{mine['id']}"
    for quote in ("This is about ferry.", "when the dog is aboard"):
        assert ida.post(f"{path}/highlights", json={"quote": quote, "note": "n"}).json()["placed"]

    site.add("/a", article().replace("</h1>", f"</h1><p>Updated today. {SENTENCES[1]}</p>"))
    assert ida.post(f"{path}/refresh").status_code == 202
    text = settled(bo, theirs, lambda s: s["revision"] != mine["revision"])["article"][
        "textContent"
    ]
    kept, lost = ida.get(f"{path}/highlights").json()["items"]
    assert text[kept["start"] : kept["end"]] == "This is about ferry."
    assert (lost["placed"], lost["quote"], lost["note"]) == (False, "when the dog is aboard", "n")
    assert (
        ida.patch(f"{path}/highlights/{lost['id']}", json={"note": "gone"}).json()["note"] == "gone"
    )
    assert ida.delete(f"{path}/highlights/{lost['id']}").status_code == 204
    assert len(ida.get(f"{path}/highlights").json()["items"]) == 1


def test_a_failed_save_keeps_its_link_and_can_be_retried(serve, site):
    ida = serve("-s", "READCRAWL_RENDER=never", "-s", "RETRY_TIMES=0").user("ida")
    replies = iter([Reply(status=503), article()])
    flaky = save(ida, site.add("/flaky", lambda asked: next(replies)))
    failed = settled(ida, save(ida, site.add("/a", "<p>Soon.")))
    assert (failed["status"], failed["reason"], failed["url"]) == (
        "failed",
        "too_short",
        f"{site.origin}/a",
    )
    site.add("/a", article())
    assert (
        settled(ida, ida.post(f"/api/v1/saves/{failed['id']}/refresh").json())["status"] == "ready"
    )
    assert settled(ida, flaky)["status"] == "ready"
    first, second = site.asked("/flaky")
    assert second.started - first.started >= 5


def test_all_pages_refresh_after_every_n_saves(serve, site):
    ida = serve("--refresh-every", "3").user("ida")
    old = settled(ida, save(ida, site.add("/old", article())))
    site.add("/old", article(extra=paragraphs("news")))
    settled(ida, save(ida, site.add("/b", article())))
    assert len(site.asked("/old")) == 1
    save(ida, site.add("/c", article()))
    settled(ida, old, lambda save: "about news" in save["article"]["textContent"])


def test_no_route_gives_away_anothers_data(serve, site):
    server = serve()
    ida, bo = server.user("ida"), server.user("bo")
    url = site.add("/a", article("public"))
    private = save(
        ida, url, html=article("payroll", title="Payroll") + "<script>x()</script>", tags=["secret"]
    )
    path = f"/api/v1/saves/{private['id']}"
    highlight = ida.post(f"{path}/highlights", json={"quote": "payroll", "note": "raise"}).json()
    assert private["status"] == "ready" and not site.log

    own = settled(bo, save(bo, url))
    assert "about public" in own["article"]["textContent"]
    assert "about payroll" in ida.get(path).json()["article"]["textContent"]
    for word in ("payroll", "secret", "raise"):
        assert len(ida.get("/api/v1/saves", params={"q": word}).json()["items"]) == 1
        assert bo.get("/api/v1/saves", params={"q": word}).json()["items"] == []
    assert bo.get("/api/v1/tags").json()["items"] == []

    feed = ida.post("/api/v1/feeds", json={"url": f"{site.origin}/feed"}).json()
    ids = {
        "feed_id": feed["id"],
        "save_id": private["id"],
        "highlight_id": highlight["id"],
        "token_id": 1,
        "revision": private["revision"],
    }
    routes = server.anyone.get("/openapi.json").json()["paths"]
    attempts = [(m, route.format(**ids)) for route in routes if "{" in route for m in routes[route]]
    attempts += [
        (m, f"/api/v1/saves/{own['id']}/highlights/{highlight['id']}") for m in ("patch", "delete")
    ]
    attempts.append(("get", f"/api/v1/saves/{own['id']}/versions/{private['revision']}"))
    assert len(attempts) >= 18
    chosen = bo.patch(f"/api/v1/saves/{own['id']}", json={"revision": private["revision"]})
    assert chosen.status_code == 404
    for method, target in attempts:
        body = {"quote": "a", "note": "b"} if "highlights" in target else {}
        assert bo.request(method, target, json=body).status_code == 404, target
        assert server.anyone.request(method, target, json=body).status_code == 401, target
    assert ida.get(f"{path}/highlights").json()["items"] == [highlight]


def test_bad_input_is_named(either_database, serve):
    ida = serve().user("ida")
    for body, cause in (
        ('{"url": "javascript:alert(1)"}', "only http"),
        ('{"url": "http://ida:pw@127.0.0.1/"}', "password"),
        ('{"url": "http://127.0.0.1/", "tag": "a"}', "body.tag"),
        ('{"url": "http://127.0.0.1/", "tags": ["a\\u0000"]}', "NUL"),
        ('{"url": "http://127.0.0.1/", "tags": ["\\ud800"]}', "body.tags"),
        ('{"url": ', "JSON"),
    ):
        reply = ida.post(
            "/api/v1/saves", content=body, headers={"Content-Type": "application/json"}
        )
        assert (reply.status_code, cause in reply.json()["error"]) == (422, True), reply.text
    assert ida.get("/api/v1/saves", params={"cursor": "x"}).status_code == 422
    assert ida.get(f"/api/v1/saves/{10**30}").status_code == 404
    assert ida.get("/api/v1/saves").json() == {"items": [], "next": None, "total": 0}


def test_a_bad_operation_or_position_stops_nothing(either_database, serve, site):
    ida = serve().user("ida")
    saved = save(ida, site.origin, html=article())["id"]
    far = {"quote": "not there", "offset": 2**31 - 1}
    operations = [
        {"key": "first key", "kind": "tag", "\ud800": 1},
        {"key": "second key", "kind": "change", "changes": {"progress": 2}},
        {"key": "third key", "kind": "highlight", "save": saved, "new": far},
    ]
    reply = ida.post(
        "/api/v1/operations",
        content=json.dumps(operations),
        headers={"Content-Type": "application/json"},
    )
    first, second, third = reply.json()["results"]
    assert "valid string" in first["error"]
    assert second["error"].startswith("changes.progress: ")
    assert third == {"id": 1}


def test_a_change_that_is_accepted_happens(serve, site):
    ida = serve().user("ida")
    saved = settled(ida, save(ida, site.origin, html=article()))
    path = f"/api/v1/saves/{saved['id']}"
    ida.patch(path, json={"note": "zebra", "favorite": True})
    assert ida.patch(path, json={"archived": True}).json()["note"] == "zebra"
    cleared = ida.patch(path, json={"note": None, "favorite": None}).json()
    assert (cleared["note"], cleared["favorite"]) == (None, True)
    assert ida.get("/api/v1/saves?q=zebra").json()["items"] == []

    twice = ida.post(f"{path}/highlights", json={"quote": "The ferry crosses", "note": "n"}).json()
    start = saved["article"]["textContent"].rindex("The ferry crosses")
    placed = ida.patch(f"{path}/highlights/{twice['id']}", json={"start": start}).json()
    assert (twice["placed"], placed["start"], placed["note"]) == (False, start, "n")

    ida.post("/api/v1/feeds", json={"url": site.add("/feed", rss(site.add("/a", article())))})
    wait_until(lambda: len(ida.get("/api/v1/saves?q=ferry").json()["items"]) == 2)
    (own,) = ida.get("/api/v1/saves?q=ferry&feed=false").json()["items"]
    assert own["id"] == saved["id"]


def test_while_the_database_is_away_the_answer_is_503(workspace, new_postgres_database):
    url = workspace.env["READCRAWL_DATABASE_URL"] = new_postgres_database()
    origin, _, name = url.rpartition("/")
    server = Server(workspace)
    try:
        ida = server.user("ida")
        with psycopg.connect(f"{origin}/postgres", autocommit=True) as admin:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            admin.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s",
                [name],
            )
            refused = ida.get("/api/v1/saves")
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert refused.json() == {"error": "the library's database is not available"}
        assert ida.get("/api/v1/saves").is_success
    finally:
        server.stop()


def test_login_tokens_and_the_limit_on_guesses(workspace, serve):
    added = workspace.readcrawl("user", "add", "Ida", "--password-stdin", input="correct horse\n")
    server = serve()
    ida = server.client(added.stdout.removesuffix("\n"))

    def log_in(password):
        return server.anyone.post("/api/v1/tokens", json={"user": "ida", "password": password})

    issued = log_in("correct horse").json()
    stored = b"".join(path.read_bytes() for path in workspace.home.glob("library*"))
    assert b"$argon2id$" in stored
    assert issued["token"].encode() not in stored and b"correct horse" not in stored
    assert server.client(issued["token"]).get("/api/v1/saves").is_success
    assert ida.delete(f"/api/v1/tokens/{issued['id']}").status_code == 204
    assert server.client(issued["token"]).get("/api/v1/saves").status_code == 401
    assert [log_in("wrong").status_code for _ in range(11)] == [401] * 10 + [429]
    assert int(log_in("correct horse").headers["Retry-After"]) > 0
    assert "already" in workspace.readcrawl("user", "add", "ida", input="").stderr


def test_after_a_kill_every_acknowledged_save_is_there_and_completes(either_database, serve, site):
    server = serve()
    token = server.token("ida")
    ida, acknowledged, killed = server.client(token), [], threading.Event()

    def keep_saving(caller):
        with suppress(httpx.TransportError):
            for number in range(200):
                url = site.add(f"/{caller}/{number}", lambda asked: killed.wait(30) and article())
                acknowledged.append(save(ida, url))

    with ThreadPoolExecutor(4) as callers:
        callers.map(keep_saving, range(4))
        wait_until(lambda: len(acknowledged) > 15)
        server.process.kill()
        killed.set()
    ida = serve().client(token)
    assert [settled(ida, one)["status"] for one in acknowledged] == ["ready"] * len(acknowledged)


def test_a_backup_taken_while_serving_restores(workspace, serve, site):
    server = serve()
    token = server.token("ida")
    before = settled(server.client(token), save(server.client(token), site.add("/a", article())))
    assert workspace.readcrawl("backup", "copy").returncode == 0
    assert "exists already" in workspace.readcrawl("backup", "copy").stderr
    assert "has users" in workspace.readcrawl("restore", "copy").stderr
    workspace.env["READCRAWL_HOME"] = str(workspace.folder / "elsewhere")
    assert workspace.readcrawl("restore", "copy").returncode == 0
    assert settled(serve().client(token), before) == before


@pytest.mark.parametrize("by_script", [False, True])
def test_what_a_sign_in_link_opened_reaches_no_other_user(serve, site, by_script):
    server = serve("-s", "READCRAWL_RENDER=auto")
    link, mine = add_sign_in(site, by_script)
    ida, bo = server.user("ida"), server.user("bo")
    assert "Ida's letters" in settled(ida, save(ida, link))["article"]["textContent"]
    assert "public notice" in settled(bo, save(bo, mine))["article"]["textContent"]
    cached = bo.get("/api/v1/article", params={"url": mine, "refresh": "never"})
    assert "public notice" in cached.json()["textContent"]


def test_a_cookie_that_changes_nothing_leaves_the_page_shared(serve, site):
    server, page = serve(), site.add("/page", article())
    ida, bo = server.user("ida"), server.user("bo")
    settled(ida, save(ida, site.add("/go", redirect("/page", **{"Set-Cookie": "seen=1"}))))
    assert save(bo, page)["status"] == "ready"
