"""Fits the network's weights with PyTorch."""

from dataclasses import fields

import numpy as np
import torch
from torch.nn import functional

from benchmarks.training.examples import Example, common_tokens
from readcrawl.extraction.selection.network import ROUNDS, Inputs, logits_of
from readcrawl.model import PAGE_TYPES

WIDTH = 48
MESSAGE = 20
EPOCHS = 8
PAGES_IN_A_BATCH = 4
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
DROPOUT = 0.1
F1_WEIGHT = 6.0
CORPUS_WEIGHTS = {
    "wcxb": 1.0,
    "zyte": 3.0,
    "trafilatura": 3.0,
    "mozilla": 0.5,
    "fundus": 4.0,
    "postlight": 1.0,
}
TYPE_WEIGHT = 0.3
# A reader skips a stray line, and never learns of a lost one.
COST_OF_LOSING = 1.5
HIDE_DECLARED_BODY = 0.4
# The chance of hiding one token, and all of a page's: other sites use other names and languages.
HIDE_NAMES = (0.3, 0.2)
HIDE_WORDS = (0.4, 0.35)

_ROW_SHARES, _GROUP_SHARES = 6, 4
_COUNTS_ROWS = ("start", "end", "row", "previous", "following", "window_start", "window_end")
_COUNTS_GROUPS = ("group", "parent", "page", "first_groups")


class _Torch:
    def join(self, parts):
        return parts[0] if len(parts) == 1 else torch.cat(parts, 1)

    def take(self, values, indexes):
        return values.index_select(0, indexes)

    def running_sum(self, values):
        return functional.pad(values.T.cumsum(1).T, (0, 0, 1, 0))

    def add_into(self, values, indexes, size):
        return values.new_zeros(size, values.shape[1]).index_add(0, indexes, values)

    def embed(self, table, ids, sizes):
        sums = functional.embedding_bag(ids, table, sizes.cumsum(0) - sizes, mode="sum")
        return sums / (sizes[:, None] + 1).sqrt()

    def activate(self, values):
        return functional.dropout(values.relu(), DROPOUT)

    def sigmoid(self, values):
        return values.detach().sigmoid()


