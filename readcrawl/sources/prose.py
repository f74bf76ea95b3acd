"""Addresses in a line of plain text or Markdown."""

import re

_START = r"(?:https?://|www\.)"
_ADDRESS = re.compile(rf"(?<![a-z0-9/.@-]){_START}[^\s<>\"“”«»`，。、；（）「」]+", re.I)
# What closes a link's text, or one string of several, and opens the next.
_SEAM = re.compile(rf"(?:\]\(|',')(?={_START})|\]\[(?=[^\[\]]+\]\])", re.I)
_SCHEMELESS = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?/\S*")
_ALONE = re.compile(rf"{_START}[^\s<>\"]+", re.I)
# A file name typed with its spaces.
_WITH_SPACES = re.compile(r"https?://[^\s/]+/[^\s.]*[^\s./]( [\w-]+)+\.(html?|php|aspx?|pdf)", re.I)
_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\((?=\S)")
_LINKED_IMAGE = re.compile(r"(?<=\[)!\[[^\[\]]*\]\([^()\[\]]*\)")
_BULLET = re.compile(r"(?:[-*+•>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
# After a `?` a second address is a parameter of the first.
_RUN_TOGETHER = re.compile(r"([^?]*?)[,;|，；、](?=https?://)", re.I)
_OPENERS = {")": "(", "]": "[", "}": "{"}


def is_blank_or_comment(line: str) -> bool:
    text = line.strip().strip(',;\t" ')
    return not text or text.startswith(("#", "```"))


def mentions_address(line: str) -> bool:
    return bool(_ADDRESS.search(line))


def is_address(text: str) -> bool:
    return bool(re.fullmatch(rf"{_START}\S+", text, re.I) or _SCHEMELESS.fullmatch(text))


def addresses_in_line(line: str) -> list[str]:
    """A line with no address is returned whole, so that it is reported."""
    if is_blank_or_comment(line):
        return []
    text = line.strip().rstrip(",;\t ")
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    words = text.split()
    if not words:
        return [line.strip()]
    if len(words) > 1 and words[1] == "#" and is_address(words[0]):
        text = _trimmed(words[0])
    elif len(words) > 1 and all(map(is_address, words)) and not all(map(_ALONE.match, words)):
        return [part for word in words for part in _split_run(_trimmed(word))]
    if _ALONE.fullmatch(text) or _WITH_SPACES.fullmatch(text):
        return _split_run(text)
    text = _SEAM.sub(" ", _LINK_TEXT.sub(" (", _LINKED_IMAGE.sub("", text))).strip()
    # An address inside one of another scheme, as in view-source:, is not an input.
    if not re.fullmatch(r"(view-source|javascript|data|blob|jar):.*", text, re.I):
        found = [part for run in _ADDRESS.findall(text) for part in _split_run(_trimmed(run))]
        if found:
            return found
    words = text.split()
    first = words[0].strip("\"'<>()“”")
    is_bare_address = len(words) == 1 or words[1].startswith("#") or re.search(r"\.\w+/", first)
    return [first if first and is_bare_address else line.strip()]


def _split_run(text: str) -> list[str]:
    addresses, position = [], 0
    while joined := _RUN_TOGETHER.match(text, position):
        addresses.append(joined[1])
        position = joined.end()
    return [*addresses, text[position:]]


def _trimmed(address: str) -> str:
    """Without the sentence's punctuation, but with the brackets that the address opened."""
    unmatched = {end: address.count(end) - address.count(start) for end, start in _OPENERS.items()}
    end = len(address)
    while (last := address[end - 1]) in ".,;:!?'’*|…" or unmatched.get(last, 0) > 0:
        unmatched[last] = unmatched.get(last, 0) - 1
        end -= 1
    return address[:end]
