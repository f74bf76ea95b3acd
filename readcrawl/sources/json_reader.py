"""JSON, whole or one value at a time.

The standard decoder does the parsing. ijson would, but it names no line in its errors, and its
memory grows with the square of the nesting: 40 kB of brackets take 1 GB.
"""

import json
import re
from collections.abc import Iterable, Iterator

from readcrawl.model import UsageError
from readcrawl.sources import limits

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
# A number, word or escape this near the end of the text read so far may go on after it.
_MARGIN = 16


def _integer(digits: str) -> int | None:
    # int() refuses thousands of digits, which would cost the whole file.
    return int(digits) if len(digits) < 100 else None


_DECODER = json.JSONDecoder(strict=False, parse_int=_integer)


def parse_json(text: str) -> object:
    _check_size(text)
    reader = JsonReader([text])
    document = reader.value()
    reader.finish()
    return document


class JsonReader:
    """Holds little more of the text than the value that is being read."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = iter(pieces)
        self._text, self._at = "", 0
        # Where in the file `_text` starts.
        self._line, self._column = 1, 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise UsageError("its JSON is nested too deeply") from None
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if not (may_go_on and self._read_more()):
                    raise self._broken(error.pos) from error
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._at = end
                    return value

    def items(self) -> Iterator[object]:
        """The values of the array that comes next."""
        return (self.value() for _ in self._members("[", "]"))

    def keys(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller reads the value after each."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._broken(self._at)
            key = str(self.value())
            self._expect(":")
            yield key

    def finish(self) -> None:
        """Only the end of a Markdown code fence may follow the document."""
        while self.peek():
            self._expect("`")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._broken(self._at)
        self._at += 1

    def _is_near_end(self, index: int) -> bool:
        return index > len(self._text) - _MARGIN

    def _read_more(self) -> bool:
        """At least doubles the unfinished value, so that a long one is parsed only a few times."""
        added, wanted = [], len(self._text) - self._at
        for piece in self._pieces:
            added.append(piece)
            if (wanted := wanted - len(piece)) < 0:
                break
        if not added:
            return False
        unfinished = self._text[self._at :]
        _check_size(unfinished)
        self._line, self._column = self._position(self._at)
        self._text, self._at = "".join([unfinished, *added]), 0
        return True

    def _position(self, index: int) -> tuple[int, int]:
        if lines := self._text.count("\n", 0, index):
            return self._line + lines, index - self._text.rfind("\n", 0, index)
        return self._line, self._column + index

    def _broken(self, index: int) -> UsageError:
        line, column = self._position(index)
        return UsageError(f"its JSON is broken or cut short at line {line}, column {column}")


def _check_size(text: str) -> None:
    if sum(map(text.count, ",[{")) > limits.MAX_JSON_VALUES:
        raise UsageError(f"its JSON holds more than {limits.MAX_JSON_VALUES:,} values; split it")
    if len(text) > limits.MAX_FILE_BYTES:
        raise UsageError(f"a value in its JSON is larger than {limits.MAX_FILE_BYTES >> 20} MB")
