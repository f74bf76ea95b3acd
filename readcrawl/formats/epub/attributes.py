"""The attributes that EPUB's schemas allow, in XHTML and in MathML."""

import re

from turbohtml import Element

_ANY = "(?s).*"
_BOOLEAN = "true|false"
_INTEGER = "-?[0-9]{1,9}"
_LENGTH = r"-?[0-9]*\.?[0-9]+(e[mx]|in|cm|mm|p[xtc]|%)?"
_VARIANT = (
    "normal|bold|italic|bold-italic|double-struck|(bold-)?(fraktur|script|sans-serif)"
    "|sans-serif-(bold-)?italic|monospace"
)
# Each attribute has a selector for its elements, and a pattern for its values.
_ALLOWED = {
    "id": (":not(math *)", "(?s).+"),
    "class": ("span, div", "alt|block|summary"),
    "href": ("a", "(?s).+"),
    "title": ("abbr", "(?s).+"),
    **dict.fromkeys(("src", "alt"), ("img", _ANY)),
    "start": ("ol", _INTEGER),
    "type": ("ol", "[1aAiI]"),
    "reversed": ("ol", _ANY),
    "value": ("ol > li", _INTEGER),
    **dict.fromkeys(("colspan", "rowspan"), ("td, th", "[1-9][0-9]{0,2}")),
    "scope": ("th", "(row|col)(group)?"),
    "display": ("math", "block|inline"),
    "alttext": ("math", "(?s).+"),
    "displaystyle": ("mstyle, mtable", _BOOLEAN),
    "scriptlevel": ("mstyle", "[+-]?[0-9]{1,2}"),
    "mathvariant": ("mi, mn, mo, ms, mtext, mstyle", _VARIANT),
    "accent": ("mo, mover, munderover", _BOOLEAN),
    "accentunder": ("munder, munderover", _BOOLEAN),
    "linethickness": ("mfrac", f"{_LENGTH}|thin|medium|thick"),
    "columnalign": ("mtable, mtr", "(left|center|right)( (left|center|right))*"),
    "width": ("mspace", _LENGTH),
    "notation": ("menclose", "[a-z ]+"),
    **dict.fromkeys(("lspace", "rspace"), ("mo", _LENGTH)),
    **dict.fromkeys("stretchy fence separator largeop movablelimits".split(), ("mo", _BOOLEAN)),
}


def remove_invalid_attributes(root: Element) -> None:
    for element in root.select("*"):
        for name in list(element.attrs):
            selector, pattern = _ALLOWED.get(name, (None, ""))
            value = element.attr(name) or ""
            if not (selector and element.matches(selector) and re.fullmatch(pattern, value)):
                del element.attrs[name]
            elif name == "reversed":
                element.attrs[name] = name
