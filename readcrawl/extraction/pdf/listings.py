"""Listings: the fonts of a fixed pitch, the lines set in them, and their text as it was typed."""

import re
from collections import defaultdict
from itertools import groupby, pairwise
from statistics import median

from readcrawl.extraction.pdf.layout import Font, Line, Page, Style

_MOST_SPACES = 80
_FEWEST_SAMPLES = 6
_COMMENT = re.compile(r"(?:^|\s)(?:#+|//|/\*)\s")
# The arrows with which TeX's listings mark a line that was too long for the page.
_GOES_ON = re.compile(r"\s*(?:←\W?|↩)$")
_WENT_ON = re.compile(r"␣?\n\s*(?:[˓,]→|↪) ?")


def mark_fixed_fonts(pages: list[Page]) -> None:
    """A font's name need not say that its pitch is fixed, but its letters' widths do."""
    lines = [line for page in pages for line in page.lines]
    pitches: defaultdict[Font, dict[str, float]] = defaultdict(dict)
    for span in (span for line in lines for span in line.spans if not span.style.font.is_fixed):
        text = span.text.strip()
        if len(text) > 2 and any(map(str.isalpha, text)):
            pitches[span.style.font][text] = (span.right - span.left) / len(text) / span.style.size
    fixed = {
        font: font._replace(is_fixed=True)
        for font, samples in pitches.items()
        if _is_even(list(samples.values()))
    }

    def marked(style: Style) -> Style:
        return Style(fixed.get(style.font, style.font), style.size)

    for line in lines if fixed else ():
        line.style = marked(line.style)
        for span in line.spans:
            span.style = marked(span.style)


def _is_even(pitches: list[float]) -> bool:
    usual = median(pitches)
    alike = sum(abs(pitch - usual) < 0.01 * usual for pitch in pitches)
    # Chinese characters are all one em wide.
    return 0.45 < usual < 0.7 and alike >= max(_FEWEST_SAMPLES, 0.7 * len(pitches))


def is_code(line: Line) -> bool:
    """Symbols and comments may be in another font."""
    code = ""
    for span in line.spans:
        if span.style.font.is_fixed:
            code += span.text
        elif any(character.isalnum() or character in "•,." for character in span.text):
            return bool(_COMMENT.search(code))
    return bool(code)


def listing_text(lines: list[Line]) -> str:
    spans = [span for line in lines for span in line.spans]
    longest = max(spans, key=lambda one: (one.style.font.is_fixed, len(one.text.strip())))
    pitch = max((longest.right - longest.left) / max(len(longest.text.strip()), 1), 1)
    rows: list[str] = []
    is_cut = False
    for _, group in groupby(lines, lambda line: line.page):
        on_page = list(group)
        margin = min(line.left for line in on_page)
        for above, line in pairwise([on_page[0], *on_page]):
            text = ""
            for cell in line.cells():
                text = text.ljust(min(round((cell[0].left - margin) / pitch), _MOST_SPACES))
                text += "".join(span.text for span in cell)
            if is_cut:
                rows[-1] = _GOES_ON.sub(" ", rows[-1]) + text.strip()
            else:
                rows.append(
                    "\n" * (line.baseline - above.baseline > 1.8 * line.size) + text.rstrip()
                )
            is_cut = not line.spans[-1].style.font.is_fixed and bool(_GOES_ON.search(line.text))
    return _WENT_ON.sub(lambda found: " " * found[0].startswith("␣"), "\n".join(rows))
