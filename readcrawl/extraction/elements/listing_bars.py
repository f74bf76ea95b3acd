"""The bar above a listing: its title becomes a caption, and the labels of its controls go."""

from itertools import islice

from turbohtml import Document, Element, Node

from readcrawl.extraction.blocks.outline import HEADINGS
from readcrawl.extraction.elements.code import CONTROLS, LANGUAGE_NAMES, listing_language

_TITLE = (
    "[class*=filename i], [class*=file-name], [class*=title i], [class*=caption i],"
    " [data-rehype-pretty-code-title]"
)
_TITLE_LINE = f":is(div, span, p, header):is({_TITLE}, :has({_TITLE}))"
_LONGEST_BAR = 150
_MOST_PARTS = 12


def read_listing_bars(document: Document) -> None:
    if document.select_one("pre") is None:
        return
    for listing in document.select("pre:not(td pre), table:has(> * > tr > td pre)"):
        inner = listing
        # Pygments puts the title in the table that holds the line numbers.
        if listing.tag == "table" and (title := listing.select_one("th.filename > *")):
            listing.insert_before(title.extract())
        for frame in islice(listing.ancestors, 3):
            if not isinstance(frame, Element) or not _read_frame(frame, inner, listing):
                break
            inner = frame


def _read_frame(frame: Element, inner: Element, listing: Element) -> bool:
    """Whether the frame holds only the listing now, so that the bar may be further out."""
    before = list(islice(inner.previous_siblings, _MOST_PARTS))
    nodes = before + list(islice(inner.next_siblings, _MOST_PARTS))
    if len(nodes) >= _MOST_PARTS or not (frame.tag in ("div", "figure") or "-" in frame.tag):
        return False
    parts = [part for part in nodes if part.text.strip()]
    if sum(len(part.text.strip()) for part in parts) > _LONGEST_BAR:
        return False
    left = [part for part in parts if not _remove_labels(part, listing)]
    title = left[0] if len(left) == 1 and left[0] in before else None
    # A heading makes it a section, whose anchor a figure would hide.
    if isinstance(title, Element) and title.matches(f"{_TITLE_LINE}:not(:has(h1, h2, h3, h4))"):
        frame.tag, title.tag = "figure", "figcaption"
    return not left


def _remove_labels(part: Node, listing: Element) -> bool:
    """Returns whether the part held nothing but "Copy" and the listing's language."""
    if not isinstance(part, Element) or part.matches("pre, code, p:not([class]), :has(pre)"):
        return False
    # The walk leaves a button's words out.
    if part.tag == "button":
        return True
    name = CONTROLS.sub("", " ".join(part.text.lower().split())).strip()
    language = listing_language(listing)
    is_language = name == language or (name in LANGUAGE_NAMES and not part.matches(_TITLE))
    if (name and not is_language) or part.tag in HEADINGS:
        return False
    if name and not language:
        listing.attrs["data-language"] = name
    part.extract()
    return True
