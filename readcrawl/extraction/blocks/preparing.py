"""From a parsed page to the blocks that a reader would see."""

import re
from html import escape, unescape

from turbohtml import Document, Element

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.visibility import remove_unseen
from readcrawl.extraction.blocks.walk import outline_of
from readcrawl.extraction.blocks.withholding import Withholding
from readcrawl.extraction.elements.admonitions import quote_admonitions
from readcrawl.extraction.elements.charts import charts_to_pictures
from readcrawl.extraction.elements.classes import Classes
from readcrawl.extraction.elements.code import mark_listings, read_listing_bars
from readcrawl.extraction.elements.embeds import fill_embeds
from readcrawl.extraction.elements.images import promote_noscript_images
from readcrawl.extraction.elements.maths import mark_exponents, unify_formulas
from readcrawl.extraction.elements.tasks import write_ticks
from readcrawl.extraction.metadata.linked_data import LinkedData
from readcrawl.extraction.selection.site_rules import Matches

_MARKUP = re.compile(r"</(p|div|h[2-6]|li)>|<br\s*/?>", re.I)
_PARAGRAPH = 150
_SHORTEST_STORY = 250


def visible_outline(document: Document, matches: Matches | None = None) -> Outline:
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
    if not (matches and matches.keep and matches.choose(outline := outline_of(body))):
        outline = outline_of(body, with_menus=True)
        if declared := _declared_body(outline, withholding):
            return outline_of(declared)
    outline.withholding = withholding
    return outline


def _declared_body(outline: Outline, withholding: Withholding) -> Element | None:
    """The story from JSON-LD, for a page that is an empty shell until its scripts run.

    Returns None if the page shows any of the story: the rest may be for subscribers.
    """
    blocks = outline.blocks
    if any(len(block.text) - block.link_length > _PARAGRAPH for block in blocks):
        return None
    story = LinkedData(script.text for script in withholding.linked_data).body
    if len(story) < _SHORTEST_STORY or withholding.is_likely:
        return None
    if not _MARKUP.search(story):
        lines = unescape(story).splitlines()
        story = "".join(f"<p>{escape(line)}</p>" for line in lines if line.strip())
    document = parse(f"<body><article>{story}")
    remove_unseen(document, Classes(document), withholding)
    text = " ".join(document.text.split())
    passages = (block.text[:40] for block in blocks if block.box.tag != "h1")
    if any(len(passage) == 40 and passage in text for passage in passages):
        return None
    return document.select_one("body")