def fit(examples: list[Example], tokens: list[str], seed: int) -> dict[str, np.ndarray]:
    """The arrays of a model file."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    chance = np.random.default_rng(seed)
    vocabulary = common_tokens(examples, tokens)
    renumber = np.zeros(len(tokens), dtype=np.int64)
    renumber[vocabulary] = np.arange(len(vocabulary)) + 1
    is_tag = np.array([False] + [tokens[number][0] == "<" for number in vocabulary])
    scales = _scales(examples)
    weights = _initial_weights(examples[0].inputs, len(vocabulary) + 1)
    batches = max(1, len(examples) // PAGES_IN_A_BATCH)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=EPOCHS * batches, pct_start=0.15
    )
    for _ in range(EPOCHS):
        for indexes in np.array_split(chance.permutation(len(examples)), batches):
            batch = [examples[index] for index in indexes]
            inputs = _joined([_hiding(one.inputs, renumber, is_tag, chance) for one in batch])
            optimizer.zero_grad()
            logits, types = logits_of(weights | scales, inputs, _Torch())
            (_loss(logits, batch) + TYPE_WEIGHT * _type_loss(types, batch)).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            schedule.step()
    arrays = {
        name: value.detach().numpy().astype(np.float16)
        for name, value in (weights | scales).items()
    }
    names = "\n".join(tokens[number] for number in vocabulary)
    return arrays | {"vocabulary": np.frombuffer(names.encode(), dtype=np.uint8)}


def _scales(examples: list[Example]) -> dict[str, torch.Tensor]:
    scales = {}
    for name in ("rows", "groups"):
        values = np.concatenate([getattr(example.inputs, name) for example in examples])
        scales[f"{name}.mean"] = torch.tensor(values.mean(0, dtype=np.float64)).float()
        scales[f"{name}.spread"] = torch.tensor(values.std(0, dtype=np.float64) + 0.15).float()
    return scales


def _initial_weights(sample: Inputs, tokens: int) -> dict[str, torch.Tensor]:
    shapes = {
        "rows": (sample.rows.shape[1], WIDTH),
        "groups": (sample.groups.shape[1], WIDTH),
        "score0": (2 * WIDTH, 1),
        "type": (2 * WIDTH, len(PAGE_TYPES)),
    }
    for number in range(1, ROUNDS + 1):
        shapes |= {
            f"say{number}": (WIDTH + _ROW_SHARES, MESSAGE),
            f"up{number}": (2 * WIDTH + MESSAGE + _GROUP_SHARES, WIDTH),
            f"pass{number}": (WIDTH, MESSAGE),
            f"down{number}": (2 * WIDTH + _ROW_SHARES + 6 * MESSAGE, WIDTH),
            f"score{number}": (WIDTH, 1),
        }
    weights = {name: torch.randn(tokens, WIDTH) * 0.02 for name in ("row_tokens", "group_tokens")}
    for name, (inputs, outputs) in shapes.items():
        weights[f"{name}.weight"] = torch.randn(inputs, outputs) * 0.6 / inputs**0.5
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return {name: value.requires_grad_() for name, value in weights.items()}


def _hiding(
    inputs: Inputs, renumber: np.ndarray, is_tag: np.ndarray, chance: np.random.Generator
) -> dict[str, np.ndarray]:
    arrays = {field.name: getattr(inputs, field.name) for field in fields(inputs)}
    if chance.random() < HIDE_DECLARED_BODY:
        arrays["rows"] = arrays["rows"].copy()
        arrays["rows"][:, 0] = 0
    names, words = (
        1 if chance.random() < whole else one for one, whole in (HIDE_NAMES, HIDE_WORDS)
    )
    for bag, hidden in (("name", names), ("group_name", names), ("word", words)):
        ids, sizes = renumber[arrays[f"{bag}_ids"]], arrays[f"{bag}_sizes"]
        shown = (ids > 0) & (is_tag[ids] | (chance.random(len(ids)) >= hidden))
        owners = np.repeat(np.arange(len(sizes)), sizes)[shown]
        arrays[f"{bag}_ids"], arrays[f"{bag}_sizes"] = (
            ids[shown],
            np.bincount(owners, minlength=len(sizes)),
        )
    return arrays


def _joined(pages: list[dict[str, np.ndarray]]) -> Inputs:
    rows = groups = looks = 0
    for page in pages:
        shifts = dict.fromkeys(_COUNTS_ROWS, rows) | dict.fromkeys(_COUNTS_GROUPS, groups)
        page.update(
            {name: page[name] + shift for name, shift in (shifts | {"look": looks}).items()}
        )
        rows, groups, looks = (
            rows + len(page["rows"]),
            groups + len(page["groups"]),
            page["look"].max() + 1,
        )
    return Inputs(
        **{
            name: torch.from_numpy(np.concatenate([page[name] for page in pages]))
            for name in pages[0]
        }
    )


def _loss(logits: list[torch.Tensor], batch: list[Example]) -> torch.Tensor:
    """Cross-entropy after every round, and after the last the expected F1 of each page."""

    def column(name: str) -> torch.Tensor:
        return torch.from_numpy(
            np.concatenate([getattr(one.labels, name) for one in batch])
        ).float()

    owner = torch.repeat_interleave(torch.tensor([len(one.labels.targets) for one in batch]))
    importance = torch.tensor([CORPUS_WEIGHTS[one.page.corpus] for one in batch])
    targets, sizes, weights = (
        column("targets"),
        column("sizes"),
        column("weights") * importance[owner],
    )
    weights = weights * (1 + (COST_OF_LOSING - 1) * targets * (sizes > 0))
    losses = [
        functional.binary_cross_entropy_with_logits(one[:, 0], targets, weights, reduction="sum")
        for one in logits
    ]
    taken = logits[-1][:, 0].sigmoid() * sizes
    right, total = (
        torch.zeros(len(batch)).index_add(0, owner, one) for one in (taken * targets, taken)
    )
    reference = torch.tensor([one.labels.reference_size for one in batch])
    expected_f1 = (2 * right / (total + reference + 1) * importance).sum()
    return (losses[-1] + 0.2 * sum(losses[:-1]) - F1_WEIGHT * expected_f1) / len(batch)


def _type_loss(logits: torch.Tensor, batch: list[Example]) -> torch.Tensor:
    given = (one.page.kind for one in batch)
    targets = torch.tensor([PAGE_TYPES.index(name) if name else -1 for name in given])
    return functional.cross_entropy(logits, targets, ignore_index=-1, reduction="sum") / len(batch)
