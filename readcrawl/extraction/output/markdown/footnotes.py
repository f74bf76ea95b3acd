"""Footnotes as `[^1]`, with their definitions at the end."""

import re
from itertools import islice

from turbohtml import Element, Text

from readcrawl.extraction.output.links import PAGE_ID
from readcrawl.extraction.output.markdown.tree import (
    BLOCKS_BUT_PARAGRAPHS,
    HEADINGS,
    is_verbatim,
    prose_nodes,
)

# Noncharacters stand for the brackets until the text around them has been escaped.
MARKS = "\ufde0\ufde1"
_MARKED = re.compile("\ufde0(\\d+)\ufde1([(:]?)")
_LABEL = re.compile(r"[\[(]?((?:[a-z]{1,4} ?)?\d{1,4}|[a-z]|[ivx]{2,5}|[*†‡§]{1,3})[\])]?", re.I)
_NOTE_ID = re.compile(r"fn|ftn|note|ref|cite", re.I)
_ARROWS = "↩↑^⤴↵\ufe0e\ufe0f \xa0\n"
# One word, alone or before what could be a link's title.
_LIKE_LINK_DEFINITION = re.compile(r"""[^ \n]+(?=[ \n]*\Z| *\n\n|[ \n]+["'(])""")


def take_notes(root: Element) -> list[Element]:
    """Marks each reference, and moves the notes to the end of `root` in that order."""
    numbers: dict[Element, int] = {}
    contents: dict[Element, tuple[list[Element], str]] = {}
    ways_back = set()
    for link, parts in find_notes(root):
        number = numbers.setdefault(parts[0], len(numbers) + 1)
        contents[parts[0]] = parts, link.text.strip().strip("[]()")
        whole = _with_wrappers(link)
        named = [whole, *whole.select("[id]"), whole.previous_sibling]
        ways_back |= {f"#{it.attr('id')}" for it in named if isinstance(it, Element)}
        whole.replace_with(Text(f"{MARKS[0]}{number}{MARKS[1]}"))
    notes = [_detached(parts, label, ways_back) for parts, label in contents.values()]
    root.extend(notes)
    return notes


def find_notes(root: Element) -> list[tuple[Element, list[Element]]]:
    """Each footnote's mark, with the elements that hold its note. Nothing is changed."""
    references = _references(root)
    notes = {note for _, note in references}
    citing = {link.closest("p") for link, _ in references}
    parts = {note: _paragraphs(note, notes, citing) for note in notes}
    return [(link, parts[note]) for link, note in references]


def is_arrow(link: Element) -> bool:
    """Whether the link is an arrow, the usual way back from a note to its mark."""
    text = link.text.strip()
    return bool(text) and not text.strip(_ARROWS)


def spell_references(markdown: str) -> str:
    # Unescaped, a bracket or colon after a reference would make it a link.
    return _MARKED.sub(lambda it: f"[^{it[1]}]" + (it[2] and f"\\{it[2]}"), markdown)


def definition(number: int, note: Element, markdown: str) -> str:
    """A note's definition, which a renderer without footnotes shows as text or code, not a link."""
    lines = [line and f"    {line}" for line in re.split(r"\r\n?|\n", markdown)]
    text = "\n".join(lines)
    if note.select_one(BLOCKS_BUT_PARAGRAPHS):
        return f"[^{number}]:\n\n{text}"
    text = text.lstrip()
    if word := _LIKE_LINK_DEFINITION.match(text):
        text = f"{word[0]} \u200b{text[word.end() :].removeprefix(' ')}"
    return f"[^{number}]: {text}"


def _references(root: Element) -> list[tuple[Element, Element]]:
    """Each link that is a footnote's mark, with its note. A note comes after its first mark."""
    pending: dict[str, list[Element]] = {}
    notes: dict[str, Element] = {}
    links = []
    for element in root.select('[id], a[href^="#"]'):
        name = f"#{element.attr('id')}"
        if name in pending and name not in notes and (note := _note_at(element)):
            if note not in pending[name][-1].ancestors:
                notes[name] = note
        elif element.tag == "a" and _is_mark(element):
            pending.setdefault(element.attr("href") or "", []).append(element)
            links.append(element)
    return [(link, note) for link in links if (note := notes.get(link.attr("href") or ""))]


def _is_mark(link: Element) -> bool:
    text = link.text.strip()
    if not _LABEL.fullmatch(text) or is_verbatim(link):
        return False
    # A PDF's link leads to a place on a page, which need not be a note.
    if (link.attr("href") or "").startswith(f"#{PAGE_ID}"):
        return False
    # A bare number may be a link to a step or a section.
    is_raised = link.closest("sup") or link.select_one("sup")
    return bool(is_raised or not text[0].isalnum() or _NOTE_ID.search(link.attr("href") or ""))


def _note_at(target: Element) -> Element | None:
    note = target.closest("li, p")
    if note is None or note.closest(f"table, {HEADINGS}") or is_verbatim(note):
        return None
    item = note.parent
    if isinstance(item, Element) and item.tag == "li" and item.select_one("p") == note:
        note = item
    return None if note.select_one(HEADINGS) else note


def _with_wrappers(link: Element) -> Element:
    whole = link
    while (
        isinstance(parent := whole.parent, Element)
        and parent.tag in ("sup", "span", "small")
        and parent.text.strip().strip("[]()") == link.text.strip().strip("[]()")
        and len(parent.select("a")) == 1
    ):
        whole = parent
    return whole


def _paragraphs(note: Element, notes: set[Element], citing: set[Element | None]) -> list[Element]:
    """A number on a line of its own heads the paragraphs up to the next note."""
    if note.tag != "p" or not _LABEL.fullmatch(note.text.strip().rstrip(".")):
        return [note]
    found = [note]
    for following in islice((it for it in note.next_siblings if isinstance(it, Element)), 10):
        if following in notes:
            return found
        if following.tag != "p":
            break
        found.append(following)
    # The last of a list of notes runs on too. One that stands alone may be amid the story.
    before = list(islice((it for it in note.previous_siblings if isinstance(it, Element)), 10))
    is_listed = any(it in notes for it in before) or any(
        it.matches(f"hr, {HEADINGS}") for it in before[:1]
    )
    is_story = len(found) > 10 or not citing.isdisjoint(found[2:])
    return found if is_listed and not is_story else found[:2]


def _detached(parts: list[Element], label: str, ways_back: set[str]) -> Element:
    """The note's content, without its own number and its links back to the text."""
    note = parts[0]
    opening = [node for part in parts[:2] for node in (*part.children, Text(" "))]
    for part in parts:
        part.extract()
    content = Element("div", children=[*opening, *parts[2:]])
    is_numbered = note.tag == "p" or not label.isdecimal()
    for link in content.select("a"):
        text = link.text.strip()
        if is_arrow(link) or (link.attr("href") in ways_back and len(text) < 20):
            is_numbered &= label not in text
            link.extract()
    own_label = rf"|[\[(]?{re.escape(label)}(?:[\]).:]+(?!\d)|(?=\s)|$)" if is_numbered else ""
    content.normalize()
    if first := next((it for it in prose_nodes(content) if it.data.strip()), None):
        first.data = re.sub(rf"^\s*(?:[↑^]|\[\]|\.(?=\s){own_label})\s*", "", first.data)
    return content
