"""A downloaded page. It is made once for each response, and carries its extraction."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from readcrawl.crawl.meta import Provenance, meta_of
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
    # None until it has been extracted.
    result: Result | None = field(default=None, repr=False)
    may_be_source: bool = False
    # Cookies or scripts led to `url`, so others may be shown something else there.
    is_personal: bool = False
    # It continues an article, and so may be of any length.
    is_later: bool = False
    wants_links: bool = False
    wants_entry_texts: bool = False
    # None leaves these to the settings.
    extractor: str | None = None
    min_length: int | None = None

    @classmethod
    def from_response(cls, response: Response) -> "Page":
        """For a spider's callback: the page that has been extracted already, if there is one."""
        assert response.request
        return meta_of(response).get("extracted_page") or cls.downloaded(response.request, response)

    @classmethod
    def downloaded(cls, request: Request, response: Response) -> Self:
        meta = meta_of(request)
        provenance = meta.get("cache_provenance") or Provenance("miss", time.time())
        content_type = response.headers.get("Content-Type")
        rendered = "playwright" in response.flags
        return cls(
            url=response.url,
            body=response.body,
            content_type=content_type.decode("latin-1") if content_type else None,
            fetched_at=provenance.fetched_at,
            cache=provenance.cache,
            rendered=rendered,
            may_be_source=bool(meta.get("sources")),
            is_personal="opened_by" in meta or (rendered and response.url != request.url),
            is_later="is_later_page" in meta,
            wants_links=bool(meta.get("wants_links")),
            wants_entry_texts=bool(meta.get("wants_entry_texts")),
            extractor=meta.get("wanted_extractor"),
            min_length=meta.get("wanted_min_length"),
        )

    def job(self, settings: BaseSettings) -> Job:
        least = self.min_length
        if least is None:
            least = settings.getint("READCRAWL_MIN_LENGTH")
        return Job(
            body=self.body,
            url=self.url,
            content_type=self.content_type,
            extractor=self.extractor or settings["READCRAWL_EXTRACTOR"],
            min_length=1 if self.is_later else least,
            markdown=settings.getbool("READCRAWL_MARKDOWN"),
            sources=self.may_be_source,
            links=self.wants_links,
            entry_texts=self.wants_entry_texts,
        )

    def take(self, result: Result) -> Result:
        """Keeps the result of its job. An article gains the fields that only the fetch knows."""
        if isinstance(result.value, Article):
            fetched_at = self.fetched_at and datetime.fromtimestamp(self.fetched_at, UTC)
            article = replace(
                result.value,
                input_url=self.input_url or self.url,
                fetched_at=fetched_at.isoformat(timespec="seconds") if fetched_at else None,
                rendered=self.rendered,
                cache=self.cache,
                is_personal=self.is_personal,
            )
            result = replace(result, value=article)
        self.result = result
        return result
