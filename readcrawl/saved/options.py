"""How saved pages are read outside a crawl. Everything here can change the results."""

import os
import re
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from readcrawl.extraction.job import EXTRACT_SECONDS, EXTRACTORS, MIN_LENGTH, Job
from readcrawl.extraction.pdf_options import PdfOptions
from readcrawl.model import (
    FIELDS,
    SMALLEST_CHUNK,
    UsageError,
    check_chunks_have_size,
    chosen_fields,
    hint,
)
from readcrawl.option_values import parse_choice, parse_count, parse_flag, parse_seconds
from readcrawl.sites.loading import load_sites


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
        known = [*(one.name for one in fields(cls)), "ocr"]
        if unknown := [name for name in given if name not in known]:
            raise UsageError(f"unknown option {unknown[0]!r}; {hint(unknown[0], known)}")
        given = {name: value for name, value in given.items() if value is not None}

        def flag(name: str, default: bool) -> bool:
            return parse_flag(name, given.get(name, default))

        names = tuple(chosen_fields(given.get("fields", FIELDS)))
        links, images = flag("links", True), flag("images", True)
        named = names if "fields" in given else ()
        size = parse_count(SMALLEST_CHUNK, "chunks", given["chunks"]) if "chunks" in given else None
        check_chunks_have_size(named, size)
        pdf = PdfOptions.checked(
            given.get("pdf_pages"), flag("ocr", False), given.get("ocr_languages")
        )
        return cls(
            names,
            _languages(given["lang"]) if "lang" in given else (),
            load_sites(given.get("sites") or os.environ.get("READCRAWL_SITES")).to_text(),
            parse_count(0, "min_length", given.get("min_length", MIN_LENGTH)),
            parse_choice(EXTRACTORS, "extractor", given.get("extractor", "auto")),
            flag("markdown", False) or "markdown" in named or not (links and images),
            links,
            images,
            pdf.pages,
            pdf.ocr,
            parse_seconds("timeout", given.get("timeout", EXTRACT_SECONDS)),
            parse_count(1, "limit", given["limit"]) if "limit" in given else None,
            flag("comments", False) or "comments" in named,
            size,
        )

    @property
    def is_lean(self) -> bool:
        return not (self.links and self.images)

    def job(self) -> Job:
        # The report remarks on a low confidence.
        needed = {*self.fields, "confidence"}
        needed.update(["textLang"] * bool(self.lang), ["markdown"] * self.markdown)
        needed.update(["content"] * bool(self.markdown or self.chunks))
        job = Job(
            b"", None, None, self.extractor, self.min_length, self.markdown and not self.is_lean
        )
        pdf = PdfOptions(self.pdf_pages, self.ocr_languages)
        return replace(job, fields=frozenset(needed), pdf=pdf, comments=self.comments)


def _languages(given: object) -> tuple[str, ...]:
    from readcrawl.extraction.output.language import LANGUAGES

    text = " ".join(map(str, given)) if isinstance(given, list | tuple | set) else str(given)
    tags = sorted(set(re.findall(r"[^\s,;+]+", text.lower()))) or [text]
    if unknown := [tag for tag in tags if tag not in LANGUAGES]:
        raise UsageError(f"unknown language {unknown[0]!r}; {hint(unknown[0], LANGUAGES)}")
    return tuple(tags)
