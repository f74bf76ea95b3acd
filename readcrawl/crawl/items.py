"""A downloaded page. It is made once for each response, and carries its extraction."""

import time
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from typing import Any, Self

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from readcrawl.crawl.meta import Provenance, meta_of
from readcrawl.crawl.sites.loading import sites_of
from readcrawl.extraction.job import Job, Result
from readcrawl.model import ALL_FIELDS, Article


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
    wanted_fields: frozenset[str] | None = None
    # A project's own values, for the article's `extra`.
    extra: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_response(cls, response: Response, /, **values: Any) -> Self:
        """For a spider's callback. If the page has been extracted already, it has that result."""
        assert response.request
        page = meta_of(response).get("extracted_page") or Page.downloaded(
            response.request, response
        )
        added = {one.name for one in fields(cls)} - _OWN_FIELDS
        declared = {name: values.pop(name) for name in added & values.keys()}
        extra = {**values.pop("extra", {}), **values}
        given: dict[str, Any] = {**vars(page), **declared, "extra": extra}
        return cls(**given)

    def own_values(self) -> dict[str, Any]:
        """`extra`, a subclass's fields, and any other attribute that a project has set."""
        names = dict.fromkeys([*(one.name for one in fields(self)), *vars(self)])
        added = (name for name in names if name not in _OWN_FIELDS and name[0] != "_")
        return {name: getattr(self, name) for name in added} | dict(self.extra or {})

    @classmethod
    def downloaded(cls, request: Request, response: Response) -> Self:
        meta = meta_of(request)
        provenance = meta.get("cache_provenance") or Provenance("miss", time.time())
        content_type = response.headers.get("Content-Type")
        rendered = "playwright" in response.flags
        was_opened = "opened_by" in meta or "secret_digests" in meta
        return cls(
            url=response.url,
            body=response.body,
            content_type=content_type.decode("latin-1") if content_type else None,
            fetched_at=provenance.fetched_at,
            cache=provenance.cache,
            rendered=rendered,
            may_be_source=bool(meta.get("sources")),
            is_personal=was_opened or (rendered and response.url != request.url),
            is_later="is_later_page" in meta,
            wants_links=bool(meta.get("wants_links")),
            wants_entry_texts=bool(meta.get("wants_entry_texts")),
            extractor=meta.get("wanted_extractor"),
            min_length=meta.get("wanted_min_length"),
            wanted_fields=meta.get("wanted_fields"),
        )

    def job(self, settings: BaseSettings) -> Job:
        least = self.min_length
        if least is None:
            least = settings.getint("READCRAWL_MIN_LENGTH")
        needed = self.wanted_fields or settings["READCRAWL_NEEDED_FIELDS"] or ALL_FIELDS
        return Job(
            body=self.body,
            url=self.url,
            content_type=self.content_type,
            extractor=self.extractor or settings["READCRAWL_EXTRACTOR"],
            min_length=1 if self.is_later else least,
            markdown=settings.getbool("READCRAWL_MARKDOWN"),
            sources=self.may_be_source,
            links=self.wants_links,
            selectors=sites_of(settings).selectors_for(self.url),
            entry_texts=self.wants_entry_texts,
            # Joining compares the pages' dates and markup.
            fields=ALL_FIELDS if self.is_later else frozenset(needed),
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


_OWN_FIELDS = {one.name for one in fields(Page)}
