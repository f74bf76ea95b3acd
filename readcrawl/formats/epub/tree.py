"""XML that is well formed whatever text goes into it."""

import re

from lxml import etree

XHTML = "http://www.w3.org/1999/xhtml"

Element = etree._Element

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def legal(text: str) -> str:
    return _NOT_XML.sub(lambda found: " " if found[0].isspace() else "", text)


def one_line(text: str | None) -> str:
    return " ".join(legal(text or "").split())


def root(tag: str, namespace: str, **prefixes: str) -> Element:
    return etree.Element(f"{{{namespace}}}{tag}", nsmap={None: namespace, **prefixes})  # type: ignore[dict-item]


def add(
    parent: Element, tag: str, text: str = "", attributes: dict[str, str] | None = None
) -> Element:
    """Appends a child, in its parent's namespace unless `tag` names another."""
    name = tag if tag.startswith("{") else parent.tag[: parent.tag.index("}") + 1] + tag
    child = etree.SubElement(parent, name)
    for key, value in (attributes or {}).items():
        child.set(key, legal(value))
    child.text = legal(text) or None
    return child


def add_text(parent: Element, text: str) -> None:
    last = next(parent.iterchildren(reversed=True), None)
    if last is None:
        parent.text = (parent.text or "") + legal(text)
    else:
        last.tail = (last.tail or "") + legal(text)


def page(title: str, **prefixes: str) -> tuple[Element, Element]:
    """An XHTML document and its body."""
    html = root("html", XHTML, **prefixes)
    head = add(html, "head")
    add(head, "title", title)
    add(head, "link", attributes={"rel": "stylesheet", "type": "text/css", "href": "style.css"})
    return html, add(html, "body")


def serialize(document: Element) -> bytes:
    return etree.tostring(document, encoding="utf-8", xml_declaration=True)
