"""What each extractor finds in a labelled page."""

import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import lxml.html
import numpy as np
import readability
import trafilatura

from benchmarks.corpora import LabelledPage
from benchmarks.training.__main__ import fold_models, train
from benchmarks.training.examples import fold_of
from readcrawl.extraction.job import Job
from readcrawl.extraction.kinds import PageKind
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.stages import Extraction, run_stages


@dataclass(frozen=True)
class Found:
    text: str = ""
    title: str | None = None
    byline: str | None = None
    date: str | None = None
    # As HTML, where the tool marks captions, quotations and tables.
    content: str = ""
    refused: bool = False
    page_type: str | None = None
    confidence: float | None = None


Tool = Callable[[LabelledPage, str], Found]
# Only a worker's own copy of this is filled.
_TOOL: list[Tool] = []


class OutOfFold:
    """readcrawl, with a model that saw no page of the site."""

    def __init__(self, corpora_folder: Path, models_folder: Path) -> None:
        models = fold_models(models_folder)
        train(corpora_folder, models)
        self._scorers = {fold: Scorer(dict(np.load(path))) for path, fold in models.items()}

    def extraction(self, page: LabelledPage, html: str) -> Extraction:
        return run_stages(Job(html, page.url or None), self._scorers[fold_of(page.site)])

    def __call__(self, page: LabelledPage, html: str) -> Found:
        extraction = self.extraction(page, html)
        article, text = extraction.article, extraction.article.text_content
        return Found(
            text,
            article.title,
            article.byline,
            article.published_time,
            article.content,
            extraction.verdict.kind is PageKind.NOTICE,
            article.page_type,
            article.confidence,
        )


def on_all(tool: Tool, pages: list[LabelledPage]) -> list[tuple[LabelledPage, Found]]:
    """The workers are forked, so they have the tool as it is now."""
    with multiprocessing.get_context("fork").Pool(None, _TOOL.append, [tool]) as pool:
        return list(zip(pages, pool.map(_find, pages, chunksize=20), strict=True))


def _find(page: LabelledPage) -> Found:
    return _TOOL[0](page, page.html())


def with_readability(page: LabelledPage, html: str) -> Found:
    try:
        document = readability.Document(html)
        title, content = document.short_title(), document.summary()
        return Found(" ".join(lxml.html.fromstring(content).itertext()), title, content=content)
    except (ValueError, lxml.etree.ParserError):
        return Found()


def with_trafilatura(page: LabelledPage, html: str) -> Found:
    found = trafilatura.bare_extraction(
        html, page.url or None, with_metadata=True, include_comments=False
    )
    return Found(found.text or "", found.title, found.author, found.date) if found else Found()
