"""Pages as training examples, and the vocabulary that a set of them supports."""

import hashlib
import multiprocessing
import random
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from turbohtml import Document

from benchmarks.corpora import LabelledPage
from benchmarks.training.drafting import Draft, in_any_script
from benchmarks.training.labels import Labels, labels_for, mark_manual
from benchmarks.training.made_pages import made_page
from benchmarks.training.splicing import Cuttings, cuttings_of, splice, unwrap_parts
from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.metadata import Metadata, read_metadata
from readcrawl.extraction.selection.features import features_of
from readcrawl.extraction.selection.network import Inputs

FOLDS = 5
SPLICED_FORMS = 2
# Each story lends its prose to one made page, which is written anew in this many forms.
MADE_FORMS = 10
# A token must be in use on this many sites, so that the model cannot learn one site by heart.
_SITES_FOR_A_NAME = 8
_SITES_FOR_A_WORD = 25
_MOST_BLOCKS_OF_A_MANUAL = 700


@dataclass(eq=False)
class Example:
    corpus: str
    site: str
    page_type: str | None
    inputs: Inputs
    labels: Labels


# Training takes one form of each page in each epoch.
Forms = list[Example]


def fold_of(site: str) -> int:
    return int.from_bytes(hashlib.sha256(site.encode()).digest()) % FOLDS


def build_examples(pages: list[LabelledPage]) -> tuple[list[Forms], list[str]]:
    """The examples, and every token by its number in them. No fold lends text to another."""
    folds = [[page for page in pages if fold_of(page.site) == fold] for fold in range(FOLDS)]
    with multiprocessing.get_context("fork").Pool() as pool:
        built = pool.map(_build_fold, folds, chunksize=1)
    numbers = {"": 0}
    for examples, tokens in built:
        renumber = np.array([numbers.setdefault(token, len(numbers)) for token in tokens])
        for one in {one for forms in examples for one in forms}:
            for bag in ("name_ids", "word_ids", "group_name_ids"):
                setattr(one.inputs, bag, renumber[getattr(one.inputs, bag)])
    return [forms for examples, _ in built for forms in examples], list(numbers)


def _build_fold(pages: list[LabelledPage]) -> tuple[list[Forms], list[str]]:
    builder = _Builder()
    examples = [forms for page in pages for forms in builder.examples_of(page) if forms]
    return examples, list(builder.numbers)


class _Builder:
    def __init__(self) -> None:
        self.numbers = {"": 0}
        # The stories so far lend their parts to the later ones.
        self._donors: list[Cuttings] = []

    def examples_of(self, page: LabelledPage) -> list[Forms]:
        html, chance = page.html(), random.Random(f"{page.corpus} {page.name}")
        _, metadata, outline = _read(html, page)
        if not outline.blocks or (page.manual and len(outline.blocks) > _MOST_BLOCKS_OF_A_MANUAL):
            return []
        labels = labels_for(page, outline.blocks, metadata)
        real, made = self._example(page, outline, metadata, labels), []
        is_wanted = (labels.targets > 0.9).tolist()
        cuttings = cuttings_of(outline, is_wanted)
        if page.text is None or page.kind not in ("article", None) or len(cuttings.paragraphs) < 3:
            return [real]
        self._donors.append(cuttings)
        spliced = []
        for _ in range(SPLICED_FORMS):
            document, _, outline = _read(html, page)
            if splice(outline, is_wanted, self._donors, chance):
                unwrap_parts(document)
                outline = visible_outline(document)
                labels = labels_for(page, outline.blocks, metadata)
                spliced += self._example(page, outline, metadata, labels)
        for _ in range(MADE_FORMS):
            other = chance.choice([cuttings, chance.choice(self._donors)])
            prose = in_any_script(cuttings.paragraphs, chance)
            made += self._made(page, Draft(prose, chance), other)
        return [real * SPLICED_FORMS + spliced, made]

    def _made(self, source: LabelledPage, draft: Draft, other: Cuttings) -> Forms:
        html, url, page_type = made_page(draft, Draft(other.paragraphs, draft.chance))
        page = LabelledPage("made", source.name, draft.maybe(url), source.path, page_type=page_type)
        _, metadata, outline = _read(html, page)
        labels = labels_for(page, outline.blocks, metadata)
        return self._example(page, outline, metadata, labels, source.site)

    def _example(
        self,
        page: LabelledPage,
        outline: Outline,
        metadata: Metadata,
        labels: Labels,
        site: str = "",
    ) -> Forms:
        def number(token: str, _: int) -> int:
            return self.numbers.setdefault(token, len(self.numbers))

        rows, inputs = features_of(outline, metadata, page.url, number)
        if inputs is None:
            return []
        names = ("targets", "weights", "sizes", "is_made")
        of_rows = {name: getattr(labels, name)[rows] for name in names}
        return [
            Example(page.corpus, site or page.site, page.kind, inputs, replace(labels, **of_rows))
        ]


def _read(html: str, page: LabelledPage) -> tuple[Document, Metadata, Outline]:
    document = parse(html)
    unwrap_parts(document)
    if page.manual:
        mark_manual(document, page.manual)
    metadata = read_metadata(document, page.url or None, page.url or None)
    return document, metadata, visible_outline(document)


def common_tokens(examples: list[Forms], tokens: list[str]) -> np.ndarray:
    """The numbers of the tokens that enough sites use."""
    by_site = defaultdict(list)
    for one in (one for forms in examples for one in forms):
        by_site[one.site] += [one.inputs.name_ids, one.inputs.word_ids, one.inputs.group_name_ids]
    sites = np.zeros(len(tokens))
    for ids in by_site.values():
        sites[np.unique(np.concatenate(ids))] += 1
    needed = [_SITES_FOR_A_NAME if token[:1] in "<.~/" else _SITES_FOR_A_WORD for token in tokens]
    return np.flatnonzero(sites >= needed)
