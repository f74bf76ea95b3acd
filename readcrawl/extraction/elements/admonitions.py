"""A manual's notes and warnings, as quotations that open with their title in bold."""

from turbohtml import Element, Text

from readcrawl.extraction.elements.classes import Classes

_GENERATORS_NAMES = frozenset(
    "admonition admonitionblock theme-admonition markdown-alert starlight-aside custom-block"
    " notecard".split()
)
# Sites also use these for banners and forms, so such a box must stand in the text.
_COMMON_NAMES = frozenset("note tip hint important caution warning danger alert callout".split())
_IN_TEXT = (
    ":is(p, pre, dl, ul, ol, table, blockquote, h2, h3, h4, .para) + *,"
    " :has(> .title, > .label, > h3, > table, + p)"
)
_TITLE = "summary, h2, h3, h4, h5, h6, th, .icon, .label, [class*=title i], [class*=head i]"
_LONGEST_TITLE = 120
_LONGEST_COMMON = 3000


def quote_admonitions(classes: Classes) -> None:
    for box in classes.named(_GENERATORS_NAMES | _COMMON_NAMES):
        if box.tag in ("div", "aside", "section", "details") and _is_admonition(box):
            box.tag = "blockquote"
            if title := _title(box):
                title.tag = title.tag if title.tag in ("td", "th", "div") else "p"
                if title.select_one("b, strong") is None:
                    title.wrap_children(Element("strong"))


def _is_admonition(box: Element) -> bool:
    if not _GENERATORS_NAMES.isdisjoint((box.attr("class") or "").split()):
        return True
    return (
        box.matches(_IN_TEXT)
        and box.select_one("h1, form, input, blockquote") is None
        and 0 < len(box.text.strip()) < _LONGEST_COMMON
    )


def _title(box: Element) -> Element | None:
    """The box's first line, if that is marked as a title and more text follows."""
    text = box.text.strip()
    # Asciidoctor and DocBook set an icon beside the text with a table.
    table = box.select_one(":scope > table")
    if table and table.text.strip() == text:
        table.attrs["role"] = "presentation"
        _name_icon(table)
        text = box.text.strip()
    for title in box.select(_TITLE)[:4]:
        if words := title.text.strip():
            is_first = len(words) < min(len(text), _LONGEST_TITLE) and text.startswith(words)
            return title if is_first and not title.matches("p *") else None
    return None


def _name_icon(table: Element) -> None:
    cell = table.select_one("td")
    icon = cell.select_one("img, i") if cell and not cell.text.strip() else None
    if cell and icon:
        name = (icon.attr("title") or icon.attr("alt") or "").strip("[]")
        icon.replace_with(Text("" if table.select_one(":scope > * > tr > th") else name))
        cell.add_class("icon")
