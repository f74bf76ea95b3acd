"""Pages as training examples, and the vocabulary that a set of them supports."""

import random
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.corpora import LabelledPage
from benchmarks.training.labels import Labels, labels_for
from readcrawl.extraction.metadata import Metadata, read_metadata
from readcrawl.extraction.outline import Kind, Outline
from readcrawl.extraction.parsing import parse
from readcrawl.extraction.selection.features import features_of
from readcrawl.extraction.selection.network import Inputs
from readcrawl.extraction.stages import visible_outline

FOLDS = 5
_THINNED_SHARE = 0.6
# A token must be in use on this many sites, so that the model cannot learn one site by heart.
_SITES_FOR_A_NAME = 8
_SITES_FOR_A_WORD = 25


@dataclass
class Example:
    page: LabelledPage
    inputs: Inputs
    labels: Labels


def fold_of(page: LabelledPage) -> int:
    return zlib.crc32(page.site.encode()) % FOLDS


def build_examples(pages: list[LabelledPage], seed: int) -> tuple[list[Example], list[str]]:
    """The examples, and every token by its number in them."""
    numbers = {"": 0}
    chance = random.Random(seed)
    examples = []

    def add(page: LabelledPage, outline: Outline, metadata: Metadata) -> Labels | None:
        features = features_of(
            outline, metadata, lambda token, _: numbers.setdefault(token, len(numbers))
        )
        if features is None:
            return None
        texts = [outline.blocks[index].text for index in features.block_of_row]
        examples.append(Example(page, Inputs.of(features), labels_for(page, texts)))
        return examples[-1].labels

    for page in pages:
        document = parse(page.html())
        metadata = read_metadata(document, page.url, page.url)
        outline = visible_outline(document)
        labels = add(page, outline, metadata)
        if (
            labels
            and page.text
            and page.page_type == "article"
            and chance.random() < _THINNED_SHARE
        ):
            text = _thin(outline, labels, chance)
            add(replace(page, text=text), visible_outline(document), Metadata(metadata.title))
    return examples, list(numbers)


def _thin(outline: Outline, labels: Labels, chance: random.Random) -> str:
    """Cuts a page down to a short post on a plain site, which the corpora have few of.

    Its comments and notices stay, and now outweigh the post. Returns the text that is left.
    """
    blocks = [block for block in outline.blocks if block.kind is not Kind.MEDIA]
    room = chance.choice((500, 1000, 2000))
    kept = []
    for block, target in zip(blocks, labels.targets, strict=True):
        is_alone = block.box.end - block.box.start == 1 and block.box.parent
        is_menu = len(block.text) - block.link_length < 30 and block.box.tag != "h1"
        if is_alone and (room < 0 if target > 0.5 else is_menu and chance.random() < 0.92):
            block.box.element.extract()
        elif target > 0.5:
            kept.append(block.text)
            room -= len(block.text)
    body = outline.boxes[-1].element
    body.remove("img, input, button")
    for box in outline.boxes[:-1]:
        is_wrapper = box.tag == "div" and (box.start, box.end) == (box.parent.start, box.parent.end)
        if is_wrapper and box.element.parent and chance.random() < 0.7:
            box.element.unwrap()
    return "\n".join(kept)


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
