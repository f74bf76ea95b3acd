"""Articles as a full-text Atom feed (RFC 4287)."""

import re
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from html import escape
from typing import Any

from lxml import etree

from readcrawl.formats.caveats import origin_line
from readcrawl.timestamps import parse_iso

NAMESPACE = "http://www.w3.org/2005/Atom"

_DEFAULT: Any = {None: NAMESPACE}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def entry(article: Mapping[str, Any], identity: str | None = None) -> Any:
    made = etree.Element(f"{{{NAMESPACE}}}entry", nsmap=_DEFAULT)
    identity = identity or article["url"]
    # Links to footnotes are relative.
    made.set("{http://www.w3.org/XML/1998/namespace}base", article["url"] or identity)
    if article.get("lang"):
        made.set("{http://www.w3.org/XML/1998/namespace}lang", article["lang"])
    add(made, "id", identity)
    add(made, "title", article.get("title") or identity)
    add(made, "link", rel="alternate", href=article["url"] or identity)
    # With the time of fetching, readers would see every entry as changed at each run.
    published = _timestamp(article.get("publishedTime"))
    add(made, "updated", published or _timestamp(article.get("fetchedAt")) or _now())
    for name, text in (("published", published), ("summary", article.get("excerpt"))):
        if text:
            add(made, name, text)
    if author := article.get("byline") or article.get("siteName"):
        add(add(made, "author"), "name", author)
    for term in dict.fromkeys(filter(None, (article.get("section"), *(article.get("tags") or ())))):
        add(made, "category", term=term)
    origin = origin_line(article.get("copiedFrom"), article.get("archivedAt"))
    if "content" in article:
        notice = f"<p>{escape(origin)}</p>" if origin else ""
        add(made, "content", notice + article["content"], type="html")
    elif "textContent" in article:
        text = "\n\n".join(filter(None, (origin, article["textContent"])))
        add(made, "content", text, type="text")
    return made


def entries_in(document: bytes) -> list[Any]:
    """Raises ValueError for what is not an Atom feed."""
    return list(_root(document).iterfind(f"{{{NAMESPACE}}}entry"))


def continued(earlier: bytes, new: bytes, most: int) -> bytes:
    return feed(_text(_root(new), "title"), entries_in(new), entries_in(earlier), most)


def serialized(element: Any) -> bytes:
    return bytes(etree.tostring(element, encoding="utf-8"))


def feed(title: str, new: Iterable[Any], earlier: list[Any], most: int | None) -> bytes:
    """The new entries, newest first, and then as many of the earlier ones as there is room for."""
    root = empty_feed()
    add(root, "id", uuid.uuid5(uuid.NAMESPACE_URL, f"readcrawl:{title}").urn)
    add(root, "title", title)
    add(root, "updated", _now())
    add(add(root, "author"), "name", "readcrawl")
    by_id = {
        _text(one, "id"): one
        for one in sorted(new, key=lambda e: _text(e, "updated"), reverse=True)
    }
    kept = [one for one in earlier if _text(one, "id") not in by_id]
    root.extend([*by_id.values(), *kept[: most and max(0, most - len(by_id))]])
    return document(root)


def empty_feed() -> Any:
    return etree.Element(f"{{{NAMESPACE}}}feed", nsmap=_DEFAULT)


def document(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="utf-8"))


def _root(document: bytes) -> Any:
    try:
        root = etree.fromstring(document, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise ValueError(str(error)) from error
    if root.tag != f"{{{NAMESPACE}}}feed":
        raise ValueError("not an Atom feed")
    return root


def add(parent: Any, name: str, text: str | None = None, **attributes: str) -> Any:
    attributes = {key: _NOT_XML.sub("", value) for key, value in attributes.items()}
    child = etree.SubElement(parent, f"{{{NAMESPACE}}}{name}", attributes)
    child.text = text and _NOT_XML.sub("", text)
    return child


def _text(element: Any, name: str) -> str:
    return str(element.findtext(f"{{{NAMESPACE}}}{name}") or "")


def _timestamp(date: str | None) -> str | None:
    try:
        return parse_iso(date or "").astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
