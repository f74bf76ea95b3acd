"""Pages that answer with success but hold a notice where the article should be.

Words alone cannot tell a notice from an article about one. A page is junk when it opens by telling
the reader something about itself, unquoted, and then says next to nothing on any other subject.
"""

import re
from itertools import islice

from turbohtml import Document, Element, Text

from readcrawl.extraction.junk.gates import is_gate
from readcrawl.extraction.junk.notices import (
    CONSENT,
    DENIED,
    MAX_SHELL_LENGTH,
    NOT_FOUND,
    NOTICES,
    SCRIPT_SHELL,
    WALL,
    Notice,
    any_of,
)
from readcrawl.extraction.junk.shape import reason_by_shape
from readcrawl.extraction.junk.wording import (
    MAX_HEADING_LENGTH,
    PERSONAL,
    SAMPLE_LENGTH,
    SENTENCE_END,
    normalized,
    own_text,
    unquoted,
)
from readcrawl.model import weighted_length

_OPENING_LENGTH = 400
_MAX_HEADING_ONLY_LENGTH = 700
# Lengths of off-topic text: a label, the most that a notice holds, and a paragraph of a story.
_LABEL_LENGTH = 45
_ASIDE_LENGTH = 200
_PARAGRAPH_LENGTH = 280


# Every kind of notice apologises, and speaks of the page and of what to do next.
_COURTESY = any_of(r"""
    sorry|apolog|inconvenien|please|thank|try|contact|support|help|error|request|page|site|website
    server|browser|administrator|click|copyright|©|rights reserved|bitte|leider|\w{0,8}seite|fehler
    veuillez|désolé|erreur|naviga|navega|por favor|lo sentimos|desculp|p[aá]gina|siti?o|stron|sayfa
    пожалуйста|страниц|сайт|браузер|请|抱歉|[页頁]面|浏览器|ください|ページ|ブラウザ|페이지|الصفحة
""")
_EXPLAINING = any_of(r"""
    how to|what is|what does|indicates|means\b|status code|for example|developers|tutorial
    this guide
    bedeutet|statuscode|zum beispiel|signifi|par exemple|por e[jx]empl|означает|например|状态码
""")
_ABOUT_HEADING = any_of(r"""
    (?:how|why|what) (?!have i|happened|can i)|fix|guide|explained|solved|tips|ways to
    post-?mortem|incident report
    so (?:beheb|geht)
    was (?:ist|bedeutet)|comment |pourquoi|cómo|qué es|как |что такое|如何|とは
""")
_POLICY_HEADING = any_of(r"""
    polic(?:y|ies)|(?:privacy|cookies?) (?:notice|statement)|terms|(?:about|use of) cookies
    datenschutz(?:erkl|hinw|richt|best|$)
    cookie.richtlinie|politique|pol[ií]tica|aviso|informativa|\w{0,8}(?:beleid|verklaring)|polityka
    политика|政策|ポリシー|방침
""")
_CONSENT_HINTS = ("cookie", "partner", "parten", "priva", "werbung", "socios", "куки", "쿠키")
_CONSENT_CHOICE = any_of(r"""
    accept|agree|allow all|reject|manage (?:\w+ )?(?:pref|sett|opt|choi)|confirm my|akzeptier
    zustimm|einverstanden
    ablehn|acept|aceit|accett|rechaz|refuser|akkoord|akcept|zgadzam|приня|соглас|同意|接受|동의
    kabul
""")
_TITLE_PARTS = re.compile(r" [-–—·•»] |[|｜]")
_WORD = re.compile(r"\w+")


def junk_reason(document: Document, title: str | None, text: str) -> str | None:
    """What the page is, such as "a bot check", or None for anything that may be an article."""
    heading = document.select_one("h1")
    titles = [normalized(it) for it in (title, own_text(heading)) if it]
    whole_titles = {*titles, normalized(own_text(document.select_one("title")))}
    parts = {_words_only(part) for it in whole_titles for part in _TITLE_PARTS.split(it)}
    opening = _opening(text)
    for kind in NOTICES:
        if any(map(kind.heading.fullmatch, parts)):
            found = _is_headed_notice(kind, f"{opening}\n{_opening(_text_after(heading))}", text)
        else:
            found = _may_be(kind, opening, text) and _is_unheaded_notice(
                kind, document, opening, titles, text
            )
        if found and (kind is not CONSENT or _asks_consent(document, titles, text)):
            return kind.reason
    if is_gate(document, text):
        reason: str | None = WALL.reason
    else:
        reason = reason_by_shape(document, sorted(whole_titles), text)
    if reason is None or _explains(text) or any(map(_ABOUT_HEADING.search, titles)):
        return None
    return reason


