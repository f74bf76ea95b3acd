"""What many tests of wallabag's API do."""

from itertools import count

from tests.web.wallabag_apps import (
    PASSWORD,
    entry,
    ok,
)

_numbers = count()


def new_user(server):
    return server.library.accounts.add(f"user{next(_numbers)}", PASSWORD)


def add(app, url, **fields):
    return entry(ok(app.post("entries.json", json={"url": url, **fields})))


def patch(app, saved, path="", **fields):
    return entry(ok(app.patch(f"entries/{saved['id']}{path}.json", json=fields)))


def labels(saved):
    return sorted(tag["label"] for tag in saved["tags"])
