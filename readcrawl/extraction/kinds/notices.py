"""Pages that answer with success but hold a notice where the article should be.

Words alone cannot tell a notice from an article about one. A page is a notice when it opens by
telling the reader something about itself, unquoted, and says next to nothing on any other subject.
"""

import re
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element

from readcrawl.extraction.kinds import PageKind, Verdict
from readcrawl.extraction.words import (
    SAMPLE_LENGTH,
    concepts,
    normalized,
    unquoted,
    with_words,
    words,
)
from readcrawl.model import Cause, weighted_length

WHAT_IT_DOES = {
    Cause.SCRIPT_SHELL: "only asks for JavaScript",
    Cause.BOT_CHECK: "is a bot check",
    Cause.DENIED: "is an 'access denied' page",
    Cause.NOT_FOUND: "is a 'not found' page",
    Cause.PARKED: "is a parked domain",
    Cause.PLACEHOLDER: "is a server's placeholder page",
    Cause.CONSENT_WALL: "is a consent wall",
    Cause.LOGIN_WALL: "is a login or subscription wall",
    Cause.OUTAGE: "is an error or maintenance notice",
}
# The longest text in which each cause's message is looked for. The first that fits names the page.
_LONGEST = {
    Cause.BOT_CHECK: 2000,
    Cause.DENIED: 1500,
    Cause.NOT_FOUND: 1500,
    Cause.PARKED: 2500,
    Cause.PLACEHOLDER: 1500,
    Cause.CONSENT_WALL: 40_000,
    Cause.LOGIN_WALL: 4000,
}
_TROUBLES = (Cause.BOT_CHECK, Cause.DENIED, Cause.NOT_FOUND, Cause.OUTAGE)
# Lengths of text on another subject: a label, the most that a notice holds, and a paragraph.
_LABEL, _ASIDE, _PARAGRAPH = 45, 200, 280
_OPENING = 400
# Few notices are longer than this, and none has as much in long paragraphs.
_BRIEF = 1500
_LONGEST_UNFORESEEN = 3000
_MOST_BARE_LINKS = 15
_ENOUGH_SIGNS = 3
_SENTENCE_END = re.compile(r"(?<=[.!?]) |[\n。！？]")
_TITLE_PARTS = re.compile(r" [-–—·•»] |[|｜]")
_WORD = re.compile(r"\w+")
# A date, a listing or a link to the previous page speaks against a notice.
_STORY_MARKUP = (
    'meta[property="article:published_time"], [itemprop=datePublished], article time, pre code,'
    " link[rel=prev]"
)
_TRANSIENT_MARKUP = "meta[name=robots i][content*=noindex i], meta[http-equiv=refresh i]"


def notice_verdict(
    document: Document, title: str | None, text: str, page_type: str | None = None
) -> Verdict | None:
    found = _Reading(document, title, text).notice()
    if found is None:
        return None
    cause, sign = found
    return Verdict(PageKind.NOTICE, f"it {WHAT_IT_DOES[cause]}: {sign}", page_type, cause)


