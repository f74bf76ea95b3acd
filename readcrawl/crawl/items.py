"""A downloaded page. It is made once for each response, and carries its extraction."""

import time
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, cast

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from readcrawl.crawl.context import Context
from readcrawl.crawl.download.credentials import credentials
from readcrawl.crawl.exports.fields import keeps_pages
from readcrawl.crawl.failures import CUT_SHORT, is_cut_off
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.site_settings import sites_of
from readcrawl.extraction.job import Job, Result
from readcrawl.extraction.output.placeholders import with_placeholders
from readcrawl.extraction.pdf_options import PdfOptions
from readcrawl.model import ALL_FIELDS, CUT_OFF, Article, Failure, Outcome
from readcrawl.timestamps import to_iso


def pdf_options(settings: BaseSettings, context: Context) -> PdfOptions:
    seconds = settings.getfloat("READCRAWL_OCR_TIMEOUT")
    return PdfOptions(
        context.wanted.pdf_pages or settings["READCRAWL_PDF_PAGES"],
        settings["READCRAWL_OCR_LANGUAGES"] if settings.getbool("READCRAWL_OCR") else None,
        # A caller that will not wait gets the pages that were read by then.
        min(seconds, max(0, context.deadline - time.monotonic())) if context.deadline else seconds,
    )


@dataclass
class Page:
    url: str
    body: bytes = field(repr=False)
    content_type: str | None = None
    input_url: str | None = None
    fetched_at: float | None = None
    cache: str = "miss"
    rendered: bool = False
    result: Result | None = field(default=None, repr=False)
    # Cookies or scripts led to `url`, so others may be shown something else there.
    is_personal: bool = False
    is_cut_off: bool = False
    fetch_context: Context = field(default_factory=Context, repr=False)
    # A project's own values, for the article's `extra`.
    extra: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_response(cls, response: Response, /, **values: Any) -> Self:
        """For a spider's callback. If the page has been extracted already, it has that result."""
        page = Arrival.of(response).page
        added = {one.name for one in fields(cls)} - _OWN_FIELDS
        declared = {name: values.pop(name) for name in added & values.keys()}
        extra = {**values.pop("extra", {}), **values}
        given: dict[str, Any] = {**vars(page), **declared, "extra": extra}
        return cls(**given)

    def own_values(self) -> dict[str, Any]:
        """The values of `extra`, a subclass's fields, and any attribute that a project has set."""
        names = dict.fromkeys([*(one.name for one in fields(self)), *vars(self)])
        added = (name for name in names if name not in _OWN_FIELDS and name[0] != "_")
        return {name: getattr(self, name) for name in added} | dict(self.extra or {})

    def job(self, settings: BaseSettings) -> Job:
        context, wanted = self.fetch_context, self.fetch_context.wanted
        least = wanted.min_length
        if least is None:
            least = settings.getint("READCRAWL_MIN_LENGTH")
        needed = wanted.fields or settings["READCRAWL_NEEDED_FIELDS"] or ALL_FIELDS
        return Job(
            body=self.body,
            url=self.url,
            content_type=self.content_type,
            extractor=wanted.extractor or settings["READCRAWL_EXTRACTOR"],
            min_length=1 if context.is_later_page else least,
            markdown=settings.getbool("READCRAWL_MARKDOWN"),
            sources=context.wants_sources,
            links=context.wants_links,
            pictures=wanted.pictures or keeps_pages(settings),
            comments=wanted.comments or settings.getbool("READCRAWL_COMMENTS"),
            selectors=sites_of(settings).selectors_for(self.url),
            entry_texts=context.wants_entry_texts,
            # Joining compares the pages' dates and markup.
            fields=ALL_FIELDS if context.is_later_page else frozenset(needed),
            pdf=pdf_options(settings, context),
        )

    def take(self, result: Result) -> Result:
        """Keeps the result of its job. An article gains the fields that only the fetch knows."""
        if result.for_caller:
            result = replace(result, for_caller=self.take(result.for_caller))
        if isinstance(result.value, Article):
            article = replace(
                result.value,
                input_url=self.input_url or self.url,
                fetched_at=to_iso(self.fetched_at),
                rendered=self.rendered,
                cache=self.cache,
                is_personal=self.is_personal,
            )
            result = replace(result, value=article.marked(CUT_OFF) if self.is_cut_off else article)
        elif self.is_cut_off and result.wants_browser:
            # The part that was cut off may well hold the text.
            result = replace(result, value=Failure(Outcome.NETWORK_ERROR, CUT_SHORT, outage=True))
        self.result = result
        return result


_OWN_FIELDS = {one.name for one in fields(Page)}


@dataclass(slots=True)
class Arrival:
    """A response's page, with what the report should say of how it came."""

    page: Page
    # The request had a login, cookies or headers of the user's own.
    has_login: bool = False
    # Its site's robots.txt names these.
    sitemaps: tuple[str, ...] = ()
    # These say why a stored copy stands in, why the browser's result was not used, and why pages
    # of the article are missing.
    stale_because: Failure | None = None
    render_note: str | None = None
    pager_note: str | None = None

    @classmethod
    def of(cls, response: Response) -> "Arrival":
        """With the body and the address of `response`, which a project may have replaced."""
        assert response.request
        if not (arrival := meta_of(response).get("readcrawl_arrival")):
            return cls.of_download(response.request, response)
        page = replace(arrival.page, url=response.url, body=response.body)
        page.content_type = _content_type(response)
        return cast(Arrival, replace(arrival, page=page))

    @classmethod
    def of_download(cls, request: Request, response: Response) -> Self:
        journey, rendered = Journey.of(request), "playwright" in response.flags
        was_opened = bool(journey.opened_by or journey.secret_digests)
        page = Page(
            url=response.url,
            body=response.body,
            content_type=_content_type(response),
            fetched_at=journey.fetched_at or time.time(),
            cache=journey.cache,
            rendered=rendered,
            is_personal=was_opened or (rendered and response.url != request.url),
            is_cut_off=is_cut_off(response),
            fetch_context=Context.of(request),
        )
        outage = journey.stale_because if journey.cache == "stale" else None
        return cls(page, bool(credentials(request)), journey.sitemaps, outage)

    def attach_to(self, request: Request) -> None:
        """Leaves out the body, since a spider may copy the meta to every request that it queues."""
        meta_of(request)["readcrawl_arrival"] = replace(self, page=replace(self.page, body=b""))


def _content_type(response: Response) -> str | None:
    return (response.headers.get("Content-Type") or b"").decode("latin-1") or None


def as_item(article: Article) -> dict[str, Any]:
    """A crawl that also saves to the library has a PDF's pictures, which would swell a row."""
    return article.to_dict() | {"content": with_placeholders(article.content)}
