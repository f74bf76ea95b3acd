"""The table of contents of a long article."""

from dataclasses import dataclass

from turbohtml import Element, parse_fragment

_FEWEST_HEADINGS = 3
# Some four minutes of reading.
_FEWEST_CHARACTERS = 5000


@dataclass(frozen=True, slots=True)
class Section:
    id: str
    title: str
    is_inner: bool


def sections_of(root: Element) -> list[Section]:
    """The headings of the two highest ranks. A heading without an id is given one."""
    headings = [
        one
        for one in root.select(":is(h2, h3, h4, h5, h6):not(table *, blockquote *, details *)")
        if one.text.strip()
    ]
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
    copy = parse_fragment(heading.inner_html, positions=False)
    for extra in copy.select("[data-note-mark], rt, rp"):
        extra.extract()
    return " ".join((copy.text.strip() or heading.text).split())
