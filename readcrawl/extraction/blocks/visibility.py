"""Removes what a sighted reader never sees, and what is a control rather than content."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element

from readcrawl.extraction.blocks.folds import DIALOG_ROLES, Folds, story_dialog
from readcrawl.extraction.blocks.withholding import AMP_WALLS, Withholding
from readcrawl.extraction.elements.classes import Classes
from readcrawl.extraction.elements.notes import Marks, move_inline_notes
from readcrawl.extraction.elements.tabs import label_tabs

_NEVER_CONTENT = (
    "script, style, template, svg, canvas, option, optgroup, datalist, map, rp, title,"
    " noframes, noembed, meter, progress, input[type=hidden]"
)
# A click or a script may take one of these classes away.
_HIDING_CLASSES = frozenset(
    "hidden hide is-hidden u-hidden d-none display-none invisible uk-hidden element-hidden".split()
)
_NEVER_SHOWN_CLASSES = frozenset(
    # These are for screen readers.
    "sr-only is-sr-only usa-sr-only u-srOnly visually-hidden visuallyhidden u-visually-hidden"
    " u-hiddenVisually govuk-visually-hidden v6-visually-hidden cdk-visually-hidden show-for-sr"
    " screen-reader-text screen-reader-only screenreader elementor-screen-only element-invisible"
    " a11y-hidden offscreen assistive-text"
    # Webflow and Wix leave these in the page whether or not they apply.
    " w-condition-invisible w-dyn-hide w-form-done w-form-fail wixGuard"
    # These are controls inside headings and sentences.
    " mw-editsection material-icons material-symbols-outlined".split()
)
_PHONE_CLASSES = frozenset(
    "sm:hidden md:hidden lg:hidden d-sm-none d-md-none d-lg-none hidden-lg visible-xs"
    " elementor-hidden-desktop w-hidden-main hide-for-large is-hidden-desktop large-up-hide".split()
)
_SHOWN_WHEN_WIDE = re.compile(
    r"\b(sm|md|lg|xl|tablet|desktop)[:-](block|flex|inline|grid|table|contents|not-sr-only|visible)"
)
_MAY_HIDE = (
    f"[hidden], dialog, {AMP_WALLS}, [role]:is([role$=dialog], [role=tooltip]),"
    " [style]:is([style*=none i], [style*=hidden i], [style*=collapse], [style*=rect],"
    ' [style*=opacity], [style*=blur], [style*=":-"], [style*=": -"], [style*="size:0"],'
    ' [style*="size: 0"])'
)
# These two read a style in lower case, with a ";" before it.
_HIDING_STYLE = re.compile(
    r"[^\w-](display\s*:\s*none|visibility\s*:\s*(hidden|collapse)"
    r"|(left|top|text-indent)\s*:\s*-\d{4}|clip\s*:\s*rect\(\s*[01](px)?[\s,]"
    r"|(max-)?height\s*:\s*[01](px)?\s*;.{0,200}overflow\s*:\s*hidden)"
)
# These hide only an element without children: on a container they are usually a fade-in or a
# trick of layout.
_HIDING_IF_LEAF = re.compile(r"[^\w-](font-size|opacity)\s*:\s*0[a-z]*\s*(;|!|$)")
_FADES_IN = re.compile("transform|transition|animation|filter")
_HEADING_LINKS = 'a[href*="#"]:is(.headerlink, :is(h1, h2, h3, h4, h5, h6, dt) *)'
# The last two are a zero-width space and the chain in an icon font.
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "⚓", "⚓\ufe0e", "\u200b", "\uf0c1"})
_STYLE_RULE = re.compile(r"([^{}]*)\{([^{}]*)\}")
_SIMPLE_SELECTOR = re.compile(r"[.#][A-Za-z][\w-]*")
_SMALL_STYLESHEET = 2000
_SENTENCE = 60
_MOST_COPIES = 200


def remove_unseen(document: Document, classes: Classes, withholding: Withholding) -> None:
    by_stylesheet = _hidden_by_stylesheet(document)
    title, body = document.select_one("title"), document.select_one("body")
    # The parser's index finds one tag at almost no cost, but only until the tree changes.
    fields = document.select("textarea") + document.select("select")
    readings, fallbacks = document.select("rtc"), document.select("noscript")
    links = document.select(_HEADING_LINKS)
    document.remove(_NEVER_CONTENT)
    if body is None:
        return
    for field in fields:
        field.clear()
    for element in readings:
        # The element holds ruby readings, or is a reading itself.
        element.tag = "span" if element.select_one("rt") else "rt"
    _remove_fallbacks(fallbacks, body, withholding)
    move_inline_notes(body)
    label_tabs(body, classes)
    hidden = [one for one in body.select(_MAY_HIDE) if _hides(one) or withholding.covers(one)]
    if title and (dialog := story_dialog(hidden, body, title.text)):
        # The page behind it is only a backdrop.
        parts = [part.extract() for part in list(dialog)]
        body.clear()
        body.append(story := Element("article", children=parts))
        hidden = [element for element in hidden if story in element.ancestors]
    hidden += filter(_is_hidden_when_wide, classes.named(_HIDING_CLASSES))
    hidden += body.select(by_stylesheet) if by_stylesheet else ()
    folds, marks = Folds(body, withholding), Marks(body)
    unseen = [
        element
        for element in dict.fromkeys(hidden)
        if (
            withholding.is_walled(element)
            if folds.is_revealed(element) or marks.link_to(element)
            else not folds.unfold(element)
        )
    ]
    # Nothing is removed before this point, since what is hidden may be the sign of a paywall.
    unseen += filter(_is_hidden_when_wide, classes.named(_NEVER_SHOWN_CLASSES))
    copies = list(filter(_is_hidden_when_wide, classes.named(_PHONE_CLASSES)))
    signs = [link for link in links if link.text.strip() in _PERMALINK_SIGNS]
    for element in dict.fromkeys(unseen):
        withholding.note_hidden(element)
        element.extract()
    withholding.removed += (repeated := list(_repeated(copies, body)))
    for element in signs + repeated:
        element.extract()


def _repeated(copies: list[Element], body: Element) -> Iterator[Element]:
    """A phone's copy goes only if it is short or repeated: the wide one may need a script."""
    page = ""
    for element in copies[:_MOST_COPIES]:
        longest = max(element.stripped_strings, key=len, default="")
        if len(longest) < _SENTENCE or (page := page or body.text).count(longest) > 1:
            yield element


