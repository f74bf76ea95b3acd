"""The line that a value stands on, which tomllib does not tell."""

import tomllib
from bisect import bisect_left
from contextlib import suppress
from typing import Any

KeyPath = tuple[str | int, ...]


def line_of(text: str, path: KeyPath) -> int:
    """The number of lines in the shortest beginning of the document that has `path`."""
    lines = text.split("\n")
    return bisect_left(range(len(lines)), True, key=lambda end: _has(_parsed(lines, end), path))


def _parsed(lines: list[str], end: int) -> dict[str, Any]:
    """An array that is open at `end` is closed there. Anything else is read to its end."""
    for count in range(end, len(lines)):
        for closing in ("", "\n]"):
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads("\n".join(lines[:count]) + closing)
    return tomllib.loads("\n".join(lines))


def _has(value: Any, path: KeyPath) -> bool:
    try:
        for key in path:
            value = value[key]
    except LookupError:
        return False
    return True
