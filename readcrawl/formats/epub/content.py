"""An article's HTML, repaired into valid XHTML.

Sanitized HTML is safe, but may nest in any way that a browser puts up with. An element that
may not stand where it does becomes a `div` or a `span`, so its text is never lost.
"""

import re
from itertools import groupby
from urllib.parse import quote, unquote, urlsplit, urlunsplit

import turbohtml
from turbohtml import Element, Node, Text

from readcrawl.formats.epub.attributes import remove_invalid_attributes
from readcrawl.formats.epub.mathml import contents, formula
from readcrawl.formats.epub.pictures import Pictures
from readcrawl.urls import normalize, resolve, without_credentials

_INLINE = frozenset(
    (
        "a abbr b bdi br cite code del dfn em i img ins kbd mark q ruby s samp small span strong"
        " sub sup u var"
    ).split()
)
_HEADINGS = frozenset(("h2", "h3", "h4", "h5", "h6"))
_HOLD_INLINE = (_INLINE - {"a"}) | _HEADINGS | {"p", "pre", "rt"}
_BLOCKS = _HEADINGS | frozenset("p pre hr blockquote ul ol dl figure table".split())
# These parts mean something only in the right parent.
_OWN_PARTS = {
    **dict.fromkeys(("ul", "ol"), ("li",)),
    "dl": ("dt", "dd"),
    "figure": ("figcaption",),
    "ruby": ("rt",),
    "table": ("caption", "thead", "tbody", "tfoot"),
    **dict.fromkeys(("thead", "tbody", "tfoot"), ("tr",)),
    "tr": ("th", "td"),
}
# A page of a book cannot fold, so `details` is never kept.
_ANY_BLOCK = _BLOCKS.union(("details", "summary", "div"), *_OWN_PARTS.values()) - {"rt"}
_BLOCK_SELECTOR = ",".join(sorted(_ANY_BLOCK))
# What may not stand anywhere inside an element.
_BARRED = {
    "a": {"a"},
    "dfn": {"dfn"},
    "ruby": {"ruby"},
    "caption": {"table"},
    "dt": _HEADINGS,
    "th": _HEADINGS,
}
# Deeper markup is reduced to its text: XML parsers in readers stop at 256 levels.
_MAX_DEPTH = 50

_LABEL = "[a-z0-9]([a-z0-9-]*[a-z0-9])?"
# EPUB asks for strict addresses. Browsers take more, such as underscores in a host.
_HOST = re.compile(rf"({_LABEL}\.)*(?=[a-z]){_LABEL}\.?|[\d.]+|[\da-f]*:[\da-f:]+")
_STRAY_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")


def as_xhtml(html: str, url: str | None, pictures: Pictures) -> Element:
    root = turbohtml.parse_fragment(html, positions=False)
    for player in root.select("video, audio"):
        _replace_player(player, url)
    _fit_children(root, frozenset(), 0, is_inline=False)
    for image in root.select("img"):
        _store_image(image, pictures)
    remove_invalid_attributes(root)
    for math in root.select("math"):
        math.attrs["xmlns"] = "http://www.w3.org/1998/Math/MathML"
    _connect_links(root, url)
    return root


def _replace_player(player: Element, url: str | None) -> None:
    sources = filter(None, (one.attr("src") for one in [player, *player.select("source")]))
    href = next(filter(None, (outward_link(url, source) for source in sources)), None)
    if href and not player.closest("a"):
        attributes = {"href": href, "id": player.attr("id") or ""}
        player.insert_before(Element("a", attributes, [Text(player.tag.capitalize())]), Text(" "))
    player.remove("source").unwrap()


def _store_image(image: Element, pictures: Pictures) -> None:
    source, alt = image.attr("src"), image.attr("alt") or ""
    if source and (path := pictures.path(source)):
        image.attrs.update(src=path, alt=alt)
    else:
        image.tag, image.attrs["class"] = "span", "alt"
        image.text = alt


def _connect_links(root: Element, url: str | None) -> None:
    """Ids are numbered, because the page's own may repeat or hold any character."""
    ids: dict[str | None, str] = {}
    for element in root.select("[id]"):
        if (name := element.attr("id")) in ids:
            del element.attrs["id"]
        else:
            element.attrs["id"] = ids[name] = f"n{len(ids) + 1}"
    for link in root.select("a[href]"):
        reference = str(link.attrs.pop("href"))
        if not reference.startswith("#"):
            href = outward_link(url, reference)
        elif href := ids.get(reference[1:]) or ids.get(unquote(reference[1:])):
            href = f"#{href}"
        if href:
            link.attrs["href"] = href


