"""Fits the weights in confidence.py to the news stories, each scored out of fold."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.found import OutOfFold
from benchmarks.news_score import score_story
from readcrawl.extraction.selection.confidence import doubts

_STEPS = 25


def fit(terms: np.ndarray, is_good: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method. The bias comes last."""
    terms = np.column_stack([terms, np.ones(len(terms))])
    weights = np.zeros(terms.shape[1])
    for _ in range(_STEPS):
        chances = 1 / (1 + np.exp(-terms @ weights))
        curvature = terms.T * (chances * (1 - chances)) @ terms
        weights += np.linalg.solve(curvature, terms.T @ (is_good - chances))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--folds", type=Path, default=Path("build/folds"))
    options = parser.parse_args()
    ours = OutOfFold(options.corpora, options.folds)
    terms, is_good = [], []
    for page in corpora.load(options.corpora, "fundus"):
        found = ours.extraction(page, page.html())
        if found.selection.scores and not found.article.partial:
            score = score_story(page, found.article.text_content, found.article.content)
            terms.append(doubts(found.outline.blocks, found.selection.scores, found.selection.kept))
            is_good.append(score.is_whole and score.is_clean)
    *weights, bias = fit(np.array(terms), np.array(is_good)).round(2).tolist()
    print(f"_WEIGHTS = {tuple(weights)}\n_BIAS = {bias}")


if __name__ == "__main__":
    main()
