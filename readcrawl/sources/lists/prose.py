"""Addresses in a line of plain text or Markdown."""

import re
from collections import Counter
from collections.abc import Iterator

_START = r"(?:https?://|www\.)"
_ADDRESS = re.compile(rf"(?<![a-z0-9/.@-]){_START}[^\s<>\"“”«»`，。、；（）「」]+", re.I)
# Markup between two parts with no space: Markdown's ]( and Org's ][, or ',' in a list.
_SEAM = re.compile(rf"(?:\]\(|',')(?={_START})|\]\[(?=[^\[\]]+\]\])", re.I)
_SCHEMELESS = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?/\S*")
_ALONE = re.compile(rf"{_START}[^\s<>\"]+", re.I)
# A file name typed with its spaces.
_WITH_SPACES = re.compile(r"https?://[^\s/]+/[^\s.]*[^\s./]( [\w-]+)+\.(html?|php|aspx?|pdf)", re.I)
_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\((?=\S)")
_LINKED_IMAGE = re.compile(r"(?<=\[)!\[[^\[\]]*\]\([^()\[\]]*\)")
_BULLET = re.compile(r"(?:[-*+•>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
# Chinese and Japanese put no space after these commas.
_WIDE_COMMA = re.compile(r"[，；、](?=https?://)", re.I)
# Slack's <address|label>, a wiki's [[address|label]] and Jira's [label|address].
_LABELLED = re.compile(
    r"<(https?://[^\s<>|]+)\|[^<>\r\n]*>"
    r"|\[(?:[^\[\]|\r\n]*\|)?(https?://[^\s\[\]|]+)(?:\|[^\[\]\r\n]*)?\](?![(\[])",
    re.I,
)
_OPENERS = {")": "(", "]": "[", "}": "{"}
# BBCode's end tag, and a label or a footnote's mark after a path.
_MARKUP_AFTER = re.compile(r"\[/url\].*|^([^?\[]*[^/@?\[])\[[^/.?]*$", re.I)
# Word processors, chat programs and files joined with `cat` leave these characters behind.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\x1a]")


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def is_blank_or_comment(line: str) -> bool:
    text = line.strip().strip(',;\t" ')
    return not text or text.startswith(("#", "```"))


def mentions_address(line: str) -> bool:
    return bool(_ADDRESS.search(line))


def is_address(text: str) -> bool:
    return bool(re.fullmatch(rf"{_START}\S+", text, re.I) or _SCHEMELESS.fullmatch(text))


def unbroken(address: str) -> str:
    """A browser drops the line breaks in an address. Two addresses stay apart, and are refused."""
    start, *rest = re.split(r"[\r\n]+", address)
    return address if any(is_address(line.strip()) for line in rest) else "".join([start, *rest])


def without_labels(text: str) -> str:
    """Reduces <address|label> to its address, or the bar would be taken for a delimiter."""
    return _LABELLED.sub(
        lambda link: f"<{link[1] or link[2]}>" if "|" in link[0] else link[0], text
    )


def addresses_in_line(line: str) -> list[str]:
    """A line with no address is returned whole, so that it is reported."""
    if is_blank_or_comment(line):
        return []
    text = _WIDE_COMMA.sub(" ", line.strip().rstrip(",;\t "))
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    words = text.split()
    if not words:
        return [line.strip()]
    if len(words) > 1 and words[1] == "#" and is_address(words[0]):
        text = _trimmed(words[0])
    elif len(words) > 1 and all(map(is_address, words)) and not all(map(_ALONE.match, words)):
        return [_trimmed(word) for word in words]
    if _ALONE.fullmatch(text) or _WITH_SPACES.fullmatch(text):
        return [text]
    text = _SEAM.sub(" ", _LINK_TEXT.sub(" (", _LINKED_IMAGE.sub("", text))).strip()
    # An address inside one of another scheme, as in view-source:, is not an input.
    is_wrapped = re.fullmatch(r"(view-source|javascript|data|blob|jar):.*", text, re.I)
    if not is_wrapped and (found := list(_addresses_in_sentence(text.replace("&amp;", "&")))):
        return found
    words = text.split()
    first = words[0].strip("\"'<>()“”")
    is_bare_address = len(words) == 1 or words[1].startswith("#") or re.search(r"\.\w+/", first)
    return [first if first and is_bare_address else line.strip()]


def _addresses_in_sentence(text: str) -> Iterator[str]:
    for run in _ADDRESS.findall(text):
        for piece in _between_brackets(run):
            if address := _ADDRESS.search(piece):
                yield _trimmed(_MARKUP_AFTER.sub(r"\1", address[0]))


def _between_brackets(run: str) -> Iterator[str]:
    """An address ends at a bracket that it did not open."""
    start, unclosed = 0, Counter[str]()
    for bracket in re.finditer(r"[()\[\]{}]", run):
        if (opener := _OPENERS.get(bracket[0])) is None:
            unclosed[bracket[0]] += 1
        elif unclosed[opener]:
            unclosed[opener] -= 1
        else:
            yield run[start : bracket.start()]
            start, unclosed = bracket.end(), Counter()
    yield run[start:]


def _trimmed(address: str) -> str:
    """The address without the sentence's punctuation, but with the brackets that it opened."""
    unmatched = {end: address.count(end) - address.count(start) for end, start in _OPENERS.items()}
    end = len(address)
    while (last := address[end - 1]) in ".,;:!?'’*|…" or unmatched.get(last, 0) > 0:
        unmatched[last] = unmatched.get(last, 0) - 1
        end -= 1
    return address[:end]
