"""Whether a text is something to read. Servers also call data, code and logs plain text."""

import re
from collections import Counter

from readcrawl.model import weighted_length

_PIECES, _PIECE_LENGTH = 10, 4000
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|(?<=[\[\s])(?:"[^"\n]*"|-?[\d.]+)\s*,)')
_CODE = re.compile(r"[{}=]|\w\(|\);|^\s*(?:#|//|/\*|\*/|--\s*\w+:)|\w_\w")
_RECORD = re.compile(
    r"/\w|\W?[\w.-]+: |\S*\d\S*[ ,\t].{0,30}\d:\d\d|\w{3} +\d+ \d+:\d\d"
    r"|.*\S(?:[,;|]\S|\t).*[,;|\t]\S"
)
_ROBOTS = re.compile(
    r"^user-agent\s*:.*\n(?:#.*\n|\n){0,20}(?:(?:dis)?allow|crawl-delay)\s*:", re.I | re.M
)
_ROBOTS_LINE = re.compile(r"\s*(?:#|[\w-]+\s*:|$)")
_NOT_WORDS = re.compile(r"[\x00-\x1f#-&*+/-9<->@\[-`{-~]")
_STATEMENT = re.compile(
    r"\s*(?:# ?(?:include|define|ifn?def|endif)\b|(?:def|class) \w+.*[:(]$"
    r"|(?:from \S+ )?import [\w.{]"
    r"|@\w+|/\*|.*\*/$|.*\);$|.*\{$|[\w.-]+ ?[:=] .*;$|(?:self|this)\.\w)"
)
_NOT_PROSE = "data, code or a log, not prose"
_LEAST_PROSE = 0.35


def what_else(text: str, *, is_markdown: bool) -> str | None:
    """Names the kind of a text that is no prose. Declared Markdown is meant to be read."""
    sample = _sample(text)
    if len(_CONTROL.findall(sample)) > 0.02 * len(sample):
        return "binary data, or text in another encoding than it declares"
    if is_markdown:
        return None
    if _JSON.match(text[:_PIECE_LENGTH]) and text.lstrip()[0] in "[{":
        return "JSON"
    lines = [line for line in sample.split("\n") if any(map(str.isalnum, line))]
    if _ROBOTS.search(sample) and all(map(_ROBOTS_LINE.match, lines)):
        return "a robots.txt"
    if _is_source_code(lines) or _is_log(lines):
        return _NOT_PROSE
    prose = sum(len(line.strip()) for line in lines if _is_prose(line))
    if prose < _LEAST_PROSE * sum(len(line.strip()) for line in lines):
        return _NOT_PROSE
    return None


def _is_source_code(lines: list[str]) -> bool:
    """Code may be mostly comments. A text about code opens with words, not with a comment."""
    statements = sum(bool(_STATEMENT.match(line[:300].rstrip())) for line in lines)
    opens_with_comment = bool(lines) and lines[0].lstrip().startswith(
        ("/*", "//", "#!", "* ", '"""')
    )
    return statements > max(2, len(lines) * (0.03 if opens_with_comment else 0.25))


def _is_log(lines: list[str]) -> bool:
    """In a log, the same few words open most lines, and the lines are no sentences."""
    openings = Counter(
        line.split()[0] for line in lines if line[0].isalpha() and not _is_speech(line)
    )
    return len(lines) > 50 and sum(count for _, count in openings.most_common(4)) > 0.6 * len(lines)


def _sample(text: str) -> str:
    if len(text) <= _PIECES * _PIECE_LENGTH:
        return text
    starts = (len(text) * number // _PIECES for number in range(_PIECES))
    return "\n".join(text[start : start + _PIECE_LENGTH] for start in starts)


def _is_prose(line: str) -> bool:
    line = line.strip()
    words = line.split()
    # Chinese, Japanese and Thai put no spaces between words.
    is_unspaced = weighted_length(line) > 2 * len(line) or "\u0e00" <= line[0] <= "\u109f"
    if not is_unspaced and (len(words) < 2 or len(line) > 14 * len(words)):
        return False
    if len(_NOT_WORDS.findall(line)) > 0.12 * len(line):
        return False
    # A paragraph on one line may hold anything somewhere.
    if len(line) > 200:
        return len(_CODE.findall(line)) < len(line) / 100
    return not _CODE.search(line) and not (_RECORD.match(line) and not _is_speech(line))


def _is_speech(line: str) -> bool:
    """A line of a transcript also opens with a name and a colon."""
    return line[0].isupper() and line[-1] in ".?!" and line.count(" ") > 2 and "\t" not in line
