"""Pages as training examples, and the vocabulary that a set of them supports."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.corpora import LabelledPage
from benchmarks.training.labels import Labels, labels_for
from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.metadata import read_metadata
from readcrawl.extraction.selection.features import features_of
from readcrawl.extraction.selection.network import Inputs

FOLDS = 5
# A token must be in use on this many sites, so that the model cannot learn one site by heart.
_SITES_FOR_A_NAME = 8
_SITES_FOR_A_WORD = 25


@dataclass
class Example:
    page: LabelledPage
    inputs: Inputs
    labels: Labels


def fold_of(page: LabelledPage) -> int:
    return int.from_bytes(hashlib.sha256(page.site.encode()).digest()) % FOLDS


def build_examples(pages: list[LabelledPage]) -> tuple[list[Example], list[str]]:
    """The examples, and every token by its number in them."""
    numbers = {"": 0}
    examples = []
    for page in pages:
        document = parse(page.html())
        metadata = read_metadata(document, page.url, page.url)
        outline = visible_outline(document)
        features = features_of(
            outline, metadata, lambda token, _: numbers.setdefault(token, len(numbers))
        )
        if features:
            blocks = [outline.blocks[index] for index in features.block_of_row]
            examples.append(Example(page, Inputs.of(features), labels_for(page, blocks)))
    return examples, list(numbers)


def common_tokens(examples: list[Example], tokens: list[str]) -> np.ndarray:
    """The numbers of the tokens that enough sites use."""
    by_site = defaultdict(list)
    for example in examples:
        inputs = example.inputs
        by_site[example.page.site] += [inputs.name_ids, inputs.word_ids, inputs.group_name_ids]
    sites = np.zeros(len(tokens))
    for ids in by_site.values():
        sites[np.unique(np.concatenate(ids))] += 1
    needed = [_SITES_FOR_A_NAME if token[:1] in "<.~/" else _SITES_FOR_A_WORD for token in tokens]
    return np.flatnonzero(sites >= needed)
