"""Whether a page's new text is an edit of the old one, and so may be shown in its place.

A wrong answer loses nothing: both are kept, and the user can switch.
"""

import re
from enum import StrEnum

from readcrawl.model import CUT_OFF, PAYWALL, Article
from readcrawl.sameness import survival
from readcrawl.store.terms import words_of

_LEAST_KEPT = 0.7
_LONGEST_LOST_END = 5
# A wall can take the end of the story and leave a footer below it.
_FOOTER = 0.25
_LONGEST_LOST_BEFORE_FOOTER = 0.1
_SHORTEST_PASSAGE = 25


class Change(StrEnum):
    CUT = "cut"
    DIFFERENT = "different"
    EDITED = "edited"


def compare_articles(old: Article, new: Article) -> Change:
    """A text marked `partial` can count as cut, however few words it lacks."""
    if new.partial == CUT_OFF and not old.partial:
        return Change.CUT
    change = compare(old.text_content, new.text_content)
    if change is Change.DIFFERENT or old.content_hash == new.content_hash:
        return change
    was_whole = not old.partial and (old.pages > 1 or new.length < old.length)
    if new.partial and (was_whole or new.pages < old.pages):
        return Change.CUT
    # A teaser's last words, or what closed the first page, are no loss when the rest arrives.
    is_completed = new.pages > old.pages or (old.partial in (PAYWALL, CUT_OFF) and not new.partial)
    return Change.EDITED if is_completed and new.length > old.length else change


def compare(old: str, new: str) -> Change:
    marks, length = survival(old, new), len(words_of(new))
    kept = marks.count("+")
    if kept < _LEAST_KEPT * len(marks) or (length and not kept):
        is_part_of_it = kept > 0.3 * min(len(marks), length)
        return Change.CUT if is_part_of_it else Change.DIFFERENT
    return Change.CUT if _has_lost_its_end(marks) else Change.EDITED


def _has_lost_its_end(marks: str) -> bool:
    # A common phrase of the lost part may stand somewhere else by chance.
    marks = re.sub(r"(?<=-)\+{3,4}(?=-|$)", lambda found: "-" * len(found[0]), marks)
    if marks.endswith("-" * (_LONGEST_LOST_END + 1)):
        return True
    longest = max(_SHORTEST_PASSAGE, _LONGEST_LOST_BEFORE_FOOTER * len(marks))
    return any(
        len(gap[0]) > longest and gap.end() >= (1 - _FOOTER) * len(marks)
        for gap in re.finditer("-+", marks)
    )