def _remove_fallbacks(fallbacks: list[Element], body: Element, withholding: Withholding) -> None:
    """A long <noscript> stays: forums that are script applications put the whole thread there."""
    long = []
    for noscript in fallbacks:
        if len(noscript.text) < 600 or not noscript.select_one("p"):
            noscript.extract()
        else:
            long.append(noscript)
    if long and withholding.keeps_back_noscript(body):
        for noscript in long:
            withholding.note_hidden(noscript)
            noscript.extract()


def _hides(element: Element) -> bool:
    if style := element.attr("style"):
        style = f";{style.lower()}"
        if _HIDING_STYLE.search(style):
            return True
        if _HIDING_IF_LEAF.search(style) and not _FADES_IN.search(style):
            is_leaf = len(element) == 1 and element.select_one("*") is None
            return is_leaf and element.attr("class") is None
    if (hidden := element.attr("hidden")) is not None:
        return hidden.lower() != "until-found"
    return element.tag == "dialog" or element.attr("role") in DIALOG_ROLES


def _is_hidden_when_wide(element: Element) -> bool:
    if not _SHOWN_WHEN_WIDE.search(element.attr("class") or ""):
        return True
    if element.tag == "p":
        # The element is visible, but the scorer would mark down a class such as "hidden".
        del element.attrs["class"]
    return False


def _hidden_by_stylesheet(document: Document) -> str:
    """A selector for what a short style sheet hides. A long sheet may undo its own rules."""
    styles = document.select("style")
    if len(styles) > 3 or document.select_one("style[media], noscript style"):
        return ""
    sheet = "".join(style.text for style in styles)
    if len(sheet) > _SMALL_STYLESHEET or "@" in sheet:
        return ""
    return ", ".join(
        selector
        for selectors, declarations in _STYLE_RULE.findall(sheet[: sheet.rfind("}") + 1])
        if _HIDING_STYLE.search(f";{declarations.lower()}")
        for selector in map(str.strip, selectors.split(","))
        if _SIMPLE_SELECTOR.fullmatch(selector) and sheet.count(selector) == 1
    )