def is_script_shell(text: str) -> bool:
    """Whether the text is only a request for JavaScript or another browser, or "loading"."""
    if len(text) > MAX_SHELL_LENGTH:
        return False
    if SCRIPT_SHELL.message.search(_opening(text)):
        return (
            not _explains(text) and _off_topic_length(SCRIPT_SHELL, text) < _ASIDE_LENGTH * 3 // 4
        )
    sentences = [_words_only(it) for it in SENTENCE_END.split(normalized(text))]
    waits = any(len(it) < _LABEL_LENGTH and SCRIPT_SHELL.heading.fullmatch(it) for it in sentences)
    return waits and not _off_topic_length(SCRIPT_SHELL, text)


def _may_be(kind: Notice, opening: str, text: str) -> bool:
    if len(text) > kind.max_length:
        return False
    # Consent walls can be as long as articles, so most pages would pay for the full search.
    return kind is not CONSENT or any(hint in opening for hint in _CONSENT_HINTS)


def _is_headed_notice(kind: Notice, opening: str, text: str) -> bool:
    """For a page titled like a notice. It may also hold teasers, but not a story."""
    # Manuals have pages called "403 Forbidden" and "Sign in".
    if kind in (NOT_FOUND, DENIED, WALL) and _explains(text):
        return False
    if kind is WALL and len(text) > kind.max_length:
        return False
    # The title "Page not found" is enough, unless the text is in the first person.
    is_plain_404 = kind is NOT_FOUND and not PERSONAL.search(opening)
    if is_plain_404 or kind.message.search(opening):
        blocks = text[:SAMPLE_LENGTH].split("\n\n")
        story = sum(size for it in blocks if (size := _off_topic_length(kind, it)) > _ASIDE_LENGTH)
        return story < _PARAGRAPH_LENGTH
    return (
        len(text) < _MAX_HEADING_ONLY_LENGTH
        and _off_topic_length(kind, text, 25) < 2 * _LABEL_LENGTH
    )


def _is_unheaded_notice(
    kind: Notice, document: Document, opening: str, titles: list[str], text: str
) -> bool:
    if not kind.message.search(opening):
        return False
    if kind is not CONSENT and _explains(text):
        return False
    # A wall keeps the headline of the article it hides, whatever that is about.
    if kind not in (CONSENT, WALL) and any(map(_ABOUT_HEADING.search, titles)):
        return False
    if kind not in (CONSENT, WALL) and document.select_one("article time"):
        # A dated report of a ban or an outage uses a notice's words in most of its sentences.
        return _off_topic_length(kind, text) < _LABEL_LENGTH
    allowance = min(len(text), SAMPLE_LENGTH) // 6
    return _off_topic_length(kind, text) < max(_ASIDE_LENGTH, allowance)


def _asks_consent(document: Document, titles: list[str], text: str) -> bool:
    """Tells a consent wall, which asks to accept or reject, from a page with a cookie policy."""
    if any(map(_POLICY_HEADING.search, titles)):
        return False
    buttons = [own_text(button) for button in document.select("button")[:20]]
    return any(_CONSENT_CHOICE.search(normalized(it)) for it in (text, *buttons))


def _off_topic_length(kind: Notice, text: str, shortest: int = _LABEL_LENGTH) -> int:
    """How much of the text is in sentences on some other subject."""
    return sum(
        length
        for sentence in SENTENCE_END.split(normalized(text))
        if (length := weighted_length(sentence)) >= shortest
        and (
            PERSONAL.search(sentence)
            or not any(it.search(sentence) for it in (kind.subject, _COURTESY, kind.message))
        )
    )


def _explains(text: str) -> bool:
    return len(set(_EXPLAINING.findall(normalized(text)))) > 1


def _opening(text: str) -> str:
    return unquoted(text[:_OPENING_LENGTH])


def _words_only(text: str) -> str:
    return " ".join(_WORD.findall(text[:MAX_HEADING_LENGTH]))


def _text_after(heading: Element | None) -> str:
    """The notice itself, which extraction may have passed over for a longer list of links."""
    if heading is None:
        return ""
    pieces = (node.data[:300] for node in islice(heading.following, 40) if isinstance(node, Text))
    return " ".join(f"{own_text(heading)} {' '.join(pieces)}".split())
