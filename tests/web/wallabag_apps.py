"""Stand-ins for wallabag's apps. They ask what the real ones ask, and are as strict about types."""

import io
import re
import zipfile
from datetime import datetime
from itertools import count

PASSWORD = "correct horse"
TOKEN_PATH = "/wallabag/oauth/v2/token"
CLIENT = {"client_id": "readcrawl", "client_secret": "readcrawl"}
QUIET = ("--refresh-every", "0", "-s", "READCRAWL_RENDER=never", "-s", "RETRY_TIMES=0")

_NULL = type(None)
_ENTRY = {
    (int,): "id user_id reading_time is_archived is_starred",
    (bool,): "is_public",
    (str,): "url title user_name user_email created_at updated_at",
    (str, _NULL): "content given_url origin_url hashed_url hashed_given_url domain_name uid"
    " preview_picture language mimetype http_status published_at archived_at starred_at",
    (list,): "tags annotations",
    (list, _NULL): "published_by",
    (dict, _NULL): "headers",
}
_TAG = {(int,): "id", (str,): "label slug"}
_ANNOTATION = {
    (int,): "id",
    (str,): "text quote annotator_schema_version created_at updated_at",
    (list,): "ranges",
}
_RANGE = {(str,): "start end", (int,): "startOffset endOffset"}


def credentials(name, password=PASSWORD):
    return {**CLIENT, "grant_type": "password", "username": name, "password": password}


def connect(server, name, agent="tests", password=PASSWORD):
    """A client that has logged in, and whose addresses start at the API."""
    client = server.client()
    client.headers["User-Agent"] = agent or ""
    if not agent:
        del client.headers["User-Agent"]
    client.grant = ok(client.post(TOKEN_PATH, data=credentials(name, password)))
    client.headers["Authorization"] = f"Bearer {client.grant['access_token']}"
    client.base_url = f"{server.origin}/wallabag/api"
    return client


def refresh(server, app):
    fields = {"grant_type": "refresh_token", "refresh_token": app.grant["refresh_token"]}
    return server.anyone.post(TOKEN_PATH, json=CLIENT | fields)


def ok(reply):
    assert (reply.status_code, reply.headers["content-type"]) == (200, "application/json"), (
        reply.text
    )
    return reply.json()


def seconds(date):
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+0000", date)
    return int(datetime.fromisoformat(date).timestamp())


def _typed(value, shape):
    for types, names in shape.items():
        for name in names.split():
            assert type(value[name]) in types, (name, value[name])
            if name.endswith("_at") and value[name] is not None:
                seconds(value[name])
    return value


def entry(value):
    _typed(value, _ENTRY)
    assert value["title"] and {value["is_archived"], value["is_starred"]} <= {0, 1}
    for tag in value["tags"]:
        _typed(tag, _TAG)
    for annotation in value["annotations"]:
        for place in _typed(annotation, _ANNOTATION)["ranges"]:
            _typed(place, _RANGE)
    return value


def page_of(reply):
    page = _typed(ok(reply), {(int,): "page limit pages total"})
    assert page["pages"] >= 1
    return page, [entry(one) for one in page["_embedded"]["items"]]


def book_text(data):
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        assert book.read("mimetype") == b"application/epub+zip"
        return "".join(book.read(name).decode() for name in book.namelist() if "html" in name)


class App:
    agent = None

    def __init__(self, server, name, password=PASSWORD):
        self.client, self.entries, self.since = connect(server, name, self.agent, password), {}, 0
        self.between_pages = lambda: None

    def pages(self, path="entries.json", **query):
        for number in count(1):
            page, items = page_of(self.client.get(path, params={**query, "page": number}))
            yield from items
            if number >= page["pages"]:
                return
            self.between_pages()

    def pages_until_refused(self, path, **query):
        for number in count(1):
            reply = self.client.get(path, params={**query, "page": number})
            if reply.status_code == 404:
                return
            items = page_of(reply)[1]
            assert items or number == 1
            yield from items


class Android(App):
    agent = "okhttp/4.12.0"

    def sync(self):
        """Returns the ids that it was sent."""
        later = {"sort": "updated", "since": self.since} if self.entries else {"sort": "created"}
        sent = list(self.pages(perPage=30, order="asc", **later))
        self.entries |= {one["id"]: one for one in sent}
        self.since = max([self.since, *(seconds(one["updated_at"]) for one in sent)])
        total = page_of(self.client.get("entries.json", params={"perPage": 1}))[0]["total"]
        if total < len(self.entries):
            self._sweep()
        return {one["id"] for one in sent}

    def _sweep(self):
        held = list(self.entries.values())
        for at in range(0, len(held), 50):
            ids = {one["hashed_url"]: one["id"] for one in held[at : at + 50]}
            query = {"hashed_urls[]": list(ids)}
            for key, exists in ok(self.client.get("entries/exists.json", params=query)).items():
                if not exists and self.client.get(f"entries/{ids[key]}/tags").status_code == 404:
                    del self.entries[ids[key]]


class Ios(App):
    agent = "wallabag/7 CFNetwork/1 Darwin/24"

    def sync(self):
        """It keeps only the entries that it has just seen, and only the tags that are listed."""
        known = {_typed(tag, _TAG)["id"] for tag in ok(self.client.get("tags"))}
        self.entries = {one["id"]: one for one in self.pages_until_refused("entries", perPage=50)}
        assert {tag["id"] for one in self.entries.values() for tag in one["tags"]} == known


class KOReader(App):
    agent = "KOReader/2025.04 (https://koreader.rocks/) LuaSocket/3.1.0"

    def sync(self, most):
        """Returns the books that it downloaded: those of the newest that are new or changed."""
        listed = list(self.pages_until_refused("entries.json", archive=0, perPage=100))
        books = {}
        for one in listed[:most]:
            old = self.entries.get(one["id"])
            if not old or seconds(one["updated_at"]) > seconds(old["updated_at"]):
                reply = self.client.get(f"entries/{one['id']}/export.epub")
                books[one["id"]] = book_text(reply.raise_for_status().content)
        self.entries = {one["id"]: one for one in listed}
        return books


class Plato(App):
    def sync(self):
        """Returns the ids that it would download. It never downloads one a second time."""
        query = {"sort": "updated", "order": "asc", "archive": 0, "detail": "metadata"}
        new = set()
        for one in self.pages("entries", since=self.since, perPage=100, **query):
            self.since = seconds(one["updated_at"])
            new |= {one["id"]} - self.entries.keys()
            self.entries.setdefault(one["id"], one)
        return new
