"""What a verdict is made from."""

from dataclasses import dataclass

from turbohtml import Document

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.job import Pager
from readcrawl.extraction.metadata import Metadata


@dataclass(frozen=True, slots=True)
class Page:
    # Empty for a page without an address.
    url: str
    document: Document
    outline: Outline
    kept: list[bool]
    # The text of the kept blocks.
    text: str
    # Only the title and declarations are read, never the byline or date in the text.
    metadata: Metadata
    # The model's guess, one of PAGE_TYPES.
    guess: str | None
    pager: Pager

    @property
    def is_paged(self) -> bool:
        return self.pager.has_others
