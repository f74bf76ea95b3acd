"""One block's pieces as HTML and as text."""

import re
from html import escape

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Piece
from readcrawl.extraction.blocks.walk import ATOMIC_TAGS
from readcrawl.extraction.elements import images, maths, video
from readcrawl.extraction.limits import Allowance
from readcrawl.extraction.output.links import Links
from readcrawl.extraction.output.superscripts import script_text

INLINE_TAGS = frozenset(
    (
        "a abbr b bdi cite code del dfn em i ins kbd mark q rt ruby s samp small strong sub"
        " sup u var"
    ).split()
)

_RENAMED = {"tt": "code", "strike": "s", "acronym": "abbr"}
_READ_APART = frozenset({"</sup>", "</sub>", "</rt>"})
_RAISED = re.compile(r"vertical-align\s*:\s*(sup|sub)")
_RAISED_CLASS = re.compile(r"(?<!\S)(sup|sub(?=script))(?:(?:er)?script)?(?!\S)", re.I)
_BREAK = "\x02"
_SPACE_AT_BREAK = re.compile(r" ?\x02 ?")
# Control characters, soft hyphens, which split words for a search, and half surrogate pairs.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")


def write_inline(
    pieces: list[Piece], links: Links, allowance: Allowance, *, in_heading: bool
) -> tuple[str, str]:
    if len(pieces) == 1 and isinstance(pieces[0], str):
        plain = _collapsed(clean_text(pieces[0])).strip()
        return escape(plain, quote=False), plain
    html: list[str] = []
    text: list[str] = []
    # For each open element: where its start tag is, its end tag, and where its text starts.
    stack: list[tuple[int, str, int]] = []
    for piece in pieces:
        if isinstance(piece, str):
            piece = clean_text(piece)
            html.append(escape(piece, quote=False))
            text.append(piece)
        elif piece is None:
            if stack:
                markup_at, end, text_at = stack.pop()
                if end in _READ_APART:
                    _set_apart(text, text_at, end[2:-1], html[markup_at - 1 : markup_at + 3])
                _close(html, markup_at, end)
        elif piece.tag in ATOMIC_TAGS:
            markup, words = _atomic(piece, links)
            allowance.spend(len(markup))
            html.append(markup)
            text.append(words)
        else:
            identifier = piece.attr("id") or (piece.attr("name") if piece.tag == "a" else None)
            start, end = _tags(piece, identifier, links, in_heading)
            # An id is kept aside until the end, once for each block that the element spans.
            allowance.spend(len(start) + len(identifier or ""))
            stack.append((len(html), end, len(text)))
            html.append(start)
    html.extend(end for _, end, _ in reversed(stack))
    plain = _collapsed("".join(text))
    if _BREAK in plain:
        plain = _SPACE_AT_BREAK.sub("\n", plain)
    return _without_edge_breaks(_collapsed("".join(html))), plain.strip()


def _set_apart(text: list[str], start: int, tag: str, markup_around: list[str]) -> None:
    """Plain text has one line, so a ruby's reading goes and an exponent changes its form."""
    if tag == "rt":
        del text[start:]
    elif start and len(text) - start < 8:
        is_link = any(part.startswith("<a ") for part in markup_around)
        before = "".join(text[max(0, start - 2) : start])
        text[start:] = [script_text(tag, before, "".join(text[start:]), is_link=is_link)]


def _collapsed(text: str) -> str:
    """HTML's white space only: a no-break space stays."""
    for space in "\n\t\r\f":
        text = text.replace(space, " ")
    return " ".join(filter(None, text.split(" "))) if "  " in text else text


def _without_edge_breaks(html: str) -> str:
    if "<br>" not in html:
        return html.strip()
    lines = html.split("<br>")
    filled = [at for at, line in enumerate(lines) if line and not line.isspace()]
    return "<br>".join(lines[filled[0] : filled[-1] + 1]).strip() if filled else ""


def clean_text(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else _UNSEEN.sub("", text)


def _tags(
    element: Element, identifier: str | None, links: Links, in_heading: bool
) -> tuple[str, str]:
    tag = _RENAMED.get(element.tag, element.tag)
    if tag == "span":
        style, names = element.attr("style") or "", element.attr("class") or ""
        if raised := _RAISED.search(style) or _RAISED_CLASS.search(names):
            tag = raised[1].lower()
    if tag == "a":
        reference = element.attr("href")
        # A heading that links to itself is still just a heading.
        is_permalink = in_heading and (reference or "").startswith("#") and not _is_note(element)
        href = links.href(reference) if reference and reference != "#" else None
        if href and not is_permalink:
            return f'<a href="{href}"{links.id_attribute(identifier)}>', "</a>"
    elif tag in INLINE_TAGS:
        title = element.attr("title") if tag == "abbr" else None
        explained = f' title="{escape(title)}"' if title else ""
        return f"<{tag}{explained}{links.id_attribute(identifier)}>", f"</{tag}>"
    return links.anchor(identifier), ""


def _is_note(link: Element) -> bool:
    return link.text.strip().strip("[]").isdigit()


def _close(html: list[str], start: int, end: str) -> None:
    if end and len(html) - start < 12 and not "".join(html[start + 1 :]).strip():
        html[start] = ""
    else:
        html.append(end)


def _atomic(element: Element, links: Links) -> tuple[str, str]:
    tag = element.tag
    if tag in ("br", "hr"):
        return f"<{tag}>", _BREAK
    if tag == "math":
        return maths.formula_html(element), clean_text(maths.formula_text(element))
    if tag in images.IMAGE_TAGS:
        alt = element.attr("alt") or ""
        if "emoji" in (element.attr("class") or "") and 0 < len(alt) < 12 and not alt.isascii():
            return escape(alt), clean_text(alt)
        return images.image_html(element, links.absolute, srcset=links.allows_srcset()), ""
    if tag in video.PLAYER_TAGS:
        return video.player_html(element, links.absolute), ""
    address = links.absolute(video.frame_address(element) or "")
    label = clean_text(video.frame_label(element))
    return (
        (f' <a href="{escape(address)}">{escape(label)}</a> ', f" {label} ")
        if address
        else ("", "")
    )
