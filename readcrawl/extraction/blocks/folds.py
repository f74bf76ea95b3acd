"""Story text that starts hidden: behind "Read more", in an overlay, or until a script runs."""

import re
from functools import cached_property
from itertools import islice

from turbohtml import Element, Node, Text

from readcrawl.extraction.blocks.withholding import Withholding
from readcrawl.model import weighted_length

DIALOG_ROLES = frozenset({"dialog", "alertdialog", "tooltip"})

_PANEL_NAMES = re.compile(r"accordion|faq|answer|tab-?(pane|content)|spoiler|foot-?note")
_FOLD_NAMES = re.compile(
    r"(?<![a-z])(more|rest|remain\w*|full|expand\w*|collaps\w*|fold(ed)?|continu\w*|truncat\w*"
    r"|callout|admonition|toggle|transcript)(?![a-z])|(read|show|see)more|more(text|content)"
)
_BODY_NAMES = re.compile("content|article|body|story|post|entry|text")
_CAMEL = re.compile("(?<=[a-z])(?=[A-Z])")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_UNFOLD = re.compile(
    r"\W*((read|show|see|view) (more|less|all|on|the rest( of \w+ \w+)?|(the )?(full|whole) \w+)"
    r"|(continue|keep) reading|more|expand|weiterlesen|mehr (lesen|anzeigen)|lire la suite"
    r"|(voir|lire) plus|(leer|ver) más|seguir leyendo|leggi (tutto|di più)|(leia|ler|ver) mais"
    r"|lees (meer|verder)|читать (далее|полностью)"
    r"|続きを読む|もっと見る|(展开|阅读)全文|더 ?보기)\W*",
    re.I,
)
_CONSENT = re.compile("cookie|consent|privacy|datenschutz|javascript|browser")
_CONTROLS = "a, button, label, [onclick], [role=button]"
_TOGGLES = "button, [aria-expanded], [aria-controls], [data-toggle], [data-bs-toggle]"
_ANSWER = f":is({_TOGGLES}, :has({_TOGGLES})) + :is(div, p, section)"
_QUESTION = re.compile(r"[?？][\s+]*$")
_TARGET_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target")
_NOT_STORY = "nav, header, footer, li li, [role=dialog], [role=alertdialog], [role=tooltip], dialog"
_ELLIPSES = ("...", "…", "[…]", "[...]")
_SENTENCE = 60
_STORY = 300
# Each fold is compared with its surroundings, which would be slow for thousands.
_MOST_FOLDS = 100


class Folds:
    def __init__(self, body: Element, withholding: Withholding) -> None:
        self._body = body
        self._withholding = withholding
        self._examined = 0

    def is_revealed(self, hidden: Element) -> bool:
        """Whether a click on its tab, or the page's own start-up, shows the element."""
        if hidden.tag == "img":
            return bool(hidden.attr("data-src"))
        # React streams the parts of a page into hidden elements named S:0, S:1 and so on.
        if (hidden.attr("id") or "").startswith("S:"):
            return True
        role = hidden.attr("role")
        if role in ("tabpanel", "region") or hidden.tag == "dd":
            return not self._withholding.is_declared
        if len(hidden) and _is_named(hidden, _PANEL_NAMES):
            is_panel = hidden.tag != "span" and role not in DIALOG_ROLES
            return is_panel and not self._withholding.is_declared
        has_story = hidden.select_one("h1, main, article") is not None
        if not has_story or len(hidden.text) <= 0.6 * self._text_length:
            return False
        # A hidden box with the headline is a whole page that waits for its styles.
        return hidden.select_one("h1") is not None or not self._withholding.is_likely

    def unfold(self, hidden: Element) -> bool:
        """Whether the element is story text. If so, its teaser and "Read more" are removed."""
        if self._examined > _MOST_FOLDS:
            return False
        if len(hidden.text) < _SENTENCE:
            return self._unfold_answer(hidden)
        if hidden.select_one("input, textarea, nav") or hidden.closest("nav"):
            return False
        length = _prose_length(hidden)
        if length < _SENTENCE:
            return self._unfold_answer(hidden)
        self._examined += 1
        controls = _controls_beside(hidden)
        is_story = self._is_remainder(hidden, controls) or self._is_whole_story(hidden, length)
        if not is_story or self._withholding.is_likely:
            return False
        for control in controls:
            control.extract()
        _remove_teaser(hidden)
        # The scorer has learnt that names such as "hidden" and "dialog" mark what to drop.
        for name in ("class", "role", "style"):
            if name in hidden.attrs:
                del hidden.attrs[name]
        if _is_named(hidden, _FOLD_NAMES):
            del hidden.attrs["id"]
        return True

    def _unfold_answer(self, hidden: Element) -> bool:
        """An accordion's answer may be one word, so it is known by the question that opens it."""
        if not hidden.text.strip() or not hidden.matches(_ANSWER):
            return False
        question = next(iter(_nearest(hidden, "previous_siblings", 1)), None)
        if not isinstance(question, Element) or not _QUESTION.search(question.text[-200:]):
            return False
        if hidden.closest(f"form, {_NOT_STORY}") or hidden.select_one("a, button, input"):
            return False
        self._examined += 1
        if self._withholding.is_likely or hidden.parent is None:
            return False
        # Selection keeps a <details> whole, however short its lines are.
        summary = Element("summary", children=[Text(question.text)])
        answer = Element("p", children=[part.extract() for part in list(hidden)])
        if answer.select_one("p, div, ul, ol"):
            answer.tag = "div"
        question.extract()
        hidden.replace_with(Element("details", children=[summary, answer]))
        return True

    def _is_remainder(self, hidden: Element, controls: list[Element]) -> bool:
        if hidden.closest(_NOT_STORY):
            return False
        is_toggled = (name := hidden.attr("id")) and name in self._toggled
        if not (controls or _is_named(hidden, _FOLD_NAMES) or is_toggled):
            return False
        # A fold continues a text, so a sentence must stand shortly before it.
        return any(
            _prose_length(before) >= _SENTENCE
            for outer in (hidden, *islice(hidden.ancestors, 2))
            for before in _nearest(outer, "previous_siblings", 3)
        )

    def _is_whole_story(self, hidden: Element, length: int) -> bool:
        if length < _STORY or _is_named(hidden, _CONSENT):
            return False
        if _CONSENT.search(hidden.text[:600].lower()):
            return False
        rest = self._page_prose - length
        if hidden.closest(_NOT_STORY):
            return rest < _STORY / 2
        return rest < _STORY / 2 or (rest < length / 2 and _is_named(hidden, _BODY_NAMES))

    @cached_property
    def _text_length(self) -> int:
        return len(self._body.text)

    @cached_property
    def _page_prose(self) -> int:
        return _prose_length(self._body)

    @cached_property
    def _toggled(self) -> set[str]:
        toggles = self._body.select(", ".join(f"[{name}]" for name in _TARGET_ATTRIBUTES))
        return {
            target.lstrip("#")
            for toggle in toggles
            for name in _TARGET_ATTRIBUTES
            for target in (toggle.attr(name) or "").split()
        }


