"""The one verdict on what kind of page this is. `decision.py` makes it."""

from dataclasses import dataclass
from enum import StrEnum

from readcrawl.model import Cause


class PageKind(StrEnum):
    ARTICLE = "article"
    MANUAL = "manual"
    THREAD = "thread"
    LISTING = "listing"
    PRODUCT = "product"
    TEASER = "teaser"
    NOTICE = "notice"


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: PageKind
    # Why the page is of this kind, as a clause: "it hides the rest of its text".
    reason: str
    # The field `pageType`, which has no value for a teaser or a notice and so names their form.
    page_type: str | None = None
    # What a notice is about.
    cause: Cause | None = None
    # An index is a listing with next to no text of its own. A shop's category may have much.
    is_index: bool = False

    @property
    def is_one_text(self) -> bool:
        """Whether a pager leads to more of this text, and not to more posts, goods or replies."""
        return self.kind in (PageKind.ARTICLE, PageKind.MANUAL)
