"""Hides a part of what a page shows at each step, since other sites have other names and words."""

from dataclasses import fields

import numpy as np

from benchmarks.training.examples import Example
from readcrawl.extraction.selection.network import Array, Inputs

DECLARED_BODY = 0.4
A_MEASURE = 0.06
# These are the chances of hiding one token, and all of a page's.
NAMES = (0.35, 0.2)
WORDS = (0.5, 0.35)


class Hiding:
    def __init__(
        self,
        tokens: list[str],
        vocabulary: np.ndarray,
        scales: dict[str, Array],
        chance: np.random.Generator,
    ) -> None:
        self._numbers = np.zeros(len(tokens), dtype=np.int64)
        self._numbers[vocabulary] = np.arange(len(vocabulary)) + 1
        self._is_tag = np.array([False] + [tokens[number][0] == "<" for number in vocabulary])
        self._means = {name: scales[f"{name}.mean"].numpy() for name in ("rows", "groups")}
        self._chance = chance

    def of(self, example: Example) -> dict[str, np.ndarray]:
        """The example's inputs, with its tokens numbered as in the vocabulary."""
        chance = self._chance
        arrays = {field.name: getattr(example.inputs, field.name) for field in fields(Inputs)}
        for name, means in self._means.items():
            arrays[name] = np.where(chance.random(len(means)) < A_MEASURE, means, arrays[name])
        if chance.random() < DECLARED_BODY:
            arrays["rows"][:, 0] = 0
        names, words = (1 if chance.random() < whole else one for one, whole in (NAMES, WORDS))
        # A made part may differ from the story by nothing but its name or its wording.
        is_made, start, end = example.labels.is_made, arrays["start"], arrays["end"]
        made = np.append(0, is_made.cumsum())
        self._hide(arrays, "name", names * ~is_made)
        self._hide(arrays, "word", words * ~is_made)
        self._hide(arrays, "group_name", names * (made[end] - made[start] < end - start))
        return arrays

    def _hide(self, arrays: dict[str, np.ndarray], bag: str, shares: np.ndarray) -> None:
        ids, sizes = self._numbers[arrays[f"{bag}_ids"]], arrays[f"{bag}_sizes"]
        owners = np.arange(len(sizes)).repeat(sizes)
        shown = (ids > 0) & (self._is_tag[ids] | (self._chance.random(len(ids)) >= shares[owners]))
        arrays[f"{bag}_ids"] = ids[shown]
        arrays[f"{bag}_sizes"] = np.bincount(owners[shown], minlength=len(sizes))