def story_dialog(hidden: list[Element], body: Element, title: str) -> Element | None:
    """An open dialog with prose under the headline that the page's title names."""
    title = " ".join(title.lower().split())
    for dialog in [one for one in hidden if one.tag == "dialog" and "open" in one.attrs][:3]:
        heading = dialog.select_one("h1, h2")
        if heading is None or _prose_length(dialog) < _STORY or _is_named(dialog, _CONSENT):
            continue
        headline = " ".join(heading.text.lower().split())
        behind = [one for one in body.select("h1") if dialog not in one.ancestors]
        # An offer to subscribe may repeat the headline of the story under it.
        if any(" ".join(one.text.lower().split()) == headline for one in behind):
            continue
        is_titled = headline in title and len(headline) * 3 > len(title)
        is_story = heading.tag == "h1" and dialog.select_one("article") is not None
        if (is_titled and (heading.tag == "h1" or title.startswith(headline))) or is_story:
            return dialog
    return None


def _is_named(element: Element, words: re.Pattern[str]) -> bool:
    """Matches class and id. An id that repeats the text's first words is ignored."""
    if words.search(_in_lower_case(element.attr("class") or "")):
        return True
    if not words.search(_in_lower_case(identifier := element.attr("id") or "")):
        return False
    opening = _NOT_LETTERS.sub("", element.text.lstrip()[:400]).lower()
    return not opening.startswith(_NOT_LETTERS.sub("", identifier).lower())


def _in_lower_case(names: str) -> str:
    return names if names.islower() else _CAMEL.sub("-", names).lower()


def _prose_length(node: Node) -> int:
    """Links are not counted, since they are most of a menu."""
    links = node.select("a") if isinstance(node, Element) else ()
    in_links = "".join("".join([link.text for link in links]).split())
    return weighted_length("".join(node.text.split())) - weighted_length(in_links)


def _nearest(node: Node, side: str, count: int) -> list[Element | Text]:
    siblings = islice(getattr(node, side), 12)
    worded = (one for one in siblings if isinstance(one, (Element, Text)) and one.text.strip())
    return list(islice(worded, count))


def _controls_beside(hidden: Element) -> list[Element]:
    near = _nearest(hidden, "previous_siblings", 1) + _nearest(hidden, "next_siblings", 1)
    if hidden.parent and hidden.tag == "span":
        near += _nearest(hidden.parent, "next_siblings", 1)
    return [
        control
        for element in near
        if isinstance(element, Element)
        for control in (element, *element.select(_CONTROLS)[-2:])
        if len(label := control.text.strip()) < 40
        and _UNFOLD.fullmatch(label)
        and not _leaves_page(control)
    ]


def _leaves_page(control: Element) -> bool:
    link = control if control.tag == "a" else control.select_one("a")
    reference = (link and link.attr("href")) or "#"
    return not reference.startswith(("#", "javascript:"))


def _remove_teaser(hidden: Element) -> None:
    """Removes the dots that stand for the hidden text, or a shortened copy of it."""
    whole = "".join(hidden.text.split())
    for before in _nearest(hidden, "previous_siblings", 1):
        shown = "".join(before.text.split())
        opening = shown.rstrip(".…[]")
        if shown in _ELLIPSES or (len(opening) > 20 and whole.startswith(opening)):
            before.extract()
