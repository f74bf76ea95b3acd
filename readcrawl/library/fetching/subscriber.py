"""Private copies for the one user who may use the sites' headers and cookies."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from readcrawl.library.accounts import User
from readcrawl.library.versions import show_copy
from readcrawl.model import Article, Failure, Outcome, Wanted
from readcrawl.store import revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.schema import Record, users


@dataclass(frozen=True, slots=True)
class Subscriber:
    database: Database
    user: User
    fetch: Callable[[Wanted], Awaitable[Article | Failure]]
    has_secrets: Callable[[str], bool]

    async def get_copy(self, page: Record, wanted: Wanted, public: Article | Failure) -> None:
        """Fetches with the user's secrets, if they have just saved the page or asked for it."""
        if not self._may_open_more(wanted, public):
            return
        if await asyncio.to_thread(self._is_waiting, page):
            found = await self.fetch(replace(wanted, owns_secrets=True))
            free_text = public.text_content if isinstance(public, Article) else None
            if isinstance(found, Article) and found.is_personal and found.text_content != free_text:
                await asyncio.to_thread(self._show, page, found)

    def _may_open_more(self, wanted: Wanted, public: Article | Failure) -> bool:
        if self.has_secrets(wanted.url):
            return True
        if isinstance(public, Failure):
            # A failure does not say where redirects led, and that site may want a login.
            return not public.outage and public.outcome is not Outcome.INTERRUPTED
        return self.has_secrets(public.url or wanted.url)

    def _is_waiting(self, page: Record) -> bool:
        with self.database.reading() as db:
            return self._waiting_save(db, page) is not None

    def _waiting_save(self, db: Connection, page: Record) -> Record | None:
        # The id of a user who was removed may be given to another.
        if db.scalar(select(users.c.id).filter_by(name=self.user.name)) != self.user.id:
            return None
        own = (one for one in saves.of_page(db, page.id) if one.user_id == self.user.id)
        return next((one for one in own if one.awaits_version or one.refresh == "pending"), None)

    def _show(self, page: Record, article: Article) -> None:
        with self.database.writing() as db:
            save = self._waiting_save(db, page)
            # Once the cookies have run out, a teaser must not take the place of the whole text.
            if save is None or (article.partial and save.is_private):
                return
            shown = revisions.find(db, save.revision_id)
            is_new = not shown or shown.text_content != article.text_content
            if is_new:
                show_copy(db, save, article, time.time())
            if save.refresh == "pending":
                saves.change(db, save.id, refresh="updated" if is_new else "unchanged")
