"""Formulas, rebuilt to fit MathML's schema."""

import re

from turbohtml import Element, Node, Text

_TOKENS = frozenset("mi mn mo ms mtext".split())
_ROWS = frozenset("menclose merror mpadded mphantom mrow msqrt mstyle".split())
_ARITY = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
    "mspace": 0,
}
_PARTS = {"mtable": "mtr", "mtr": "mtd"}
_MAX_DEPTH = 60


def formula(math: Element) -> Element:
    return Element("math", math.attrs.copy(), [_expression(one, 0) for one in contents(math)])


def _expression(node: Node, depth: int) -> Element:
    if not isinstance(node, Element) or depth > _MAX_DEPTH:
        return Element("mtext", children=[Text(node.text)])
    tag, attributes, children = node.tag, node.attrs.copy(), contents(node)
    if tag in _TOKENS:
        return Element(tag, attributes, [Text(node.text)])
    if tag == "mtable":
        return _table_part(tag, node, depth)
    inner = [_expression(child, depth + 1) for child in children]
    fits = tag in _ROWS or _ARITY.get(tag) == len(children)
    if tag == "mmultiscripts":
        shape = "".join("|" if _is_divider(child) else "x" for child in children)
        fits = bool(re.fullmatch(r"x(xx)*(\|(xx)*)?", shape))
        if fits and "|" in shape:
            inner[shape.index("|")] = Element("mprescripts")
    return Element(tag if fits else "mrow", attributes, inner)


def _table_part(tag: str, node: Node, depth: int) -> Element:
    """Returns `node` as a `tag`, or inside one when it is something else."""
    attributes, children = {}, [node]
    if isinstance(node, Element) and node.tag == tag:
        attributes, children = node.attrs.copy(), contents(node)
    if tag not in _PARTS:
        return Element(tag, attributes, [_expression(one, depth + 1) for one in children])
    return Element(tag, attributes, [_table_part(_PARTS[tag], one, depth + 1) for one in children])


def _is_divider(node: Node) -> bool:
    return isinstance(node, Element) and node.tag == "mprescripts" and not node.text.strip()


def contents(node: Element) -> list[Node]:
    """The children, without the white space between them."""
    return [child for child in node if isinstance(child, Element) or child.text.strip()]
