"""A user's saves and their highlights. Routes without `async` run in threads, off the loop."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.fields import saveable
from readcrawl.model import Failure, UsageError
from readcrawl.store.saves import Filter, Order
from readcrawl.urls import normalize
from readcrawl.web.fields import Address, Body, Json, Limit, Line, Name, Passage, Position
from readcrawl.web.services import Caller, Id, Using

router = APIRouter(prefix="/api/v1", tags=["library"])

Tags = Annotated[list[Name], Field(max_length=1000)]


class NewSave(Body):
    url: Address
    tags: Tags = Field(default_factory=list)
    title: Line | None = None
    html: str | None = Field(None, description="The page as you see it. It stays private to you.")


class SaveChanges(Body):
    tags: Tags | None = None
    own_title: Line | None = Field(default=None, description="It comes before the page's title.")
    note: Passage | None = None
    archived: bool | None = None
    favorite: bool | None = None
    progress: float | None = Field(default=None, ge=0, le=1)
    revision: Position | None = Field(default=None, description="The version to show.")

    def given(self) -> Json:
        """Null removes a note or a title, and leaves any other field as it is."""
        removable = self.model_dump(include={"note", "own_title"}, exclude_unset=True)
        return self.model_dump(exclude_none=True) | removable


class TagChanges(Body):
    name: Name


class HighlightChanges(Body):
    quote: Passage | None = Field(None, pattern=r"\S")
    note: Passage | None = None
    prefix: Line = ""
    suffix: Line = ""
    start: Position | None = Field(None, description="Where the quote starts in textContent.")
    offset: Position | None = Field(None, description="The same, not counting white space.")
    revision: Position | None = Field(None, description="The version that they count in.")

    def anchor(self) -> Anchor:
        return Anchor(self.quote or "", self.prefix, self.suffix, start=self.start)


class NewHighlight(HighlightChanges):
    quote: Passage = Field(pattern=r"\S")


@router.post("/saves", status_code=201)
async def add_save(new: NewSave, user: Caller, using: Using, response: Response) -> Json:
    """201 for a new save; 200 with the one that exists, if you have saved the address before."""
    private = None
    if new.html:
        with using.admission.place(object()):
            private = await using.engine.extract(new.html, normalize(saveable(new.url)), None)
    if isinstance(private, Failure):
        raise UsageError(f"html: {private.detail}; nothing was saved")
    save, is_new = await run_in_threadpool(
        using.saves.add, user.id, new.url, tags=new.tags, title=new.title, private=private
    )
    response.status_code = 201 if is_new else 200
    return save


def _filter(
    q: Line | None = None,
    tag: Name | None = None,
    site: Line | None = None,
    archived: bool | None = None,
    favorite: bool | None = None,
    status: Literal["pending", "ready", "failed"] | None = None,
    feed: Annotated[bool | None, Query(description="Whether it is a feed's entry.")] = None,
    feed_id: Annotated[Position | None, Query(alias="feedId")] = None,
    min_minutes: Annotated[Position | None, Query(alias="minMinutes")] = None,
    max_minutes: Annotated[Position | None, Query(alias="maxMinutes")] = None,
) -> Filter:
    if feed is None and not (q or tag or favorite or feed_id):
        feed = False
    wanted = Filter(archived, favorite, tag, status, q, from_feed=feed, feed_id=feed_id, site=site)
    return replace(wanted, min_minutes=min_minutes, max_minutes=max_minutes)


Filtered = Annotated[Filter, Depends(_filter)]


@router.get("/saves")
def list_saves(
    user: Caller,
    using: Using,
    wanted: Filtered,
    sort: Order = "newest",
    cursor: str | None = None,
    limit: Limit = 30,
) -> Json:
    """Pass `next` as `cursor` for the following page."""
    return using.saves.listing(user.id, wanted, cursor, limit, sort)


@router.get("/selection")
def select_saves(user: Caller, using: Using, wanted: Filtered) -> Json:
    """All saves that match, in short. Operations take their ids as `saves`."""
    return {"items": using.saves.many.matching(user.id, wanted)}


@router.get("/saves/{save_id}")
def get_save(save_id: Id, user: Caller, using: Using) -> Json:
    return using.saves.get(user.id, save_id)


@router.patch("/saves/{save_id}")
def change_save(save_id: Id, changes: SaveChanges, user: Caller, using: Using) -> Json:
    return using.saves.change(user.id, save_id, changes.given())


@router.delete("/saves/{save_id}", status_code=204)
def delete_save(save_id: Id, user: Caller, using: Using) -> None:
    """Move the save to the trash, where it stays for 30 days."""
    using.saves.delete(user.id, save_id)


@router.post("/saves/{save_id}/restore")
def restore_save(save_id: Id, user: Caller, using: Using) -> Json:
    return using.saves.undelete(user.id, save_id)


@router.get("/saves/{save_id}/versions")
def list_versions(save_id: Id, user: Caller, using: Using) -> Json:
    """Oldest first. To show another, give its `revision` in a PATCH of the save."""
    return {"items": using.versions.of(user.id, save_id)}


@router.get("/saves/{save_id}/versions/{revision}")
def get_version(save_id: Id, revision: Id, user: Caller, using: Using) -> Json:
    return using.versions.get(user.id, save_id, revision)


@router.post("/saves/{save_id}/refresh", status_code=202)
def refresh_save(save_id: Id, user: Caller, using: Using) -> Json:
    """Fetch the page again, or retry one that failed. The save's `refresh` says what came of it."""
    return using.saves.refresh(user.id, save_id)


