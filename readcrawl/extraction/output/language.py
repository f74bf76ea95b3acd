"""The language that a text is written in, and the direction in which it is read."""

import re

from turbohtml.detect import detect_language

from readcrawl.extraction.blocks.outline import Block, Kind
from readcrawl.model import weighted_length

# The detector's ISO 639-3 codes, each with its BCP 47 tag.
_TAGS = dict(
    pair.split(":")
    for pair in """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da
    deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy
    ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr
    mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl por:pt ron:ro rus:ru sin:si
    slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr ukr:uk
    urd:ur uzb:uz vie:vi yid:yi zul:zu
    """.split()
)
LANGUAGES = sorted(_TAGS.values())
# Other tags that pages use for those languages.
_ALIASES = {"no": "nb", "fil": "tl", "iw": "he", "in": "id"}
# No language that the detector lacks is commonly taken for one of these.
_UNMISTAKABLE = ("en", "ja", "ko", "zh")
_PIECES, _PIECE_LENGTH, _GLANCE = 8, 200, 50
_SHORTEST = 60
_SURE = 0.99
# This much certainty is enough when the page declares the same language.
_LIKELY = 0.3
_LATIN_WORDS = re.compile("[A-Za-z]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_DIRECTION_SAMPLE = 2000


def prose_of(blocks: list[Block], text: str) -> str:
    """The blocks' `text` without their listings, unless it is all set as a listing."""
    if all(block.kind is not Kind.CODE for block in blocks):
        return text
    prose = " ".join(block.text for block in blocks if block.kind is not Kind.CODE)
    return prose if weighted_length(prose) >= _SHORTEST else text


def language_of(text: str, declared: str | None = None) -> str | None:
    """A BCP 47 tag, or None when unsure. `declared` can settle a doubt or raise one, no more."""
    sample = _sample(text, _PIECE_LENGTH)
    weight = weighted_length(sample)
    if weight < _SHORTEST:
        return None
    claimed = (declared or "").partition("-")[0].lower()
    claimed = _ALIASES.get(claimed, claimed)
    # Most pages declare the right language, and a quarter of the sample can confirm it.
    if claimed and weight == len(sample) and _detected(_sample(text, _GLANCE), "") == claimed:
        return claimed
    found = {_detected(sample, claimed)}
    if weight > 1.5 * len(sample):
        # In Chinese, Japanese or Korean, Latin names and code can outnumber the prose's letters.
        found.add(_detected(_LATIN_WORDS.sub("", sample), claimed))
    found.discard(None)
    if len(found) == 1:
        return found.pop()
    return claimed if claimed in found else None


def _detected(sample: str, claimed: str) -> str | None:
    match = detect_language(sample)
    found = _TAGS.get(match.language or "")
    if claimed and claimed not in _TAGS.values() and found not in _UNMISTAKABLE:
        # The detector would be sure that Malay is Indonesian.
        return None
    return found if match.confidence >= (_LIKELY if found == claimed else _SURE) else None


def _sample(text: str, piece: int) -> str:
    """Takes pieces from all through the text, as an abstract may be in another language."""
    if len(text) <= _PIECES * piece:
        return text
    starts = (len(text) * number // _PIECES for number in range(_PIECES))
    return " ".join(text[start : start + piece] for start in starts)


def direction_of(blocks: list[Block], text: str) -> str | None:
    """Returns "rtl" if most letters are of such a script, or else the nearest `dir` attribute."""
    sample = text[:_DIRECTION_SAMPLE]
    right_to_left = 0 if sample.isascii() else len(_RIGHT_TO_LEFT.findall(sample))
    if right_to_left and right_to_left * 2 > sum(map(str.isalpha, sample)):
        return "rtl"
    if not blocks:
        return None
    longest = max(blocks, key=lambda block: len(block.text))
    declaring = longest.box.element.closest('[dir="rtl" i], [dir="ltr" i]')
    return (declaring.attr("dir") or "").lower() if declaring else None
