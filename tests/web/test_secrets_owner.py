"""On a server, what a site's secrets open is for the one user who was named."""

import re
import shlex

from tests.running import ROOT
from tests.serving import save, settled
from tests.site import Reply, article, redirect

PLUG = '<p class="plug">Buy our book, which says much more about the ferry and its cable.</p>'


def test_only_the_named_user_reads_what_the_secrets_open(workspace, serve, site, new_site):
    edition = ["first"]

    def walled(asked):
        marker = f"the paid {edition[0]} edition" if asked.headers["Cookie"] else "the free notice"
        return article(marker, extra=PLUG + '<img src="/picture.png" width=600>')

    page = site.add("/story", walled)
    locked = site.add(
        "/locked", lambda asked: walled(asked) if asked.headers["Cookie"] else Reply(status=401)
    )
    shortener = new_site("127.0.0.2")
    link = shortener.add("/link", redirect(page))
    (workspace.folder / "sites.toml").write_text(
        f'["{site.host}"]\ndrop = ".plug"\ncookies = "sid=s3cret"'
    )
    token = workspace.readcrawl("user", "add", "ida", input="").stdout.split()[-1]
    example = re.search("^readcrawl serve (.*)", (ROOT / "docs/site-rules.md").read_text(), re.M)
    server = serve(
        *shlex.split(example[1]), "-v", "-s", "READCRAWL_RENDER=never", allow="127.0.0.0/24"
    )
    ida, bo = server.client(token), server.user("bo")

    def answers(client):
        replies = [client.get("/api", params={"url": url}) for url in (page, link)]
        replies.append(client.get("/api/v1/article", params={"url": page, "refresh": "never"}))
        assert all(one.is_success and "Buy" not in one.text for one in replies)
        return {"paid" in one.text for one in replies}

    assert [answers(one) for one in (ida, bo, server.anyone, ida)] == [
        {True},
        {False},
        {False},
        {True},
    ]
    posted = bo.post("/api/v1/article", json={"html": article(extra=PLUG), "url": page})
    assert "ferry" in posted.text and "Buy" not in posted.text

    def text(client, saved):
        found = settled(
            client,
            saved,
            lambda one: "pending" not in (one["status"], (one["refresh"] or {}).get("state")),
        )
        return (found["article"] or {}).get("textContent", found["status"])

    hers = save(ida, page)
    assert "paid first" in text(ida, hers) and "paid first" in text(ida, save(ida, locked))
    to_locked = shortener.add("/to-locked", redirect(f"{locked}?linked"))
    assert "paid first" in text(ida, save(ida, to_locked))
    assert text(bo, save(bo, to_locked)) == "failed"
    his = save(bo, page)
    assert "free notice" in text(bo, his) and text(bo, save(bo, locked)) == "failed"
    edition[0] = "second"
    for client, saved, expected in ((bo, his, "free notice"), (ida, hers, "paid second")):
        assert client.post(f"/api/v1/saves/{saved['id']}/refresh").is_success
        assert expected in text(client, saved)
    assert "free notice" in text(bo, his)
    assert {one.headers["Cookie"] for one in site.asked("/picture.png")} == {None}
    assert "s3cret" not in server.log

    server.stop()
    site.log.clear()
    workspace.env["READCRAWL_ALLOW_HOSTS"] = site.host
    workspace.readcrawl("refresh")
    workspace.readcrawl("crawl", "--due", "--sites", "sites.toml", "-s", "DOWNLOAD_DELAY=0")
    assert site.asked("/story") and not any(one.headers["Cookie"] for one in site.log)
