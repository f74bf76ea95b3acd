"""Accuracy, metadata, structure and speed of extraction, beside readability-lxml and trafilatura.

Each page is scored by a model that saw no page of its site. A figure below its floor fails the run.
"""

import argparse
import logging
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import trafilatura
import turbohtml

import readcrawl
from benchmarks import corpora, floors, manuals, metadata_score, metrics
from benchmarks.corpora import LabelledPage
from benchmarks.found import Found, OutOfFold, on_all, with_readability, with_trafilatura
from benchmarks.stories import story_figures
from benchmarks.tables import print_table
from readcrawl.model import weighted_length
from readcrawl.settings import READCRAWL_MIN_LENGTH

OURS = "readcrawl"

Pairs = list[tuple[LabelledPage, Found]]


def figures_of(pairs: Pairs) -> dict[str, float]:
    by_corpus: dict[str, Pairs] = defaultdict(list)
    for page, found in pairs:
        by_corpus[page.corpus].append((page, found))
    news = story_figures(*map(list, zip(*by_corpus.pop("fundus"), strict=True)))
    notices = by_corpus.pop("notices")
    figures = word_for_word(by_corpus.pop("manuals"))
    figures |= accuracy(by_corpus) | metadata(by_corpus["wcxb"])
    figures |= {f"news, {name}": value for name, value in news.items()}
    if any(found.page_type for _, found in pairs):
        figures |= {
            "page type": fmean(one.page_type == page.kind for page, one in by_corpus["wcxb"]),
            "notices refused": fmean(
                one.refused or weighted_length(one.text) < READCRAWL_MIN_LENGTH
                for _, one in notices
            ),
            "real pages not refused": fmean(
                not one.refused for page, one in pairs if page.corpus != "notices"
            ),
        }
    return figures


def word_for_word(pairs: Pairs) -> dict[str, float]:
    """Each figure is a mean over the manuals, so that a small one counts as much as a large one."""
    rows = defaultdict(list)
    for page, found in pairs:
        faults = manuals.faults(page.manual, page.html(), found.text)
        is_exact = not faults.lost and not faults.respaced
        rows[page.manual].append((not faults.lost, is_exact, faults.is_clean))
    return {
        f"{name}, {measure}": fmean(fmean(row[column] for row in rows[one]) for one in group)
        for name, group in (("manuals", manuals.MAIN), ("further manuals", manuals.FURTHER))
        for column, measure in enumerate(("complete", "exact", "clean"))
    }


def accuracy(by_corpus: dict[str, Pairs]) -> dict[str, float]:
    groups = defaultdict(list)
    for corpus, pairs in by_corpus.items():
        for page, found in pairs:
            groups[corpus, ""].append((page, found.text))
            if corpus == "wcxb":
                groups[corpus, page.page_type].append((page, found.text))
    return {
        f"F1, {corpus} {page_type}".strip(): metrics.corpus_f1(corpus, texts)
        for (corpus, page_type), texts in sorted(groups.items())
    }


def metadata(labelled: Pairs) -> dict[str, float]:
    aside = [pair for pair in labelled if metadata_score.is_set_aside(pair[0].url)]
    return {
        name + sites: fmean(
            matches(getattr(one, name), page.metadata[label])
            for page, one in pairs
            if name != "title" or page.metadata[label]
        )
        for name, label, matches in (
            ("title", "title", metadata_score.title_matches),
            ("byline", "author", metadata_score.byline_matches),
            ("date", "publish_date", metadata_score.date_matches),
        )
        for sites, pairs in (("", labelled), (", set-aside sites", aside))
    }


def structure(pages: list[LabelledPage], ours: OutOfFold) -> None:
    """Of what Readability.js keeps on its own test pages, how much we keep too."""
    wanted, kept = Counter(), Counter()
    for page in pages:
        found = turbohtml.parse(ours.extraction(page, page.html()).article.content)
        reference = turbohtml.parse(page.text or "")
        for selector in (
            "img",
            "table:has(th)",
            "pre",
            "figcaption",
            "h2, h3, h4",
            "li",
            "blockquote",
        ):
            count = len(reference.select(selector))
            wanted[selector] += count
            kept[selector] += min(count, len(found.select(selector)))
    rows = {name: {"Readability.js": str(wanted[name]), OURS: str(kept[name])} for name in wanted}
    print_table("Elements on mozilla", rows)


def speed(pages: list[LabelledPage], fields: list[str] | None) -> None:
    """Each choice of fields gets other pages, or it would find their names in our caches."""
    tools: dict[str, Callable[[str, str], object]] = {
        OURS: lambda html, url: readcrawl.extract(html, url, fields=fields).to_dict(),
        "trafilatura": lambda html, url: trafilatura.extract(html, url, with_metadata=True),
    }
    seconds = Counter()
    # The tools take turns, so that a change in the machine's load falls on both alike.
    for page in pages:
        html = page.html()
        for tool, extract in tools.items():
            started = time.process_time()
            extract(html, page.url)
            seconds[tool] += time.process_time() - started
    rows = {
        "CPU ms a page": {tool: f"{1000 * seconds[tool] / len(pages):.1f}" for tool in tools},
        "Times readcrawl's": {tool: f"{seconds[tool] / seconds[OURS]:.1f}" for tool in tools},
    }
    print_table(f"Speed on {len(pages)} pages, {', '.join(fields or ['all fields'])}", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="see docs/benchmarks.md")
    parser.add_argument("--folds", type=Path, default=Path("build/folds"), help="trained if stale")
    parser.add_argument("--alone", action="store_true", help="without the peers and the speed")
    options = parser.parse_args()
    logging.disable()
    pages = corpora.load(options.corpora, *corpora.SCORED)
    ours = OutOfFold(options.corpora, options.folds)
    peers = {"trafilatura": with_trafilatura, "readability-lxml": with_readability}
    tools = {OURS: ours} | ({} if options.alone else peers)
    figures = {name: figures_of(on_all(tool, pages)) for name, tool in tools.items()}
    rows = {
        name: {tool: f"{own[name]:.3f}" if name in own else "" for tool, own in figures.items()}
        for name in figures[OURS]
    }
    print_table("Out of fold", rows)
    structure(corpora.load(options.corpora, "mozilla"), ours)
    if not options.alone:
        timed = [page for page in pages if page.corpus not in ("notices", "manuals")]
        speed(timed[::3], None)
        speed(timed[1::3], ["textContent"])
    if missed := floors.missed(figures[OURS]):
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    main()
