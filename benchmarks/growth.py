"""Repetitive pages, on which work that grows with the square of the input would show."""

import sys
import time
from collections.abc import Callable

import turbohtml

from benchmarks.tables import print_table
from readcrawl.extraction.kinds.notices import notice_verdict
from readcrawl.extraction.metadata import read_metadata
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.parts.chunks import chunks_of

FACTOR = 8
# Work in proportion takes 8 times as long, and the square 64 times.
CEILING = 24
# Shorter times are mostly noise.
_LEAST_SECONDS = 0.005
_URL = "https://example.org/a"
_LINKED = '<script type="application/ld+json">'
_MARK = '<sup><a href="#rc-n">1</a></sup>'


def _notice(text: str) -> object:
    return notice_verdict(turbohtml.parse(""), text[:1000], text)


def _metadata(markup: str) -> object:
    return read_metadata(turbohtml.parse(markup), _URL, _URL)


def _chunks(content: str) -> object:
    return chunks_of(content, 1500)


# Each has its work, how the input starts, what repeats in it, and how often in the small one.
CASES: list[tuple[Callable[[str], object], str, str, int]] = [
    *(
        (_notice, "", one, count)
        for count in (25, 180, 25_000)
        for one in ("a", "a-", "we use ", "page you ", "“", "404 ", "页面")
    ),
    *((to_markdown, "<b>a</b>", one, 2000) for one in ("<b>a</b>", "<i>(a)</i>b", "\xa0")),
    (to_markdown, "", f'<p>{_MARK}<p id="rc-n">a', 1500),
    *(
        (_metadata, _LINKED + start, one, 25_000)
        for start, one in (("", "["), ('{"a":', "9"), ("{", ", "))
    ),
    (_metadata, f'{_LINKED}{{"@type": "Article", "datePublished": "', "1 ", 25_000),
    (_metadata, "<h1>Late</h1>", '<div class="author date">word ', 6000),
    (_metadata, "<h1>Late</h1>", "<time>1 1 1 1</time>", 6000),
    (_metadata, "", "<h1><div>word ", 2500),
    (_metadata, "<title>", "a - ", 12_000),
    (
        _metadata,
        "<h1>Late</h1>" + '<span id="a" class="author date"><time>by ' * 200,
        "word ",
        25_000,
    ),
    (_chunks, "<pre><code>", "a &lt; b &amp; c\n", 4000),
    (_chunks, "<p>", "Some words. ", 5000),
    (_chunks, "<table><tbody>", '<tr><td><img src="https://example.org/a.png"></td></tr>', 750),
]


def _seconds(work: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    work(text)
    return max(time.process_time() - started, _LEAST_SECONDS)


def main() -> None:
    ratios = {}
    for work, start, unit, count in CASES:
        work(start + unit)
        small, large = (_seconds(work, start + unit * count * times) for times in (1, FACTOR))
        ratios[f"{work.__name__.strip('_')}: {count} × {unit[:30]!r}"] = large / small
    rows = {name: {"Times as long": f"{ratio:.1f}"} for name, ratio in ratios.items()}
    print_table(f"{FACTOR} times the input", rows)
    if max(ratios.values()) > CEILING:
        sys.exit(f"some work takes over {CEILING} times as long")


if __name__ == "__main__":
    main()
