"""The order of extraction: parse, read metadata, select, write, and give the verdict."""

from dataclasses import dataclass, replace
from itertools import compress

from turbohtml import Document

from readcrawl.extraction.assembly import article_of
from readcrawl.extraction.blocks.naming import Naming
from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import base_url, parse
from readcrawl.extraction.blocks.preparing import ruled_outline
from readcrawl.extraction.comments import comments_of
from readcrawl.extraction.completeness.pager import find_pager
from readcrawl.extraction.job import EXTRACTORS, Pager, Selectors
from readcrawl.extraction.kinds import PageKind, Verdict
from readcrawl.extraction.kinds.decision import decide
from readcrawl.extraction.kinds.page import Page
from readcrawl.extraction.metadata import Metadata, read_metadata
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.selection.selecting import Selection, select
from readcrawl.extraction.selection.site_rules import Matches
from readcrawl.model import ALL_FIELDS, MISSING_PAGES, PAYWALL, Article, PageTooLarge
from readcrawl.urls import resolve


@dataclass(frozen=True, slots=True)
class Extraction:
    article: Article
    verdict: Verdict
    document: Document
    outline: Outline
    selection: Selection
    kept: list[bool]
    pager: Pager
    metadata: Metadata
    # What the site's rules matched, if it has any.
    matches: Matches | None
    # This is set only for an explanation.
    naming: Naming | None


def run_stages(
    html: str | bytes,
    url: str | None,
    content_type: str | None,
    extractor: str,
    markdown: bool,
    scorer: Scorer | None = None,
    *,
    selectors: Selectors | None = None,
    names_boxes: bool = False,
    comments: bool = False,
    fields: frozenset[str] = ALL_FIELDS,
) -> Extraction:
    if extractor not in EXTRACTORS:
        raise ValueError(f"extractor must be {' or '.join(EXTRACTORS)}, not {extractor!r}")
    document = parse(html, content_type)
    matches = Matches(document, selectors) if selectors else None
    naming = Naming(document) if names_boxes else None
    base = base_url(document, url)
    metadata = read_metadata(document, url, base, fields)
    try:
        outline, ruled = ruled_outline(document, matches)
        dropped = matches.dropped_blocks(outline) if matches else []
        selection = select(outline, metadata, extractor, scorer, ruled, url)
        kept = selection.kept.copy()
        pager, pager_blocks = find_pager(document, outline, kept, url, base, metadata.canonical_url)
        for index in pager_blocks:
            kept[index] = False
        if matches:
            kept = [keep and not drop for keep, drop in zip(kept, dropped, strict=True)]
            matches.drop_inside(compress(outline.blocks, kept))
        article = article_of(
            outline, selection, kept, metadata, url, base, len(html), markdown, fields
        )
        if comments:
            article = replace(article, comments=comments_of(outline, kept, dropped))
    except RecursionError:
        raise PageTooLarge("the page is nested too deeply") from None
    address, text, guess = resolve(None, url or ""), article.text_content, selection.page_type
    page = Page(address, document, outline, kept, text, metadata, guess, pager)
    verdict = decide(page)
    article = _as_judged(article, verdict, pager)
    return Extraction(
        article, verdict, document, outline, selection, kept, pager, metadata, matches, naming
    )


def _as_judged(article: Article, verdict: Verdict, pager: Pager) -> Article:
    # The missing pages may yet be fetched, so they leave the confidence as it is.
    partial = MISSING_PAGES if pager.has_others and verdict.is_one_text else None
    article = replace(article, page_type=verdict.page_type, partial=partial)
    return article.marked(PAYWALL) if verdict.kind is PageKind.TEASER else article
