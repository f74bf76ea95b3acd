"""From a page's reference text or snippets to a label for each block."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import turbohtml
from turbohtml import Document

from benchmarks.corpora import LabelledPage
from benchmarks.manuals import Manual
from benchmarks.metrics import words
from benchmarks.news_score import Reference, letters
from benchmarks.training import house_style
from benchmarks.training.drafting import LABEL
from readcrawl.extraction.blocks.outline import Block
from readcrawl.extraction.metadata import Metadata

_RUN = 4
_MARKED_BLOCK = 0.05


@dataclass
class Labels:
    # The share of each block that is in the reference.
    targets: np.ndarray
    # How much each block counts; zero where nothing is known.
    weights: np.ndarray
    # Each block's words and the reference's, for the pages that have a reference text.
    sizes: np.ndarray
    reference_size: int
    # Whether each block was written for the training, and not taken from a real page.
    is_made: np.ndarray | None = None


def mark_manual(document: Document, manual: Manual) -> None:
    body, box = document.select_one("body"), document.select_one(manual.box)
    body.attrs[LABEL] = "0"
    box.attrs[LABEL] = "1"
    for element in box.select(manual.not_text) if manual.not_text else ():
        element.attrs[LABEL] = "0"


def labels_for(page: LabelledPage, blocks: list[Block], metadata: Metadata) -> Labels:
    """Marked blocks have the label of their mark, and the others that of the page's reference."""
    marked = (block.box.element.closest(f"[{LABEL}]") for block in blocks)
    marks = np.array([one.attr(LABEL) if one else "" for one in marked])
    has_text = np.array([bool(block.text) for block in blocks])
    sizes = np.array([len(words(block.text)) for block in blocks], dtype=np.float32)
    targets = (marks == "1").astype(np.float32)
    # Every line of a manual or of a made part counts, however short it is.
    weights = (has_text & (marks != "?")) * (_MARKED_BLOCK if page.text else 2 / len(blocks) ** 0.7)
    if page.manual:
        # A list of links may be a table of contents, which may go.
        weights *= [0.2 if block.link_length > 0.9 * len(block.text) else 1 for block in blocks]
    sizes *= marks != "?"
    is_made = (marks != "") & (page.manual is None)
    reference_size = int(targets @ sizes)
    if len(own := np.flatnonzero((marks == "") & has_text)):
        found = _from_reference(page, [blocks[at] for at in own], metadata)
        targets[own], weights[own], sizes[own] = found.targets, found.weights, found.sizes
        reference_size += found.reference_size
    return Labels(targets, weights.astype(np.float32), sizes, reference_size, is_made)


def _from_reference(page: LabelledPage, blocks: list[Block], metadata: Metadata) -> Labels:
    texts = [block.text for block in blocks]
    if page.text is None:
        return _from_snippets(page, texts)
    reference = turbohtml.parse(page.text).to_text() if page.corpus == "mozilla" else page.text
    tokens = [words(text) for text in texts]
    sizes = np.array([len(one) for one in tokens], dtype=np.float32)
    targets = _coverage(tokens, words(reference))
    if page.paragraphs:
        # Letters also suit scripts without spaces.
        story = Reference([reference])
        for index, text in enumerate(texts):
            if len(letters(text)) >= 20:
                targets[index] = np.clip((story.share(text) - 0.2) / 0.6, 0, 1)
    lines = {tuple(words(line)) for line in reference.splitlines()}
    _label_short_blocks(tokens, targets, lines)
    _drop_surplus_copies(tokens, targets, " ".join(["", *words(reference), ""]))
    reference_size = len(words(reference))
    found = float(targets @ sizes)
    is_unknown = np.zeros(len(blocks), dtype=bool)
    if page.kind in ("article", "documentation", None):
        targets[house_style.credits(blocks, targets, metadata)] = 0
        is_unknown[house_style.omissions(blocks, targets)] = True
    weights = (sizes + 3) ** 0.7 * ~is_unknown
    weights /= (weights * targets).sum() + 0.15 * weights.sum() + 10
    # A reference that is mostly not on the page teaches little about the page.
    weights *= min(1.0, (found / max(reference_size, 1) / 0.7) ** 2)
    return Labels(targets, weights, sizes * ~is_unknown, reference_size)


def _coverage(tokens: list[list[str]], reference: list[str]) -> np.ndarray:
    """Words in a run that the reference has too. Runs cross blocks, which places short ones."""
    stream = [word for block in tokens for word in block]
    runs = set(zip(*(reference[shift:] for shift in range(_RUN)), strict=False))
    begins = [run in runs for run in zip(*(stream[shift:] for shift in range(_RUN)), strict=False)]
    covered = np.zeros(len(stream) + 1)
    for shift in range(_RUN):
        covered[1:][np.flatnonzero(begins) + shift] = 1
    sizes = np.array([len(block) for block in tokens])
    running, ends = np.cumsum(covered), np.cumsum(sizes)
    share = (running[ends] - running[ends - sizes]) / np.maximum(sizes, 1)
    return np.clip((share - 0.2) / 0.6, 0, 1).astype(np.float32)


def _label_short_blocks(
    tokens: list[list[str]], targets: np.ndarray, lines: set[tuple[str, ...]]
) -> None:
    sure = targets.copy()
    for index, block in enumerate(tokens):
        before, after = sure[max(0, index - 3) : index], sure[index + 1 : index + 4]
        if not block:
            targets[index] = min(before[-1:].sum(), after[:1].sum())
        elif len(block) < _RUN and tuple(block) in lines and before.sum() + after.sum() > 0.5:
            targets[index] = 1


def _drop_surplus_copies(tokens: list[list[str]], targets: np.ndarray, reference: str) -> None:
    """Of a text that the page repeats, as in a table of contents, the best-placed copies count."""
    texts = [" ".join(block) for block in tokens]
    copies = Counter(texts)
    support = targets * [
        min(len(block), 40) * (copies[t] == 1) for block, t in zip(tokens, texts, strict=True)
    ]
    places = defaultdict(list)
    for index, text in enumerate(texts):
        if text and copies[text] > 1 and targets[index]:
            places[text].append(index)
    for text, indexes in places.items():
        ranked = sorted(indexes, key=lambda at: -support[max(0, at - 2) : at + 3].sum() // 20)
        targets[ranked[max(1, reference.count(f" {text} ")) :]] = 0


def _from_snippets(page: LabelledPage, texts: list[str]) -> Labels:
    targets, weights = np.zeros(len(texts), np.float32), np.zeros(len(texts), np.float32)

    def holders(snippet: str) -> list[int]:
        collapsed = " ".join(snippet.split())
        return [index for index, text in enumerate(texts) if collapsed in text]

    for snippet in page.unwanted:
        found = holders(snippet)
        weights[found] = 0.15 / max(1, len(found)) ** 0.5
    for snippet in page.wanted:
        if found := holders(snippet):
            longest = max(found, key=lambda index: len(texts[index]))
            targets[longest], weights[longest] = 1, 0.15
    if len(wanted := np.flatnonzero(targets)) > 1:
        # Paragraphs between two wanted snippets are very likely wanted too.
        span = range(wanted[0], wanted[-1])
        between = [at for at in span if len(texts[at]) > 150 and not weights[at]]
        targets[between], weights[between] = 0.95, 0.3 / (len(between) + 5)
    return Labels(targets, weights, np.zeros(len(texts), np.float32), 0)
