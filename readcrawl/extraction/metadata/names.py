"""Turning a credit such as "By Ann Lee and Bo Chen | Staff writers" into names."""

import re

BY = (
    r"(?:(?:written|posted|published|submitted|story|words|text|article|reported|reporting|created"
    r"|authored|started|asked|geschrieben|verfasst|veröffentlicht|écrit|publié|rédigé|escrito"
    r"|publicado|geschreven|ein beitrag|ein artikel) )?(?:by|von|par|por|door|av|przez|oleh)\b:?"
    r"|scritto da\b|a cura di\b"
    r"|(?:authors?|author\(s\)|writer|autor(?:in|a|en|es)?|auteure?|autore|text|автор|yazar|penulis"
    r"|作者|著者|筆者|记者|撰文|文|글) ?[:：/／]|بقلم|מאת"
)

_MAX_NAME_LENGTH = 70
_MAX_NAME_WORDS = 6
_LEADING_BY = re.compile(rf"^\W{{0,3}}(?:{BY}|about the authors?:?|authors?\b) ?", re.I)
_END_OF_NAMES = re.compile(
    r" ?[|•·/(\[—–»] ?| - |: | @|,? (?:on|in|at|am|le|el|em|is|from)\b(?! [A-Z]\w+$X)"
    r"|,? (?i:updated|published|posted|last|reviewed|edited|follow)\b"
    r"|,? (?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w{0,6}\.? \d|,? \d"
)
_BETWEEN_NAMES = re.compile(r" ?[,;、，] ?(?:and |& )?| (?:and|&|und|et|и|with) ")
_NOT_A_NAME = re.compile(
    r"https?:|www\.|\S@\S|[{}<>=?!%$©]|^[\W\d]*$|^(?:admin\w*|administrator|webmaster|root|user"
    r"|unknown|anonymous|null|none|undefined|n/a|default|guest|authors?|editor|staff|name|by"
    r"|super user|about|home|share|follow|profile|contributors?|written|posted|more|bio)$"
    r"|\b(?:view|read|posts|articles|profile|comments?|sign|log ?in|subscribe|our|your|this)\b",
    re.I,
)
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|director|manager|founder|ceo|cto|president|head"
    r"|contributor|specialist|analyst|engineer|professor|columnist|officer|lead|expert|senior"
    r"|consultant|coach|strategist|producer|redakteur(?:in)?|journalist\w*|author)\b",
    re.I,
)
_QUALIFICATION = re.compile(r"(?:[A-Z][a-z]?\.?){2,5}[-®\dA-Z ]{0,8}")
_SUFFIX = re.compile(r"(?:Jr|Sr|Inc|Ltd)\.?|II|III|LLC")
_PARTICLES = frozenset(
    "de del della der den di da do dos du la le van von zu bin al el ter of for the y e".split()
)


def names_in(credit: str) -> list[str]:
    """The names in a credit, without its "by", roles, qualifications or date."""
    if len(credit) > 400 or "://" in credit:
        return []
    text = _END_OF_NAMES.split(_LEADING_BY.sub("", credit), 1)[0]
    names: list[str] = []
    for part in _BETWEEN_NAMES.split(text):
        part = part.strip(" -–—:,*")
        if not part:
            continue
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f" {part}"
        elif names and _ROLE.search(part):
            break
        elif not (names and _QUALIFICATION.fullmatch(part)) and _could_be_name(part):
            names.append(part)
    return names


def is_capitalized(name: str) -> bool:
    """Whether it is written as a name is, which tells "by Ann Lee" from "by the way"."""
    parts = name.split()
    return not parts[0][0].islower() and all(
        not part[0].islower() or part in _PARTICLES for part in parts
    )


def _could_be_name(text: str) -> bool:
    return (
        1 < len(text) <= _MAX_NAME_LENGTH
        and len(text.split()) <= _MAX_NAME_WORDS
        and not _NOT_A_NAME.search(text)
    )
