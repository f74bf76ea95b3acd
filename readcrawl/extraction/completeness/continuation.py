"""Whether the page that a pager led to goes on with the same article."""

import re

from readcrawl.extraction.completeness.page_numbers import readings
from readcrawl.extraction.job import Pager
from readcrawl.extraction.words import with_words
from readcrawl.model import Article
from readcrawl.sameness import letters, survival

_PAGE_MARK = (
    r"(?<![a-z])<pager.page>\W{0,2}\d+(?:(?: \w{1,4} | ?/ ?)\d+)?"
    r"|第?\d+(?:/\d+)? ?<pager.page>目?|[(\[（]\d{1,2}(?: ?/ ?\d+)?[)\]）]"
    r"|\b\d{1,2} ?/ ?\d{1,2}$|\(cont(?:inued|'d|\.)\)|\b<pager.part> \w{1,5}\W*$"
)
_SUBTITLE = re.compile(r": | [|–—-] |[：｜]|$")
# A page that repeats another may still differ in an advert or a count of readers.
_MOST_NEW, _MOST_NEW_WORDS = 0.1, 25


def continues(first: Article, first_pager: Pager, page: Article, pager: Pager) -> bool:
    if pager.count and pager.number == 1 and not pager.has_previous:
        return False
    names, others = _names(first), _names(page)
    shared = {*names} & {*others}
    if first_pager.is_explicit and not first_pager.number:
        # "Guide: Install" and "Guide: Use" are two chapters, with "Next page" between them.
        shared &= {*names[-1:], *others[-1:]}
    is_named = bool(shared) or _names_as_canonical(page, first)
    if first_pager.number:
        # What a "load more" button loads has no title.
        return is_named or not page.title or bool(pager.number and pager.has_previous)
    # The link may lead to the next post, and a diary gives all its posts one title.
    days = {one.published_time[:10] for one in (first, page) if one.published_time}
    return is_named and len(days) < 2


def repeats(earlier: Article, page: Article) -> bool:
    marks = survival(page.text_content, earlier.text_content)
    is_as_long = page.length >= (1 - _MOST_NEW) * earlier.length
    return is_as_long and marks.count("-") <= min(_MOST_NEW * len(marks), _MOST_NEW_WORDS)


def adds_only_comments(earlier: Article, earlier_pager: Pager, pager: Pager) -> bool:
    # If the story itself seemed to be comments, its box only has such a name.
    if pager.above_comments is None or earlier_pager.above_comments == "":
        return False
    known = letters(earlier.text_content)
    return all(letters(line) in known for line in pager.above_comments.splitlines())


def _names(page: Article) -> list[bytes]:
    """Forms of the title without its page number, from no subtitles to all of them."""
    title = with_words(_PAGE_MARK).sub(" ", (page.title or "").lower())
    return [name for cut in _SUBTITLE.finditer(title) if (name := letters(title[: cut.start()]))]


def _names_as_canonical(page: Article, first: Article) -> bool:
    declared = readings(page.canonical_url or "")
    return bool(declared) and declared[:1] == readings(first.url or "")[:1]
