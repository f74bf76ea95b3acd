"""The order of extraction: parse, read metadata, select, write, and give the verdict."""

import re
from dataclasses import dataclass, replace
from html import unescape
from itertools import compress

from readcrawl.extraction.blocks.naming import Naming
from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import base_url, parse
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.comments import comments_of
from readcrawl.extraction.completeness.pager import find_pager
from readcrawl.extraction.job import Job, Pager
from readcrawl.extraction.kinds import PageKind, Verdict
from readcrawl.extraction.kinds.decision import decide
from readcrawl.extraction.kinds.page import Page
from readcrawl.extraction.metadata import read_metadata
from readcrawl.extraction.output.language import direction_of, language_of, prose_of
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.text import excerpt_of, write_text
from readcrawl.extraction.output.writer import write_article
from readcrawl.extraction.selection.confidence import confidence_of
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.selection.selecting import Selection, select
from readcrawl.extraction.selection.site_rules import Matches
from readcrawl.model import MISSING_PAGES, PAYWALL, Article, PageTooLarge
from readcrawl.urls import resolve

_PICTURE = re.compile(r'<(?:p|figure)>(?:<a [^>]*>)?<img src="(http[^"]+)"')


@dataclass(frozen=True, slots=True)
class Extraction:
    article: Article
    verdict: Verdict
    outline: Outline
    selection: Selection
    pager: Pager
    # What the site's rules matched, if it has any.
    matches: Matches | None
    # This is set only for an explanation.
    naming: Naming | None


def run_stages(job: Job, scorer: Scorer | None = None, *, names_boxes: bool = False) -> Extraction:
    url, fields = job.url, job.fields
    document = parse(job.body, job.content_type)
    matches = Matches(document, job.selectors) if job.selectors else None
    naming = Naming(document) if names_boxes else None
    base = base_url(document, url)
    metadata = read_metadata(document, url, base, fields)
    markdown = job.markdown and "markdown" in fields
    try:
        outline = visible_outline(document, matches)
        ruled = matches.kept if matches else None
        selection = select(outline, metadata, job.extractor, scorer, ruled, url)
        kept = selection.kept
        pager, pager_blocks = find_pager(document, outline, kept, url, base, metadata.canonical_url)
        dropped = matches.dropped_blocks(outline) if matches else set()
        for index in pager_blocks | dropped:
            kept[index] = False
        if matches:
            matches.drop_inside(compress(outline.blocks, kept))
        if markdown or "content" in fields or ("image" in fields and not metadata.image):
            content, text = write_article(outline, kept, url, base, len(job.body))
        else:
            content, text = "", write_text(outline, kept)
        address, guess = resolve(None, url or "") or "", selection.page_type
        page = Page(address, document, outline, kept, text, metadata, guess, pager)
        verdict = decide(page)
        scores = selection.scores if "confidence" in fields else None
        article = _article_of(page, verdict, url, content, scores, fields)
        if markdown:
            article = replace(article, markdown=to_markdown(content))
        if job.comments:
            article = replace(article, comments=comments_of(outline, kept, dropped))
    except RecursionError:
        raise PageTooLarge("the page is nested too deeply") from None
    return Extraction(article, verdict, outline, selection, pager, matches, naming)


def _article_of(
    page: Page,
    verdict: Verdict,
    url: str | None,
    content: str,
    scores: list[float] | None,
    fields: frozenset[str],
) -> Article:
    """A field that takes time, and is not among `fields`, is left empty."""
    metadata, text = page.metadata, page.text
    blocks = list(compress(page.outline.blocks, page.kept))
    language = language_of(prose_of(blocks, text), metadata.lang) if "textLang" in fields else None
    article = Article(
        content=content,
        text_content=text,
        title=metadata.title,
        byline=metadata.byline,
        excerpt=(metadata.description or excerpt_of(text)) if "excerpt" in fields else None,
        site_name=metadata.site_name,
        lang=metadata.lang,
        text_lang=language,
        dir=direction_of(blocks, text) if "dir" in fields else None,
        published_time=metadata.published_time,
        url=url,
        input_url=url,
        canonical_url=metadata.canonical_url,
        image=(metadata.image or _first_picture(content)) if "image" in fields else None,
        tags=metadata.tags,
        section=metadata.section,
        page_type=verdict.page_type,
        confidence=confidence_of(page.outline.blocks, scores, page.kept) if scores else None,
        # The missing pages may yet be fetched, so they leave the confidence as it is.
        partial=MISSING_PAGES if page.is_paged and verdict.is_one_text else None,
    )
    return article.marked(PAYWALL) if verdict.kind is PageKind.TEASER else article


def _first_picture(content: str) -> str | None:
    """The first image that opens a paragraph or figure. An image in a sentence is often an icon."""
    found = _PICTURE.search(content, 0, 5000)
    return unescape(found[1]) if found else None
