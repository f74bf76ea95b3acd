"""Code listings: their exact text and language, without highlighting or line numbers."""

import re
from itertools import islice

from turbohtml import Document, Element, Node, Text

from readcrawl.extraction.blocks.outline import HEADINGS
from readcrawl.extraction.elements.classes import Classes

LANGUAGE = r"[a-z0-9+#_-]{1,30}"
_LANGUAGE_NAMES = frozenset(
    (
        "bash c c# c++ console cpp csharp css curl diff dockerfile go graphql html http ini java"
        " javascript js json jsx kotlin markdown php plaintext powershell py python r ruby rust"
        " scala sh shell sql swift terminal text toml ts tsx typescript xml yaml yml zsh"
    ).split()
)
# What the controls of a listing say, in lower case.
_CONTROLS = re.compile(
    r"copy( code( block)?| to clipboard)?|copied!?|(toggle )?(word|line) wrap"
    r"|kopieren|copier|copiar|复制(代码)?|コピー"
)

_CODE_SIGNS = re.compile(r"[={}<>]|\w\(|^\$ | --?[a-z]", re.M)
_NOT_CODE = re.compile(
    r"(?<![\w-])(line-?nos?|linenodiv|lineno(-\w+)?|line-?num(ber)?|line-numbers-(rows|wrapper)"
    r"|ln|lnt|(\w+-)?gutter|hljs-ln-numbers|blob-num|react-syntax-highlighter-line-number"
    r"|copy(-?\w+)*)(?![\w-])"
)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_CLASS = re.compile(r"(?<![\w-])(\w+-)?line(?![\w-])")
_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_LANGUAGE_CLASS = re.compile(
    r"\b(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*|sourcecode (?!source))" f"({LANGUAGE})"
)
_NO_LANGUAGE = frozenset({"none", "default", "text", "plaintext", "plain", "wrapper", "container"})
_CODE_CELL = "pre, td.code, td.blob-code, td.hljs-ln-code, td.crayon-code"
_PRESERVES_SPACE = re.compile(r"white-space\s*:\s*pre\s*(;|$)")
_DECLARED_LISTINGS = "div:is([data-lang], [data-language], [style*=monospace])"
_LISTING_CLASS = re.compile(
    r"(?<![a-z])(code(-?_?(block|sample|snippet|listing|example))?|sourcecode|highlight)$", re.I
)
_EDITOR_LINES = frozenset({"CodeMirror-code", "cm-content"})
_NOT_IN_LISTING = "pre, table, p, li, h1, h2, h3, h4, img, input, textarea, button, code"
_NUMBER_TOKEN = re.compile(r"token|hljs-number|\b(mi?|dv|number|num-lit)\b")
_TITLE = (
    "[class*=filename i], [class*=file-name], [class*=title i], [class*=caption i],"
    " [data-rehype-pretty-code-title]"
)
_TITLE_LINE = f":is(div, span, p, header):is({_TITLE}, :has({_TITLE}))"
_LONGEST_BAR = 150
_MOST_PARTS = 12


def mark_listings(document: Document, classes: Classes) -> None:
    """Makes a <pre> of each <div> that only a style sheet shows as a listing."""
    for lines in classes.named(_EDITOR_LINES):
        _replace_editor(lines)
    names = filter(_LISTING_CLASS.search, ["highlight", *classes.containing("ode")])
    declared = filter(_is_declared, document.select(_DECLARED_LISTINGS))
    for box in (*classes.named(names), *declared):
        if box.tag != "div" or box.select_one(_NOT_IN_LISTING):
            continue
        text = box.text.strip()
        has_lines = "\n" in text or box.select_one("br, div + div") is not None
        if has_lines and _CODE_SIGNS.search(text) and not box.closest("pre"):
            box.tag = "pre"


def _is_declared(box: Element) -> bool:
    language = box.attr("data-lang") or box.attr("data-language")
    return language in _LANGUAGE_NAMES or "monospace" in (box.attr("style") or "")


