"""What the steps that prepare content for Markdown need to know about its tree."""

from turbohtml import Element, Text

HEADINGS = "h1, h2, h3, h4, h5, h6"
BLOCKS_BUT_PARAGRAPHS = (
    f"{HEADINGS}, hr, ul, ol, li, dl, dt, dd, blockquote, pre, figure, figcaption, details,"
    " summary, table"
)
BLOCKS = f"p, {BLOCKS_BUT_PARAGRAPHS}"
# No Markdown is read inside these.
_VERBATIM = "pre, code, kbd, samp, math, video, audio, table[data-as-html]"


def is_verbatim(element: Element) -> bool:
    return element.closest(_VERBATIM) is not None


def prose_nodes(element: Element) -> list[Text]:
    """The text nodes in which Markdown syntax can be written."""
    return [
        node
        for node in element.descendants
        if isinstance(node, Text)
        and isinstance(parent := node.parent, Element)
        and not is_verbatim(parent)
    ]
