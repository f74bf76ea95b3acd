"""Each corpus's own measure of accuracy."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from benchmarks.corpora import LabelledPage

Results = Sequence[tuple[LabelledPage, str]]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def bag_overlap(found: str, reference: str) -> tuple[float, float]:
    """Precision and recall of the two bags of words."""
    got, wanted = Counter(words(found)), Counter(words(reference))
    if not got or not wanted:
        return (1.0, 1.0) if got == wanted else (0.0, 0.0)
    shared = (got & wanted).total()
    return shared / got.total(), shared / wanted.total()


def corpus_f1(corpus: str, results: Results) -> float:
    return {"wcxb": _wcxb, "zyte": _zyte, "trafilatura": _trafilatura}[corpus](results)


def _wcxb(results: Results) -> float:
    return fmean(f1(*bag_overlap(found, page.text or "")) for page, found in results)


def _zyte(results: Results) -> float:
    precisions, recalls = [], []
    for page, found in results:
        got, wanted = _shingles(found), _shingles(page.text or "")
        shared = (got & wanted).total()
        precisions += [shared / got.total()] if got else []
        recalls += [shared / wanted.total()] if wanted else []
    return f1(fmean(precisions or [0]), fmean(recalls))


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    tokens = re.findall(r"\w+", text)
    return Counter(tuple(tokens[at : at + 4]) for at in range(max(bool(tokens), len(tokens) - 3)))


def _trafilatura(results: Results) -> float:
    right = wrong = wanted = 0
    for page, found in results:
        text = " ".join(found.split())
        right += sum(" ".join(snippet.split()) in text for snippet in page.wanted)
        wrong += sum(" ".join(snippet.split()) in text for snippet in page.unwanted)
        wanted += len(page.wanted)
    return f1(right / (right + wrong or 1), right / wanted)
