"""Leaves out links and images, whose addresses are a large share of a model's tokens."""

from turbohtml import Element, Text

from readcrawl.extraction.output.markdown.tree import BLOCKS

_WRAPPERS = "a, picture, p, figure, li, ul, ol, blockquote"
_WORDLESS = "img, math, video, audio, table, hr"


def remove_links(root: Element) -> None:
    """Keeps the words of links. A player is written as a link, so it is removed."""
    for player in root.select("video, audio"):
        _remove(player)
    root.strip_tags("a")


def remove_images(root: Element) -> None:
    """An image in a cell or among words, such as a tick or a formula, leaves its alt text."""
    images = [(image, image.closest(f"td, th, {BLOCKS}")) for image in root.select("img")]
    worded = {box for box in {box for _, box in images} if box and _is_text(box)}
    for image, box in images:
        if box in worded and (alt := (image.attr("alt") or "").strip()):
            image.replace_with(Text(alt))
        else:
            _remove(image)


def _is_text(box: Element) -> bool:
    return box.tag in ("td", "th") or (box.tag != "figure" and bool(box.text.strip()))


def _remove(element: Element) -> None:
    """Removes the element, and the wrappers that it leaves empty."""
    parent = element.parent
    element.extract()
    if (
        isinstance(parent, Element)
        and parent.matches(_WRAPPERS)
        and not (parent.select_one(_WORDLESS) or parent.text.strip())
    ):
        _remove(parent)
