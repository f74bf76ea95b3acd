"""Shows a feed's own text for an entry whose page cannot be read.

A feed can say anything of any address, so its text is private to the user who follows it.
"""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, delete, select

from readcrawl.extraction.imported_html import article_from_copy
from readcrawl.library.versions import keep_copy
from readcrawl.library.views import owned
from readcrawl.model import PageTooLarge
from readcrawl.store import pages, saves, schema
from readcrawl.store.schema import Record, feed_texts
from readcrawl.store.versions import Kind
from readcrawl.urls import normalize


def use_feed_texts(db: Connection, page_id: int, now: float) -> None:
    page = pages.get(db, page_id)
    for text in _texts_around(db, page):
        save = owned(db, text.user_id, text.save_id, with_trash=True)
        if save.status == "failed":
            _show(db, save, text, now)
        # Where a redirect leads may yet turn out to be a landing page.
        if save.status == "failed" or (save.status == "ready" and not page.landing):
            db.execute(delete(feed_texts).filter_by(save_id=save.id))


def _texts_around(db: Connection, page: Record) -> list[Record]:
    """The feed texts of the page's saves, and of gone saves with the same landing page."""
    save, its_page = schema.saves, schema.pages
    texts = select(feed_texts, save.c.user_id).select_from(feed_texts.join(save).join(its_page))
    found = list(db.execute(texts.where(save.c.page_id == page.id)))
    if page.landing:
        gone = texts.where(save.c.page_id != page.id, save.c.gone.is_not(None))
        found += db.execute(gone.where(its_page.c.landing == page.landing))
    return found


def _show(db: Connection, save: Record, text: Record, now: float) -> None:
    with suppress(PageTooLarge):
        article = article_from_copy(text.html, normalize(save.url), save.title)
        if article.text_content:
            known = {"byline": text.author, "published_time": text.published}
            article = replace(article, copied_from=text.feed_url, **known)
            revision_id = keep_copy(db, save, article, Kind.COPY, now)
            saves.change(db, save.id, revision_id=revision_id, gone=None)
