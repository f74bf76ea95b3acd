"""The scorer's input tokens, from tags, class names, the address and a block's first words."""

import re
import string
from functools import lru_cache
from itertools import chain

# This stands between the words of two blocks.
BREAK = "\0"

_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
# A state or a subject, as in has-ads or tag-newsletter, says nothing about the box itself.
_NOT_ITS_OWN = ("has-", "no-", "with-", "tag-", "category-")
# These count as words, and other ASCII punctuation as a space.
_SIGNS = "©|»…$€£%@:?’、。，"
_GAPS = "".join(sign for sign in string.punctuation if sign not in _SIGNS).encode()
_PLAIN = bytes.maketrans(b"123456789" + _GAPS, b"0" * 9 + b" " * len(_GAPS))
_INLINE_PART = re.compile("[a-z]+")
# Names with one meaning share a token, so that a rare one counts like a common one.
_MEANINGS = {
    name: f"<@{meaning}"
    for meaning, names in {
        "promo": """newsletter subscribe subscription signup related recommended recommendations
            popular trending outbrain taboola promo recirc recirculation cta affiliate""",
        "advert": "ad ads advert advertisement advertising adsbygoogle sponsored werbung anzeige",
        "tools": """share sharing sharedaddy social breadcrumb breadcrumbs pagination pager tags
            toolbar player audio tooltip""",
        "notice": "cookie cookies consent disclaimer disclosure legal copyright haftung",
        "comments": "comments responses replies kommentare commentaires comentarios disqus",
        "author": "author autor auteur byline bio",
        "caption": "caption credit legend bildunterschrift didascalia epigrafe",
        "standfirst": """standfirst subtitle subhead dek deck lead lede chapo perex ingress
            vorspann entradilla bajada""",
    }.items()
    for name in names.split()
}
_MOST_NAMES = 16
_OPENING = 110


@lru_cache(maxsize=16384)
def box_tokens(tag: str, names: str, label: str) -> tuple[str, ...]:
    """`<div class="postBody">` gives <div, .post and .body."""
    found = dict.fromkeys(chain.from_iterable(map(_name_tokens, f"{names[:300]} {label}".split())))
    return (f"<{tag}", *found)[:_MOST_NAMES]


@lru_cache(maxsize=16384)
def _name_tokens(name: str) -> tuple[str, ...]:
    parts = [] if name.startswith(_NOT_ITS_OWN) else [*map(str.lower, _NAME_PART.findall(name))]
    meanings = [_MEANINGS[part] for part in parts if part in _MEANINGS]
    return (*meanings, *[f".{part}" for part in parts])


@lru_cache(maxsize=16384)
def inline_tokens(names: str) -> tuple[str, ...]:
    parts = dict.fromkeys(_INLINE_PART.findall(names[:200].lower()))
    return tuple([f"~{part}" for part in parts][:_MOST_NAMES])


def page_tokens(kind: str | None, url: str | None) -> tuple[str, ...]:
    """The Open Graph type and the address's folders. Its host and its slug are left out."""
    if not url:
        return (f"/{kind}:",)
    parts = [part for part in re.split("[?#]", url.lower())[0].split("/")[3:] if part]
    # A number, "amp" or "index.html" may follow the slug.
    named = [part for part in parts if not re.fullmatch(r"\d+|amp|page|index\.\w+", part)]
    return (f"/{kind}:", f"/{min(len(parts), 4)}/", *(f"/{folder}" for folder in named[:-1][:2]))


def opening_words(texts: list[str]) -> list[str]:
    """The first words of each text, with BREAK between two texts."""
    return _split(f" {BREAK} ".join([text[:_OPENING].replace(BREAK, " ") for text in texts]))


def words(text: str | None) -> set[str]:
    return set(_split(text or "")) - {BREAK}


def _split(text: str) -> list[str]:
    """Every digit becomes 0. This takes a third of the time of a regular expression."""
    for sign in _SIGNS:
        text = text.replace(sign, f" {sign} ")
    return text.lower().encode(errors="ignore").translate(_PLAIN).decode().split()
