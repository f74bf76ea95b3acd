"""Shows a feed's own text for an entry whose page cannot be read.

A feed can say anything of any address, so its text is private to the user who follows it.
"""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from readcrawl.extraction.imported_html import article_from_copy
from readcrawl.library.versions import keep_copy
from readcrawl.library.views import owned
from readcrawl.model import PageTooLarge
from readcrawl.store import feed_texts, pages, saves
from readcrawl.store.schema import Record
from readcrawl.store.versions import Kind
from readcrawl.urls import normalize


def use_feed_texts(db: Connection, page_id: int, now: float) -> None:
    page = pages.get(db, page_id)
    for text in feed_texts.around(db, page):
        save = owned(db, text.user_id, text.save_id, with_trash=True)
        if save.status == "failed":
            _show(db, save, text, now)
        # Where a redirect leads may yet turn out to be a landing page.
        if save.status == "failed" or (save.status == "ready" and not page.landing):
            feed_texts.remove(db, save.id)


def _show(db: Connection, save: Record, text: Record, now: float) -> None:
    with suppress(PageTooLarge):
        article = article_from_copy(text.html, normalize(save.url), save.title)
        if article.text_content:
            known = {"byline": text.author, "published_time": text.published}
            article = replace(article, copied_from=text.feed_url, **known)
            revision_id = keep_copy(db, save, article, Kind.COPY, now)
            saves.change(db, save.id, revision_id=revision_id, gone=None)
