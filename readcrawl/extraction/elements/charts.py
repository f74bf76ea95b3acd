"""A chart drawn as inline SVG, turned into a picture that holds only shapes and text."""

import re
from base64 import b64decode, b64encode
from html import escape

import turbohtml
from turbohtml import Document, Element, Node, Text

_PREFIX = "data:image/svg+xml;base64,"
_SHAPES = "path, rect, circle, ellipse, line, polyline, polygon"
_TAGS = frozenset(
    {"svg", "g", "text", "tspan", "defs", "clipPath", "marker", "linearGradient", "stop", "use"}
    | set(_SHAPES.split(", "))
)
_PAINT = frozenset(
    (
        "fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-dasharray opacity"
        " font-size font-weight text-anchor dominant-baseline stop-color display visibility"
    ).split()
)
_ATTRIBUTES = _PAINT | frozenset(
    (
        "id viewBox width height x y x1 y1 x2 y2 cx cy r rx ry dx dy d points transform offset"
        " clip-path marker-end markerWidth markerHeight refX refY orient"
    ).split()
)
# The only address allowed is that of another part of the drawing.
_PLAIN_VALUE = re.compile(r"url\(#[\w-]+\)|(?!.*url)[\w\s.,#%()+-]*", re.I | re.S | re.A)
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SMALLEST_WIDTH = 150
_COLUMN_WIDTH, _USUAL_HEIGHT = "720", "400"
_LONGEST_ADDRESS = 100_000
_MOST_CHARTS = 20


def charts_to_pictures(document: Document) -> None:
    charts = [svg for svg in document.select("svg:is(figure *, :has(text))") if _is_chart(svg)]
    for svg in charts[:_MOST_CHARTS]:
        if not _is_wide(svg):
            _give_width(svg)
        if svg.parent and len(address := _address(svg)) <= _LONGEST_ADDRESS:
            title = svg.select_one(":scope > title")
            label = svg.attr("aria-label") or (title.text if title else "")
            svg.replace_with(Element("img", {"src": address, "alt": label}))


def is_chart_address(address: str) -> bool:
    """Whether this module wrote the address, in which case rewriting it changes nothing."""
    if not address.startswith(_PREFIX) or len(address) > _LONGEST_ADDRESS:
        return False
    try:
        svg = turbohtml.parse(b64decode(address[len(_PREFIX) :]).decode()).select_one("svg")
        return svg is not None and _address(svg) == address and _is_wide(svg)
    except (ValueError, RecursionError):
        return False


def _is_chart(svg: Element) -> bool:
    """Icons and logos are SVG too, but they have no labels and no caption."""
    if not (_is_wide(svg) or _fills_its_box(svg)):
        return False
    if svg.attr("aria-hidden") == "true" or svg.closest("a, button, nav"):
        return False
    shapes = len(svg.select(_SHAPES))
    figure = svg.closest("figure")
    if figure and not figure.select_one("img, video, iframe"):
        return shapes > 0 and bool(figure.select_one("figcaption, text"))
    return shapes > 0 and len(svg.select("text")) > 1


def _fills_its_box(svg: Element) -> bool:
    """Without a width in pixels, only a drawing's labels show how large it is."""
    is_fixed = (svg.attr("width") or "").removesuffix("px").replace(".", "").isdecimal()
    return not is_fixed and len(svg.select("text")) > 1


def _give_width(svg: Element) -> None:
    """A picture has no box to fill, and would be cut off at a browser's default size."""
    svg.attrs["width"] = _COLUMN_WIDTH
    if svg.attr("viewBox"):
        svg.attrs.pop("height", None)
    elif not (svg.attr("height") or "").removesuffix("px").isdecimal():
        svg.attrs["height"] = _USUAL_HEIGHT


def _is_wide(svg: Element) -> bool:
    width = (svg.attr("width") or "").removesuffix("px")
    if not width.isdecimal():
        width = "".join((svg.attr("viewBox") or "").replace(",", " ").split()[2:3])
    whole = width.partition(".")[0][:6]
    return whole.isdecimal() and int(whole) >= _SMALLEST_WIDTH


def _address(svg: Element) -> str:
    _resolve_copies(svg)
    # Without a ground of its own, black ink would vanish on a dark page.
    root = '<svg xmlns="http://www.w3.org/2000/svg" style="background:#fff"'
    return _PREFIX + b64encode((root + _markup(svg).removeprefix("<svg")).encode()).decode()


def _resolve_copies(svg: Element) -> None:
    """Plotting libraries draw each letter once and repeat it. A copy of copies could be endless."""
    copies = svg.select("use")
    shapes = {f"#{shape.attr('id')}" for shape in svg.select(_SHAPES)} if copies else ()
    for copy in copies:
        target = copy.attr("href") or copy.attr("xlink:href") or ""
        if target in shapes:
            copy.attrs["href"] = target
        else:
            copy.extract()


def _markup(node: Node) -> str:
    if isinstance(node, Text):
        return escape(_NOT_XML.sub(" ", node.data), quote=False)
    if not isinstance(node, Element) or node.tag not in _TAGS:
        return ""
    values = {name: node.attr(name) or "" for name in node.attrs if name in _ATTRIBUTES}
    if node.tag == "use":
        values["href"] = node.attr("href") or ""
    for declaration in (node.attr("style") or "").split(";"):
        name, _, value = declaration.partition(":")
        if name.strip() in _PAINT:
            values[name.strip()] = value
    attributes = "".join(
        f' {name}="{" ".join(value.split())}"'
        for name, value in values.items()
        if _PLAIN_VALUE.fullmatch(value.strip()) and value.isascii()
    )
    inner = "" if node.tag in _SHAPES.split(", ") else "".join(map(_markup, node))
    return f"<{node.tag}{attributes}>{inner}</{node.tag}>"
