"""From a parsed page to the blocks that a reader would see."""

from turbohtml import Document, Element

from readcrawl.extraction.blocks.declared_body import declared_body
from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.visibility import remove_unseen
from readcrawl.extraction.blocks.walk import outline_of
from readcrawl.extraction.blocks.withholding import Withholding
from readcrawl.extraction.elements.admonitions import quote_admonitions
from readcrawl.extraction.elements.charts import charts_to_pictures
from readcrawl.extraction.elements.classes import Classes
from readcrawl.extraction.elements.code import mark_listings
from readcrawl.extraction.elements.embeds import fill_embeds
from readcrawl.extraction.elements.images import promote_noscript_images
from readcrawl.extraction.elements.listing_bars import read_listing_bars
from readcrawl.extraction.elements.maths import mark_exponents, unify_formulas
from readcrawl.extraction.elements.tasks import write_ticks
from readcrawl.extraction.selection.site_rules import Matches


def visible_outline(document: Document) -> Outline:
    return ruled_outline(document, None)[0]


def ruled_outline(document: Document, matches: Matches | None) -> tuple[Outline, list[bool] | None]:
    """With the blocks that the site's `keep` chose, if it chose any."""
    for template in document.select("template[shadowrootmode]"):
        template.insert_adjacent_html("beforebegin", template.inner_html)
    classes = Classes(document)
    unify_formulas(document, classes)
    mark_exponents(document)
    promote_noscript_images(document)
    charts_to_pictures(document)
    fill_embeds(document, classes)
    withholding = Withholding(document)
    remove_unseen(document, classes, withholding)
    # A script's source would pass for a listing, so these come after scripts are removed.
    mark_listings(document, classes)
    read_listing_bars(document)
    quote_admonitions(classes)
    write_ticks(document)
    body = document.select_one("body") or Element("body")
    # A rule may keep one entry of a menu, but the model knows menus only as single blocks.
    has_keep = bool(matches and matches.keep)
    outline = outline_of(body, with_menus=not has_keep)
    ruled = matches.kept_blocks(outline) if matches else None
    if has_keep and not ruled:
        outline = outline_of(body, with_menus=True)
    outline.withheld, outline.remainders = withholding.paragraphs, withholding.remainders
    outline.has_sign_of_paywall = lambda: withholding.is_likely
    if ruled:
        return outline, ruled
    declared = declared_body(outline, withholding)
    return outline if declared is None else outline_of(declared), None
