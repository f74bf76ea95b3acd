"""The query options that the routes for articles share."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import turbohtml
from fastapi import Depends, Query
from fastapi.concurrency import run_in_threadpool

from readcrawl.formats.documents import with_chunks, with_markdown
from readcrawl.model import (
    Article,
    Selectors,
    UsageError,
    Wanted,
    check_chunks_have_size,
    chosen_fields,
)
from readcrawl.web.fields import Line
from readcrawl.web.services import OwnsSecrets

Extractor = Literal["auto", "readability"] | None
_Refresh = Annotated[
    str | None, Query(pattern=r"^(default|force|once|never|[0-9]{1,10}(\.[0-9]+)?)$")
]
_MinLength = Annotated[
    int | None, Query(ge=0, lt=2**31, description="The fewest characters of an article.")
]
# Smaller chunks would cost the server much time, and make a reply many times the article's size.
_ChunkSize = Annotated[
    int | None, Query(ge=200, lt=2**31, description="Add chunks of at most this many characters.")
]
_Css = Annotated[
    list[Line] | None, Query(max_length=20, description="A CSS selector. It can be repeated.")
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
class Shape:
    """What one caller wants of an article, whether it is fetched or supplied."""

    markdown: bool
    links: bool
    images: bool
    fields: tuple[str, ...]
    chunks: int | None
    comments: bool
    selectors: Selectors | None

    def for_format(self, kind: str) -> Self:
        if not (self.links and self.images) and kind not in ("markdown", "json"):
            raise UsageError("links and images are for the formats markdown and json")
        if (self.fields or self.chunks or self.comments) and kind != "json":
            raise UsageError("fields, chunks and comments are for the format json")
        return replace(self, markdown=True) if kind == "markdown" else self

    def asked_in(self, wanted: Wanted) -> Wanted:
        sources = ["content"] * bool(self.markdown or self.chunks)
        fields = frozenset((*self.fields, *sources)) if self.fields else None
        return replace(wanted, fields=fields, comments=self.comments, selectors=self.selectors)

    async def applied(self, article: Article) -> Article:
        lean = {"links": self.links, "images": self.images}
        if self.markdown:
            article = await run_in_threadpool(with_markdown, article, **lean)
        if self.chunks:
            article = await run_in_threadpool(with_chunks, article, self.chunks, **lean)
        return article

    async def as_json(self, article: Article) -> dict[str, Any]:
        values = (await self.applied(article)).to_dict()
        return {name: values.get(name) for name in self.fields} or values


async def _shaping(
    markdown: Annotated[bool, Query(description="Add the markdown field.")] = False,
    links: Annotated[bool, Query(description="Keep links in the Markdown.")] = True,
    images: Annotated[bool, Query(description="Keep images in the Markdown.")] = True,
    fields: Annotated[list[Line] | None, Query(description="Only these, with commas.")] = None,
    chunks: _ChunkSize = None,
    comments: Annotated[bool, Query(description="Add the readers' comments.")] = False,
    keep: _Css = None,
    drop: _Css = None,
) -> Shape:
    names = tuple(chosen_fields(fields)) if fields else ()
    check_chunks_have_size(names, chunks)
    selectors = Selectors(_checked("keep", keep), _checked("drop", drop)) if keep or drop else None
    markdown = "markdown" in names if names else markdown or not (links and images)
    if names and "chunks" not in names:
        chunks = None
    comments = "comments" in names if names else comments
    return Shape(markdown, links, images, names, chunks, comments, selectors)


def _checked(name: str, selectors: list[str] | None) -> tuple[str, ...]:
    try:
        for selector in selectors or ():
            turbohtml.parse("").select(selector)
    except ValueError as error:
        raise UsageError(f"{name}: {str(error)[:300]}") from None
    return tuple(selectors or ())


# The route still has to fill in the address.
Fetching = Annotated[Wanted, Depends(_fetching)]
Shaping = Annotated[Shape, Depends(_shaping)]
