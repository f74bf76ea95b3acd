"""The query options that the routes for articles share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Query
from fastapi.concurrency import run_in_threadpool

from readcrawl.formats.documents import with_markdown
from readcrawl.model import Article, Wanted
from readcrawl.web.services import OwnsSecrets

Extractor = Literal["auto", "readability"] | None
_Refresh = Annotated[
    str | None, Query(pattern=r"^(default|force|once|never|[0-9]{1,10}(\.[0-9]+)?)$")
]
_MinLength = Annotated[
    int | None, Query(ge=0, lt=2**31, description="The fewest characters of an article.")
]


async def _fetching(
    owns_secrets: OwnsSecrets,
    refresh: _Refresh = None,
    render: Literal["auto", "never", "always"] | None = None,
    extractor: Extractor = None,
    min_length: _MinLength = None,
) -> Wanted:
    # A request is a run of its own, and has asked for nothing yet.
    refresh = "0" if refresh == "once" else refresh
    return Wanted(
        "", refresh, render, extractor=extractor, min_length=min_length, owns_secrets=owns_secrets
    )


@dataclass(frozen=True, slots=True)
class MarkdownChoice:
    is_wanted: bool
    links: bool
    images: bool

    @property
    def is_lean(self) -> bool:
        return not (self.links and self.images)

    async def applied(self, article: Article) -> Article:
        if not (self.is_wanted or self.is_lean):
            return article
        return await run_in_threadpool(with_markdown, article, links=self.links, images=self.images)


async def _writing(
    markdown: Annotated[bool, Query(description="Add the markdown field.")] = False,
    links: Annotated[bool, Query(description="Keep links in the Markdown.")] = True,
    images: Annotated[bool, Query(description="Keep images in the Markdown.")] = True,
) -> MarkdownChoice:
    return MarkdownChoice(markdown, links, images)


# Its address is still to be filled in.
Fetching = Annotated[Wanted, Depends(_fetching)]
Writing = Annotated[MarkdownChoice, Depends(_writing)]
