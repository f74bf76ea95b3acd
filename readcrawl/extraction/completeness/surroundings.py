"""What stands by an article's text, where its pager may be, and where its comments begin."""

import re
from functools import cached_property
from itertools import compress

from turbohtml import Document, Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Outline
from readcrawl.extraction.words import with_words, words

NUMBER = r"\W*(?:<pager.page>\W*|第)?(\d{1,3})\W*(?:<pager.page>\W*)?"
_COUNTER = r"(?<![a-z])<pager.page>:? ?(\d{1,3})(?: \w{1,4} | ?/ ?)(\d{1,3})\b"
_FIRST = re.compile(r"(?<![\d/])1 ?/ ?\d\d?(?![\d/])")
_CAPTION = r"<pager.page>[sn]?\W*\d*|\d{1,3}(?: ?/ ?\d+)?"
_HINT = r"^\W*\d+\W*$|\b1\W*2|(?<![a-z])(?:<pager.page>[sn]?\b|<pager.next>|<pager.previous>)"
# Without a count, "Responses" may head a part of the story.
_COMMENTS = r"\d+\W*<pager.comments>.*|(?!re\w+$)<pager.comments>\w*\W*\d*\W*"
# The last name in a path, without a page number, and what follows it in another page's address.
_NAME = re.compile(r"([\w%-]+?)(?:[_-]\d\d?)?(?:\.\w+|/\d\d?)?/?$")
_NUMBERED = re.compile(r"[/_,.?-][^#]{0,60}?(?<![\d%])\d{1,6}(?:[/.&#]|$)")
_SENTENCE, _LONGEST_LINE = 60, 100
# Characters of prose that may lie between the text and its pager.
_LONGEST_GAP = 500
# This many blocks may lie between the text and a pager that only its words identify.
_REACH = 6
_MOST = 100


