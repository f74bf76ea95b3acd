"""The order of extraction: parse, read metadata, select, write with absolute links, sanitize."""

import re
import textwrap
from dataclasses import dataclass, replace
from html import unescape
from itertools import compress

from turbohtml import Document, Element

from readcrawl.extraction.blocks.declared_body import declared_body
from readcrawl.extraction.blocks.naming import Naming
from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import base_url, parse
from readcrawl.extraction.blocks.visibility import remove_unseen
from readcrawl.extraction.blocks.walk import outline_of
from readcrawl.extraction.blocks.withholding import Withholding
from readcrawl.extraction.completeness.listings import lists_other_things
from readcrawl.extraction.completeness.pager import Pager, find_pager
from readcrawl.extraction.completeness.paywall import is_teaser
from readcrawl.extraction.elements.charts import charts_to_pictures
from readcrawl.extraction.elements.code import mark_listings
from readcrawl.extraction.elements.embeds import fill_embeds
from readcrawl.extraction.elements.images import promote_noscript_images
from readcrawl.extraction.elements.maths import unify_formulas
from readcrawl.extraction.job import EXTRACTORS, Selectors
from readcrawl.extraction.metadata import Metadata, read_metadata
from readcrawl.extraction.output.direction import direction_of
from readcrawl.extraction.output.language import language_of
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.writer import write_article
from readcrawl.extraction.selection.boilerplate import is_thread
from readcrawl.extraction.selection.captions import mark_captions
from readcrawl.extraction.selection.choice import Choice, choose
from readcrawl.extraction.selection.confidence import confidence_of
from readcrawl.extraction.selection.header import header_blocks
from readcrawl.extraction.selection.inserts import restore_price
from readcrawl.extraction.selection.posts import open_posts
from readcrawl.extraction.selection.rivals import without_rivals
from readcrawl.extraction.selection.rules import apply_rules
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.selection.site_rules import Matches
from readcrawl.extraction.selection.standfirst import restore_standfirst
from readcrawl.model import MISSING_PAGES, PAYWALL, Article, PageTooLarge

_EXCERPT_LENGTH = 300
_PICTURE = re.compile(r'<(?:p|figure)>(?:<a [^>]*>)?<img src="(http[^"]+)"')


@dataclass(frozen=True, slots=True)
class Extraction:
    article: Article
    document: Document
    outline: Outline
    choice: Choice
    header: set[int]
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
) -> Extraction:
    if extractor not in EXTRACTORS:
        raise ValueError(f"extractor must be {' or '.join(EXTRACTORS)}, not {extractor!r}")
    document = parse(html, content_type)
    matches = Matches(document, selectors) if selectors else None
    naming = Naming(document) if names_boxes else None
    base = base_url(document, url)
    metadata = read_metadata(document, url, base)
    try:
        outline, ruled = _ruled_outline(document, matches)
        choice = choose(outline, metadata, extractor, scorer)
        dropped = matches.dropped_blocks(outline) if matches else []
        if ruled:
            kept, header = _ruled_blocks(outline, ruled, metadata)
        else:
            kept, header = _kept_blocks(outline, choice, metadata, url)
        pager = find_pager(document, outline, kept, url, base, metadata.canonical_url)
        for index in pager.blocks:
            kept[index] = False
        if matches:
            kept = [keep and not drop for keep, drop in zip(kept, dropped, strict=True)]
            matches.drop_inside(compress(outline.blocks, kept))
        content, text = write_article(outline, kept, url, base, len(html))
    except RecursionError:
        raise PageTooLarge("the page is nested too deeply") from None
    # The model cannot vouch for a choice that it did not make.
    scores = None if ruled else choice.scores
    article = Article(
        content=content,
        text_content=text,
        title=metadata.title,
        byline=metadata.byline,
        excerpt=metadata.description or excerpt_of(text),
        site_name=metadata.site_name,
        lang=metadata.lang,
        text_lang=language_of(text, metadata.lang),
        dir=direction_of(list(compress(outline.blocks, kept)), text),
        published_time=metadata.published_time,
        url=url,
        input_url=url,
        canonical_url=metadata.canonical_url,
        image=metadata.image or _first_picture(content),
        markdown=to_markdown(content) if markdown else None,
        page_type=choice.page_type,
        confidence=confidence_of(outline.blocks, scores, kept) if scores else None,
    )
    partial = _why_partial(article, outline, kept, metadata, pager)
    # The missing pages may yet be fetched.
    article = article.marked(partial) if partial == PAYWALL else replace(article, partial=partial)
    return Extraction(
        article, document, outline, choice, header, kept, pager, metadata, matches, naming
    )


