"""Tabs, which a page shows one at a time, as a run of sections that each have their label."""

import re
from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Node, Text

from readcrawl.extraction.elements.classes import Classes

# Bars that their framework marks by a class, and not always by ARIA's role.
_BAR_CLASSES = frozenset(
    "tabs tablist tab-list tab-nav tabs-nav tab-bar tab-buttons tab-labels nav-tabs nav-pills"
    " tabbed-labels tabbed-set tab-set sd-tab-set book-tabs mdbook-tabs ui-tabs-nav w-tab-menu"
    " uk-tab".split()
)
_LABELS = "[role=tab], label, button, a, li"
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_PANEL_NAME = re.compile("tab(?!le)|pane|switcher", re.I)
_LONGEST_LABEL = 80
_MOST_BARS = 500
_MOST_TABS = 40


def label_tabs(body: Element, classes: Classes) -> None:
    """Each panel's content becomes a <details>, with its label as the <summary>."""
    bars = dict.fromkeys(body.select("[role=tablist]") + classes.named(_BAR_CLASSES))
    with_ids = body.select('[id]:not([id=""])') if bars else []
    by_id = {panel.attr("id") or "": panel for panel in with_ids}
    labelled = set()
    for bar in islice(bars, _MOST_BARS):
        for label, panel in _alternating(bar) or _pairs(bar, by_id):
            words = label.extract().remove(".sr-only, .visually-hidden").text.split()
            if panel not in labelled:
                labelled.add(panel)
                _label(panel, words)


def _pairs(bar: Element, by_id: dict[str, Element]) -> list[tuple[Element, Element]]:
    """Each label of the bar with its panel: the one that it names, or the one in its place."""
    labels = _labels(bar)
    panels = _in_order(bar, labels) or [_named_by(label, by_id) for label in labels]
    return [
        (label, panel)
        for label, panel in zip(labels, panels, strict=True)
        if panel and panel not in label.ancestors and bar not in panel.ancestors
    ]


def _named_by(label: Element, by_id: dict[str, Element]) -> Element | None:
    for control in (label, *label.select(_LABELS)):
        for name in _TARGETS:
            panel = by_id.get((control.attr(name) or "").removeprefix("#"))
            if panel and _is_panel(panel):
                return panel
    return None


def _labels(bar: Element) -> list[Element]:
    """Finds no labels unless the bar holds only short ones that lead to no other page."""
    if bar.select_one('a[href]:not([href*="#"], [href^="javascript:"], [href=""]), pre, table'):
        return []
    labels: list[Element] = []
    for label in bar.select(_LABELS)[: 3 * _MOST_TABS]:
        if not labels or labels[-1] not in label.ancestors:
            labels.append(label)
    lengths = [len("".join(label.text.split())) for label in labels]
    is_bar = labels and max(lengths) <= _LONGEST_LABEL
    return labels if is_bar and sum(lengths) == len("".join(bar.text.split())) else []


def _alternating(box: Element) -> list[tuple[Element, Element]]:
    """Tabs that work without a script may have a radio button and a label before each panel."""
    panels = box.select(":scope > input[type=radio] + label + div")
    pairs = [(_elements(panel.previous_siblings, 1)[0], panel) for panel in panels]
    return pairs if len(pairs) == len(box.select(":scope > label")) else []


def _in_order(bar: Element, labels: list[Element]) -> list[Element | None]:
    """As many panels as labels, after the bar or in one box after it."""
    for outer in (bar, *islice(bar.ancestors, 2)) if labels else ():
        if after := _elements(outer.next_siblings, _MOST_TABS):
            for run in (_elements(after[0], _MOST_TABS), after):
                panels = [one for one in run if _is_panel(one) or labels[0].tag == "label"]
                if len(panels) == len(labels) > 1 and all(one.tag != "p" for one in panels):
                    return [*panels]
            break
    return []


def _is_panel(element: Element) -> bool:
    return bool(_PANEL_NAME.search(f"{element.attr('role')} {element.attr('class')}"))


def _elements(nodes: Iterable[Node], count: int) -> list[Element]:
    return list(islice((node for node in nodes if isinstance(node, Element)), count))


def _label(panel: Element, words: list[str]) -> None:
    # The role tells visibility that a click shows the panel.
    panel.attrs["role"] = panel.attr("role") or "tabpanel"
    heading = panel.select_one("h1, h2, h3, h4")
    if heading and (heading.text.split() == words or panel.select_one("h1")):
        return
    # A narrow screen shows tabs as an accordion, with a second label above each panel.
    for before in _elements(panel.previous_siblings, 1):
        if before.attr("role") != "tabpanel" and before.text.split() == words:
            before.extract()
    if words and (panel.text.strip() or panel.select_one("img")):
        panel = panel.wrap(Element("div")) if panel.tag in ("pre", "table", "ul", "ol") else panel
        section = panel.wrap_children(Element("details"))
        section.insert(0, Element("summary", children=[Text(" ".join(words))]))