def _replace_editor(lines: Element) -> None:
    """CodeMirror draws each line as a box, among gutters, cursors and text that it measures."""
    rows = lines.select("pre, .cm-line")
    if rows and lines.parent:
        text = "\n".join(row.text.replace("\u200b", "") for row in rows)
        listing = Element("pre", {"data-language": listing_language(lines) or ""}, [Text(text)])
        editor = lines.closest(".CodeMirror, .cm-editor") or lines
        if editor.parent:
            editor.replace_with(listing)


def is_listing_table(table: Element) -> bool:
    """A table that only sets line numbers beside code."""
    cells = list(islice(table.iter_elements("td"), 2))
    if len(cells) < 2 or not _NUMBERS.fullmatch(cells[0].text):
        return False
    if _NOT_CODE.search(cells[0].attr("class") or ""):
        return table.select_one(_CODE_CELL) is not None
    return all(cell.select_one("pre") for cell in cells) and table.select_one("th") is None


def is_listing(code: Element) -> bool:
    """A <code> that is a block of lines without a <pre> around it."""
    if "\n" not in code.text.strip() and code.select_one("br, div") is None:
        return False
    if _PRESERVES_SPACE.search(code.attr("style") or ""):
        return True
    siblings = (code.previous_sibling, code.next_sibling)
    alone = not any(node and node.text.strip() and isinstance(node, Text) for node in siblings)
    return alone and code.matches(":is(div, figure, section) > *")


def listing_text(listing: Element) -> str:
    parts: list[str] = []
    if listing.tag == "table":
        for row in listing.iter_elements("tr"):
            for cell in [cell for cell in row if isinstance(cell, Element)][1:]:
                _collect(cell.select_one("pre") or cell, parts)
                _end_line(parts, force=not cell.text.strip("\n"))
    else:
        _remove_line_numbers(listing)
        _collect(listing, parts)
    return "".join(parts).replace("\xa0", " ").lstrip("\n").rstrip()


def is_gutter(listing: Element, text: str) -> bool:
    """A column of line numbers that is a <pre> of its own, beside the code's."""
    if not _NUMBERS.fullmatch(text) or not text.split()[0].isdecimal():
        return False
    near = (listing, *islice(listing.ancestors, 2))
    return any(isinstance(e, Element) and _NOT_CODE.search(e.attr("class") or "") for e in near)


def listing_language(listing: Element) -> str | None:
    inner = islice(listing.iter_elements(("code", "pre")), 4)
    for element in (*inner, listing, *islice(listing.ancestors, 3)):
        if not isinstance(element, Element):
            break
        named = element.attr("data-language") or element.attr("data-lang") or ""
        in_class = _LANGUAGE_CLASS.search((element.attr("class") or "").lower())
        language = named.lower() or (in_class[1] if in_class else "")
        if re.fullmatch(LANGUAGE, language) and language not in _NO_LANGUAGE:
            return language
    return None


def _remove_line_numbers(listing: Element) -> None:
    """Line numbers are known by counting up, one for each line, whatever their class."""
    if not listing.text.lstrip()[:1].isdecimal():
        return
    numbers: list[Element] = []
    for element in listing.select("span, div, a, i"):
        text = element.text.strip() if len(element) == 1 else ""
        if not text.isdecimal() or len(text) > 6 or not _starts_line(element, numbers):
            continue
        is_next = not numbers or int(text) == int(numbers[-1].text) + 1
        if is_next and not _NUMBER_TOKEN.search(element.attr("class") or ""):
            numbers.append(element)
    if len(numbers) < 2 or not listing.text.lstrip().startswith(numbers[0].text.strip()):
        return
    parts: list[str] = []
    _collect(listing, parts)
    lines = [line for line in "".join(parts).split("\n") if line.strip(" 0123456789")]
    if 0 < len(lines) <= len(numbers):
        for number in numbers:
            number.extract()


