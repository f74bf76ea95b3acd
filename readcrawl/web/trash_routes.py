"""What a user has deleted in the last 30 days."""

import time

from fastapi import APIRouter
from pydantic import AwareDatetime

from readcrawl.web.fields import Json, Limit
from readcrawl.web.services import Caller, Id, Using

router = APIRouter(prefix="/api/v1/trash", tags=["trash"])


@router.get("/saves")
def deleted_saves(user: Caller, using: Using, cursor: str | None = None, limit: Limit = 30) -> Json:
    """The last deleted first. Pass `next` as `cursor` for the following page."""
    return using.trash.saves(user.id, cursor, limit)


@router.get("/highlights")
def deleted_highlights(
    user: Caller, using: Using, cursor: str | None = None, limit: Limit = 30
) -> Json:
    return using.trash.highlights(user.id, cursor, limit)


@router.delete("/saves/{save_id}", status_code=204)
def delete_save_for_good(save_id: Id, user: Caller, using: Using) -> None:
    using.trash.purge_save(user.id, save_id)


@router.delete("/highlights/{highlight_id}", status_code=204)
def delete_highlight_for_good(highlight_id: Id, user: Caller, using: Using) -> None:
    using.trash.purge_highlight(user.id, highlight_id)


@router.delete("", status_code=204)
def empty_trash(user: Caller, using: Using, before: AwareDatetime | None = None) -> None:
    """With `before`, what was deleted since then stays."""
    using.trash.empty(user.id, before.timestamp() if before else time.time())
