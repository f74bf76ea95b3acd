"""Makes saves of a feed's new entries."""

import hashlib
from collections import Counter

from sqlalchemy import Connection, insert

from readcrawl.library.fetching.recording import offer_stored_page
from readcrawl.library.fetching.stand_ins import use_feed_texts
from readcrawl.library.fields import saveable
from readcrawl.model import Entry, Source
from readcrawl.sources.feeds.dates import earliest
from readcrawl.store import pages, saves, subscriptions
from readcrawl.store.schema import Record, feed_texts, storable
from readcrawl.urls import InvalidUrl, page_key

FIRST_ENTRIES = 20
ENTRIES_AT_ONCE = 200
_REMEMBERED_ENTRIES = 5000


def add_entries(db: Connection, subscription: Record, feed: Source, now: float) -> str:
    """Returns the new value of the subscription's `seen`."""
    current = _by_key(feed)
    seen = dict.fromkeys((subscription.seen or "").split())
    names = _names(current)
    # A user has one save of a page, and the newest of its entries stands for it.
    new: dict[str, tuple[str, Entry]] = {}
    for key, (url, entry) in current.items():
        if key not in seen and names.get(key) not in seen:
            new.setdefault(page_key(url), (url, entry))
    most = FIRST_ENTRIES if subscription.seen is None else ENTRIES_AT_ONCE
    for number, (url, entry) in enumerate(list(new.values())[:most]):
        published = earliest(entry)
        # Entries of one date, or of none, keep the feed's order.
        at = (published + most / 1000 if 0 < published < now - 1 else now) - number / 1000
        _add(db, subscription, url, entry, at, now)
    keys = dict.fromkeys([*current, *names.values(), *seen])
    return " ".join(list(keys)[: 2 * _REMEMBERED_ENTRIES])


def _names(entries: dict[str, tuple[str, Entry]]) -> dict[str, str]:
    """A second key for each entry, from its title and time, as a site may change its links.

    A date without a time is not enough: one day may have several entries called "Update".
    """
    names = {
        key: _key_of(f"{entry.published} {entry.title}")
        for key, (_, entry) in entries.items()
        if entry.title and "T" in (entry.published or "") and not entry.fragment
    }
    uses = Counter(names.values())
    return {key: name for key, name in names.items() if uses[name] == 1}


def _key_of(text: str) -> str:
    return subscriptions.entry_key(hashlib.sha256(text.encode(errors="replace")).hexdigest())


def _by_key(feed: Source) -> dict[str, tuple[str, Entry]]:
    """Newest first."""
    found: dict[str, tuple[str, Entry]] = {}
    for entry in sorted(feed.entries, key=earliest, reverse=True)[:_REMEMBERED_ENTRIES]:
        try:
            url = saveable(entry.url)
        except InvalidUrl:
            continue
        digest = pages.address_digest(url)
        found.setdefault(subscriptions.entry_key(digest), (url, entry))
        if entry.fragment:
            found.setdefault(_key_of(f"{digest}#{entry.fragment}"), (url, entry))
    return found


def _add(db: Connection, feed: Record, url: str, entry: Entry, at: float, now: float) -> None:
    """The save is listed by the entry's date `at`, but expires 30 days from now."""
    page = pages.obtain(db, url)
    pages.want_unfetched(db, [page.digest], now)
    save = saves.for_page(db, feed.user_id, page.id)
    if save is None:
        save_id = saves.add(db, feed.user_id, page.id, url, at)
        saves.change(db, save_id, subscription_id=feed.id, title=entry.title, touched_at=now)
        offer_stored_page(db, page.id, save_id, now)
        if entry.html:
            known = {"author": entry.author, "published": entry.published, "feed_url": feed.url}
            db.execute(
                insert(feed_texts).values(save_id=save_id, html=storable(entry.html), **known)
            )
            use_feed_texts(db, page.id, now)
    elif save.deleted_at and save.is_unfollowed:
        saves.change(db, save.id, subscription_id=feed.id, deleted_at=None, touched_at=now)
    elif entry.fragment and save.subscription_id == feed.id:
        # The page has grown by an entry, so it is news again.
        saves.change(db, save.id, saved_at=max(at, save.saved_at), touched_at=now)
        pages.change(db, page.id, due_at=min(page.due_at or now, now))
