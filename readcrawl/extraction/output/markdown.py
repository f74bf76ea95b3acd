"""Sanitized content as GitHub-flavoured Markdown.

Code is written unescaped, and is harmless only while a renderer sees it as code. So nothing else
may hold a bare backtick, and no line may start a block of raw HTML, where escapes do not count.
"""

import re
from urllib.parse import quote

import turbohtml
from turbohtml import Element, Markdown, Text

_BLOCKS = (
    "p, hr, h1, h2, h3, h4, h5, h6, ul, ol, li, dl, dt, dd, blockquote, pre, figure, figcaption,"
    " details, summary, table"
)
_SOURCE = 'source[src]:not([src=""])'
_TEX_COMMENT = re.compile(r"(?<!\\)%.*\n")
# A renderer without maths would read these as a tag, a link or code.
_IN_TEX = {"<": r"\lt ", "](": "] (", "]:": "] :", "`": "‘", "$": r"\$"}
_NOT_IN_ADDRESS = re.compile(r"""[\s`<>|\\"]|(?<=\])\(""")


def _formula(math: Element, _: str) -> str:
    tex = " ".join(_TEX_COMMENT.sub(" ", (math.attr("alttext") or "").replace("\r", "\n")).split())
    for risky, safe in _IN_TEX.items():
        tex = tex.replace(risky, safe)
    return f"$${tex}$$" if math.attr("display") == "block" else f"${tex}$"


def _player(player: Element, _: str) -> str:
    source = player.select_one(_SOURCE)
    address = quote((source and source.attr("src")) or "", "%/:@!$&'*+,;=?#")
    return f"[{player.tag.title()}]({address})"


def _as_html(element: Element, inner: str) -> str:
    return f"<{element.tag}>{inner}</{element.tag}>"


def _quoted(identifier: str) -> str:
    return re.sub(r"[^\w.:%-]", lambda found: f"&#{ord(found[0])};", identifier)


_OPTIONS = Markdown(
    converters={
        "math": _formula,
        "video": _player,
        "audio": _player,
        "sub": _as_html,
        "sup": _as_html,
        "data": lambda anchor, _: f'<a id="{_quoted(anchor.attr("id") or "")}"></a>',
    },
    tables=Markdown.Tables(cell_blocks="text"),
)


def to_markdown(content: str) -> str:
    root = turbohtml.parse_fragment(content, positions=False)
    _remove_hazards(root)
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
    # turbohtml ends a block only when text follows. It would write a formula on the line of a
    # closing fence, which then closes nothing. Parsed HTML has no NUL, so that stands in as text.
    for converted in root.select(
        ":is(math, video, audio, sub, sup, data):not(pre *, code *, kbd *, samp *)"
    ):
        converted.insert_before(Text("\0"))
    return root.to_markdown(_OPTIONS).replace("\0", "")


def _remove_hazards(root: Element) -> None:
    for element in root.select("a[href], img"):
        for name in ("href", "src"):
            if address := element.attr(name):
                element.attrs[name] = _NOT_IN_ADDRESS.sub(lambda found: quote(found[0]), address)
        if title := element.attr("title"):
            element.attrs["title"] = title.replace("`", "‘").replace("](", "] (")
    for player in root.select("video, audio"):
        if not player.select_one(_SOURCE):
            player.extract()
    for script in root.select("sub, sup"):
        if script.select_one(f"br, {_BLOCKS}"):
            script.unwrap()
