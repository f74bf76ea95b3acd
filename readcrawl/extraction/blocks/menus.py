"""Lists and bars of nothing but links. Each becomes one block, which the model judges whole."""

from readcrawl.extraction.blocks.outline import Block, Box, Kind

MENU_TAGS = frozenset({"ul", "ol", "nav", "footer", "header", "aside"})

_NEVER_IN_A_MENU = "h1, pre, figure, time"
_FEWEST_ENTRIES = 3
# A list of longer links may be a page's own teasers or goods, which are judged one by one.
_LONGEST_ENTRY = 40
_MOST_LABELS = 600


def menu_block(box: Box) -> Block | None:
    element = box.element
    links = element.select("a")
    if len(links) < _FEWEST_ENTRIES or element.select_one(_NEVER_IN_A_MENU) is not None:
        return None
    text = " ".join(" ".join(element.strings).split())
    linked = len(" ".join(" ".join([link.text for link in links]).split()))
    # A list with words of its own may be a recipe's or a manual's. A bar may have labels.
    most = min(len(text) * (0.1 if box.tag in ("ul", "ol") else 0.25), _MOST_LABELS)
    if not 0 < linked <= _LONGEST_ENTRY * len(links) or len(text) - linked > most:
        return None
    return Block(box, Kind.MENU, text, [], linked, len(links))
