"""The order of extraction: parse, read metadata, select, write with absolute links, sanitize."""

from dataclasses import dataclass, replace
from itertools import compress

from turbohtml import Document

from readcrawl.extraction.assembly import article_of
from readcrawl.extraction.blocks.naming import Naming
from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import base_url, parse
from readcrawl.extraction.blocks.preparing import ruled_outline
from readcrawl.extraction.completeness.listings import lists_other_things
from readcrawl.extraction.completeness.pager import Pager, find_pager
from readcrawl.extraction.completeness.paywall import is_teaser
from readcrawl.extraction.job import EXTRACTORS, Selectors
from readcrawl.extraction.metadata import Metadata, read_metadata
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.selection.selecting import Selection, select
from readcrawl.extraction.selection.site_rules import Matches
from readcrawl.model import ALL_FIELDS, MISSING_PAGES, PAYWALL, Article, PageTooLarge


@dataclass(frozen=True, slots=True)
class Extraction:
    article: Article
    document: Document
    outline: Outline
    selection: Selection
    kept: list[bool]
    pager: Pager
    metadata: Metadata
    # Of the site's rules, if it has any.
    matches: Matches | None
    # Only for an explanation.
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
    fields: frozenset[str] = ALL_FIELDS,
) -> Extraction:
    if extractor not in EXTRACTORS:
        raise ValueError(f"extractor must be {' or '.join(EXTRACTORS)}, not {extractor!r}")
    document = parse(html, content_type)
    matches = Matches(document, selectors) if selectors else None
    naming = Naming(document) if names_boxes else None
    base = base_url(document, url)
    # Selection and the verdict read the byline and the date.
    metadata = read_metadata(document, url, base, fields | {"byline", "publishedTime"})
    try:
        outline, ruled = ruled_outline(document, matches)
        dropped = matches.dropped_blocks(outline) if matches else []
        selection = select(outline, metadata, extractor, scorer, ruled, url)
        kept = selection.kept.copy()
        pager = find_pager(document, outline, kept, url, base, metadata.canonical_url)
        for index in pager.blocks:
            kept[index] = False
        if matches:
            kept = [keep and not drop for keep, drop in zip(kept, dropped, strict=True)]
            matches.drop_inside(compress(outline.blocks, kept))
        article = article_of(
            outline, selection, kept, metadata, url, base, len(html), markdown, fields
        )
    except RecursionError:
        raise PageTooLarge("the page is nested too deeply") from None
    partial = _why_partial(article, outline, kept, metadata, pager)
    # The missing pages may yet be fetched.
    article = article.marked(partial) if partial == PAYWALL else replace(article, partial=partial)
    return Extraction(article, document, outline, selection, kept, pager, metadata, matches, naming)


def _why_partial(
    article: Article, outline: Outline, kept: list[bool], metadata: Metadata, pager: Pager
) -> str | None:
    if is_teaser(outline, kept, article.text_content, metadata, is_paged=pager.has_others):
        return PAYWALL
    if pager.has_others and not lists_other_things(outline, kept, metadata, article, pager):
        return MISSING_PAGES
    return None
