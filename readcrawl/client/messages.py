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
    """The engine replies with a ReadResult, or with its Capacity if there is no address.

    A reply's `input` is empty, unless it is the address of a followed site's page.
    """

    url: str | None
    options: dict[str, str | list[str]]
    obey_robots: bool
    is_trusted: bool
    follows: bool = False
    # Names the followed site whose next page is wanted. After the last, the reply is None.
    walk: str | None = None
    # If true, the order opens that walk, which lasts until the order is withdrawn.
    opens_walk: bool = False


@dataclass(frozen=True, slots=True)
class Capacity:
    """How many pages are worth having in progress."""

    total: int
    per_host: int
