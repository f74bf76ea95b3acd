"""An option's value, from text or from Python. Each raises UsageError."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from readcrawl.model import UsageError

# Takes the name for its message, and the value.
Parser = Callable[[str, Any], Any]


def parse_choice(choices: tuple[str, ...], name: str, value: object) -> str:
    if (text := str(value).strip().lower()) in choices:
        return text
    raise UsageError(f"{name} must be {' or '.join(choices)}, not {value!r}")


def parse_flag(name: str, value: object) -> bool:
    text = str(value).strip().lower()
    if text in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        return text in ("true", "1", "yes", "on")
    raise UsageError(f"{name} must be true or false, not {value!r}")


def parse_count(least: int, name: str, value: object) -> int:
    text = str(value).strip()
    if text.isascii() and text.isdigit() and len(text) < 19 and int(text) >= least:
        return int(text)
    raise UsageError(f"{name} must be a whole number, {least} or more, not {value!r}")


def parse_seconds(name: str, value: object) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(str(value))) < math.inf:
            return seconds
    raise UsageError(f"{name} must be a number of seconds above 0, not {value!r}")