class _Reading:
    def __init__(self, document: Document, title: str | None, text: str) -> None:
        self._document, self._text = document, text
        self._opening = unquoted(text[:_OPENING])
        self._title = title or ""

    @cached_property
    def _headlines(self) -> set[str]:
        named = (self._title, _text_of(self._document.select_one("h1")))
        return {normalized(one) for one in named if one}

    @cached_property
    def _titles(self) -> set[str]:
        return {*self._headlines, normalized(_text_of(self._document.select_one("title")))}

    def notice(self) -> tuple[Cause, str] | None:
        """The notice's cause and the evidence for it, or None if the page is no notice."""
        paragraphs = self._text[:SAMPLE_LENGTH].split("\n\n")
        # Most articles leave here. Only a consent wall goes on at such length.
        if sum(len(one) for one in paragraphs if len(one) > _PARAGRAPH) > _BRIEF:
            is_wall = self._says(Cause.CONSENT_WALL) and self._asks_consent()
            return (Cause.CONSENT_WALL, "its opening says so") if is_wall else None
        if self._is_shell():
            return Cause.SCRIPT_SHELL, "it has no other text yet"
        parts = {_words_only(part) for one in self._titles for part in _TITLE_PARTS.split(one)}
        for cause in _LONGEST:
            is_titled = any(map(words(f"{cause}.title").fullmatch, parts))
            is_found = self._bears_out_title(cause) if is_titled else self._says(cause)
            if is_found and (cause is not Cause.CONSENT_WALL or self._asks_consent()):
                return cause, f"its {'title' if is_titled else 'opening'} says so"
        if self._is_pitch():
            found = Cause.LOGIN_WALL, "its text is a pitch around a button to register"
        elif trouble := self._unforeseen_trouble():
            found = trouble, "it is short, bare and says that something is wrong with it"
        else:
            return None
        return None if self._explains() or self._has_storys_title() else found

    def _is_shell(self) -> bool:
        if len(self._text) > _BRIEF:
            return False
        if words("script_shell.message").search(self._opening):
            return self._off_topic(Cause.SCRIPT_SHELL) < _ASIDE * 3 // 4
        loading = with_words(r"\W*<script_shell.loading>(?:\W+please wait| \w+)?\W*")
        waits = any(map(loading.fullmatch, _SENTENCE_END.split(normalized(self._text))))
        return waits and not self._off_topic(Cause.SCRIPT_SHELL)

    def _bears_out_title(self, cause: Cause) -> bool:
        """A page that is titled like a notice may also hold teasers, but not a story."""
        # Manuals have pages called "403 Forbidden" and "Sign in".
        if cause in (Cause.NOT_FOUND, Cause.DENIED, Cause.LOGIN_WALL) and self._explains():
            return False
        is_plain_404 = cause is Cause.NOT_FOUND and not _is_personal(self._opening)
        said = " ".join([*self._headlines, self._opening])
        if is_plain_404 or words(f"{cause}.message").search(said):
            paragraphs = self._text[:SAMPLE_LENGTH].split("\n\n")
            lengths = (self._off_topic(cause, one) for one in paragraphs)
            return sum(one for one in lengths if one > _ASIDE) < _PARAGRAPH
        # The lines of a poem called "Forbidden" are shorter than labels.
        is_short = len(self._text) < _BRIEF // 2
        return is_short and self._off_topic(cause, shortest=_LABEL // 2) < 2 * _LABEL

    def _says(self, cause: Cause) -> bool:
        """Whether the text opens with this cause's message, and keeps to that subject."""
        is_consent = cause is Cause.CONSENT_WALL
        if len(self._text) > _LONGEST[cause]:
            return False
        if is_consent and not with_words("<consent_wall.hint>").search(self._opening):
            return False
        if not words(f"{cause}.message").search(self._opening):
            return False
        if not is_consent and self._explains():
            return False
        # A wall keeps the headline and the date of the article that it hides.
        if not is_consent and cause is not Cause.LOGIN_WALL:
            if self._has_storys_title():
                return False
            # A dated report of a ban or an outage uses a notice's words in most of its sentences.
            if self._document.select_one("article time"):
                return self._off_topic(cause) < _LABEL
        return self._off_topic(cause) < max(_ASIDE, min(len(self._text), SAMPLE_LENGTH) // 6)

    def _asks_consent(self) -> bool:
        """A consent wall asks to accept or reject, and a page with a cookie policy does not."""
        if any(map(words("consent_wall.policy").search, self._headlines)):
            return False
        said = (self._text, *map(_text_of, self._document.select("button")[:20]))
        return any(words("consent_wall.choice").search(normalized(one)) for one in said)

    def _is_pitch(self) -> bool:
        """Whether all the text is in one box that opens with an invitation and has a button."""
        if len(self._text) > _BRIEF or _is_personal(normalized(self._text)):
            return False
        invites = with_words(r"(?:<gate.access>|join\b).{0,60} (?:<gate.to_read>|<gate.to_see>)")
        paragraphs = ["".join(one.split()) for one in self._text.split("\n\n")]
        for heading in self._document.select("h1, h2, h3, h4")[:20]:
            if invites.search(unquoted(_text_of(heading))) and (box := _box_with_button(heading)):
                inside = "".join(box.text.split())
                outside = sum(len(one) for one in paragraphs if one not in inside)
                is_first = inside.find("".join(heading.text.split())) < _ASIDE // 2
                if is_first and outside < min(_ASIDE, len(self._text) // 2):
                    return max(map(len, paragraphs)) < _PARAGRAPH
        return False

    def _unforeseen_trouble(self) -> Cause | None:
        """A news brief may also say that a site is down, so a notice must show other signs too."""
        if len(self._text) > _LONGEST_UNFORESEEN:
            return None
        about_itself = words("notice.site", "notice.we_or_you").search
        sentences = _SENTENCE_END.split(self._opening)
        statements = [one for one in sentences if about_itself(one) and not _is_personal(one)]
        if not statements:
            return None
        in_title, in_text = _trouble_in(list(map(unquoted, self._titles))), _trouble_in(statements)
        if not (in_title or in_text):
            return None
        text = unquoted(self._text)
        names = ("this_site", "apology", "diagnostic", "retry", "reader", "remedy", "rule")
        signs = {name for name in names if words(f"notice.{name}").search(text)}
        # Advice on a car's maintenance also speaks to "you" of services, so one sign must be sure.
        is_ban = in_text is Cause.DENIED and signs >= {"rule", "reader"}
        if not (is_ban or signs - {"reader", "remedy", "rule"}):
            return None
        is_told = len(words("story.first_person").findall(text)) > 1
        is_told = is_told or bool(words("story.reported").search(text))
        count = len(signs - {"retry"}) + bool(in_title and in_text) + self._signs_in_markup()
        if count - 2 * is_told < _ENOUGH_SIGNS:
            return None
        topics = ("notice.courtesy", "notice.reader", "notice.rule")
        story = _length_without(words(*topics, *(f"{one}.trouble" for one in _TROUBLES)), text)
        return (in_title or in_text) if story < _PARAGRAPH else None

    def _signs_in_markup(self) -> int:
        is_bare = len(self._document.select("a[href]")) <= _MOST_BARE_LINKS
        is_transient = self._document.select_one(_TRANSIENT_MARKUP) is not None
        is_dated = self._document.select_one(_STORY_MARKUP) is not None
        return (1 if is_bare else -1) + is_transient - 3 * is_dated

    def _off_topic(self, cause: Cause, text: str | None = None, shortest: int = _LABEL) -> int:
        own = (f"{cause}.{part}" for part in ("message", "trouble", "subject"))
        topics = words("notice.courtesy", *(name for name in own if name in concepts()))
        return _length_without(topics, normalized(self._text if text is None else text), shortest)

    def _explains(self) -> bool:
        return len(set(words("story.explaining").findall(normalized(self._text)))) > 1

    def _has_storys_title(self) -> bool:
        return any(map(words("story.title").search, self._headlines))


def _length_without(topics: re.Pattern[str], text: str, shortest: int = _LABEL) -> int:
    """How much of the text is in sentences on some other subject, or in the first person."""
    return sum(
        length
        for sentence in _SENTENCE_END.split(text)
        if (length := weighted_length(sentence)) >= shortest
        and (_is_personal(sentence) or not topics.search(sentence))
    )


def _trouble_in(sentences: list[str]) -> Cause | None:
    text = "\n".join(sentences)
    return next((one for one in _TROUBLES if words(f"{one}.trouble").search(text)), None)


def _box_with_button(heading: Element) -> Element | None:
    label = with_words(r"<gate.access>|join\b|get started|continue with")
    for box in islice(heading.ancestors, 3):
        if isinstance(box, Element) and (
            box.select_one("input[type=password], input[type=email]")
            or any(label.search(_text_of(one).lower()) for one in box.select("a, button")[:60])
        ):
            return box
    return None


def _is_personal(text: str) -> bool:
    return bool(with_words(r"\b<story.first_person>").search(text))


def _words_only(text: str) -> str:
    return " ".join(_WORD.findall(text[:_ASIDE]))


def _text_of(element: Element | None) -> str:
    return " ".join(element.text[:_ASIDE].split()) if element else ""
