"""What passes between a program and its engine's process."""

from dataclasses import dataclass

# These may differ from page to page. Any other option needs an engine of its own.
PAGE_OPTIONS = (
    *("refresh", "render", "extractor", "min_length", "pdf_pages"),
    *("markdown", "links", "images", "fields", "chunks", "comments"),
)
FOLLOW_OPTIONS = ("limit", "depth", "include", "exclude")


@dataclass(frozen=True, slots=True)
class Order:
    """Answered with an Answer. Without an address: with the Capacity."""

    url: str | None
    options: dict[str, str | list[str]]
    obey_robots: bool
    is_trusted: bool
    follows: bool = False
    # With this name, it asks for the next page of a followed site. None answers after the last.
    walk: str | None = None
    # It opens that walk instead, which lasts until this order is withdrawn.
    opens_walk: bool = False


@dataclass(frozen=True, slots=True)
class Capacity:
    """How many pages are worth having in progress."""

    total: int
    per_host: int
