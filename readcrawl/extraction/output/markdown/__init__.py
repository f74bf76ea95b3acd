"""Sanitized content as GitHub-flavoured Markdown.

Code is written unescaped, and is harmless only while a renderer sees it as code. So nothing else
may hold a bare backtick, and no line may start a block of raw HTML, where escapes do not count.
"""

import re
from urllib.parse import quote

import turbohtml
from turbohtml import Element, Markdown, Node, Text

from readcrawl.extraction.output.markdown import emphasis, footnotes, lean, structure
from readcrawl.extraction.output.markdown.headings import link_to_headings
from readcrawl.extraction.output.markdown.tables import flatten_tables
from readcrawl.extraction.output.markdown.tree import BLOCKS, HEADINGS, is_verbatim
from readcrawl.extraction.output.placeholders import with_placeholders

# Markdown has no spelling for these tags, and they would hide which elements are neighbours.
_PLAIN = ":is(span, u, small, mark, ins, cite, dfn, var, bdi, abbr):not(table[data-as-html] *)"
_SOURCE = 'source[src]:not([src=""])'
_RARE_SPACE = re.compile(r"[^\S \n\t]")
_TEX_COMMENT = re.compile(r"(?<!\\)%.*\n")
# A renderer without maths would read these as a tag, a link or code.
_IN_TEX = {"<": r"\lt ", "](": "] (", "]:": "] :", "`": "‘", "$": r"\$"}
_NOT_IN_ADDRESS = re.compile(r"""[\s`<>|\\"]|(?<=\])\(""")


def _formula(math: Element, _: str) -> str:
    source = (math.attr("alttext") or "").replace("\r", "\n")
    tex = " ".join(_TEX_COMMENT.sub(" ", source).split()) or " ".join(math.text.split())
    for risky, safe in _IN_TEX.items():
        tex = tex.replace(risky, safe)
    return f"$${tex}$$" if math.attr("display") == "block" else f"${tex}$"


def _player(player: Element, _: str) -> str:
    source = player.select_one(_SOURCE)
    address = quote((source and source.attr("src")) or "", "%/:@!$&'*+,;=?#")
    return f"[{player.tag.title()}]({address})"


def _as_html(element: Element, inner: str) -> str:
    return f"<{element.tag}>{inner}</{element.tag}>"


_OPTIONS = Markdown(
    converters={
        "math": _formula,
        "video": _player,
        "audio": _player,
        "input": lambda box, _: "[x]" if box.checked else "[ ]",
        "sub": _as_html,
        "sup": _as_html,
    },
    tables=Markdown.Tables(cell_blocks="text"),
)


def to_markdown(
    content: str, *, links: bool = True, images: bool = True, is_whole: bool = True
) -> str:
    """A part keeps the page's own footnote numbers, since other parts may refer to its notes."""
    for mark in emphasis.MARKS + footnotes.MARKS:
        content = content.replace(mark, "")
    root = turbohtml.parse_fragment(with_placeholders(content), positions=False)
    root.strip_tags("span[data-page]")
    _remove_hazards(root)
    flatten_tables(root)
    structure.bracket_readings(root)
    notes = footnotes.take_notes(root) if is_whole else []
    if not images:
        lean.remove_images(root)
    for picture in root.select("img[data-page]"):
        picture.replace_with(Element("p", children=[Text(f"({picture.attr('alt')})")]))
    if not links:
        lean.remove_links(root)
    link_to_headings(root)
    structure.reshape(root)
    structure.simplify_scripts(root)
    root.strip_tags(_PLAIN)
    emphasis.mark_emphasis(root)
    definitions = [
        footnotes.definition(number, note, _written(note.extract()))
        for number, note in enumerate(notes, 1)
    ]
    return "\n\n".join([_written(root), *definitions])


def _written(root: Element) -> str:
    _plain_spaces(root)
    # turbohtml starts a block only at text. A list item that opens with a formula or a player would
    # get an empty first line. Parsed HTML has no NUL, so that stands in as text.
    for converted in root.select(
        ":is(math, video, audio, input, sub, sup):not(pre *, code *, kbd *, samp *)"
    ):
        converted.insert_before(Text("\0"))
    markdown = root.to_markdown(_OPTIONS).replace("\0", "")
    return emphasis.spell_emphasis(footnotes.spell_references(markdown))


def _plain_spaces(root: Element) -> None:
    """turbohtml would write a no-break space in a heading or at a line's edge as `&#160;`."""
    root.normalize()
    for node in root.descendants if _RARE_SPACE.search(root.text) else ():
        if not isinstance(node, Text) or not _RARE_SPACE.search(text := node.data):
            continue
        if isinstance(node.parent, Element) and not is_verbatim(node.parent):
            if node.parent.closest(HEADINGS):
                text = _RARE_SPACE.sub(" ", text)
            if text[0].isspace() and _ends_line(node.previous_sibling):
                text = f" {text.lstrip()}"
            if text[-1].isspace() and _ends_line(node.next_sibling):
                text = f"{text.rstrip()} "
            node.data = text


def _ends_line(node: Node | None) -> bool:
    return node is None or (isinstance(node, Element) and node.matches(f"br, {BLOCKS}"))


def _remove_hazards(root: Element) -> None:
    for element in root.select("a[href], img"):
        for name in ("href", "src"):
            if address := element.attr(name):
                element.attrs[name] = _NOT_IN_ADDRESS.sub(lambda found: quote(found[0]), address)
        if title := element.attr("title"):
            element.attrs["title"] = title.replace("`", "‘").replace("](", "] (")
    root.remove(f":is(video, audio):not(:has({_SOURCE}))")
    for math in root.select("math"):
        if not ((math.attr("alttext") or "").strip() or math.text.strip()):
            math.extract()
