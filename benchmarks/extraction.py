"""Accuracy, metadata, structure and speed of extraction, beside readability-lxml and trafilatura.

Each page is scored by a model that saw no page of its site.
"""

import argparse
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import lxml.html
import numpy as np
import readability
import trafilatura
import turbohtml

import readcrawl
from benchmarks import corpora, metadata_score, metrics
from benchmarks.corpora import LabelledPage
from benchmarks.tables import print_table
from benchmarks.training.__main__ import fold_models, train
from benchmarks.training.examples import fold_of
from readcrawl.extraction.junk.detection import is_script_shell, junk_reason
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.stages import Extraction, run_stages

CORPORA = ("wcxb", "zyte", "trafilatura")
OURS = "readcrawl"


@dataclass(frozen=True)
class Found:
    text: str = ""
    title: str | None = None
    byline: str | None = None
    date: str | None = None
    refused: bool = False


class OutOfFold:
    def __init__(self, corpora_folder: Path, models_folder: Path) -> None:
        models = fold_models(models_folder)
        if not all(map(Path.exists, models)):
            train(corpora_folder, models)
        self._scorers = {fold: Scorer(dict(np.load(path))) for path, fold in models.items()}

    def extraction(self, page: LabelledPage, html: str, extractor: str = "auto") -> Extraction:
        return run_stages(html, page.url, None, extractor, False, self._scorers[fold_of(page)])

    def __call__(self, page: LabelledPage, html: str) -> Found:
        extraction = self.extraction(page, html)
        article, text = extraction.article, extraction.article.text_content
        junk = is_script_shell(text) or junk_reason(extraction.document, article.title, text)
        return Found(text, article.title, article.byline, article.published_time, bool(junk))


def with_readability(page: LabelledPage, html: str) -> Found:
    try:
        document = readability.Document(html)
        title = document.short_title()
        return Found(" ".join(lxml.html.fromstring(document.summary()).itertext()), title)
    except (ValueError, lxml.etree.ParserError):
        return Found()


def with_trafilatura(page: LabelledPage, html: str) -> Found:
    found = trafilatura.bare_extraction(html, page.url, with_metadata=True, include_comments=False)
    return Found(found.text or "", found.title, found.author, found.date) if found else Found()


def accuracy(pages: list[LabelledPage], results: dict[str, list[Found]]) -> None:
    groups = defaultdict(list)
    for index, page in enumerate(pages):
        groups[page.corpus, ""].append(index)
        if page.corpus == "wcxb":
            groups[page.corpus, page.page_type].append(index)
    rows = {}
    for (corpus, page_type), indexes in sorted(groups.items()):
        rows[f"{corpus} {page_type}".strip() + f" ({len(indexes)})"] = {
            tool: f"{metrics.corpus_f1(corpus, [(pages[i], found[i].text) for i in indexes]):.3f}"
            for tool, found in results.items()
        }
    print_table("F1 (pages)", rows)
    refused = sum(found.refused for found in results[OURS])
    print(f"\nRefused as junk: {refused} of {len(pages)} pages")


def metadata(pages: list[LabelledPage], results: dict[str, list[Found]]) -> None:
    rows = defaultdict(dict)
    for tool, found in results.items():
        labelled = [(p, one) for p, one in zip(pages, found, strict=True) if p.corpus == "wcxb"]
        aside = [pair for pair in labelled if metadata_score.is_set_aside(pair[0].url)]
        for name, label, matches in (
            ("title", "title", metadata_score.title_matches),
            ("byline", "author", metadata_score.byline_matches),
            ("date", "publish_date", metadata_score.date_matches),
        ):
            for sites, pairs in (("all sites", labelled), ("set-aside sites", aside)):
                right = fmean(
                    matches(getattr(one, name), page.metadata[label])
                    for page, one in pairs
                    if name != "title" or page.metadata[label]
                )
                rows[f"{name}, {sites}"][tool] = f"{right:.1%}"
    print_table("Metadata on wcxb", rows)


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


def speed(pages: list[LabelledPage]) -> None:
    tools: dict[str, Callable[[str, str], object]] = {
        OURS: lambda html, url: readcrawl.extract(html, url).to_dict(),
        "readability-lxml": lambda html, url: with_readability(pages[0], html),
        "trafilatura": lambda html, url: trafilatura.extract(html, url, with_metadata=True),
    }
    seconds = Counter()
    # Page by page, so that a change in the machine's load falls on every tool alike.
    for page in pages:
        html = page.html()
        for tool, extract in tools.items():
            started = time.process_time()
            extract(html, page.url)
            seconds[tool] += time.process_time() - started
    rows = {
        "CPU ms a page": {tool: f"{1000 * seconds[tool] / len(pages):.1f}" for tool in tools},
        "times readcrawl's": {tool: f"{seconds[tool] / seconds[OURS]:.1f}" for tool in tools},
    }
    print_table(f"Speed on {len(pages)} pages", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds wcxb/, zyte/, trafilatura/ and mozilla/")
    parser.add_argument("--folds", type=Path, default=Path("build/folds"), help="trained if empty")
    parser.add_argument("--alone", action="store_true", help="without the peers and the speed")
    options = parser.parse_args()
    logging.disable()
    pages = corpora.load(options.corpora, *CORPORA)
    ours = OutOfFold(options.corpora, options.folds)
    peers = {"readability-lxml": with_readability, "trafilatura": with_trafilatura}
    tools = {OURS: ours} | ({} if options.alone else peers)
    results = {name: [tool(page, page.html()) for page in pages] for name, tool in tools.items()}
    accuracy(pages, results)
    metadata(pages, results)
    structure(corpora.load(options.corpora, "mozilla"), ours)
    if not options.alone:
        speed(pages[::3])


if __name__ == "__main__":
    main()
