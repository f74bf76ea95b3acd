"""Which of the titles that came with a save are worth showing beside the page's own."""

import re
from typing import Any

_SITE_NAME = re.compile(r"\s[|·\N{EN DASH}—-]\s(?!.*\s[|·\N{EN DASH}—-]\s).*")


def other_titles(save: dict[str, Any]) -> list[str]:
    """Drops titles that are the shown one cut short, with the site's name, or in another case."""
    shown = _letters(save["title"] or "")
    given = dict.fromkeys(filter(None, [save["savedTitle"], *save["earlierTitles"]]))
    return [
        title
        for title in given
        if title != save["url"] and _letters(_SITE_NAME.sub("", title)) not in shown
    ]


def _letters(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))
