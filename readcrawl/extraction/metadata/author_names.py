"""Turning a credit such as "By Ann Lee and Bo Chen | Staff writers" into names."""

import re

from readcrawl.extraction.metadata.dates import find_dates
from readcrawl.extraction.words import with_words

_MAX_CREDIT_LENGTH = 400
_MAX_NAME_LENGTH = 70
_MAX_NAME_WORDS = 6
# "Von Miller" and "Di Wang" are names.
_AROUND_NAMES = (
    r"(?i)^\W{0,3}(?:(?!(?:di|von) \w+$)<byline.credit>|author\b) ?| <byline.closing_role>(?=,|$)"
)
_END_OF_NAMES = (
    r" ?[|•·(\[—–»（] ?| [-/] |: | @|,? (?:\d|<byline.place_or_time>|(?i:<byline.next>))"
)
_NOT_A_NAME = (
    r"^[&#+]|^\d+ |^[\W\d]*$|https?:|www\.|\S@\S|[{}<>=?!%$©*]|^<byline.label>$|<byline.phrase>"
)
_LIST_MARK = re.compile(r" ?[,;、，] ?(?:and |& )?")
_QUALIFICATION = re.compile(r"(?:[A-Z][a-z]?\.?){2,5}(?<![a-z])[-®\dA-Z ]{0,8}|[BM]Sc")
_SUFFIX = re.compile(r"(?:Jr|Sr|Inc|Ltd)\.?|II|III|LLC")


def names_in(credit: str) -> list[str]:
    """The names in a credit, without its "by", roles, qualifications or date."""
    if len(credit) > _MAX_CREDIT_LENGTH or "://" in credit or credit.startswith("/"):
        return []
    text = with_words(_AROUND_NAMES).sub("", credit)
    if written := next(find_dates(text, "en-US"), None):
        text = text[: written.start]
    names: list[str] = []
    for part in _split(with_words(_END_OF_NAMES).split(text, 1)[0]):
        if part.lower().startswith("head of "):
            break
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f" {part}"
        elif names and _is_qualification(part, names[0]):
            continue
        # One word after a full name is a place or an employer.
        elif names and (_is_role(part) or (" " in names[0] and " " not in part)):
            break
        elif _could_be_name(part):
            names.append(part)
    return names


def is_capitalized(name: str) -> bool:
    """Capitals tell "by Ann Lee" from "by the way"."""
    parts, particle = name.split(), with_words("<byline.particle>")
    return not parts[-1][0].islower() and all(map(particle.fullmatch, filter(str.islower, parts)))


def is_personal(name: str) -> bool:
    """Whether the name looks like a person's full name, and not a firm's or a paper's."""
    parts = name.split()
    is_plain = all(part[0].isalpha() and not (len(part) > 2 and part.isupper()) for part in parts)
    is_full_name = 2 <= len(parts) <= 3 and is_plain and is_capitalized(name)
    return is_full_name and not with_words("<byline.organization>").search(name.lower())


def _is_qualification(text: str, first_author: str) -> bool:
    """Where a credit is set in capitals, "BO CHEN" is another name."""
    return bool(_QUALIFICATION.fullmatch(text)) and not (first_author.isupper() and " " in text)


def _is_role(text: str) -> bool:
    return bool(with_words(r"\b<byline.role>\b").search(text.lower()))


def _split(text: str) -> list[str]:
    parts = []
    for item in _LIST_MARK.split(text):
        joined = with_words("(?i) (?:<byline.conjunction>|with) ").split(item)
        # "Food and Drug Administration" and "Ortega y Gasset" are one name each.
        parts += joined if all(" " in part for part in joined) else [item]
    return [bare for part in parts if (bare := part.strip(" -–—:,"))]


def _could_be_name(text: str) -> bool:
    is_short = 1 < len(text) <= _MAX_NAME_LENGTH and len(text.split()) <= _MAX_NAME_WORDS
    return is_short and not with_words(_NOT_A_NAME).search(text.lower())
