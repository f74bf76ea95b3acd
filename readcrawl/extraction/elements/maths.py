"""KaTeX, MathJax and MediaWiki formulas, each reduced to one <math> element."""

import re
from html import escape

from turbohtml import Document, Element, Node, Text

from readcrawl.extraction.elements.classes import Classes
from readcrawl.extraction.elements.tex import tex_of

MATH_TAGS = frozenset(
    (
        "math mi mn mo ms mspace mtext menclose merror mfrac mpadded mphantom mroot mrow"
        " msqrt mstyle mmultiscripts mover mprescripts msub msubsup msup munder munderover"
        " mtable mtd mtr"
    ).split()
)
MATH_ATTRIBUTES = frozenset(
    (
        "display displaystyle mathvariant stretchy fence separator accent accentunder"
        " linethickness scriptlevel columnalign lspace rspace width largeop movablelimits"
        " notation"
    ).split()
)

_WRAPPER_CLASSES = ("katex", "mwe-math-element")
_TEX_ATTRIBUTES = ("data-math", "data-tex", "data-latex", "data-formula", "data-expr")
_HOLDS_TEX = ", ".join(f"[{name}]" for name in _TEX_ATTRIBUTES)
_MATHJAX_2_OUTPUT = (
    ".MathJax_Preview, .MathJax_Display, .MathJax_SVG, .MathJax_SVG_Display, .MathJax_CHTML,"
    " .MJXc-display, span.MathJax"
)
_MAYBE_RAISED = "span:is(.sup, .superscript, .subscript, [style*=vertical-align])"
_RAISED = re.compile(r"(?:vertical-align\s*:\s*|(?<!\S))(sup|sub)(?:er|erscript|script)?(?![\w-])")


def mark_exponents(document: Document) -> None:
    """Makes a <sup> or <sub> of each <span> that only a style raises or lowers."""
    for span in document.select(_MAYBE_RAISED):
        if raised := _RAISED.search(f"{span.attr('style', '')} {span.attr('class', '')}"):
            span.tag = raised[1]


def unify_formulas(document: Document, classes: Classes) -> None:
    """These libraries write each formula two or three times: to see, to hear and as source."""
    # One search serves both loops, since few pages have a formula.
    found = document.select(f"mjx-container, {_HOLDS_TEX}")
    containers = [one for one in found if one.tag == "mjx-container"]
    for wrapper in classes.named(_WRAPPER_CLASSES) + containers:
        if wrapper.parent and (math := wrapper.select_one("math")):
            wrapper.replace_with(math.extract())
        else:
            wrapper.remove(".katex-mathml")
    for holder in found:
        tex = next(filter(None, map(holder.attr, _TEX_ATTRIBUTES)), "").strip()
        if tex and _shows_only(holder, tex):
            is_block = holder.tag == "div" or holder.select_one(".katex-display") is not None
            holder.clear()
            holder.append(_formula(tex, is_block=is_block))
    if sources := document.select('script[type^="math/tex"]'):
        document.remove(_MATHJAX_2_OUTPUT)
    for script in sources:
        if script.parent:
            is_block = "display" in (script.attr("type") or "")
            script.replace_with(_formula(script.text.strip(), is_block=is_block))


def _shows_only(holder: Element, tex: str) -> bool:
    """Whether the holder shows nothing but this formula: drawn, as TeX, or not yet at all."""
    if holder.tag not in ("span", "div", "mjx-math") or holder.select_one("math, img, p"):
        return False
    drawn = holder if holder.tag == "mjx-math" else holder.select_one(".katex-html, mjx-container")
    return holder.text.strip("$ \n") in ("", tex, drawn.text.strip() if drawn else "")


def _formula(tex: str, *, is_block: bool) -> Element:
    attributes = {"alttext": tex} | ({"display": "block"} if is_block else {})
    return Element("math", attributes, [Element("mtext", children=[Text(tex)])])


def formula_text(math: Element) -> str:
    """Returns TeX, since the bare characters of x² or a fraction would mislead."""
    annotation = math.select_one('annotation[encoding*="tex" i]')
    tex = " ".join((math.attr("alttext") or (annotation.text if annotation else "")).split())
    if tex.startswith("{\\displaystyle") and tex.endswith("}"):
        tex = tex.removeprefix("{\\displaystyle")[:-1].strip()
    return tex or tex_of(math).strip()


def formula_html(math: Element) -> str:
    display = ' display="block"' if math.attr("display") == "block" else ""
    inner = "".join(map(_markup, math))
    return f'<math{display} alttext="{escape(formula_text(math))}">{inner}</math>'


def _markup(node: Node) -> str:
    if isinstance(node, Text):
        return escape(node.data.strip(" \n\t\r"), quote=False)
    if not isinstance(node, Element) or node.tag.startswith("annotation"):
        return ""
    inner = "".join(map(_markup, node))
    if node.tag not in MATH_TAGS:
        return inner
    kept = (name for name in node.attrs if name in MATH_ATTRIBUTES)
    attributes = "".join(f' {name}="{escape(node.attr(name) or "")}"' for name in kept)
    return f"<{node.tag}{attributes}>{inner}</{node.tag}>"
