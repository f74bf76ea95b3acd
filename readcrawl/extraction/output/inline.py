"""One block's pieces as HTML."""

from html import escape

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Piece
from readcrawl.extraction.blocks.walk import ATOMIC_TAGS
from readcrawl.extraction.elements import images, maths, video
from readcrawl.extraction.limits import Allowance
from readcrawl.extraction.output.links import Links
from readcrawl.extraction.output.text import one_line

INLINE_TAGS = frozenset(
    (
        "a abbr b bdi cite code del dfn em i ins kbd mark q rt ruby s samp small strong sub"
        " sup u var"
    ).split()
)

_WRITTEN_AS = {tag: tag for tag in INLINE_TAGS} | {"tt": "code", "strike": "s", "acronym": "abbr"}


def write_inline(
    pieces: list[Piece], links: Links, allowance: Allowance, *, in_heading: bool
) -> str:
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return escape(one_line(pieces[0]).strip(), quote=False)
    html: list[str] = []
    # For each open element: where its start tag is, and its end tag.
    opened: list[tuple[int, str]] = []
    for piece in pieces:
        if isinstance(piece, str):
            has_signs = "&" in piece or "<" in piece or ">" in piece
            html.append(escape(piece, quote=False) if has_signs else piece)
        elif piece is None:
            start_at, end = opened.pop() if opened else (0, "")
            if not end:
                continue
            if len(html) - start_at < 12 and not "".join(html[start_at + 1 :]).strip():
                html[start_at] = ""
            else:
                html.append(end)
        elif (tag := piece.tag) in ATOMIC_TAGS:
            html.append(_atomic(piece, tag, links))
            allowance.spend(len(html[-1]))
        else:
            start, end = _tags(piece, tag, links, in_heading)
            # An element that spans many blocks is written in each of them.
            if len(start) > 20:
                allowance.spend(len(start))
            opened.append((len(html), end))
            html.append(start)
    if opened:
        html += [end for _, end in reversed(opened)]
    markup = one_line("".join(html))
    return _without_edge_breaks(markup) if "<br>" in markup else markup.strip()


def _without_edge_breaks(html: str) -> str:
    lines = html.split("<br>")
    filled = [at for at, line in enumerate(lines) if line and not line.isspace()]
    return "<br>".join(lines[filled[0] : filled[-1] + 1]).strip() if filled else ""


def _tags(element: Element, tag: str, links: Links, in_heading: bool) -> tuple[str, str]:
    identifier = element.attr("id")
    if tag == "a":
        identifier = identifier or element.attr("name")
        reference = element.attr("href") or "#"
        # A heading that links to itself is still just a heading.
        is_permalink = in_heading and reference[0] == "#" and not _is_note(element)
        if reference != "#" and not is_permalink and (href := links.href(reference)):
            return f'<a href="{href}"{links.id_attribute(identifier)}>', "</a>"
    elif written := _WRITTEN_AS.get(tag):
        attributes = links.id_attribute(identifier) if identifier else ""
        if written == "abbr" and (title := element.attr("title")):
            attributes = f' title="{escape(title)}"{attributes}'
        return f"<{written}{attributes}>", f"</{written}>"
    return links.anchor(identifier) if identifier else "", ""


def _is_note(link: Element) -> bool:
    return link.text.strip().strip("[]").isdigit()


def _atomic(element: Element, tag: str, links: Links) -> str:
    if tag in ("br", "hr"):
        return f"<{tag}>"
    if tag == "math":
        return maths.formula_html(element)
    if tag in images.IMAGE_TAGS:
        if emoji := images.emoji_of(element):
            return escape(emoji)
        return images.image_html(element, links.absolute, srcset=links.allows_srcset())
    if tag in video.PLAYER_TAGS:
        return video.player_html(element, links.absolute)
    address = links.absolute(video.frame_address(element) or "")
    label = escape(video.frame_label(element))
    return f' <a href="{escape(address)}">{label}</a> ' if address else f" {label} "