def _starts_line(element: Element, numbers: list[Element]) -> bool:
    before = element.previous_sibling
    return before is None or before in numbers[-1:] or before.text.endswith("\n")


def _collect(node: Node, parts: list[str]) -> None:
    after_line = False
    for child in node:
        if isinstance(child, Text):
            # A line that is a block has ended itself; the newline after it is only layout.
            parts.append(child.data.removeprefix("\n") if after_line else child.data)
            after_line = False
        elif isinstance(child, Element):
            classes = child.attr("class") or ""
            if child.tag == "br":
                parts.append("" if after_line else "\n")
                after_line = False
            elif child.tag == "button" or _is_decoration(child, classes):
                continue
            elif child.tag in _LINE_TAGS or _LINE_CLASS.search(classes):
                _end_line(parts)
                start = len(parts)
                _collect(child, parts)
                _end_line(parts, force=not any(parts[start:]))
                after_line = True
            else:
                _collect(child, parts)
                after_line = False


def _is_decoration(element: Element, classes: str) -> bool:
    if "user-select:none" not in (element.attr("style") or "").replace(" ", ""):
        if not classes or not (named := _NOT_CODE.search(classes)):
            return False
        if named[0].startswith("copy"):
            return bool(_CONTROLS.fullmatch(element.text.strip().lower()))
    return bool(_NUMBERS.fullmatch(element.text))


def _end_line(parts: list[str], *, force: bool = False) -> None:
    last = next((part for part in reversed(parts) if part), "\n")
    if force or not last.endswith("\n"):
        parts.append("\n")


def read_listing_bars(document: Document) -> None:
    """In the bar above a listing, the title becomes a caption, and the labels of controls go."""
    if document.select_one("pre") is None:
        return
    for listing in document.select("pre:not(td pre), table:has(> * > tr > td pre)"):
        inner = listing
        # Pygments puts the title in the table that holds the line numbers.
        if listing.tag == "table" and (title := listing.select_one("th.filename > *")):
            listing.insert_before(title.extract())
        for frame in islice(listing.ancestors, 3):
            if not isinstance(frame, Element) or not _read_frame(frame, inner, listing):
                break
            inner = frame


def _read_frame(frame: Element, inner: Element, listing: Element) -> bool:
    """Whether the frame holds only the listing now, so that the bar may be further out."""
    before = list(islice(inner.previous_siblings, _MOST_PARTS))
    nodes = before + list(islice(inner.next_siblings, _MOST_PARTS))
    if len(nodes) >= _MOST_PARTS or not (frame.tag in ("div", "figure") or "-" in frame.tag):
        return False
    parts = [part for part in nodes if part.text.strip()]
    if sum(len(part.text.strip()) for part in parts) > _LONGEST_BAR:
        return False
    left = [part for part in parts if not _remove_labels(part, listing)]
    title = left[0] if len(left) == 1 and left[0] in before else None
    # A heading makes it a section, whose anchor a figure would hide.
    if isinstance(title, Element) and title.matches(f"{_TITLE_LINE}:not(:has(h1, h2, h3, h4))"):
        frame.tag, title.tag = "figure", "figcaption"
    return not left


def _remove_labels(part: Node, listing: Element) -> bool:
    """Returns whether the part held nothing but "Copy" and the listing's language."""
    if not isinstance(part, Element) or part.matches("pre, code, p:not([class]), :has(pre)"):
        return False
    # The walk leaves a button's words out.
    if part.tag == "button":
        return True
    name = _CONTROLS.sub("", " ".join(part.text.lower().split())).strip()
    language = listing_language(listing)
    is_language = name == language or (name in _LANGUAGE_NAMES and not part.matches(_TITLE))
    if (name and not is_language) or part.tag in HEADINGS:
        return False
    if name and not language:
        listing.attrs["data-language"] = name
    part.extract()
    return True
