"""Refuses a line in which a comma, semicolon or bar may end an address or be part of it."""

import re

from readcrawl.model import UsageError
from readcrawl.sources.lists.prose import is_address
from readcrawl.urls import mask_password

_SHOWN_CHARACTERS = 200
# After a `?` a second address is a parameter of the first.
_RUN_TOGETHER = re.compile(r"[^?]*?([,;|])https?://", re.I)
_INNER_SEPARATOR = re.compile(r"[,;|](?=[^,;|\"])")
# An address between two equal separators, with more after it: `title,address,tag`.
_MIDDLE_CELL = re.compile(
    r"([,;|])(?:https?://|www\.)(?:(?!\1)[^\s\"<>]){1,2000}+\1[^\s\",;|]", re.I
)


def check_address(number: int, address: str) -> None:
    if is_address(address) and (joined := _RUN_TOGETHER.match(address)):
        fix = f"put each address on a line of its own, or write it as %{ord(joined[1]):X}"
        raise ambiguous(number, address, joined[1], fix)


def check_line(number: int, line: str) -> None:
    """Checks a line outside a table: `address,A title` may be a row, or an address and a word."""
    words = line.partition("\t")[0].partition(" #")[0].split()
    if not words or all(map(is_address, words)):
        return
    fix = "put a header above the rows, or the address between < and >"
    if is_address(words[0]):
        if separator := _INNER_SEPARATOR.search(words[0]):
            raise ambiguous(number, line, separator[0], fix)
    elif cell := _MIDDLE_CELL.search(line):
        raise ambiguous(number, line, cell[1], fix)


def check_cells(number: int, line: str, cells: list[str], column: int, delimiter: str) -> None:
    """Checks a row that does not fit its header, where an address may run into the next cell."""
    address, following = [*cells[column : column + 2], "", ""][:2]
    joined = f"{address}{delimiter}{following}"
    if following and is_address(address) and is_address(joined) and joined in line:
        fix = "the row does not fit the header, so put its address in double quotes"
        raise ambiguous(number, line, delimiter, fix)


def ambiguous(number: int, text: str, separator: str, fix: str) -> UsageError:
    shown = mask_password(text.strip()[: _SHOWN_CHARACTERS * 10])[:_SHOWN_CHARACTERS]
    return UsageError(
        f"line {number}: in {shown!r}, a {separator!r} may end the address or be part of it; {fix}"
    )
