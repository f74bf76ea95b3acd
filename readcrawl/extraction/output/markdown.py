"""Sanitized content as GitHub-flavoured Markdown."""

from html import escape
from urllib.parse import quote

import turbohtml
from turbohtml import Element, Markdown


def _formula(math: Element, _: str) -> str:
    # A renderer without maths would read a `<` as the start of a tag, and `](` as a link.
    tex = (
        (math.attr("alttext") or "").replace("<", r"\lt ").replace("](", "] (").replace("$", r"\$")
    )
    tex = tex.replace("]:", "] :")
    return f"$${tex}$$" if math.attr("display") == "block" else f"${tex}$"


def _player(player: Element, _: str) -> str:
    source = player.select_one("source[src]")
    address = quote((source and source.attr("src")) or "", "%/:@!$&'*+,;=?#")
    return f"[{player.tag.title()}]({address})" if address else ""


def _as_html(element: Element, inner: str) -> str:
    return f"<{element.tag}>{inner}</{element.tag}>"


_OPTIONS = Markdown(
    converters={
        "math": _formula,
        "video": _player,
        "audio": _player,
        "sub": _as_html,
        "sup": _as_html,
        "data": lambda anchor, _: f'<a id="{escape(anchor.attr("id") or "")}"></a>',
    },
)


def to_markdown(content: str) -> str:
    root = turbohtml.parse_fragment(content, positions=False)
    # Markdown has no ids, and footnote links need their targets.
    for target in root.select("[id]:not(table *, pre *, math *)"):
        anchor = Element("data", {"id": target.attr("id")})
        if target.tag in ("ul", "ol", "dl", "blockquote", "figure", "details", "li", "dd"):
            first = target.select_one("p, li, dt")
            (first if first and target.text.startswith(first.text) else target).insert(0, anchor)
        elif target.tag.startswith("h") or target.tag in ("dt", "figcaption", "summary"):
            target.insert(0, anchor)
        else:
            target.insert_before(anchor)
    return root.to_markdown(_OPTIONS)