@router.get("/tags")
def list_tags(user: Caller, using: Using) -> Json:
    return _counted(using.saves.tags(user.id))


@router.patch("/tags", status_code=204)
def rename_tag(name: Name, changes: TagChanges, user: Caller, using: Using) -> None:
    """Renaming a tag to the name of another merges the two."""
    using.saves.many.rename_tag(user.id, name, changes.name)


@router.delete("/tags", status_code=204)
def delete_tag(name: Name, user: Caller, using: Using) -> None:
    """Take the tag off all saves. The saves stay."""
    using.saves.many.delete_tag(user.id, name)


@router.get("/sites")
def list_sites(user: Caller, using: Using) -> Json:
    return _counted(using.saves.sites(user.id))


def _counted(counts: dict[str, int]) -> Json:
    return {"items": [{"name": name, "count": count} for name, count in counts.items()]}


@router.get("/saves/{save_id}/highlights")
def list_highlights(save_id: Id, user: Caller, using: Using) -> Json:
    return {"items": using.highlights.of(user.id, save_id)}


@router.post("/saves/{save_id}/highlights", status_code=201)
def add_highlight(save_id: Id, new: NewHighlight, user: Caller, using: Using) -> Json:
    return using.highlights.add(user.id, save_id, new.anchor(), new.note, new.offset, new.revision)


@router.patch("/saves/{save_id}/highlights/{highlight_id}")
def change_highlight(
    save_id: Id, highlight_id: Id, given: HighlightChanges, user: Caller, using: Using
) -> Json:
    changes = given.model_dump(include={"note", "offset", "revision"}, exclude_unset=True)
    if given.model_dump(exclude={"note", "revision"}, exclude_defaults=True):
        changes["anchor"] = given.anchor()
    return using.highlights.change(user.id, save_id, highlight_id, changes)


@router.delete("/saves/{save_id}/highlights/{highlight_id}", status_code=204)
def delete_highlight(save_id: Id, highlight_id: Id, user: Caller, using: Using) -> None:
    """Move the highlight to the trash, where it stays for 30 days."""
    using.highlights.delete(user.id, save_id, highlight_id)


@router.post("/saves/{save_id}/highlights/{highlight_id}/restore")
def restore_highlight(save_id: Id, highlight_id: Id, user: Caller, using: Using) -> Json:
    return using.highlights.undelete(user.id, save_id, highlight_id)
