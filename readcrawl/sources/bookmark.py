"""What another service's export says about one saved page."""

from dataclasses import dataclass

from readcrawl.model import Article


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    note: str | None = None
    # Unix seconds.
    created_at: float | None = None
    # Only readcrawl's own export has these.
    prefix: str = ""
    suffix: str = ""
    start: int | None = None
    rival: float | None = None


@dataclass(frozen=True, slots=True)
class Bookmark:
    """`url` is as the file has it, and may be no address at all."""

    # The line it starts on, or its number where the format has no useful lines.
    line: int
    url: str
    title: str | None = None
    saved_at: float | None = None
    tags: tuple[str, ...] = ()
    archived: bool = False
    favorite: bool = False
    # From 0 to 1.
    progress: float = 0
    # About the whole page.
    note: str | None = None
    quotes: tuple[Quote, ...] = ()
    # The copy that the other service kept. Untrusted.
    html: str | None = None
    # The copy in readcrawl's own export. Just as untrusted.
    article: Article | None = None


@dataclass(frozen=True, slots=True)
class Collection:
    # For a person, such as "Pocket" or "browser bookmarks".
    source: str
    bookmarks: list[Bookmark]
    # Addresses of feeds to follow.
    feeds: tuple[str, ...] = ()
