"""Highlights, which wallabag calls annotations."""

from fastapi import APIRouter, Response

from readcrawl.library.errors import NotFound
from readcrawl.model import UsageError
from readcrawl.web.fields import Json
from readcrawl.web.services import Id, Services, Using
from readcrawl.web.wallabag.protocol import App, Values, reply, route
from readcrawl.web.wallabag.ranges import ServedText
from readcrawl.web.wallabag.shapes import annotation, text_of

router = APIRouter()

_LONGEST = 50_000


@route(router, "GET", "annotations/{save_id}")
def list_annotations(save_id: Id, app: App, using: Using) -> Response:
    text = text_of(save := using.syncing.one(app.id, save_id))
    rows = [annotation(one, text) for one in save.highlights]
    return reply({"total": len(rows), "rows": rows})


@route(router, "POST", "annotations/{save_id}")
def add_annotation(save_id: Id, app: App, given: Values, using: Using) -> Response:
    quote, note = given.text("quote", _LONGEST), given.text("text", _LONGEST) or None
    if not quote.strip():
        raise UsageError("an annotation needs its quote")
    text = text_of(save := using.syncing.one(app.id, save_id))
    ranges, marked, revision_id = given.values.get("ranges"), text, save.row.revision_id
    if ranges and not text.holds(quote, ranges):
        # The app may still show an earlier version, and the same words may stand elsewhere now.
        for version in reversed(using.versions.of(app.id, save_id)):
            article = using.versions.get(app.id, save_id, version["revision"])["article"]
            earlier = ServedText(article["content"], article["textContent"])
            if earlier.holds(quote, ranges):
                marked, revision_id = earlier, version["revision"]
                break
    anchor, offset = marked.anchor_for(quote, ranges)
    added = using.highlights.add(app.id, save_id, anchor, note, offset, revision_id, once=True)
    return reply(annotation(added, text))


@route(router, "PUT PATCH", "annotations/{highlight_id}")
def change_annotation(highlight_id: Id, app: App, given: Values, using: Using) -> Response:
    if given.values.get("text") is not None:
        save_id, note = using.syncing.save_of_highlight(highlight_id), given.text("text", _LONGEST)
        using.highlights.change(app.id, save_id, highlight_id, {"note": note or None})
    return reply(_shown(using, app.id, highlight_id))


@route(router, "DELETE", "annotations/{highlight_id}")
def delete_annotation(highlight_id: Id, app: App, using: Using) -> Response:
    shown = _shown(using, app.id, highlight_id)
    using.highlights.delete(app.id, using.syncing.save_of_highlight(highlight_id), highlight_id)
    return reply(shown)


def _shown(using: Services, user_id: int, highlight_id: int) -> Json:
    save = using.syncing.one(user_id, using.syncing.save_of_highlight(highlight_id))
    for one in save.highlights:
        if one["id"] == highlight_id:
            return annotation(one, text_of(save))
    raise NotFound("no such annotation")