class Surroundings:
    def __init__(self, document: Document, outline: Outline, kept: list[bool]) -> None:
        self._document, self._outline, self._blocks = document, outline, outline.blocks
        self._kept = list(compress(range(len(kept)), kept))
        lengths = [len(one.text) - one.link_length for one in compress(self._blocks, kept)]
        self._longest = self._kept[lengths.index(max(lengths))]
        # The last paragraph, below which only short lines are kept.
        is_prose = [length > _SENTENCE for length in lengths]
        self._last = max(compress(self._kept, is_prose), default=self._kept[-1])
        self._places: dict[Element, int] = {}
        top = range(max(0, self._kept[0] - _REACH), self._kept[0] + _REACH)
        foot = range(max(0, self._last - _REACH), self._kept[-1] + _REACH + 1)
        # The short lines at both ends of the text.
        self._lines = {
            index: block.text.lower()
            for end in (top, foot)
            for index, block in enumerate(self._blocks[end.start : end.stop], end.start)
            if len(block.text) < _LONGEST_LINE
        }

    def controls(self, url: str) -> list[Element]:
        """The few links that may be a pager's, by their words or by their addresses."""
        hint = with_words(_HINT)
        for index, line in self._lines.items():
            if (block := self._blocks[index]).links and hint.search(line):
                pieces = block.pieces or block.box.element.select("a")
                links = (one for one in pieces if isinstance(one, Element) and one.tag == "a")
                self._places |= dict.fromkeys(links, index)
        own = _NAME.search(url.partition("?")[0][-200:])
        name = own[1] if own else ""
        # A share button has the name in its query.
        named = self._document.select(f'a:is([href^="?"], [href*="{name}"]):not([href*="=http"])')
        tails = [(one.attr("href") or "").rpartition(name or "\0")[2] for one in named[:1000]]
        found = list(compress(named, map(_NUMBERED.match, tails)))
        found += self._document.select(":is(a, link):is([rel~=next], [rel~=prev])")
        return list(dict.fromkeys([*self._places][-_MOST:] + found[-_MOST:]))

    def is_beside(self, control: Element) -> bool:
        if control.tag == "link":
            return True
        about = f"{control.text[:_LONGEST_LINE]} {(control.attr('href') or '').partition('#')[2]}"
        index = self._place(control)
        return not words("pager.comments").search(about.lower()) and self._is_by_text(index)

    def touches(self, control: Element) -> bool:
        index = self._place(control)
        return control.tag == "a" and self._kept[0] - _REACH <= index <= self._kept[-1] + _REACH

    def is_near(self, control: Element, others: list[Element], indexes: list[int]) -> bool:
        places = (*indexes, *map(self._place, others))
        return any(abs(self._place(control) - place) <= 2 for place in places)

    def counter(self) -> tuple[int, int, list[int]] | None:
        """The numbers of "Page 1 of 3", and the indexes of the lines that say so."""
        pattern = with_words(_COUNTER)
        found = {
            index: (int(match[1]), int(match[2]))
            for index, line in self._lines.items()
            if (match := pattern.search(line))
            and len(line) - len(match[0]) - self._blocks[index].link_length < 15
            and self._is_by_text(index)
        }
        # A transcript of a printed document has the counters of all its pages.
        (number, count), *others = set(found.values()) or [(0, 0)]
        return (number, count, [*found]) if 0 < number <= count and not others else None

    def is_first_of_several(self, control: Element) -> bool:
        """Whether "1/3" stands by the control. That proves little, as sliders show it too."""
        place = self._place(control)
        return any(_FIRST.search(self._lines.get(at, "")) for at in range(place - 1, place + 2))

    def row(self, link: Element) -> int | None:
        """The page's own number in a row such as "1 2 3": the only one that leads nowhere."""
        for row in list(link.ancestors)[:3]:
            if not isinstance(row, Element) or len(row.text) > 10 * _LONGEST_LINE:
                break
            said = list(row.stripped_strings)
            shown = [int(one) for one in re.findall(r"\b\d{1,3}\b", " ".join(said))]
            links = row.select("a[href]:not([aria-current], .current, .active, .active > a)")
            own = set(shown) - {int(n) for one in links for n in re.findall(r"\d{1,3}", one.text)}
            is_row = len(shown) > 1 and shown == sorted(set(shown)) and len("".join(said)) < 70
            if is_row and len(own) == 1 and "#" not in (link.attr("href") or "")[:-1]:
                number = own.pop()
                return number if {number - 1, number + 1} & set(shown) else None
        return None

    def load_more(self) -> Element | None:
        """A button straight under the text. Further down it loads teasers or comments."""
        after = range(self._last + 1, self._kept[-1] + 2)
        found = self._document.select("button") if {*after} & {*self._outline.buttons} else []
        label = with_words(r"\W*<pager.more>\W*")
        for index in after:
            if label.fullmatch(self._lines.get(index, "")):
                found += self._blocks[index].box.element.select("a, [role=button]")[-_MOST:]
        for one in found[:_MOST]:
            if not label.fullmatch(one.text[:_LONGEST_LINE].strip().lower()):
                continue
            box = None if _is_for_comments(one) else self._box_of(one)
            if box and box.start <= after[-1] and box.end >= after[0] and self.is_beside(one):
                return one
        return None

    def above_comments(self) -> str | None:
        """The kept text above the comments, without headings. None if the text ends in none."""
        box, heading = self._comments_around(self._last), with_words(_COMMENTS)
        starts = [
            index
            for index, block in enumerate(self._blocks[: self._last])
            if index >= self._kept[0] - _REACH
            and block.box.tag in HEADINGS
            and heading.fullmatch(block.text[:_SENTENCE].lower())
        ]
        if not (starts := [box.start] if box else starts):
            return None
        above = (self._blocks[index] for index in self._kept if index < starts[-1])
        return "\n".join(block.text for block in above if block.box.tag not in HEADINGS)

    def blocks_of(self, controls: list[Element]) -> set[int]:
        """The blocks that are little but these controls, and their captions such as "Pages:"."""
        places = {self._place(one) for one in controls if one.tag == "a"}
        found = {at for at in places if _prose(self._blocks[at], 0) < 25}
        beside = {index + step for index in found for step in (-2, -1, 1, 2)}
        caption = with_words(_CAPTION)
        return found | {index for index in beside if caption.fullmatch(self._lines.get(index, ""))}

    def _place(self, control: Element) -> int:
        """The index of the last block in the control's box."""
        if control not in self._places:
            box = self._box_of(control)
            self._places[control] = box.end - 1 if box else len(self._blocks)
        return self._places[control]

    def _box_of(self, element: Element) -> Box | None:
        return next((self._boxes[one] for one in element.ancestors if one in self._boxes), None)

    @cached_property
    def _boxes(self) -> dict[object, Box]:
        return {box.element: box for box in self._outline.boxes}

    @cached_property
    def _end(self) -> int:
        """The index of the block with which the comments or another text begin."""
        gap, kept = 0, set(self._kept)
        for index in range(self._longest + 1, len(self._blocks)):
            block = self._blocks[index]
            gap += _prose(block) if index > self._kept[-1] else 0
            is_heading = index not in kept and block.box.tag in HEADINGS and not block.links
            if gap > _LONGEST_GAP or (
                is_heading and words("pager.comments").search(block.text[:40].lower())
            ):
                return index
        return len(self._blocks)

    def _is_by_text(self, index: int) -> bool:
        comments = index < self._end and self._comments_around(index)
        return comments is None or bool(comments and comments.start <= self._longest < comments.end)

    def _comments_around(self, index: int) -> Box | None:
        """The outermost box that is named for comments and does not hold the headline too."""
        box, found, named = self._blocks[index].box, None, with_words("<box.comments>")
        while box.parent:
            if named.search(box.names.lower()) and not box.element.select_one("h1"):
                found = box
            box = box.parent
        return found


def _is_for_comments(button: Element) -> bool:
    """Comments that a script has yet to load leave no block to tell their box by."""
    near = (one for one in [button, *button.ancestors][:3] if isinstance(one, Element))
    names = (f"{one.attr('id')} {one.attr('class')}" for one in near if not one.select_one("h1, p"))
    return bool(with_words("<box.comments>").search(" ".join(names).lower()))


def _prose(block: Block, least: int = _SENTENCE) -> int:
    length = len(block.text) - block.link_length
    return length if length > least else 0
