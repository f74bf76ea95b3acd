"""Pages whose text is only a pitch to register, around the button that does it."""

from itertools import islice

from turbohtml import Document, Element

from readcrawl.extraction.junk.notices import any_of
from readcrawl.extraction.junk.wording import PERSONAL, normalized, own_text, unquoted

_MAX_LENGTH = 1800
_OPENING_LENGTH = 300
_MAX_LENGTH_OUTSIDE = 200
_MAX_PITCH_PARAGRAPH = 280
_MAX_CONTROL_LENGTH = 40
_MAX_CANDIDATES = 60
_MAX_BOX_DEPTH = 3
_JOIN = r"""
    (?:sign|log) ?(?:up|in)|regist(?:er|r)|join\b|subscribe|upgrade|become a|get started|unlock
    (?:create|open|need) (?:an?|your) (?:\w+ )?account|start (?:\w+ ){0,2}trial|continue with
    anmeld|melden sie sich|einloggen|konto erstellen|(?:s')?inscri|connect?e[rz]|créez un compte
    regístr|inicia sesión|crea una cuenta|cadastr|accedi|войдите|войти|зарегистр
    注册|登录|登録|ログイン
"""
_CONTROL = any_of(_JOIN)
_PURPOSE = any_of(r"""
    (?:to|and|for) (?:\w+ ){0,2}(?:see|view|read|access|unlock|continue|reveal|browse|watch|full)
    unlock (?:th|all|full)|(?:members|subscribers|users) only|only (?:\w+ ){0,3}(?:members|users)
    um\b.{0,60}(?:sehen|lesen)|pour (?:voir|lire|accéder)|para (?:ver|leer|ler|acce)
    per (?:vedere|leggere)|чтобы (?:увид|чит|посмотр)|查看|閲覧
""")


def is_gate(document: Document, text: str) -> bool:
    if len(text) > _MAX_LENGTH:
        return False
    if not any(map(_invites, (unquoted(text[:_OPENING_LENGTH]), *_headings(document)))):
        return False
    paragraphs = [" ".join(it.split()) for it in text.split("\n\n")]
    if any(len(it) > _MAX_PITCH_PARAGRAPH or PERSONAL.search(it.lower()) for it in paragraphs):
        return False
    for invitation in document.select("h1, h2, h3, h4, p:not(nav *, footer *)")[:_MAX_CANDIDATES]:
        if _invites(unquoted(own_text(invitation))) and (box := _box_with_control(invitation)):
            inside = "".join(box.text.split())
            outside = sum(len(it) for it in paragraphs if it.replace(" ", "") not in inside)
            if outside < min(_MAX_LENGTH_OUTSIDE, len(text) // 2):
                return True
    return False


def _headings(document: Document) -> list[str]:
    return [unquoted(own_text(it)) for it in document.select("h1, h2, h3")[:6]]


def _invites(words: str) -> bool:
    return _CONTROL.search(words) is not None and _PURPOSE.search(words) is not None


def _box_with_control(invitation: Element) -> Element | None:
    """The smallest box that holds both the invitation and the means to accept it."""
    is_heading = invitation.tag != "p"
    for box in islice(invitation.ancestors, _MAX_BOX_DEPTH):
        if not isinstance(box, Element) or not _has_control(box):
            continue
        # A prompt that stands in a story, or after its text, does not make the story a pitch.
        before = box.text.partition(invitation.text)[0]
        is_first = len(" ".join(before.split())) < _MAX_LENGTH_OUTSIDE // 2
        return box if is_first and (is_heading or not box.select_one("h1")) else None
    return None


def _has_control(box: Element) -> bool:
    labels = (own_text(it) for it in box.select("a[href], button")[:_MAX_CANDIDATES])
    return box.select_one("input[type=password], input[type=email]") is not None or any(
        len(label) < _MAX_CONTROL_LENGTH and _CONTROL.search(normalized(label)) for label in labels
    )
