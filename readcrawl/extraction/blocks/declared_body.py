"""The story from JSON-LD, for a page that is an empty shell until its scripts run."""

import re
from html import escape, unescape

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.visibility import remove_unseen
from readcrawl.extraction.blocks.withholding import Withholding
from readcrawl.extraction.elements.classes import Classes
from readcrawl.extraction.metadata.linked_data import LinkedData

_MARKUP = re.compile(r"</(p|div|h[2-6]|li)>|<br\s*/?>", re.I)
_PARAGRAPH = 150
_SHORTEST_STORY = 250


def declared_body(outline: Outline, withholding: Withholding) -> Element | None:
    """Returns None if the page shows any of the story: the rest may be for subscribers."""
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
