"""The formulas that lists make addresses with: HYPERLINK, and text joined from other cells.

A workbook keeps a formula's result, but that of HYPERLINK is only its label.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

# Excel's own limits.
_LONGEST_FORMULA = 8192
_LONGEST_TEXT = 32_767
# A formula that is filled down is worked out in every row, so its cost is bounded.
_MOST_PIECES = 40
_LINK = re.compile(r"\s*HYPERLINK\s*\((.*)\)\s*", re.I | re.S)
_TOKEN = re.compile(
    r"""\s*+(?: "(?P<text>(?:[^"]|"")*+)"
    | (?P<join>(?:_xlfn\.|COM\.MICROSOFT\.)?CONCAT(?:ENATE)?\s*\()
    | (?:\[\.)?(?P<fixed_column>\$?)(?P<column>[A-Z]{1,3})(?P<fixed_row>\$?)(?P<row>\d{1,8})
      (?![\w(])\]?
    | (?P<number>\d++) | (?P<sign>.) )""",
    re.I | re.S | re.X,
)

# What a formula gets from the cell at a row and a column. None if that is unknown.
_Values = Callable[[int, int], str | None]
# The tokens of one argument. None if it has more than text, cells and joining.
_Pieces = list[re.Match[str]] | None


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


def evaluate(formula: Formula, values: _Values) -> tuple[str | None, str | None]:
    """The link and the text. Each is None if it uses another function or an unknown value."""
    link, text = _parsed(formula.text) if len(formula.text) <= _LONGEST_FORMULA else (None, None)
    return _joined(link, formula, values), _joined(text, formula, values)


@lru_cache(maxsize=256)
def _parsed(text: str) -> tuple[_Pieces, _Pieces]:
    link = _LINK.fullmatch(text)
    arguments: list[_Pieces] = [[]]
    depth = 0
    for token in _TOKEN.finditer((link[1] if link else text).strip()):
        sign, pieces = token["sign"], arguments[-1]
        depth += bool(token["join"] or sign == "(") - (sign == ")")
        if depth < 0:
            return None, None
        if sign in (",", ";") and not depth:
            arguments.append([])
        elif pieces is None or len(pieces) > _MOST_PIECES or (sign and sign not in "&,;()"):
            arguments[-1] = None
        elif not sign:
            pieces.append(token)
    return arguments[0] if link else None, arguments[-1]


def _joined(pieces: _Pieces, formula: Formula, values: _Values) -> str | None:
    whole = ""
    for token in pieces or ():
        if token["column"]:
            row = int(token["row"]) + (0 if token["fixed_row"] else formula.rows_down)
            column = column_number(token["column"])
            piece = values(row, column + (0 if token["fixed_column"] else formula.columns_right))
        else:
            piece = (token["text"] or token["number"] or "").replace('""', '"')
        if piece is None or len(whole) + len(piece) > _LONGEST_TEXT:
            return None
        whole += piece
    return None if pieces is None else whole
