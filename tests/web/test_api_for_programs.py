"""The API's options, its batch route, and its description of itself."""

import json
import re
import subprocess
import threading

from jsonschema import Draft202012Validator

from tests.feeds import rss
from tests.running import ROOT
from tests.serving import settled
from tests.site import Reply, article, redirect

ARTICLE, BATCH = "/api/v1/article", "/api/v1/articles"
LINKED = '<p>See <a href="/t">the timetable</a> first.</p><p><img src="/a.png" alt="A ferry"></p>'


def test_options_are_followed_or_refused(serve, site):
    server = serve()
    anyone, ida = server.anyone, server.user("ida")
    url = site.add("/a", article(extra=LINKED))

    def get(**options):
        return anyone.get(ARTICLE, params={"url": url, "render": "never", **options})

    assert get().json()["confidence"] > 0
    assert get(extractor="readability").json()["confidence"] is None
    assert get(min_length=5000).json()["reason"] == "too_short"
    assert get(url=site.add("/short", "<p>Only a few words.</p>"), min_length=0).status_code == 200
    assert "](" not in get(format="markdown", links=False, images=False).text
    assert "first.\n\n![A ferry]" in get(links=False).json()["markdown"]
    options = {"extractor": "readability", "links": False, "url": url}
    posted = anyone.post(ARTICLE, params=options, content=article(extra=LINKED)).json()
    assert (posted["confidence"], "See the timetable" in posted["markdown"]) == (None, True)
    for bad in ({"extractor": "best"}, {"min_length": -1}, {"format": "html", "links": False}):
        assert get(**bad).status_code == 422

    for reply in (
        get(minLength=5),
        anyone.post(ARTICLE, params={"min_length": 5}, content=article()),
        ida.get("/api/v1/saves", params={"archive": True}),
        ida.delete("/api/v1/trash", params={"id": 1}),
        ida.get("/api/v1/saves/1", params={"save_id": 1}),
    ):
        assert (reply.status_code, "unknown option" in reply.json()["error"]) == (422, True)
    assert anyone.get("/api", params={"url": url, "nocache": 1}).status_code == 200


def test_a_batch_streams_a_line_for_each_address(serve, site, new_site):
    anyone, release = serve("--concurrency", "2").anyone, threading.Event()
    site.add("/robots.txt", Reply("User-agent: *\nDisallow: /no"))
    private = new_site("127.0.0.2")
    good = site.add("/a", article(extra=LINKED))
    expected = [
        (site.add("/slow", lambda _: release.wait(50) and article()), "ok"),
        *((f"{good}?n={number % 9}", "ok") for number in range(10)),
        (site.add("/no", article()), "robots"),
        (f"{site.origin}/gone", "http_error"),
        (site.add("/away", redirect(private.add("/b", article()))), "blocked"),
        ("not an\u2028address", "invalid_url"),
    ]
    body, rows = {"urls": [url for url, _ in expected]}, []
    with anyone.stream("POST", BATCH, params={"links": False}, json=body) as reply:
        assert reply.headers["Content-Type"] == "application/x-ndjson"
        for line in reply.iter_lines():
            rows.append(json.loads(line))
            if len(rows) == len(expected) - 1:
                release.set()
    assert rows[-1]["index"] == 0
    rows.sort(key=lambda row: row["index"])
    assert [(row["input"], row["outcome"]) for row in rows] == expected
    assert "See the timetable first." in rows[1]["article"]["markdown"]
    assert not private.log

    for urls in ([], [good] * 101):
        assert anyone.post(BATCH, json={"urls": urls}).status_code == 422
    forwarded = {"X-Forwarded-For": "127.0.0.3"}
    assert anyone.post(BATCH, json={"urls": [good]}, headers=forwarded).status_code == 401


