"""The apostrophes that keep a spreadsheet from running a CSV's text, and their removal."""

import re

_SIGN = "[=+@＝＋－＠-]"
_BREAKS = r"\t\n\v\f\r\x85\u2028\u2029"
# A spreadsheet that splits at semicolons or tabs does not see our quotes. For it, a cell starts
# after each of those and each line break, and it may skip spaces and quotes there.
_INNER_START = rf"""([;{_BREAKS}](?:[^\S{_BREAKS}]|["'])*)"""
# Text that has an apostrophe there already gets one more, so that removing one is always right.
_RISKY_START = rf"""(?=[\s"']*{_SIGN}|'*[\t\r])"""


def guard(text: str) -> str:
    text = re.sub(rf"{_INNER_START}(?={_SIGN})", r"\1'", text)
    return f"'{text}" if re.match(_RISKY_START, text) else text


def unguard(cell: str) -> str:
    cell = cell[1:] if re.match(f"'{_RISKY_START}", cell) else cell
    return re.sub(rf"{_INNER_START}'(?={_SIGN})", r"\1", cell)


def unguard_start(cell: str) -> str:
    """Removes the guard of the library's first CSV format, which was only at a cell's start."""
    return cell[1:] if re.match(rf"'(?:\s*{_SIGN}|[\t\r])", cell) else cell
