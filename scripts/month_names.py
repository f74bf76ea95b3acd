"""Writes the month names that extraction knows, from Babel's copy of the Unicode CLDR.

Run it with `python -m scripts.month_names`. Loading these locales at run time would cost every
process about 0.1 s and 30 MB.
"""

from collections import defaultdict
from pathlib import Path

from babel.dates import get_month_names

TARGET = Path(__file__).parents[1] / "readcrawl/extraction/metadata/months.txt"

_LOCALES = "ar cs da de de_AT el en es es_PE fi fr he hi hu id it nb nl pl pt ro ru sv tr uk"
# Spellings that pages use and the CLDR lacks.
_VARIANTS = {
    2: "fevrier फरवरी",
    3: "maerz mrz",
    4: "ابريل إبريل",
    8: "aout اغسطس",
    9: "सितम्बर",
    10: "اكتوبر अक्तूबर",
    11: "नवम्बर",
    12: "decembre दिसम्बर",
}


def month_numbers() -> dict[str, int]:
    numbers = {name: number for number, names in _VARIANTS.items() for name in names.split()}
    for locale in _LOCALES.split():
        # Finnish short forms, such as Tammi and Helmi, are also given names.
        for width in ("wide",) if locale == "fi" else ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, locale).items():
                    numbers[name.lower().rstrip(".॰׳")] = number
    # A Hebrew date joins "in" to the month.
    numbers |= {f"ב{name}": number for number, name in get_month_names(locale="he").items()}
    return _short_forms(numbers) | numbers


def _short_forms(numbers: dict[str, int]) -> dict[str, int]:
    """The first three letters of each name, unless another month starts with them too."""
    meanings = defaultdict(set)
    for name, number in numbers.items():
        meanings[name[:3]].add(number)
    return {short: found.pop() for short, found in meanings.items() if len(found) == 1}


def file_text() -> str:
    """One line of names for each month."""
    numbers = sorted(month_numbers().items())
    months = ([name for name, number in numbers if number == month] for month in range(1, 13))
    return "".join(f"{' '.join(names)}\n" for names in months)


if __name__ == "__main__":
    TARGET.write_text(file_text(), encoding="utf-8")
