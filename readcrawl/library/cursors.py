"""Paging through a list that is ordered by a number, such as a time, and an id."""

import re
from collections.abc import Sequence

from readcrawl.model import UsageError
from readcrawl.store.schema import Record


def after(cursor: str | None) -> tuple[float, int] | None:
    if not cursor:
        return None
    found = re.fullmatch(r"(-?[0-9]{1,12}\.[0-9]{1,20})_([0-9]{1,9})", cursor)
    if not found:
        raise UsageError("the cursor must be the `next` of an earlier reply")
    return float(found[1]), int(found[2])


def following(rows: Sequence[Record], limit: int, column: str) -> str | None:
    """The next page's cursor. The caller fetches `limit + 1` rows to show if there is one."""
    if len(rows) <= limit:
        return None
    return f"{getattr(rows[limit - 1], column)!r}_{rows[limit - 1].id}"
