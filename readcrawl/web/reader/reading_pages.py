"""An article, all highlights, the trash, and the page that a shared link lands on."""

import re
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request, Response

from readcrawl.library.errors import NotFound
from readcrawl.store.saves import Filter
from readcrawl.web.reader.content import for_reading
from readcrawl.web.reader.list_pages import PAGE_SIZE
from readcrawl.web.reader.rendering import Reader, page
from readcrawl.web.services import Id, Using

router = APIRouter()

_HIGHLIGHTED_SAVES_ON_A_PAGE = 20
_SITE_NAME = re.compile(r"\s[|·\N{EN DASH}—-]\s(?!.*\s[|·\N{EN DASH}—-]\s).*")


@router.get("/read/{save_id}")
def read(request: Request, save_id: Id, user: Reader, using: Using) -> Response:
    try:
        save = using.saves.get(user.id, save_id)
    except NotFound:
        # Back leads here after deleting an article.
        return page(request, "missing.html", None, status=404)
    article = save["article"]
    values: dict[str, Any] = {
        "content": for_reading(article["content"], save["id"]) if article else "",
        "marks": using.highlights.of(user.id, save_id),
        "versions": using.versions.of(user.id, save_id),
        "other_titles": other_titles(save),
    }
    return page(request, "read.html", user, save=save, article=article, **values)


def other_titles(save: dict[str, Any]) -> list[str]:
    """Drops titles that are the shown one cut short, with the site's name, or in another case."""
    shown = _letters(save["title"] or "")
    given = dict.fromkeys(filter(None, [save["savedTitle"], *save["earlierTitles"]]))
    return [
        title
        for title in given
        if title != save["url"] and _letters(_SITE_NAME.sub("", title)) not in shown
    ]


def _letters(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))


@router.get("/read/{save_id}/report")
def refresh_report(request: Request, save_id: Id, user: Reader, using: Using) -> Response:
    """How the last "Fetch it again" went, for the script that waits for it."""
    return page(request, "report.html", user, save=using.saves.get(user.id, save_id))


@router.get("/highlights")
def highlights(request: Request, user: Reader, using: Using, cursor: str | None = None) -> Response:
    found = using.saves.listing(
        user.id, Filter(highlighted=True), cursor, _HIGHLIGHTED_SAVES_ON_A_PAGE
    )
    groups = [(save, using.highlights.of(user.id, save["id"])) for save in found["items"]]
    return page(request, "highlights.html", user, groups=groups, next=found["next"])


@router.get("/trash")
def trash(
    request: Request,
    user: Reader,
    using: Using,
    saves: str | None = None,
    highlights: str | None = None,
) -> Response:
    """`saves` and `highlights` are the cursors of its two lists."""
    values: dict[str, Any] = {
        "listed_at": datetime.now(UTC).isoformat(),
        "saves": using.trash.saves(user.id, saves, PAGE_SIZE),
        "marks": using.trash.highlights(user.id, highlights, PAGE_SIZE),
        "is_first_page": not (saves or highlights),
    }
    return page(request, "trash.html", user, **values)


@router.get("/save")
def save_form(request: Request, user: Reader) -> Response:
    """Saves nothing by itself, as any site can link here. A script reads the address."""
    return page(request, "save.html", user)


@router.get("/offline")
def offline(request: Request) -> Response:
    message = "this page is not on this device, and the server is out of reach or not working"
    return page(request, "problem.html", None, message=message)
