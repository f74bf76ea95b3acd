"""KaTeX, MathJax and MediaWiki formulas, each reduced to one <math> element."""

import re
from html import escape

from turbohtml import Document, Element, Node, Text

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

_WRAPPERS = ".katex, mjx-container, .mwe-math-element"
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


def unify_formulas(document: Document) -> None:
    """These libraries write each formula two or three times: to see, to hear and as source."""
    for wrapper in document.select(_WRAPPERS):
        if wrapper.parent and (math := wrapper.select_one("math")):
            wrapper.replace_with(math.extract())
        else:
            wrapper.remove(".katex-mathml")
    if sources := document.select('script[type^="math/tex"]'):
        document.remove(_MATHJAX_2_OUTPUT)
    for script in sources:
        attributes = {"alttext": script.text.strip()}
        if "display" in (script.attr("type") or ""):
            attributes["display"] = "block"
        source = Element("mtext", children=[Text(attributes["alttext"])])
        if script.parent:
            script.replace_with(Element("math", attributes, [source]))


def formula_text(math: Element) -> str:
    """TeX, since the bare characters of x² or a fraction would mislead."""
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
