"""Telling a table of data from one that lays out the page."""

from itertools import islice

from turbohtml import Element

_LAYOUT_CELL_LENGTH = 700
_SAMPLED_ROWS = 30


def sections_of(table: Element) -> list[tuple[str, list[list[Element]]]]:
    """The head, bodies and foot, each as its rows of cells."""
    return [
        (section.tag, [_children(row, "td", "th") for row in _children(section, "tr")])
        for section in _children(table, "thead", "tbody", "tfoot")
    ]


def is_data_table(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("h1, form"):
        return False
    headed = table.select_one(":scope > caption, :scope > thead, :scope > tbody > tr > th")
    if not headed and table.select_one("table, td > hr"):
        return False
    # An old forum heads its columns "Author" and "Message", and sets each post in a table.
    inner = table.select(":scope > * > tr > td > table") if headed and headed.tag == "th" else ()
    if inner and sum(len(one.text) for one in inner) * 2 > len(table.text):
        return False
    rows = [
        [len(cell.text.strip()) or len(cell.select("img")) for cell in _children(row, "td", "th")]
        for row in islice(table.iter_elements("tr"), _SAMPLED_ROWS)
    ]
    longest = max((length for row in rows for length in row), default=0)
    if headed:
        return len(rows) > 1 and longest < _LAYOUT_CELL_LENGTH * 4
    full_rows = sum(sum(map(bool, row)) > 1 for row in rows)
    return full_rows > 1 and full_rows * 2 > len(rows) and longest < _LAYOUT_CELL_LENGTH


def _children(parent: Element, *tags: str) -> list[Element]:
    return [node for node in parent if isinstance(node, Element) and node.tag in tags]
