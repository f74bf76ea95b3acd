"""Turning a credit such as "By Ann Lee and Bo Chen | Staff writers" into names."""

import re

from readcrawl.extraction.metadata.dates import find_dates

_VERB = (
    r"(?:written|posted|published|submitted|story|words|text|article|reported|reporting|created"
    r"|authored|started|asked|geschrieben|verfasst|veröffentlicht|publiziert|erstellt|artikel"
    r"|beitrag|écrit|publié|rédigé|escrito|publicado|geschreven|skrevet|skriven)"
)
_PREPOSITION = r"(?:by|von|par|por|door|av|af|przez|oleh)"
_NOUN = (
    r"(?:authors?|author\(s\)|writers?|contributors?|autor(?:in|a|en|es|ka)?|auteure?|autore"
    r"|автор|yazar|penulis|szerző|作者|著者|筆者|记者|記者|撰文|文|글)"
)
# What introduces an author.
CREDIT = (
    rf"(?:(?:ein )?{_VERB} )?{_PREPOSITION}\b ?:?|scritto da\b|a cura di\b|di\b"
    rf"|{_NOUN}(?: ?[:：/／]|$)|(?:texte?|текст) ?:|(?:about|meet) the authors?\b:?|بقلم:?|מאת:?"
)

# The buttons and labels that stand beside a name.
_LABEL = (
    r"e-?mail|mail|contact|print|save|following|website|twitter|facebook|linkedin|instagram"
    r"|(?:learn|show|see) more|spotlight|sources?|photos?|credits?|user ?name|folgen|teilen"
    r"|quellen?|kontakt|drucken|merken|fotos?|bild|mehr|suivre|partager|seguir|compartir|fuente"
    r"|compartilhar|fonte"
    r"|segui|condividi|volgen|delen|bron|følg|följ|kilde|källa|źródło|kaynak|источник|来源"
)

_MAX_CREDIT_LENGTH = 400
_MAX_NAME_LENGTH = 70
_MAX_NAME_WORDS = 6
# "Von Miller" and "Di Wang" are names.
_LEADING_CREDIT = re.compile(rf"^\W{{0,3}}(?:(?!(?:di|von) \w+$)(?:{CREDIT})|author\b) ?", re.I)
_END_OF_NAMES = re.compile(
    r" ?[|•·(\[—–»（] ?| [-/] |: | @|,? (?:on|in|at|am|is)\b(?![-'’])|,? (?:le|el|em|il)(?= \d|$)"
    r"|,? (?i:updated|published|posted|last updated|reviewed|edited|follow)\b|,? \d"
)
_TRAILING_ROLE = re.compile(r" (?:기자|특파원|記者|记者)(?=,|$)")
_LIST_MARK = re.compile(r" ?[,;、，] ?(?:and |& )?")
_CONJUNCTION = re.compile(r" (?:and|&|und|et|y|e|en|и|with) ", re.I)
_NOT_A_NAME = re.compile(
    r"https?:|www\.|\S@\S|[{}<>=?!%$©*]|^[\W\d]*$|^(?:admin\w*|webmaster|root|user|unknown"
    r"|anonym\w*|anónimo|null|none|undefined|n/a|default|guest|editor|staff|name|super user|about"
    r"|home|share|follow|more|bio|and|on|in|at|the|publisher|updated|date|datum|sponsored|team|via"
    rf"|{_LABEL}|{_VERB}|{_PREPOSITION}|{_NOUN}|(?:mon|tues|wednes|thurs|fri|satur|sun)day)$"
    r"|\b(?:view|read|posts|articles|profile|comments?|sign (?:in|up)|log ?in|subscribe"
    r"|register|our|this|policy)\b|^more | images$",
    re.I,
)
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|director|manager|founder|ceo|cto|president|head of"
    r"|contributor|specialist|analyst|engineer|professor|columnist|officer|lead|expert|senior|coach"
    r"|consultant|strategist|producer|attorney|redakteur(?:in)?|journalist\w*|author|university)\b",
    re.I,
)
_BODY = re.compile(
    r"^(?:the|le|la|el|il|der|die|das|your|my|top|best)\b|\b(?:news\w*|times|post|daily|weekly|press"
    r"|journal|magazine?|herald|gazette|tribune|review|report|today|online|media|radio|tv|blog|net"
    r"|digital|sports?|tech|zeitung|nachrichten|group|company|inc|ltd|team|official|global|care"
    r"|clinic|health|services?|solutions|marketing|data|studios?|labs?|school|college|university"
    r"|institute|cent(?:er|re)|association|foundation|society|shop|store|travel)\b|\wtion$",
    re.I,
)
_QUALIFICATION = re.compile(r"(?:[A-Z][a-z]?\.?){2,5}(?<![a-z])[-®\dA-Z ]{0,8}|[BM]Sc")
_SUFFIX = re.compile(r"(?:Jr|Sr|Inc|Ltd)\.?|II|III|LLC")
_PARTICLES = frozenset(
    (
        *("de", "del", "della", "der", "den", "di", "da", "do", "dos", "du", "la", "le", "van"),
        *("von", "zu", "bin", "al", "el", "ter", "of", "for", "the", "y", "e", "and", "und", "et"),
    )
)


def names_in(credit: str) -> list[str]:
    """The names in a credit, without its "by", roles, qualifications or date."""
    if len(credit) > _MAX_CREDIT_LENGTH or "://" in credit or credit.startswith("/"):
        return []
    text = _TRAILING_ROLE.sub("", _LEADING_CREDIT.sub("", credit))
    if written := next(find_dates(text, "en-US"), None):
        text = text[: written.start]
    names: list[str] = []
    for part in _split(_END_OF_NAMES.split(text, 1)[0]):
        if part.lower().startswith("head of "):
            break
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f" {part}"
        elif names and _QUALIFICATION.fullmatch(part):
            continue
        # One word after a full name is a place or an employer.
        elif names and (_ROLE.search(part) or (" " in names[0] and " " not in part)):
            break
        elif _could_be_name(part):
            names.append(part)
    return names


def is_capitalized(name: str) -> bool:
    """Whether it is written as a name is, which tells "by Ann Lee" from "by the way"."""
    parts = name.split()
    small = [part for part in parts if part[0].islower()]
    return not parts[-1][0].islower() and all(it in _PARTICLES or not it.islower() for it in small)


def is_personal(name: str) -> bool:
    """Whether it is written as a person's full name is, and not as a firm's or a paper's."""
    parts = name.split()
    is_plain = all(part[0].isalpha() and not (len(part) > 2 and part.isupper()) for part in parts)
    return 2 <= len(parts) <= 3 and is_plain and is_capitalized(name) and not _BODY.search(name)


def _split(text: str) -> list[str]:
    parts = []
    for item in _LIST_MARK.split(text):
        joined = _CONJUNCTION.split(item)
        # "Food and Drug Administration" and "Ortega y Gasset" are one name each.
        parts += joined if all(" " in part for part in joined) else [item]
    return [bare for part in parts if (bare := part.strip(" -–—:,"))]


def _could_be_name(text: str) -> bool:
    return (
        1 < len(text) <= _MAX_NAME_LENGTH
        and len(text.split()) <= _MAX_NAME_WORDS
        and text[0] not in "&#+"
        and not _NOT_A_NAME.search(text)
    )
