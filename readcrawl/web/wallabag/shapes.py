"""A save, a tag and a highlight in wallabag's shapes. Strict clients fail on any other type."""

import logging
import re
from contextlib import suppress
from datetime import UTC, datetime
from html import escape, unescape
from typing import Annotated

from fastapi import Depends, Request, Response

from readcrawl.formats.caveats import origin_line
from readcrawl.formats.pictures import MOST_IMAGES, image_name
from readcrawl.library.syncing import WholeSave, picture_signature, sha1
from readcrawl.library.views import titles, why_no_text
from readcrawl.model import Article
from readcrawl.timestamps import parse_iso
from readcrawl.web.fields import Json
from readcrawl.web.services import Using, origin_of
from readcrawl.web.wallabag.protocol import PREFIX, App, reply
from readcrawl.web.wallabag.ranges import ServedText

logger = logging.getLogger(__name__)


_PICTURE = re.compile(r'<img(?: [\w-]+="[^"]*")*>')
_SOURCE = re.compile(r' src="(https?:[^"]*)"| (?:srcset|sizes)="[^"]*"')
_LAST_SECOND = 253_402_300_799


def date(seconds: float) -> str:
    moment = datetime.fromtimestamp(min(max(seconds, 0), _LAST_SECOND), UTC)
    return f"{moment:%Y-%m-%dT%H:%M:%S}+0000"


def tag(number: int, name: str) -> Json:
    # Obsidian tags by the slug, and would take C, C# and C++ for one tag.
    words = re.findall(r"\w+", name.lower()) + [str(number)] * bool(re.search(r"[^\w -]", name))
    return {"id": number, "label": name.lower(), "slug": f"t:{'-'.join(words)}"}


def annotation(highlight: Json, text: ServedText) -> Json:
    return {
        "id": highlight["id"],
        "text": highlight["note"] or "",
        **text.shown(highlight),
        "annotator_schema_version": "v1.0",
        "created_at": _iso_date(highlight["createdAt"]),
        "updated_at": _iso_date(highlight["updatedAt"]),
    }


def text_of(save: WholeSave) -> ServedText:
    """Pictures' addresses and the closing remark change no range."""
    article = save.article
    return ServedText(article.content, article.text_content) if article else ServedText("", "")


class Entries:
    def __init__(self, request: Request, user: App, using: Using) -> None:
        self._user, self._syncing = user, using.syncing
        self._key = using.syncing.picture_key(user.id)
        self._own_address = origin_of(request, using) + PREFIX

    def reply(self, save_id: int) -> Response:
        return reply(self.entry(self._syncing.one(self._user.id, save_id)))

    def entry(self, save: WholeSave, *, with_content: bool = True) -> Json:
        """The iOS app deletes its copies when a page fails, so one bad text must not fail it."""
        try:
            return self._entry(save, with_content)
        except Exception:
            logger.exception("Save %s is given to an app without its text", save.row.id)
            return self._entry(WholeSave(save.row, None, save.tags, []), with_content)

    def _entry(self, save: WholeSave, with_content: bool) -> Json:
        row, article = save.row, save.article
        text = text_of(save) if save.highlights else None
        return {
            "id": row.id,
            "uid": None,
            "user_id": self._user.id,
            "user_name": self._user.name,
            "user_email": "",
            "title": titles(row)["title"] or row.url,
            **dict.fromkeys(("url", "given_url"), row.url),
            **dict.fromkeys(("hashed_url", "hashed_given_url"), sha1(row.url)),
            "origin_url": row.origin_url,
            "domain_name": row.host,
            "content": self._content(save) if with_content else None,
            "is_archived": int(row.archived),
            "is_starred": int(row.favorite),
            "is_public": False,
            "created_at": date(row.saved_at),
            "updated_at": date(row.updated_at),
            "archived_at": date(row.archived_at or row.saved_at) if row.archived else None,
            "starred_at": date(row.favorite_at or row.saved_at) if row.favorite else None,
            "published_at": _iso_date(article and article.published_time),
            "published_by": [article.byline] if article and article.byline else None,
            "reading_time": row.reading_minutes or 0,
            "language": (article.lang or article.text_lang) if article else None,
            "preview_picture": self._picture(row.id, row.image) if row.image else None,
            "mimetype": "text/html",
            "http_status": None,
            "headers": None,
            "tags": [tag(*one) for one in save.tags.items()],
            "annotations": [annotation(one, text) for one in save.highlights] if text else [],
        }

    def _content(self, save: WholeSave) -> str:
        if not (article := save.article):
            return stand_in(save).content
        # The library stores only so many. The rest keep their own addresses.
        stored = {article.image} - {None}

        def source(found: re.Match[str]) -> str:
            if not found[1]:
                return ""
            if len(stored) < MOST_IMAGES:
                stored.add(unescape(found[1]))
            is_stored = (url := unescape(found[1])) in stored
            return f' src="{escape(self._picture(save.row.id, url))}"' if is_stored else found[0]

        content = _PICTURE.sub(lambda tag: _SOURCE.sub(source, tag[0]), article.content)
        partial = (
            article.partial and f"This text is incomplete ({article.partial.replace('_', ' ')})."
        )
        remarks = filter(None, (partial, origin_line(article.copied_from, article.archived_at)))
        return content + "".join(f"<p><em>{escape(one)}</em></p>" for one in remarks)

    def _picture(self, save_id: int, url: str) -> str:
        signature = picture_signature(self._key, save_id, name := image_name(url))
        return f"{self._own_address}/images/{self._user.id}/{save_id}/{name}/{signature}"


Shaping = Annotated[Entries, Depends()]


def stand_in(save: WholeSave) -> Article:
    """Says why a save has no text, and links to its page."""
    why, url = why_no_text(save.row), escape(save.row.url)
    link = f'<a href="{url}">{url}</a>'
    return Article(
        title=titles(save.row)["title"] or save.row.url,
        url=save.row.url,
        content=f"<p>readcrawl has no text for this page. {escape(why)}.</p><p>{link}</p>",
        text_content=why,
    )


def _iso_date(text: object) -> str | None:
    with suppress(ValueError, OverflowError):
        # Few clients can read a date before 1970, and none needs one.
        if text and (seconds := parse_iso(str(text)).timestamp()) >= 0:
            return date(seconds)
    return None
