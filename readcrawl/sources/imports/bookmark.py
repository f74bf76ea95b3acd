"""What another service's export says about one saved page."""

from collections.abc import Callable
from dataclasses import dataclass, field

from readcrawl.model import Article


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    note: str | None = None
    # Unix seconds.
    created_at: float | None = None
    # What places a highlight in the text. Only readcrawl's own export has these.
    prefix: str = ""
    suffix: str = ""
    start: int | None = None
    rival: float | None = None
    # The index, among the bookmark's versions, of the text that it was made in.
    made_in: int | None = None
    deleted_at: float | None = None


@dataclass(frozen=True, slots=True)
class Version:
    """One text of a save in readcrawl's own export. Untrusted."""

    # None if the file's article is unusable. The version stays, as `Quote.made_in` is an index.
    article: Article | None
    # "saved", "copy" or "kept"; or "shown" for a text that was on show without being kept.
    kind: str
    kept_at: float | None
    is_shown: bool


@dataclass(frozen=True, slots=True)
class Bookmark:
    """`url` is as the file has it, and may be no address at all."""

    # The line that the save starts on, or its number where the format has no useful lines.
    line: int
    url: str
    title: str | None = None
    saved_at: float | None = None
    tags: tuple[str, ...] = ()
    archived: bool = False
    favorite: bool = False
    # From 0 to 1.
    progress: float = 0
    # A note on the whole page, as opposed to one on a highlight.
    note: str | None = None
    quotes: tuple[Quote, ...] = ()
    # The copy that the other service kept. Untrusted.
    html: str | None = None
    # The copy has lost its paragraphs, so it is kept as a version and the page itself is shown.
    is_copy_flat: bool = False
    # Only readcrawl's own export has these. The texts are loaded on demand, as there may be
    # more of them than fit in memory.
    versions: Callable[[], list[Version]] | None = None
    earlier_titles: tuple[str, ...] = ()
    # The title that the user gave the save, and where they found it.
    own_title: str | None = None
    origin_url: str | None = None
    place: str | None = None
    # Why the page that its address led to was not what was saved.
    gone: str | None = None
    # The address of the feed whose entry it is.
    feed: str | None = None
    deleted_at: float | None = None
    # Tells the user that part of this save is missing from the file.
    warning: str | None = None


@dataclass(frozen=True, slots=True)
class Subscription:
    """A feed in readcrawl's own export."""

    url: str
    title: str | None
    # The keys of the entries met so far, so that a deleted one stays away.
    seen: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Collection:
    # The source's name as a user sees it, such as "Pocket" or "browser bookmarks".
    source: str
    bookmarks: list[Bookmark]
    # Addresses of feeds to follow.
    feeds: tuple[str, ...] = ()
    # The names that the file gives the feeds, by address.
    feed_names: dict[str, str] = field(default_factory=dict)
    # The headings of the columns that were not understood, and so are missing from the bookmarks.
    unread_columns: tuple[str, ...] = ()
    subscriptions: tuple[Subscription, ...] = ()
