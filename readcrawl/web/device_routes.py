"""What a device needs to work offline: what to keep, and a way to send what it queued."""

import hashlib
import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from pydantic import Field, ValidationError

from readcrawl.library.errors import NotFound
from readcrawl.library.selections import MOST_AT_ONCE, Selections
from readcrawl.model import UsageError
from readcrawl.store.saves import Filter
from readcrawl.urls import InvalidUrl
from readcrawl.web import sessions
from readcrawl.web.fields import Address, Body, Line, Name, Passage, Position, described
from readcrawl.web.reader.files import assets_version
from readcrawl.web.save_routes import NewHighlight, SaveChanges, Tags
from readcrawl.web.services import Caller, Services, Using

router = APIRouter(prefix="/api/v1", tags=["devices"])

Kind = Literal[
    "save",
    "change",
    "tag",
    "untag",
    "retag",
    "progress",
    "delete",
    "undelete",
    "refresh",
    "highlight",
    "note",
    "unhighlight",
    "rehighlight",
    "wayback",
    "unfollow",
    "refollow",
    "unkeep",
]


class Operation(Body):
    key: Name = Field(min_length=8, description="Made up by the device, once for each change.")
    kind: Kind
    save: Position = 0
    saves: list[Position] | None = Field(None, max_length=MOST_AT_ONCE)
    feed: Position = 0
    dated: float = Field(0, ge=0, description="An entry's date, in seconds since 1970.")
    url: Address = ""
    title: Line | None = None
    tags: Tags = Field(default_factory=list)
    trash: bool = Field(False, description="Whether `tags` change on deleted `saves` too.")
    tag: Name = ""
    to: Name = Field("", description="The new name of `tag`.")
    changes: SaveChanges = Field(default_factory=SaveChanges)
    progress: float = Field(0, ge=0, le=1)
    place: Name | None = Field(None, description="The reader's own mark of the same position.")
    age: float = Field(0, ge=0, description="Seconds since it was queued.")
    new: NewHighlight | None = None
    highlight: Position | Name = Field(
        0, description="An id, or the key of the operation that made it."
    )
    note: Passage | None = None
    was: str | None = Field(None, description="The note as it was when the user changed it.")


@router.post("/operations")
def apply_operations(
    operations: Annotated[list[dict[str, Any]], Field(max_length=200)],
    request: Request,
    user: Caller,
    using: Using,
) -> dict[str, Any]:
    """Apply changes in order, each once. One that fails gets an `error` and stops no other."""
    results: list[dict[str, Any]] = []
    for given in operations:
        try:
            results.append(_once(using, user.id, Operation.model_validate(given)))
        except ValidationError as error:
            results.append({"error": described(error.errors(), request)})
        except (NotFound, UsageError, InvalidUrl) as error:
            results.append({"error": str(error)})
    return {"results": results}


@router.get("/offline")
def offline_articles(
    request: Request, user: Caller, using: Using, count: Annotated[int, Query(ge=0, le=1000)] = 100
) -> dict[str, Any]:
    """The newest unread articles, each with a stamp that changes whenever its page would."""
    wanted = Filter(archived=False, status="ready", from_feed=False)
    saves = using.saves.listing(user.id, wanted, None, max(count, 1))["items"][:count]
    marks = using.highlights.fingerprints([save["id"] for save in saves])
    common = f"{assets_version()} {sessions.csrf_token(request)}"

    def stamp(save: dict[str, Any]) -> str:
        return hashlib.sha256(f"{common} {save!r} {marks[save['id']]}".encode()).hexdigest()[:16]

    return {"items": [{"id": save["id"], "stamp": stamp(save)} for save in saves]}


def _once(using: Services, user_id: int, operation: Operation) -> dict[str, Any]:
    if operation.kind == "progress":
        # The latest wins, so no key is stored. Age is used, as a device's clock may be wrong.
        at = time.time() - operation.age
        using.saves.read_to(user_id, operation.save, operation.progress, at, operation.place)
        return {"id": None}
    remarks: dict[str, Any] = {}

    def apply() -> int | None:
        if ids := tuple(operation.saves or ()):
            wanted = Filter(ids=ids, with_trash=operation.trash or "delete" in operation.kind)
            if missing := len(set(ids)) - len(using.saves.many.matching(user_id, wanted)):
                remarks["missing"] = missing
        if operation.kind != "save":
            return _apply(using, user_id, operation)
        if since := using.saves.saved_since(user_id, operation.url):
            remarks["knownSince"] = since
        save, _ = using.saves.add(
            user_id, operation.url, tags=operation.tags, title=operation.title
        )
        return int(save["id"])

    return {"id": using.operations.once(user_id, operation.key, apply), **remarks}


def _apply_to_many(many: Selections, user_id: int, operation: Operation, ids: list[int]) -> None:
    match operation.kind:
        case "change":
            many.change(user_id, ids, operation.changes.given())
        case "tag":
            many.retag(user_id, ids, added=operation.tags, with_trash=operation.trash)
        case "untag":
            many.retag(user_id, ids, removed=operation.tags, with_trash=operation.trash)
        case "delete":
            many.delete(user_id, ids)
        case "undelete":
            many.undelete(user_id, ids)
        case _:
            raise UsageError(f"`{operation.kind}` takes one `save`, not `saves`")


def _apply(using: Services, user_id: int, operation: Operation) -> int | None:
    if operation.saves is not None:
        _apply_to_many(using.saves.many, user_id, operation, operation.saves)
        return None
    saves, highlights, save_id = using.saves, using.highlights, operation.save
    highlight_id = operation.highlight
    if isinstance(highlight_id, str):
        highlight_id = using.operations.result(user_id, highlight_id) or 0
    match operation.kind:
        case "highlight" if new := operation.new:
            made = highlights.add(
                user_id, save_id, new.anchor(), new.note, new.offset, new.revision
            )
            return int(made["id"])
        case "change":
            saves.change(user_id, save_id, operation.changes.given())
        case "tag":
            saves.add_tags(user_id, save_id, operation.tags)
        case "untag":
            saves.remove_tags(user_id, save_id, operation.tags)
        case "retag":
            saves.many.rename_tag(user_id, operation.tag, operation.to)
        case "delete":
            saves.delete(user_id, save_id)
        case "undelete":
            saves.undelete(user_id, save_id)
        case "refresh":
            saves.refresh(user_id, save_id)
        case "wayback":
            using.lookups.ask(user_id, save_id)
        case "unfollow":
            using.feeds.unfollow(user_id, operation.feed)
        case "refollow":
            using.feeds.restore(user_id, operation.feed)
        case "unkeep":
            using.feeds.take_back(user_id, operation.feed, save_id, operation.dated)
        case "note":
            seen = operation.model_dump(include={"was"}, exclude_unset=True)
            highlights.change(user_id, save_id, highlight_id, {"note": operation.note, **seen})
        case "unhighlight":
            highlights.delete(user_id, save_id, highlight_id)
        case "rehighlight":
            highlights.undelete(user_id, save_id, highlight_id)
        case _:
            raise UsageError("a highlight needs `new`")
    return None
