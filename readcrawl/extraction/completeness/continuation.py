"""Whether the page that a pager led to goes on with the same article."""

import re
from enum import Enum, auto

from readcrawl.extraction.completeness.page_numbers import readings
from readcrawl.extraction.words import with_words, words
from readcrawl.model import Article

_PAGE_MARK = (
    r"(?<![a-z])<pager.page>\W{0,2}\d+(?:(?: \w{1,4} | ?/ ?)\d+)?"
    r"|第?\d+(?:/\d+)? ?<pager.page>目?|[(\[（]\d{1,2}(?: ?/ ?\d+)?[)\]）]"
    r"|\b\d{1,2} ?/ ?\d{1,2}$|\(cont(?:inued|'d|\.)\)"
)
_SUBTITLE = re.compile(r": | [|–—-] |[：｜]")


class Relation(Enum):
    CONTINUES = auto()
    # The same text again, as above a second page of comments.
    REPEATS = auto()
    UNRELATED = auto()


def relation(earlier: list[Article], page: Article) -> Relation:
    first = earlier[0]
    if not (_has_same_title(first, page) or _names_as_canonical(page, first)):
        return Relation.UNRELATED
    days = {one.published_time[:10] for one in (first, page) if one.published_time}
    if len(days) > 1:
        return Relation.UNRELATED
    before, now = _paragraphs(earlier[-1]), _paragraphs(page)
    is_copy = _length(before & now) >= 0.9 * _length(before)
    return Relation.REPEATS if is_copy else Relation.CONTINUES


def adds_little(earlier: list[Article], page: Article) -> bool:
    """Whether most of the page has been seen already."""
    now = _paragraphs(page)
    return _length(now - _paragraphs(earlier[-1])) < _length(now) / 2


def _has_same_title(first: Article, page: Article) -> bool:
    one, other = (with_words(_PAGE_MARK).sub(" ", (it.title or "").lower()) for it in (first, page))
    if not _letters(one):
        return False
    if _letters(one) == _letters(other):
        return True
    # Each page may add its own heading to the title. "Part 2" is another post.
    return not words("pager.instalment").search(other) and any(
        _letters(other[: cut.start()]) == _letters(one) for cut in _SUBTITLE.finditer(other)
    )


def _names_as_canonical(page: Article, first: Article) -> bool:
    declared = readings(page.canonical_url or "")
    return bool(declared) and declared[:1] == readings(first.url or "")[:1]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _paragraphs(article: Article) -> set[str]:
    return set(article.text_content.split("\n\n"))


def _length(paragraphs: set[str]) -> int:
    return sum(map(len, paragraphs))
