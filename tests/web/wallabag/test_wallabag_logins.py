"""Who gets into wallabag's API, and what stays out of the log."""

from readcrawl.library.app_logins import AppLogins
from readcrawl.store import schema
from tests.running import wait_until
from tests.site import article
from tests.web.wallabag.steps import add, new_user
from tests.web.wallabag_apps import (
    CLIENT,
    PASSWORD,
    TOKEN_PATH,
    connect,
    credentials,
    ok,
    page_of,
    refresh,
)


def is_logged_out(server, app):
    return (app.get("tags").status_code, refresh(server, app).status_code) == (401, 400)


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


def test_the_servers_address_may_end_in_a_slash(server, user):
    ok(server.anyone.post("/wallabag//oauth/v2/token", data=credentials(user.name)))
    ok(server.anyone.get("/wallabag//api/version"))


def test_a_revoked_token_does_not_lock_the_name(server, user):
    token_id, token = server.library.accounts.new_token(user, "lost e-reader")
    server.library.accounts.revoke(user, token_id)
    for _ in range(11):
        assert server.anyone.get("/opds", auth=(user.name, token)).status_code == 401
    connect(server, user.name)


def test_a_token_sent_to_a_mistyped_address_stays_out_of_the_log(server, app):
    server.anyone.get("/api/entries", params={"access_token": app.grant["access_token"]})
    wait_until(lambda: "GET /api/entries" in server.log)
    assert app.grant["access_token"] not in server.log
