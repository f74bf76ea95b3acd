"""Asking for archived copies of failed saves, which tells the Internet Archive their addresses."""

from typing import Any

from fastapi import APIRouter

from readcrawl.web.services import Caller, Id, Using

router = APIRouter(prefix="/api/v1", tags=["archived copies"])


@router.post("/saves/{save_id}/wayback", status_code=202)
def look_for_a_copy(save_id: Id, user: Caller, using: Using) -> dict[str, Any]:
    """Tells the Wayback Machine the address. The save's `wayback` says what came of it."""
    return using.lookups.ask(user.id, save_id)


@router.post("/wayback", status_code=202)
def look_for_all_copies(user: Caller, using: Using) -> dict[str, int]:
    """Look for a copy of each of your failed saves that has had no answer yet."""
    return using.lookups.ask_for_all(user.id)


@router.get("/wayback")
def count_lookups(user: Caller, using: Using) -> dict[str, int]:
    return using.lookups.counts(user.id)


@router.delete("/wayback", status_code=204)
def stop_looking(user: Caller, using: Using) -> None:
    using.lookups.cancel(user.id)
