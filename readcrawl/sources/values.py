"""From a cell or a JSON value of any type to a value that can be stored."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Spreadsheets write booleans in their user's language.
_TRUE = frozenset("true t yes y x ✓ wahr vrai verdadero verdadeiro vero waar ja oui sí".split())
# A string in a Python list, perhaps after a spreadsheet has curled its quotation marks.
_QUOTED = re.compile(r"""[\[,]\s*(?:['‘’](.{0,500}?)['‘’]|["“”](.{0,500}?)["“”])(?=\s*[,\]])""")


def text(value: object) -> str:
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else ""


def prose(value: object) -> str | None:
    return text(value).replace("\r\n", "\n").strip() or None


def address(value: object) -> str:
    return text(value).strip()


def title(value: object, url: str) -> str | None:
    words = " ".join(text(value).split())
    return words if words and words.rstrip("/") != url.rstrip("/") else None


def number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    try:
        result = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return None
    return result if math.isfinite(result) else None


def flag(value: object) -> bool:
    return value is True or text(value).strip().lower() in _TRUE or number(value) == 1


def fraction(value: object, whole: float = 1) -> float:
    if isinstance(value, str) and value.endswith("%"):
        value, whole = value[:-1], 100
    return min(1.0, max(0.0, (number(value) or 0) / whole))


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in items(value) if isinstance(item, dict)]


def tags(names: Iterable[object]) -> tuple[str, ...]:
    labels = (one.get("label", one.get("name")) if isinstance(one, dict) else one for one in names)
    words = (str(one) if type(one) is int else " ".join(text(one).split()) for one in labels)
    return tuple(dict.fromkeys(filter(None, words)))


def listed(value: object, separators: str = ",") -> list[Any]:
    """The items of a list, of one written as JSON or Python, or of a joined string."""
    cell = text(value).strip()
    if not cell:
        return items(value)
    if cell[0] == "[" and cell[-1] == "]":
        try:
            return items(json.loads(cell))
        except (ValueError, RecursionError):
            if quoted := _QUOTED.findall(cell):
                return [re.sub(r"\\(['\"\\])", r"\1", one or other) for one, other in quoted]
    return re.split(f"[{separators}]", cell)
