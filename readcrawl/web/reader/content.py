"""Stored content as the reader shows it: nothing in it is loaded from another host."""

from dataclasses import dataclass

import turbohtml
from markupsafe import Markup
from turbohtml import Element

from readcrawl.extraction.elements.tasks import TICKED, UNTICKED
from readcrawl.extraction.output.markdown.footnotes import find_notes, is_arrow
from readcrawl.formats.pictures import image_name

# In characters. A formula never wraps, so a longer one may not fit on a phone.
_LONGEST_NARROW_FORMULA = 12
# In characters. A table that does not fit makes each column as narrow as its longest word.
_LONGEST_NARROW_CELL = 40
_LONGEST_SENTENCE = 150
# For a table of contents.
_FEWEST_HEADINGS = 3
# Some four minutes of reading.
_FEWEST_CHARACTERS = 5000


@dataclass(frozen=True, slots=True)
class Section:
    id: str
    title: str
    is_inner: bool


@dataclass(frozen=True, slots=True)
class Content:
    html: Markup
    sections: list[Section]


def for_reading(content: str, save_id: int) -> Content:
    """`content` has been sanitized. Its text stays as it is, because highlights count it."""
    root = turbohtml.parse_fragment(content, positions=False)
    _localize_media(root, save_id)
    _fit_wide_parts(root)
    _name_parts_of_manuals(root)
    _pair_notes(root)
    sections = _sections(root)
    return Content(Markup(root.inner_html), sections)


def _localize_media(root: Element, save_id: int) -> None:
    for image in root.select("img"):
        source = image.attr("src") or ""
        for name in ("srcset", "sizes"):
            image.attrs.pop(name, None)
        if source and not source.startswith("data:"):
            image.attrs["src"] = f"/images/{save_id}/{image_name(source)}"
        image.attrs["loading"] = "lazy"
    for player in root.select("video, audio"):
        first = player.select_one("source[src]")
        # The style sheet writes the label.
        label = f"Play the {player.tag} on its own site"
        link = {"class": "player", "href": first.attr("src") if first else "", "aria-label": label}
        player.replace_with(Element("a", {**link, "rel": "noopener noreferrer"}))
    for link_without_text in root.select("a[href]:has(img)"):
        if not link_without_text.text.strip() and not link_without_text.select_one(
            "img[alt]:not([alt=''])"
        ):
            link_without_text.attrs["aria-label"] = "Linked picture"


def _fit_wide_parts(root: Element) -> None:
    # What scrolls sideways must be reachable by keyboard.
    for wide in root.select("table:not(table *), math[display=block]"):
        wide.wrap(
            Element("div" if wide.tag == "table" else "span", {"class": "wide", "tabindex": "0"})
        )
    for formula in root.select("math:not([display=block], table *)"):
        if len(formula.text) > _LONGEST_NARROW_FORMULA:
            formula.wrap(Element("span", {"class": "long", "tabindex": "0"}))
    for listing in root.select("pre"):
        listing.attrs.update(tabindex="0", dir="ltr")
    for cell in root.select(":is(td, th):not([colspan])"):
        if (length := len(cell.text.strip())) > _LONGEST_NARROW_CELL:
            cell.attrs["class"] = "prose paragraph" if length > _LONGEST_SENTENCE else "prose"


def _name_parts_of_manuals(root: Element) -> None:
    """Gives classes to parts that only their text identifies, since CSS cannot read text."""
    for item in root.select("ul > li"):
        if item.text.lstrip().startswith((TICKED, UNTICKED)):
            item.attrs["class"] = "task"
    for title in root.select("blockquote > p:first-child:not(:last-child) > :is(strong, b)"):
        line = title.parent
        if isinstance(line, Element) and line.text.strip() == title.text.strip():
            line.attrs["class"] = "box-title"


def _pair_notes(root: Element) -> None:
    numbers: dict[Element, str] = {}
    for mark, parts in find_notes(root):
        if parts[0] not in numbers:
            numbers[parts[0]] = str(len(numbers))
            for part in parts:
                part.attrs["data-note"] = numbers[parts[0]]
                for link in filter(is_arrow, part.select("a[href^='#']")):
                    link.attrs["data-way-back"] = ""
        mark.attrs.update({"data-note-mark": numbers[parts[0]], "aria-haspopup": "dialog"})


def _sections(root: Element) -> list[Section]:
    """The headings of the two highest ranks. A heading without an id is given one."""
    found = root.select(":is(h2, h3, h4, h5, h6):not(table *, blockquote *, details *)")
    headings = [one for one in found if one.text.strip()]
    ranks = sorted({one.tag for one in headings})[:2]
    headings = [one for one in headings if one.tag in ranks]
    if len(headings) < _FEWEST_HEADINGS or len(root.text) < _FEWEST_CHARACTERS:
        return []
    sections = []
    for number, heading in enumerate(headings, 1):
        # The article's own ids have a prefix, so these are free.
        name = heading.attrs["id"] = heading.attr("id") or f"section-{number}"
        sections.append(Section(name, _title_of(heading), heading.tag != ranks[0]))
    return sections


def _title_of(heading: Element) -> str:
    """Leaves out footnote marks and ruby readings, which would run into the heading's words."""
    copy = turbohtml.parse_fragment(heading.inner_html, positions=False)
    for extra in copy.select("[data-note-mark], rt, rp"):
        extra.extract()
    return " ".join((copy.text.strip() or heading.text).split())
