"""Removes what a sighted reader never sees, and what is a control rather than content."""

import re

from turbohtml import Document, Element

from readcrawl.extraction.blocks.folds import Folds, story_dialog
from readcrawl.extraction.blocks.withholding import AMP_WALLS, Withholding
from readcrawl.extraction.elements.notes import is_note_target, move_inline_notes

_NEVER_CONTENT = (
    "script, style, template, svg, canvas, option, optgroup, datalist, map, rp, title,"
    " noframes, noembed, meter, progress, input[type=hidden]"
)
_HIDING_CLASSES = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only screenreader"
    " u-visually-hidden element-invisible show-for-sr a11y-hidden offscreen assistive-text"
    " hidden d-none is-hidden invisible hide"
    # Controls that sit inside headings and sentences.
    " mw-editsection headerlink hash-link material-icons material-symbols-outlined".split()
)
_SHOWN_WHEN_WIDE = re.compile(
    r"\b(sm|md|lg|xl)[:-](block|flex|inline|grid|table|contents|not-sr-only|visible)"
)
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)"
    r"|(left|top|text-indent)\s*:\s*-\d{4}|clip\s*:\s*rect\(\s*[01](px)?[\s,]"
    r"|(max-)?height\s*:\s*[01](px)?\s*;.{0,200}overflow\s*:\s*hidden)",
    re.I,
)
# These hide only an element without children: on a container they are usually a fade-in or a
# trick of layout.
_HIDING_IF_LEAF = re.compile(r"(?<![\w-])(font-size|opacity)\s*:\s*0[a-z]*\s*(;|!|$)", re.I)
# Most styles have none of these, and this is much faster than the two above.
_MAY_HIDE = re.compile(r"none|hidden|collapse|-\d{4}|rect|size\s*:\s*0|opacity")
_FADES_IN = re.compile("transform|transition|animation|filter")
_DIALOG_ROLES = frozenset({"dialog", "alertdialog", "tooltip"})
_PANEL_WORDS = re.compile(r"accordion|faq|answer|tab-?(pane|content)|spoiler|footnote", re.I)
_HEADING_LINKS = ':is(h1, h2, h3, h4, h5, h6, dt) a[href^="#"]'
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗"})
_STYLE_RULE = re.compile(r"([^{}]*)\{([^{}]*)\}")
_SIMPLE_SELECTOR = re.compile(r"[.#][A-Za-z][\w-]*")
_SMALL_STYLESHEET = 2000


def remove_unseen(document: Document, withholding: Withholding) -> None:
    by_stylesheet = _hidden_by_stylesheet(document)
    title = document.select_one("title")
    for template in document.select("template[shadowrootmode]"):
        template.insert_adjacent_html("beforebegin", template.inner_html)
    document.remove(_NEVER_CONTENT)
    body = document.select_one("body")
    if body is None:
        return
    for element in body.select("textarea, select, rtc"):
        if element.tag != "rtc":
            element.clear()
        else:
            # It holds ruby readings, or is one itself.
            element.tag = "span" if element.select_one("rt") else "rt"
    _remove_fallbacks(body, withholding)
    move_inline_notes(body)
    hidden = [
        element
        for element in body.select(f"[hidden], [style], [role], dialog, {AMP_WALLS}")
        if _hides(element) or withholding.covers(element)
    ]
    if title and (dialog := story_dialog(hidden, body, title.text)):
        # The page behind it is only a backdrop.
        parts = [part.extract() for part in list(dialog)]
        body.clear()
        body.append(story := Element("article", children=parts))
        hidden = [element for element in hidden if story in element.ancestors]
    # Faster than one selector that lists the classes.
    hidden += (
        element
        for element in body.select("[class]")
        if not _HIDING_CLASSES.isdisjoint((element.attr("class") or "").split())
        and _is_hidden_when_wide(element)
    )
    hidden += body.select(by_stylesheet) if by_stylesheet else ()
    hidden += (
        link for link in body.select(_HEADING_LINKS) if link.text.strip() in _PERMALINK_SIGNS
    )
    page_length = len(body.text) if hidden else 0
    folds = Folds(body, withholding)
    unseen = [
        element
        for element in dict.fromkeys(hidden)
        if (
            withholding.is_walled(element)
            if _is_revealed(element, page_length, withholding) or is_note_target(element, body)
            else not folds.unfold(element)
        )
    ]
    for element in unseen:
        withholding.note_hidden(element)
        element.extract()


def _remove_fallbacks(body: Element, withholding: Withholding) -> None:
    """A long <noscript> stays: forums that are script applications put the whole thread there."""
    long = []
    for noscript in body.select("noscript"):
        if len(noscript.text) < 600 or not noscript.select_one("p"):
            noscript.extract()
        else:
            long.append(noscript)
    # Each answer reads the whole page, so the first few answer for the rest.
    is_withheld = False
    for count, noscript in enumerate(long):
        is_withheld = is_withheld or (count < 5 and withholding.keeps_back(noscript))
        if is_withheld:
            withholding.note_hidden(noscript)
            noscript.extract()


def _hides(element: Element) -> bool:
    if (style := element.attr("style")) and _MAY_HIDE.search(style.lower()):
        if _HIDING_STYLE.search(style):
            return True
        if _HIDING_IF_LEAF.search(style) and not _FADES_IN.search(style):
            return (
                len(element) == 1
                and element.select_one("*") is None
                and element.attr("class") is None
            )
    if (hidden := element.attr("hidden")) is not None:
        return hidden.lower() != "until-found"
    return element.tag == "dialog" or element.attr("role") in _DIALOG_ROLES


def _is_hidden_when_wide(element: Element) -> bool:
    if not _SHOWN_WHEN_WIDE.search(element.attr("class") or ""):
        return True
    if element.tag == "p":
        # It is visible, and the scorer would mark it down for a class such as "hidden".
        del element.attrs["class"]
    return False


def _is_revealed(element: Element, page_length: int, withholding: Withholding) -> bool:
    """Hidden as served, but shown by a click on its tab or by the page's own start-up."""
    if element.tag == "img":
        return bool(element.attr("data-src"))
    identifier = element.attr("id") or ""
    # React streams the parts of a page into hidden elements named S:0, S:1 and so on.
    if identifier.startswith("S:"):
        return True
    role = element.attr("role")
    if role in ("tabpanel", "region") or element.tag == "dd":
        return not withholding.is_declared
    if _PANEL_WORDS.search(f"{element.attr('class')} {identifier}"):
        return element.tag != "span" and role not in _DIALOG_ROLES and not withholding.is_declared
    is_most = len(element) > 0 and len(element.text) > page_length * 0.6
    if not is_most or element.select_one("h1, main, article") is None:
        return False
    # With its headline, it is a whole page that waits for its styles.
    return element.select_one("h1") is not None or not withholding.is_likely


def _hidden_by_stylesheet(document: Document) -> str:
    """A selector for what a short style sheet hides. In a long one, other rules may undo it."""
    styles = document.select("style")
    if len(styles) > 3 or document.select_one("style[media], noscript style"):
        return ""
    sheet = "".join(style.text for style in styles)
    if len(sheet) > _SMALL_STYLESHEET or "@" in sheet:
        return ""
    return ", ".join(
        selector
        for selectors, declarations in _STYLE_RULE.findall(sheet[: sheet.rfind("}") + 1])
        if _HIDING_STYLE.search(declarations)
        for selector in map(str.strip, selectors.split(","))
        if _SIMPLE_SELECTOR.fullmatch(selector) and sheet.count(selector) == 1
    )
