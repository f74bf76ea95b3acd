"""How pages are read outside a crawl. Everything here can change the results."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from readcrawl.extraction.job import EXTRACT_SECONDS, EXTRACTORS, MIN_LENGTH, Job
from readcrawl.extraction.pdf_options import (
    OCR_LANGUAGES,
    PdfOptions,
    checked_languages,
    checked_range,
)
from readcrawl.model import (
    FIELDS,
    SMALLEST_CHUNK,
    Article,
    UsageError,
    check_chunks_have_size,
    chosen_fields,
    hint,
)
from readcrawl.option_values import Parser, parse_choice, parse_count, parse_flag, parse_seconds
from readcrawl.sites.loading import load_sites
from readcrawl.sites.rules import Sites
from readcrawl.urls import InvalidUrl, normalize


@dataclass(frozen=True, slots=True)
class Options:
    """These hold no secret, since a corpus writes them down and sends them to a cluster."""

    fields: tuple[str, ...] = tuple(FIELDS)
    # Empty for all languages.
    lang: tuple[str, ...] = ()
    # The sites' rules, as `Sites.to_text` gives them.
    sites: str = "{}"
    min_length: int = MIN_LENGTH
    extractor: str = "auto"
    markdown: bool = False
    links: bool = True
    images: bool = True
    pdf_pages: str | None = None
    ocr_languages: str | None = None
    timeout: float = EXTRACT_SECONDS
    # The most captures to read of each archive.
    limit: int | None = None
    comments: bool = False
    # The most characters of a chunk, if chunks are wanted.
    chunks: int | None = None

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """From a command's options or a call's keywords. Raises UsageError."""
        if unknown := [name for name in given if name not in _PARSERS]:
            raise UsageError(f"unknown option {unknown[0]!r}; {hint(unknown[0], list(_PARSERS))}")
        if given.get("sites") is None:
            given["sites"] = os.environ.get("READCRAWL_SITES")
        values = {name: _PARSERS[name](name, one) for name, one in given.items() if one is not None}
        languages = values.pop("ocr_languages", None) or OCR_LANGUAGES
        if values.pop("ocr", False):
            values["ocr_languages"] = checked_languages(languages)
        options, named = cls(**values), values.get("fields", ())
        check_chunks_have_size(named, options.chunks)
        markdown = options.markdown or "markdown" in named or options.is_lean
        return replace(options, markdown=markdown, comments=options.comments or "comments" in named)

    @property
    def is_lean(self) -> bool:
        return not (self.links and self.images)

    @property
    def rules(self) -> Sites:
        return Sites.from_text(self.sites)

    @property
    def needed_fields(self) -> frozenset[str]:
        """The chosen fields, and those that other options add or are made from."""
        further = {
            "textLang": self.lang,
            "markdown": self.markdown,
            "content": self.markdown or self.chunks,
        }
        return frozenset(self.fields).union(name for name in further if further[name])

    def job(
        self, body: bytes | str = b"", url: str | None = None, content_type: str | None = None
    ) -> Job:
        selectors = None
        if url and (rules := self.rules):
            with suppress(InvalidUrl):
                selectors = rules.selectors_for(normalize(url))
        return Job(
            body,
            url,
            content_type,
            self.extractor,
            self.min_length,
            markdown=self.markdown and not self.is_lean,
            comments=self.comments,
            selectors=selectors,
            fields=self.needed_fields,
            pdf=PdfOptions(self.pdf_pages, self.ocr_languages),
        )

    def completed(self, article: Article) -> Article:
        """Adds the chunks, and the Markdown if extraction has not made it."""
        if self.is_lean or (self.markdown and article.markdown is None):
            # Imported here: it loads the HTML parser, which is otherwise left to the workers.
            from readcrawl.formats.documents import with_markdown

            article = with_markdown(article, links=self.links, images=self.images)
        if self.chunks:
            from readcrawl.formats.documents import with_chunks

            article = with_chunks(article, self.chunks, links=self.links, images=self.images)
        return article


def _languages(_name: str, given: object) -> tuple[str, ...]:
    from readcrawl.extraction.output.language import LANGUAGES

    text = " ".join(map(str, given)) if isinstance(given, list | tuple | set) else str(given)
    tags = sorted(set(re.findall(r"[^\s,;+]+", text.lower()))) or [text]
    if unknown := [tag for tag in tags if tag not in LANGUAGES]:
        raise UsageError(f"unknown language {unknown[0]!r}; {hint(unknown[0], LANGUAGES)}")
    return tuple(tags)


# A crawl's arguments include these.
COMMON_PARSERS: dict[str, Parser] = {
    "min_length": partial(parse_count, 0),
    "extractor": partial(parse_choice, EXTRACTORS),
    **dict.fromkeys(("markdown", "links", "images", "comments", "ocr"), parse_flag),
    "pdf_pages": checked_range,
    "limit": partial(parse_count, 1),
    "chunks": partial(parse_count, SMALLEST_CHUNK),
}
_PARSERS: dict[str, Parser] = {
    **COMMON_PARSERS,
    "fields": lambda _, names: tuple(chosen_fields(names)),
    "lang": _languages,
    "sites": lambda _, sites: load_sites(sites).to_text(),
    "ocr_languages": lambda _, names: names,
    "timeout": parse_seconds,
}
