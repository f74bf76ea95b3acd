"""The title, authors and date. What is printed comes first, as the metadata is often a tool's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from readcrawl.extraction.metadata.author_names import is_capitalized, is_personal, names_in
from readcrawl.extraction.metadata.dates import find_dates, parse_date
from readcrawl.extraction.metadata.text import shorten
from readcrawl.extraction.metadata.titles import MAX_TITLE_LENGTH
from readcrawl.extraction.pdf.hyphens import Hyphens
from readcrawl.extraction.pdf.layout import Kind, Page, Passage, Style, grouped, letters_of

_NOT_A_TITLE = re.compile(
    r"\.\w{2,4}$|^microsoft |^untitled|^(?:document|slide|presentation) ?\d*$|_|\d\.\.\d|://"
    r"|^powerpoint pres|^about:blank|^[(<\[][^()<>\[\]]*[)>\]]$"
    r"|^(?:anonymous|unknown|unspecified|none|null|n/a|(?:no|document|enter|your)? ?title(?: here)?"
    r"|(?:new|blank|word|pdf|scanned) document|(?:book|sheet|layout|print|scan|doc) ?\d*"
    r"|unbenannt|ohne titel|sans titre|sin título|senza titolo|sem título|naamloos|без названия"
    r"|无标题|無題)[ \d-]*$",
    re.I,
)
# What journals print large above a title.
_RUBRIC = re.compile(
    r"(?:(?:original|research|review|open|access|article|paper|report|letter|short|brief"
    r"|communication|survey)\s*)+",
    re.I,
)
_SECTION = re.compile(r"[\d. ]*(?:abstract|(?:table of )?contents|introduction|summary)", re.I)
_NOTE_MARK = re.compile(r"(?<=\w\w) ?[*∗⋆†‡§]+$")
# A code, such as a report's number, is no title.
_CODE = re.compile(r"[A-Z/.-]*\d{3}[A-Z\d/.-]*")
_AFFILIATION = re.compile(
    r"universit|institut|department|school|college|laborator|cent(?:er|re)\b|hospital|faculty"
    r"|\b(?:inc|ltd|gmbh|version|edition|release|manual|guide|report|project|team)\b|@|://",
    re.I,
)
_COMMON_WORD = re.compile(
    r"\w{3,}(?:[ts]ions?|ments?|ings|ities|ity|ics|ical|ysis|ance|ence|ures?|ive|ship|ness|ogy)"
    r"|annual|quarterly|summary|results|overview|draft|final|paper|notes|plan|study|update|board"
    r"|strategy|policy|meeting|key|findings|part|chapter|volume|first|second|new|general|getting"
)
_BETWEEN_NAMES = re.compile(r"[,;·•|&]|\b(?:and|und|et)\s")
_MARKS = re.compile(r"[\d*∗†‡§¶#✉]+|\([^)]*\)|<[^>]*>|\S+@\S+")
_BY = re.compile(r"(?:(?:written|prepared|edited) )?by:? |authors?: ", re.I)
_PUBLISHED = re.compile(
    r"(?:(?:published|available|issued|released)(?: online| on)?|(?:publication|issue|release) date"
    r"|date of (?:publication|issue|release)|veröffentlicht(?: am)?|erscheinungsdatum|publié le"
    r"|date de publication|fecha de publicación|publicado(?: el| em)?)\W{0,3}$",
    re.I,
)
_IN_A_SENTENCE = re.compile("issued|released")
_NOT_PUBLISHED = re.compile(r"(?:received|revised|accepted|submitted|accessed|downloaded)\b", re.I)
_FRONT_PAGES = 2
_BYLINE_PASSAGES = 8
_DATE_LINE_LENGTH = 70


@dataclass(frozen=True, slots=True)
class FrontMatter:
    title: str | None
    byline: str | None
    published_time: str | None
    title_passages: list[Passage]
    # The byline and the labels around it, which stand out but are no headings.
    beside_title: set[Passage]


def front_matter(
    passages: list[Passage],
    declared: dict[str, str],
    body: Style,
    hyphens: Hyphens,
    *,
    has_first_page: bool,
) -> FrontMatter:
    front = [one for one in passages if one.page < passages[0].page + _FRONT_PAGES]
    named = "" if _NOT_A_TITLE.search(declared["Title"]) else declared["Title"]
    printed = _printed_title(front, named, body) if has_first_page else []
    title = _NOTE_MARK.sub("", hyphens.text([line for one in printed for line in one.lines]))
    if not title or letters_of(title) == letters_of(named):
        title = named
    after = front[front.index(printed[-1]) + 1 :] if printed else []
    after = [one for one in after if one.page == printed[-1].page]
    byline = _printed_names(after[:_BYLINE_PASSAGES], passages, declared["Author"])
    names = [name for names in byline.values() for name in names] or [
        name for name in names_in(declared["Author"]) if is_personal(name)
    ]
    return FrontMatter(
        shorten(title, MAX_TITLE_LENGTH) or None,
        ", ".join(dict.fromkeys(names)) or None,
        _printed_date(passages, front, after),
        printed,
        {*byline, *_labels(front, printed)},
    )


def creation_date(pages: list[Page], declared: dict[str, str]) -> str | None:
    """The file may have been made years after its text, so the year must be printed too."""
    day = parse_date(declared["CreationDate"].removeprefix("D:")[:8], None)
    printed = " ".join(line.text for page in pages[:_FRONT_PAGES] for line in page.lines)
    return day if day and day[:4] in printed else None


def _labels(front: list[Passage], title: list[Passage]) -> Iterator[Passage]:
    top = title[0].lines[0] if title else None
    for passage in front:
        line = passage.lines[-1]
        is_above = top and line.page == top.page and line.baseline < top.baseline + top.size
        if is_above or _RUBRIC.fullmatch(letters_of(passage.text)):
            yield passage


def _printed_title(front: list[Passage], named: str, body: Style) -> list[Passage]:
    def continues(earlier: Passage, passage: Passage) -> bool:
        # The lines of a title may be so far apart, or so uneven, that each became a passage.
        last, line = earlier.lines[-1], passage.lines[0]
        is_alike = (last.page, last.size) == (line.page, line.size) and line.size > 1.1 * body.size
        return is_alike and 0 < line.baseline - last.baseline < 2 * line.size

    level = (one for one in front if not (one.lines[0].turn or one.lines[0].spans[0].is_diagonal))
    groups = grouped(
        (one for one in level if one.kind not in (Kind.TABLE, Kind.CAPTION)), continues
    )
    groups = [group for group in groups if _may_be_title(_text(group))]
    largest = max((group[0].style.size for group in groups), default=0)
    for group in groups:
        if letters_of(_text(group)) == letters_of(named) and group[0].style.size > largest / 2:
            return group

    def prominence(group: list[Passage]) -> float:
        # A journal's name is often larger than the title, but shorter.
        text, is_on_first_page = _text(group), group[0].page == front[0].page
        words = min(max(len(text.split()), len(text) // 8), 6)
        return group[0].style.size * (1 + 0.08 * words) * (1 if is_on_first_page else 0.6)

    def stands_out(first: Passage) -> bool:
        is_bold_opening = first.style.font.is_bold and first in front[:3]
        return is_bold_opening or first.style.size > 1.1 * body.size

    return max((group for group in groups if stands_out(group[0])), key=prominence, default=[])


def _text(group: list[Passage]) -> str:
    return " ".join(one.text for one in group)


def _may_be_title(text: str) -> bool:
    letters = letters_of(text)
    is_label = _RUBRIC.fullmatch(letters) or _SECTION.fullmatch(text) or _CODE.fullmatch(text)
    return len(letters) > 1 and len(text) < 400 and not is_label


def _printed_names(
    after_title: list[Passage], passages: list[Passage], declared: str
) -> dict[Passage, list[str]]:
    names = {}
    style = None
    for passage in after_title:
        if passage.text.endswith(".") and len(passage.text) > 150 and not _names(passage):
            break
        if style and passage.style != style:
            continue
        found = _names(passage)
        if found and (style or _is_credit(passage, found, declared) or _are_rare(found, passages)):
            names[passage] = found
            style = passage.style
        elif style and not _AFFILIATION.search(passage.text):
            break
    return names


def _names(passage: Passage) -> list[str]:
    text = ""
    for line in passage.lines:
        name, _, rest = line.text.partition(",")
        # Names in capitals may each have their affiliation beside them.
        if name.replace(" and ", " ").isupper() and rest != rest.upper():
            text += f"{name},"
            continue
        if _AFFILIATION.search(_MARKS.sub("", line.text)) or any(find_dates(line.text, None)):
            break
        spans = ("," if it.script else "," * it.opens_cell + it.text for it in line.spans)
        # A long list wraps in the middle of a name, and a short one has a name on each line.
        text += "".join(spans) + (" " if _BETWEEN_NAMES.search(line.text) else ",")
    by = _BY.match(text)
    parts = _BETWEEN_NAMES.split(_MARKS.sub(",", text[by.end() if by else 0 :]))
    parts = [" ".join(part.split()) for part in parts if len(letters_of(part)) > 3]
    names = [part for part in parts if _is_name(part)]
    return names if len(names) > 0.7 * len(parts) else []


def _is_credit(passage: Passage, names: list[str], declared: str) -> bool:
    has_marks = any(span.script for line in passage.lines for span in line.spans)
    return has_marks or names[0] in declared or bool(_BY.match(passage.text) or "@" in passage.text)


def _are_rare(names: list[str], passages: list[Passage]) -> bool:
    """A subtitle or a heading has capitals too, but ordinary words."""
    words = [word.lower() for name in names for word in name.split() if word[0].isupper()]
    ordinary = set(re.findall(r"(?<!\S)[^\W\d_]{3,}(?=[ ,]|\. )", _text(passages[:300])))
    common = sum(word in ordinary or bool(_COMMON_WORD.fullmatch(word)) for word in words)
    return common < len(words) / 4


def _is_name(text: str) -> bool:
    words = text.title().split() if text.isupper() else text.split()
    if not 2 <= len(words) <= 5 or not is_capitalized(" ".join(words)) or ":" in text:
        return False
    if {"of", "for", "the"} & set(text.lower().split()):
        return False
    # Initials such as J.R.R. would be taken for a firm's.
    return is_personal(f"{words[0].partition('.')[0]} {words[-1]}") and names_in(text) == [text]


def _printed_date(
    passages: list[Passage], front: list[Passage], after_title: list[Passage]
) -> str | None:
    # Some journals give the dates at the end.
    last = [one for one in passages if one.page >= passages[-1].page - 1]
    for passage in front + last:
        text = " ".join(passage.text.split())
        if passage not in front and not _NOT_PUBLISHED.search(text):
            continue
        for date in find_dates(text, None):
            label = _PUBLISHED.search(text, max(date.start - 30, 0), date.start)
            # A sentence may tell when something else was issued or released.
            if label and not (_IN_A_SENTENCE.match(label[0]) and label.start()):
                return date.iso
    for passage in after_title[:_BYLINE_PASSAGES]:
        for line in passage.lines if len(passage.lines) < 5 else ():
            is_date_line = len(line.text) < _DATE_LINE_LENGTH and not line.text.endswith(".")
            if is_date_line and not _NOT_PUBLISHED.search(line.text):
                for date in find_dates(" ".join(line.text.split()), None):
                    return date.iso
    return None
