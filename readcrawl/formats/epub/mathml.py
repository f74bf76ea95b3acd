"""Formulas, rebuilt to fit MathML's schema."""

import re

import turbohtml
from lxml import etree

from readcrawl.formats.epub.tree import Element, add, legal

MATH = "{http://www.w3.org/1998/Math/MathML}math"

_TOKENS = frozenset("mi mn mo ms mtext".split())
_ROWS = frozenset("menclose merror mpadded mphantom mrow msqrt mstyle".split())
_ARITY = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_PARTS = {"mtable": "mtr", "mtr": "mtd"}
_MAX_DEPTH = 60

_BOOLEAN = "true|false"
_LENGTH = r"-?[0-9]*\.?[0-9]+(e[mx]|in|cm|mm|p[xtc]|%)?"
_VARIANT = (
    "normal|bold|italic|bold-italic|double-struck|(bold-)?(fraktur|script|sans-serif)"
    "|sans-serif-(bold-)?italic|monospace"
)
# Each attribute's elements and values.
_ATTRIBUTES = {
    "display": ("math", "block|inline"),
    "alttext": ("math", "(?s).+"),
    "displaystyle": ("mstyle mtable", _BOOLEAN),
    "scriptlevel": ("mstyle", "[+-]?[0-9]{1,2}"),
    "mathvariant": ("mi mn mo ms mtext mstyle", _VARIANT),
    "accent": ("mo mover munderover", _BOOLEAN),
    "accentunder": ("munder munderover", _BOOLEAN),
    "linethickness": ("mfrac", f"{_LENGTH}|thin|medium|thick"),
    "columnalign": ("mtable mtr", "(left|center|right)( (left|center|right))*"),
    "width": ("mspace", _LENGTH),
    "notation": ("menclose", "[a-z ]+"),
    **dict.fromkeys(("lspace", "rspace"), ("mo", _LENGTH)),
    **dict.fromkeys(
        ("stretchy", "fence", "separator", "largeop", "movablelimits"), ("mo", _BOOLEAN)
    ),
}


def add_formula(parent: Element, source: turbohtml.Element) -> Element:
    math = etree.SubElement(parent, MATH, nsmap={None: MATH[1:].partition("}")[0]})  # type: ignore[dict-item]
    for name, value in _attributes(source, "math").items():
        math.set(name, legal(value))
    for child in _children(source):
        _expression(math, child, 0)
    return math


def _expression(parent: Element, node: turbohtml.Node, depth: int) -> None:
    if not isinstance(node, turbohtml.Element) or depth > _MAX_DEPTH:
        add(parent, "mtext", node.text)
        return
    tag, children = node.tag, _children(node)
    if tag in _TOKENS or (tag == "mspace" and not children):
        add(parent, tag, node.text if tag in _TOKENS else "", _attributes(node, tag))
    elif tag == "mtable":
        _table_part(parent, tag, node, depth)
    else:
        fits = tag in _ROWS or _ARITY.get(tag) == len(children) or _has_paired_scripts(node)
        tag = tag if fits else "mrow"
        element = add(parent, tag, attributes=_attributes(node, tag))
        for child in children:
            if tag == "mmultiscripts" and _is_divider(child):
                add(element, "mprescripts")
            else:
                _expression(element, child, depth + 1)


def _table_part(parent: Element, tag: str, node: turbohtml.Node, depth: int) -> None:
    """`node` as a `tag`, or inside one when it is something else."""
    if isinstance(node, turbohtml.Element) and node.tag == tag:
        element, children = add(parent, tag, attributes=_attributes(node, tag)), _children(node)
    else:
        element, children = add(parent, tag), [node]
    for child in children:
        if tag in _PARTS:
            _table_part(element, _PARTS[tag], child, depth + 1)
        else:
            _expression(element, child, depth + 1)


def _has_paired_scripts(node: turbohtml.Element) -> bool:
    if node.tag != "mmultiscripts":
        return False
    shape = "".join("|" if _is_divider(child) else "x" for child in _children(node))
    return bool(re.fullmatch(r"x(xx)*(\|(xx)*)?", shape))


def _is_divider(node: turbohtml.Node) -> bool:
    return _tag(node) == "mprescripts" and not node.text.strip()


def _tag(node: turbohtml.Node) -> str | None:
    return node.tag if isinstance(node, turbohtml.Element) else None


def _children(node: turbohtml.Element) -> list[turbohtml.Node]:
    return [
        child
        for child in node.children
        if _tag(child) or (isinstance(child, turbohtml.Text) and child.data.strip())
    ]


def _attributes(node: turbohtml.Element, tag: str) -> dict[str, str]:
    return {
        name: value
        for name in node.attrs
        if name in _ATTRIBUTES
        and tag in _ATTRIBUTES[name][0].split()
        and re.fullmatch(_ATTRIBUTES[name][1], value := node.attr(name) or "")
    }