def _why_partial(
    article: Article, outline: Outline, kept: list[bool], metadata: Metadata, pager: Pager
) -> str | None:
    if is_teaser(outline, kept, article.text_content, metadata, is_paged=pager.has_others):
        return PAYWALL
    if pager.has_others and not lists_other_things(outline, kept, metadata, article, pager):
        return MISSING_PAGES
    return None


def _kept_blocks(
    outline: Outline, choice: Choice, metadata: Metadata, url: str | None
) -> tuple[list[bool], set[int]]:
    """Whether each block is kept, and the indexes of those with the title, byline and date."""
    # The header goes first. Otherwise the rules would restore what lies between it and the text.
    in_thread = is_thread(outline, metadata.canonical_url or url)
    chosen = choice.chosen if in_thread else without_rivals(outline, choice.chosen, metadata.title)
    header = set(header_blocks(outline.blocks, chosen, metadata))
    body = [keep and index not in header for index, keep in enumerate(chosen)]
    kept = apply_rules(outline, body, is_thread=in_thread)
    kept = [keep and index not in header for index, keep in enumerate(kept)]
    if in_thread:
        outline.post_authors = open_posts(outline, kept)
    elif choice.scores and choice.page_type == "article":
        restore_standfirst(outline.blocks, kept, choice.scores, metadata)
    restore_price(outline, kept, metadata.kind)
    mark_captions(outline, kept)
    return kept, header


def _ruled_blocks(
    outline: Outline, ruled: list[bool], metadata: Metadata
) -> tuple[list[bool], set[int]]:
    header = set(header_blocks(outline.blocks, ruled, metadata))
    kept = [keep and index not in header for index, keep in enumerate(ruled)]
    mark_captions(outline, kept)
    return kept, header


def visible_outline(document: Document) -> Outline:
    return _ruled_outline(document, None)[0]


def _ruled_outline(
    document: Document, matches: Matches | None
) -> tuple[Outline, list[bool] | None]:
    """With the blocks that the site's `keep` chose, if it chose any."""
    unify_formulas(document)
    promote_noscript_images(document)
    charts_to_pictures(document)
    fill_embeds(document)
    mark_listings(document)
    withholding = Withholding(document)
    remove_unseen(document, withholding)
    outline = outline_of(document.select_one("body") or Element("body"))
    outline.withheld, outline.remainders = withholding.paragraphs, withholding.remainders
    if ruled := matches.kept_blocks(outline) if matches else None:
        return outline, ruled
    declared = declared_body(outline, withholding)
    return outline if declared is None else outline_of(declared), None


def _first_picture(content: str) -> str | None:
    """The first image that opens a paragraph or figure. One in a sentence is often an icon."""
    found = _PICTURE.search(content, 0, 5000)
    return unescape(found[1]) if found else None


def excerpt_of(text: str) -> str | None:
    paragraphs = text[: _EXCERPT_LENGTH * 10].split("\n\n")
    first = " ".join(next((one for one in paragraphs if len(one) > 60), paragraphs[0]).split())
    if len(first) <= _EXCERPT_LENGTH:
        return first or None
    return textwrap.wrap(first, _EXCERPT_LENGTH - 1)[0] + "…"
