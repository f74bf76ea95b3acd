"""The item that a spider yields and the pipeline turns into an article."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

from scrapy.http import Response
from scrapy.settings import BaseSettings

from readcrawl.extraction.job import Job, Result
from readcrawl.model import Article


@dataclass
class Page:
    url: str
    body: bytes = field(repr=False)
    content_type: str | None = None
    input_url: str | None = None
    fetched_at: float | None = None
    cache: str = "miss"
    rendered: bool = False
    # Present when the browser fallback has already had the page extracted.
    result: Result | None = field(default=None, repr=False)
    may_be_source: bool = False
    is_personal: bool = False

    @classmethod
    def from_response(cls, response: Response) -> Self:
        meta = response.meta
        content_type = response.headers.get("Content-Type")
        rendered = "playwright" in response.flags
        moved_on = (
            rendered and response.request is not None and response.url != response.request.url
        )
        return cls(
            url=response.url,
            body=response.body,
            content_type=content_type.decode("latin-1") if content_type else None,
            input_url=meta.get("input_url"),
            fetched_at=meta.get("fetched_at") or time.time(),
            cache=meta.get("cache", "miss"),
            rendered=rendered,
            result=meta.get("extraction"),
            may_be_source=bool(meta.get("sources")),
            is_personal="opened_by" in meta or moved_on,
        )

    def job(self, settings: BaseSettings) -> Job:
        return Job(
            body=self.body,
            url=self.url,
            content_type=self.content_type,
            extractor=settings["READCRAWL_EXTRACTOR"],
            min_length=settings.getint("READCRAWL_MIN_LENGTH"),
            markdown=settings.getbool("READCRAWL_MARKDOWN"),
            sources=self.may_be_source,
        )

    def stamp(self, article: Article) -> Article:
        """`article` with what only the fetch knows."""
        fetched_at = self.fetched_at and datetime.fromtimestamp(self.fetched_at, UTC)
        return replace(
            article,
            input_url=self.input_url or self.url,
            fetched_at=fetched_at.isoformat(timespec="seconds") if fetched_at else None,
            rendered=self.rendered,
            cache=self.cache,
            is_personal=self.is_personal,
        )
