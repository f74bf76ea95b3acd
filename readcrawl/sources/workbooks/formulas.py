"""The formulas that lists make addresses with: HYPERLINK, and text joined from other cells.

A workbook keeps a formula's result, but that of HYPERLINK is only its label.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

# Excel's own limits.
_LONGEST_FORMULA = 8192
_LONGEST_TEXT = 32_767
_LINK = re.compile(r"\s*HYPERLINK\s*\((.*)\)\s*", re.I | re.S)
_TOKEN = re.compile(
    r"""\s*+(?: "(?P<text>(?:[^"]|"")*+)"
    | (?P<join>(?:_xlfn\.|COM\.MICROSOFT\.)?CONCAT(?:ENATE)?\s*\()
    | (?:\[\.)?(?P<fixed_column>\$?)(?P<column>[A-Z]{1,3})(?P<fixed_row>\$?)(?P<row>\d{1,8})\b\]?
    | (?P<number>\d++) | (?P<sign>.) )""",
    re.I | re.S | re.X,
)


class Formula(NamedTuple):
    # Without the `=`.
    text: str
    # How far this cell is from the one that the formula was written for and filled from.
    rows_down: int = 0
    columns_right: int = 0

    @property
    def is_link(self) -> bool:
        return "HYPERLINK(" in self.text[:_LONGEST_FORMULA].upper()


def column_number(letters: str) -> int:
    """0 for A."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def evaluate(formula: Formula, cell_text: Callable[[int, int], str]) -> tuple[str, str | None]:
    """The link, or "", and the text, or None. Any other function leaves its part unknown."""
    if len(formula.text) > _LONGEST_FORMULA:
        return "", None
    link = _LINK.fullmatch(formula.text)
    arguments: list[str | None] = [""]
    depth = 0
    for token in _TOKEN.finditer((link[1] if link else formula.text).strip()):
        sign = token["sign"]
        depth += bool(token["join"] or sign == "(") - (sign == ")")
        if depth < 0:
            return "", None
        if sign in (",", ";") and not depth:
            arguments.append("")
        elif (start := arguments[-1]) is not None:
            piece = _piece(token, formula, cell_text)
            is_unknown = piece is None or len(start) + len(piece) > _LONGEST_TEXT
            arguments[-1] = None if is_unknown else f"{start}{piece}"
    return (arguments[0] or "") if link else "", arguments[-1]


def _piece(
    token: re.Match[str], formula: Formula, cell_text: Callable[[int, int], str]
) -> str | None:
    if token["column"]:
        row = int(token["row"]) + (0 if token["fixed_row"] else formula.rows_down)
        column = column_number(token["column"])
        text = cell_text(row, column + (0 if token["fixed_column"] else formula.columns_right))
        # That cell's own formula is unknown.
        return None if text.startswith("=") else text
    if token["sign"]:
        return "" if token["sign"] in "&,;()" else None
    return (token["text"] or token["number"] or "").replace('""', '"')