def outward_link(base: str | None, reference: str) -> str | None:
    """Returns None if `reference` cannot be written as a link out of the book."""
    absolute = resolve(base, reference) or ""
    scheme, _, rest = absolute.partition(":")
    if scheme.lower() in ("mailto", "tel"):
        target = _escaped(rest.lstrip("/"))
        return f"{scheme.lower()}:{target}" if target else None
    try:
        parts = urlsplit(without_credentials(normalize(absolute)))
        fragment = urlsplit(absolute).fragment
    except ValueError:
        return None
    if not _HOST.fullmatch(parts.hostname or ""):
        return None
    path, query, fragment = map(_escaped, (parts.path, parts.query, fragment))
    return urlunsplit((parts.scheme, parts.netloc, path, query, fragment))


def _escaped(part: str) -> str:
    return quote(_STRAY_PERCENT.sub("%25", part), "%/:@!$&'()*+,;=?")


def _fit_children(parent: Element, barred: frozenset[str], depth: int, *, is_inline: bool) -> None:
    may_hold_text = parent.tag == "figure" or parent.tag not in _OWN_PARTS
    if depth >= _MAX_DEPTH and may_hold_text and len(parent):
        parent.text = parent.text
        return
    if arrange := _ARRANGERS.get(parent.tag):
        arrange(parent)
    for child in parent.select(":scope > *"):
        if (tag := child.tag) == "math":
            child.replace_with(formula(child))
            continue
        if tag not in _OWN_PARTS.get(parent.tag, ()):
            child.tag = _fitting_tag(child, barred, is_inline)
        if child.tag == "span" and tag in _ANY_BLOCK:
            child.attrs["class"] = "block"
        elif tag == "summary":
            child.attrs["class"] = "summary"
        within = barred.union(_BARRED.get(child.tag, ()))
        _fit_children(child, within, depth + 1, is_inline=is_inline or child.tag in _HOLD_INLINE)


def _fitting_tag(element: Element, barred: frozenset[str], is_inline: bool) -> str:
    tag = element.tag
    if tag in _ANY_BLOCK:
        if is_inline:
            return "br" if tag == "hr" else "span"
        return tag if tag in _BLOCKS and tag not in barred else "div"
    if tag == "a" and tag not in barred:
        return tag
    if not is_inline and element.select_one(_BLOCK_SELECTOR):
        # A table or a list inside says more than the emphasis around it.
        return "div"
    return tag if tag in _INLINE and tag not in barred else "span"


def _arrange_list(items: Element) -> None:
    for strays in _strays(items):
        # Most often this is a nested list that belongs to the item before it.
        if not isinstance(item := strays[0].previous_sibling, Element):
            strays[0].insert_before(item := Element("li"))
        item.extend(strays)


def _arrange_definitions(definitions: Element) -> None:
    for strays in _strays(definitions):
        strays[0].wrap_siblings(Element("dd"), until=strays[-1])
    parts = definitions.select(":scope > *")
    if parts and parts[0].tag != "dt":
        definitions.insert(0, Element("dt"))
    if parts and parts[-1].tag == "dt":
        definitions.append(Element("dd"))


def _arrange_figure(figure: Element) -> None:
    """A figure may have one caption, at its start or at its end."""
    parts = contents(figure)
    captions = figure.select(":scope > figcaption")
    kept = next((one for one in captions if one in (parts[0], parts[-1])), None)
    for caption in captions:
        if caption != kept:
            caption.tag = "div"


def _arrange_table(table: Element) -> None:
    # The parser has put cells in rows and rows in groups, and moved all else out.
    if captions := table.select(":scope > caption"):
        table.insert(0, captions[0])
        captions[0].extend(captions[1:])
    groups = table.select(":scope > :not(caption)")
    for index, group in enumerate(groups):
        if (group.tag, index) not in (("thead", 0), ("tfoot", len(groups) - 1)):
            group.tag = "tbody"


def _arrange_ruby(ruby: Element) -> None:
    if not any(_is_part(last, ruby) for last in contents(ruby)[-1:]):
        ruby.append(Element("rt"))


_ARRANGERS = {
    **dict.fromkeys(("ul", "ol"), _arrange_list),
    "dl": _arrange_definitions,
    "figure": _arrange_figure,
    "table": _arrange_table,
    "ruby": _arrange_ruby,
}


def _strays(parent: Element) -> list[list[Node]]:
    """The runs of children that are no parts of the parent, and are more than space."""
    runs = groupby(parent.children, lambda node: _is_part(node, parent))
    others = [list(run) for are_parts, run in runs if not are_parts]
    return [run for run in others if any(isinstance(it, Element) or it.text.strip() for it in run)]


def _is_part(node: Node, parent: Element) -> bool:
    return isinstance(node, Element) and node.tag in _OWN_PARTS[parent.tag]
