"""TeX for MathML that comes without its source."""

import re

from turbohtml import Element, Node, Text

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&_$"}
    | {"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim ", "−": "-", "∑": r"\sum "}
    | {"∏": r"\prod ", "∫": r"\int "}
    # Unseen marks for applying a function, multiplying, separating and adding.
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)
_FUNCTIONS = frozenset("sin cos tan cot sinh cosh tanh log ln exp lim min max det gcd".split())
_ACCENTS = {
    **dict.fromkeys("^ˆ\u0302", "hat"),
    **dict.fromkeys("¯‾―_\u0304", "overline"),
    **dict.fromkeys("~˜\u0303", "tilde"),
    **dict.fromkeys("→\u20d7", "vec"),
    **dict.fromkeys("˙.\u0307", "dot"),
    "¨": "ddot",
    "⏞": "overbrace",
}
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munderover": "_^"}
_VARIANTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal"}
_COMMAND = re.compile(r"\\[a-z]+ ")
_NO_LINE = re.compile(r"0+(\.0*)?[a-z]*")


def tex_of(node: Node) -> str:
    if isinstance(node, Text):
        return " ".join(node.data.split()).translate(_ESCAPES)
    if not isinstance(node, Element) or node.tag.startswith(("annotation", "mphantom")):
        return ""
    if node.tag in ("mi", "mtext", "ms"):
        return _word(node)
    children = [
        n for n in node if isinstance(n, Element) or (isinstance(n, Text) and n.data.strip())
    ]
    parts = list(map(tex_of, children))
    return _scripted(node.tag, parts, children) or _laid_out(node, parts)


def _word(token: Element) -> str:
    word = re.sub(r"\s+", " ", token.text).translate(_ESCAPES)
    if token.tag != "mi":
        return rf"\text{{{word}}}" if word.strip() else word
    word = word if _COMMAND.fullmatch(word) else word.strip()
    if word in _FUNCTIONS:
        return f"\\{word} "
    style = _VARIANTS.get(token.attr("mathvariant") or "")
    if style or (len(word) > 1 and word.isalpha()):
        return f"\\{style or 'mathrm'}{{{word}}}"
    return word


def _scripted(tag: str, parts: list[str], children: list[Element | Text]) -> str | None:
    if tag in ("mover", "munder") and len(parts) == 2:
        base, script = parts
        if tag == "mover" and (accent := _ACCENTS.get(children[1].text.strip())):
            return f"\\{accent}{{{base}}}"
        if not _COMMAND.fullmatch(base):
            return f"\\{tag[1:]}set{{{script}}}{{{base}}}"
        tag = "msup" if tag == "mover" else "msub"
    if tag == "mmultiscripts" and parts:
        tags = [child.tag if isinstance(child, Element) else "" for child in children]
        split = tags.index("mprescripts") if "mprescripts" in tags else len(parts)
        before, after = _scripts("_^", parts[split + 1 :]), _scripts("_^", parts[1:split])
        return ("{}" + before if before else "") + _group(parts[0]) + after
    if (signs := _SCRIPTS.get(tag)) and len(parts) == len(signs) + 1:
        base = parts[0]
        is_atom = base.isdigit() or _COMMAND.fullmatch(base) or base.endswith(")")
        return (base.rstrip() if is_atom else _group(base)) + _scripts(signs, parts[1:])
    return None


def _scripts(signs: str, parts: list[str]) -> str:
    return "".join(sign + _group(part) for sign, part in zip(signs, parts, strict=False) if part)


def _laid_out(element: Element, parts: list[str]) -> str:
    tag = element.tag
    if tag == "mfrac" and len(parts) == 2:
        if _NO_LINE.fullmatch(element.attr("linethickness") or ""):
            return rf"{{{parts[0]} \atop {parts[1]}}}"
        return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
    if tag == "mroot" and len(parts) == 2:
        return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mfenced":
        opening, closing = element.attr("open", "("), element.attr("close", ")")
        separator = (element.attr("separators", ",") or "")[:1].translate(_ESCAPES)
        inner = separator.join(parts)
        parts = [(opening or "").translate(_ESCAPES), inner, (closing or "").translate(_ESCAPES)]
    return (" & " if tag in ("mtr", "mlabeledtr") else "").join(parts)


def _group(part: str) -> str:
    return part if len(part) == 1 else f"{{{part}}}"
