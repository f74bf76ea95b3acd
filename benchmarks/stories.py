"""How many news stories come out whole and clean, and how well `confidence` finds the others."""

from statistics import fmean

from benchmarks import metadata_score
from benchmarks.corpora import LabelledPage
from benchmarks.found import Found
from benchmarks.news_score import Reference, score_story

_FOUND = 0.8


def story_figures(pages: list[LabelledPage], results: list[Found]) -> dict[str, float]:
    pairs = list(zip(pages, results, strict=True))
    scores = [score_story(page, found.text, found.content) for page, found in pairs]
    is_good = [score.is_whole and score.is_clean for score in scores]
    figures = {
        "whole": fmean(score.is_whole for score in scores),
        "whole and clean": fmean(is_good),
        "standfirst": fmean(
            Reference([found.text]).share(page.summary[0]) >= _FOUND
            for page, found in pairs
            if page.summary
        ),
        "byline": fmean(
            metadata_score.byline_matches(found.byline, page.metadata["author"])
            for page, found in pairs
        ),
    }
    if any(found.confidence for found in results):
        # A page without text has none.
        confidences = [found.confidence or 0 for found in results]
        ranked = sorted(range(len(pages)), key=confidences.__getitem__)
        lowest = ranked[: len(pages) // 5]
        figures |= {
            "faulty stories in the least confident fifth": (
                sum(not is_good[at] for at in lowest) / is_good.count(False)
            ),
            "mean confidence": fmean(confidences),
        }
    return figures
