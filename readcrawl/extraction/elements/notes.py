"""Pop-up notes and sidenotes, which sit inside a sentence, rewritten as ordinary footnotes."""

import re
from functools import cached_property

from turbohtml import Element, Node, Text

from readcrawl.extraction.blocks.parsing import parse

NOTE_MARK = re.compile(r"[\[(]?(note |n ?|[*※注])?(\d{1,3}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})[\])]?")

_NOTE_NAMES = re.compile(
    r"(foot|side|margin|end)[-_]?note|(?<![a-z])(fn|mfn)(?![a-z])|tooltip[-_]*(text|content)", re.I
)
_CANDIDATES = (
    "span:is([class*=note i], [class*=fn], [class*=tooltip], [role], [popover]),"
    " small[class*=note i], d-footnote"
)
_POPOVER = re.compile(r"popover|tooltip|note", re.I)
_POPOVER_ATTRIBUTES = ("class", "rel", "data-toggle", "data-bs-toggle")
_LONGEST_POPOVER = 2000
_SHORTEST_NOTE = 15
_MOST_NOTES = 300


def move_inline_notes(body: Element) -> None:
    """Each note goes to the end of the page, and leaves a link where it stood."""
    _write_out_popovers(body)
    notes = [span for span in body.select(_CANDIDATES)[:_MOST_NOTES] if _is_note(span)]
    if not notes:
        return
    page = body.text
    for number, note in enumerate(notes, 1):
        # A page that also lists its notes at the end needs no second copy.
        if page.count(note.text.strip()[:60]) > 1:
            continue
        mark = _mark_before(note)
        label = mark.text.strip() if mark else str(number)
        identifier = f"inline-note-{number}"
        link = Element("a", {"href": f"#{identifier}"}, [Text(label)])
        note.insert_before(Element("sup", children=[link]))
        if mark:
            mark.extract()
        parts = [part.extract() for part in list(note.extract())]
        body.append(Element("p", {"id": identifier}, [Text(f"{label} "), *parts]))


def _write_out_popovers(body: Element) -> None:
    """A script would make the note from an attribute, which may hold markup."""
    for opener in body.select("[data-content], [data-bs-content]")[:_MOST_NOTES]:
        names = " ".join(opener.attr(name) or "" for name in _POPOVER_ATTRIBUTES)
        if opener.tag not in ("a", "span", "sup", "button", "abbr") or not _POPOVER.search(names):
            continue
        markup = opener.attr("data-content") or opener.attr("data-bs-content") or ""
        if len(markup) > _LONGEST_POPOVER or not opener.closest("p, li, blockquote"):
            continue
        parsed = parse(markup)
        parsed.remove("script, style")
        note = Element("span", {"class": "footnote"}, [Text(parsed.text)])
        opener.insert_after(note)
        if not _is_note(note) or body.text.count(note.text.strip()[:60]) > 1:
            note.extract()


class Marks:
    """The marks of footnotes whose notes are hidden elsewhere in the page until a click."""

    def __init__(self, body: Element) -> None:
        self._body = body

    def link_to(self, hidden: Element) -> bool:
        """Whether a mark names the hidden note. If so, the mark becomes a plain link."""
        identifier = hidden.attr("id") or ""
        if not identifier[-1:].isdigit() or not (mark := self._by_target.get(identifier)):
            return False
        mark.tag, mark.attrs["href"] = "a", f"#{identifier}"
        return True

    @cached_property
    def _by_target(self) -> dict[str, Element]:
        """A script may read the note's id from any attribute of the mark or of its wrapper."""
        marks: dict[str, Element] = {}
        for mark in self._body.select('a[href^="#"], p :is(button, sup:not(:has(a, button)))'):
            if NOTE_MARK.fullmatch(mark.text.strip()):
                wrapper = mark.closest("p :is(span, sup)") or mark
                for holder in (wrapper, mark):
                    names = holder.attrs if mark.closest("p") else ("href",)
                    marks |= {(holder.attr(name) or "").lstrip("#"): mark for name in names}
        return marks


def _is_note(span: Element) -> bool:
    own = span.text.strip()
    if len(own) < _SHORTEST_NOTE:
        return False
    # A wrapper holds the mark and the note.
    if any(len(inner.text.strip()) >= _SHORTEST_NOTE for inner in span.select(_CANDIDATES)):
        return False
    is_named = _NOTE_NAMES.search(f"{span.tag} {span.attr('class', '')} {span.attr('role', '')}")
    is_pop_up = span.attr("popover") is not None or (
        span.attr("role") in ("tooltip", "note") and _mark_before(span)
    )
    if not (is_named or is_pop_up):
        return False
    # In a list of footnotes, the note is all of its paragraph.
    paragraph = span.closest("p, li, blockquote")
    return paragraph is not None and paragraph.text.strip().find(own) > _SHORTEST_NOTE


def _mark_before(note: Element) -> Node | None:
    for before in note.previous_siblings:
        if text := before.text.strip():
            # Bare text is a mark only if a wrapper holds just it and the note.
            is_apart = isinstance(before, Element) or len(note.parent or ()) == 2
            return before if is_apart and NOTE_MARK.fullmatch(text) else None
    return None
