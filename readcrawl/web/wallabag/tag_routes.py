"""Tags, of one entry and of all."""

from fastapi import APIRouter, Response

from readcrawl.library.errors import NotFound
from readcrawl.store.tags import key as tag_key
from readcrawl.web.fields import Json
from readcrawl.web.services import Id, Services, Using
from readcrawl.web.wallabag import shapes
from readcrawl.web.wallabag.protocol import App, Values, reply, route, tags_in
from readcrawl.web.wallabag.shapes import Shaping

router = APIRouter()


@route(router, "GET", "tags")
def list_tags(app: App, using: Using) -> Response:
    tags = using.syncing.tags(app.id)
    return reply([shapes.tag(number, name) | {"nbEntries": count} for number, name, count in tags])


@route(router, "DELETE", "tags/label")
def delete_tags_by_name(app: App, given: Values, using: Using) -> Response:
    named = set(map(tag_key, tags_in(given, using, app.id)))
    ids = {number for number, name, _ in using.syncing.tags(app.id) if tag_key(name) in named}
    return reply(_deleted(using, app.id, ids))


@route(router, "DELETE", "tags/{tag_id}")
def delete_tag(tag_id: Id, app: App, using: Using) -> Response:
    return reply(_deleted(using, app.id, {tag_id})[0])


def _deleted(using: Services, user_id: int, tag_ids: set[int]) -> list[Json]:
    with using.database.writing():
        tags = using.syncing.tags(user_id)
        found = [(number, name) for number, name, _ in tags if number in tag_ids]
        for _, name in found:
            using.saves.many.delete_tag(user_id, name)
    if not found:
        raise NotFound("no such tag")
    return [shapes.tag(*one) for one in found]


@route(router, "GET", "entries/{save_id}/tags")
def entry_tags(save_id: Id, app: App, using: Using) -> Response:
    save = using.syncing.one(app.id, save_id)
    if save.row.subscription_id and not using.syncing.id_at(app.id, save.row.url):
        # A feed's entry has left the list, and the Android app drops its copy only on this 404.
        raise NotFound("no such save")
    return reply([shapes.tag(*one) for one in save.tags.items()])


@route(router, "POST", "entries/{save_id}/tags")
def add_tags(save_id: Id, app: App, given: Values, using: Using, shaping: Shaping) -> Response:
    using.saves.add_tags(app.id, save_id, tags_in(given, using, app.id))
    return shaping.reply(save_id)


@route(router, "DELETE", "entries/{save_id}/tags/{tag_id}")
def remove_tag(save_id: Id, tag_id: Id, app: App, using: Using, shaping: Shaping) -> Response:
    if name := using.syncing.one(app.id, save_id).tags.get(tag_id):
        using.saves.remove_tags(app.id, save_id, [name])
    return shaping.reply(save_id)