def test_the_manuals_batch_gives_the_manuals_line(serve, site, workspace):
    server = serve()
    site.add("/story", article())
    section = (ROOT / "docs/api.md").read_text().partition("### Batches")[2]
    section = section.replace("http://127.0.0.1:3009", server.origin)
    section = section.replace("https://example.org", site.origin)
    command, line = re.findall(r"```\w+\n(.*?)\n```", section, re.S)[:2]
    done = subprocess.run(["sh", "-c", command], env=workspace.env, capture_output=True, text=True)
    assert line in done.stdout.splitlines()
    assert '"outcome": "ok"' in done.stdout


class Description:
    """Checks each reply against the OpenAPI document, which must name all of its fields."""

    def __init__(self, document):
        self.components = document["components"]
        for schema in self.components["schemas"].values():
            schema["additionalProperties"] = False
        self.routes = {
            (method.upper(), path): operation["responses"]
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        }
        self.unseen = {
            route
            for route, replies in self.routes.items()
            if "204" not in replies and route[1].startswith("/api")
        }

    def check(self, reply):
        reply.read()
        route = next(
            (method, path)
            for method, path in self.routes
            if method == reply.request.method
            and re.fullmatch(re.sub(r"\{\w+\}", r"\\d+", path), reply.url.path)
        )
        replies = self.routes[route]
        described = replies[str(reply.status_code)] if reply.is_success else None
        described = described or replies.get(str(reply.status_code), replies["default"])
        if reply.content:
            schema = described["content"][reply.headers["Content-Type"]]["schema"]
            assert reply.json() is None or schema.keys() & {"$ref", "anyOf"}, route
            Draft202012Validator({**schema, "components": self.components}).validate(reply.json())
        if reply.is_success:
            self.unseen.discard(route)


def test_every_reply_is_as_the_openapi_document_says(serve, site):
    server = serve("-s", f"READCRAWL_WAYBACK_URL={site.origin}")
    description = Description(server.anyone.get("/openapi.json").json())
    ida = server.user("ida", "a long password")
    ida.event_hooks["response"] = [description.check]
    url = site.add("/a", article())

    def call(method, path, body=None, **options):
        reply = ida.request(method, f"/api/v1{path}", json=body, params=options)
        return reply.json() if reply.content else None

    for address in (url, f"{site.origin}/gone"):
        ida.get("/api", params={"url": address})
        call("GET", "/article", url=address, markdown=True)
        call("POST", "/articles", {"urls": [address]})
    call("POST", "/article", {"html": article()})
    call("GET", "/article", nonsense=1)
    call("POST", "/tokens", {"user": "ida", "password": "a long password"})
    saved = settled(ida, call("POST", "/saves", {"url": url, "tags": ["boats"]}))
    call("POST", "/saves", {"url": url})
    save = f"/saves/{saved['id']}"
    call("PATCH", save, {"note": "Good"})
    call("POST", f"{save}/refresh")
    call("GET", f"{save}/versions/{saved['revision']}")
    made = call("POST", f"{save}/highlights", {"quote": "This is about ferry"})
    highlight = f"{save}/highlights/{made['id']}"
    call("PATCH", highlight, {"note": "Yes"})
    feed = f"/feeds/{call('POST', '/feeds', {'url': site.origin + '/feed'})['id']}"
    for action in ("refresh", "restore"):
        call("POST", f"{feed}/{action}")
    call("GET", feed)
    call("POST", "/feeds/find", {"url": site.add("/found", rss(url))})
    dead = settled(ida, call("POST", "/saves", {"url": f"{site.origin}/gone"}))
    call("POST", f"/saves/{dead['id']}/wayback")
    for method in ("POST", "GET"):
        call(method, "/wayback")
    call("POST", "/operations", [{"key": "12345678", "kind": "save", "url": url}, {}])
    call("GET", "/saves", q="ferry")
    call("GET", "/saves/999")
    for path in ("/tokens", "/tags", "/sites", "/selection", "/offline", "/feeds"):
        assert call("GET", path)["items"], path
    for path in ("versions", "highlights"):
        assert call("GET", f"{save}/{path}")["items"]
    for path, kind in ((highlight, "highlights"), (save, "saves")):
        call("DELETE", path)
        assert call("GET", f"/trash/{kind}")["items"]
        call("POST", f"{path}/restore")
    assert not description.unseen
