"""Fits the network's weights with PyTorch."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from benchmarks.training.examples import Example, Forms, common_tokens
from benchmarks.training.hiding import Hiding
from readcrawl.extraction.selection.network import ROUNDS, Inputs, logits_of
from readcrawl.model import PAGE_TYPES

WIDTH = 48
MESSAGE = 20
EPOCHS = 12
PAGES_IN_A_BATCH = 8
# Made pages are small, so these cost little.
MADE_IN_A_BATCH = 6
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.1
DROPOUT = 0.15
# The model is the running average of the weights, to which each step adds this much.
AVERAGING = 0.003
F1_WEIGHT = 5.0
CORPUS_WEIGHTS = {
    "wcxb": 1.0,
    "zyte": 3.0,
    "trafilatura": 4.0,
    "mozilla": 0.5,
    "fundus": 5.0,
    "postlight": 1.0,
    "manuals": 1.0,
    "made": 0.5,
}
TYPE_WEIGHT = 0.3
# A reader skips a stray line, and never learns of a lost one.
COST_OF_LOSING = 1.4

_ROW_SHARES, _GROUP_SHARES = 6, 4
_COUNTS_ROWS = ("start", "end", "row", "previous", "following", "window_start", "window_end")
_COUNTS_GROUPS = ("group", "parent", "page", "first_groups")


class _Torch:
    def __init__(self, chance: np.random.Generator) -> None:
        self._chance = chance
        # Drawing a new mask for every layer would take a fifth of the time.
        self._masks = (torch.rand(1 << 22) >= DROPOUT) / (1 - DROPOUT)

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
        start = self._chance.integers(len(self._masks) - values.numel())
        return values.relu() * self._masks[start : start + values.numel()].view_as(values)

    def sigmoid(self, values):
        return values.detach().sigmoid()


class _Optimizer:
    """Muon for the layers, which needs fewer epochs than AdamW, and AdamW for the rest.

    PyTorch's own Muon computes in bfloat16, which is slow on most processors.
    """

    def __init__(self, weights: dict[str, torch.Tensor], steps: int) -> None:
        self._weights = list(weights.values())
        self._momenta = {
            one: torch.zeros_like(one)
            for name, one in weights.items()
            if name.endswith("weight") and one.shape[1] >= MESSAGE
        }
        others = [one for one in self._weights if one not in self._momenta]
        self._adam = torch.optim.AdamW(others, weight_decay=WEIGHT_DECAY, fused=True)
        # The rate stays high enough at the end for the average to gain from it.
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(
            self._adam, LEARNING_RATE, steps, pct_start=0.15, final_div_factor=0.15
        )

    def step(self, loss: torch.Tensor) -> None:
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._adam.step()
        (rate,) = self._schedule.get_last_lr()
        for matrix, momentum in self._momenta.items():
            step = _orthogonal(matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95))
            matrix.data.mul_(1 - 1.5 * rate * WEIGHT_DECAY)
            matrix.data.add_(step, alpha=-rate * 0.3 * len(matrix) ** 0.5)
        self._schedule.step()
        for one in self._weights:
            one.grad = None


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz iterations bring every singular value near 1."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix.T @ matrix
        factor = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, matrix, factor, beta=3.4445)
    return matrix


def fit(examples: list[Forms], tokens: list[str], seed: int) -> dict[str, np.ndarray]:
    """The arrays of a model file."""
    torch.set_num_threads(1)
    # oneDNN prepares each new shape of matrix, which takes longer than these small products.
    torch.backends.mkldnn.enabled = False
    torch.manual_seed(seed)
    chance = np.random.default_rng(seed)
    vocabulary = common_tokens(examples, tokens)
    scales = _scales([forms[0] for forms in examples])
    weights = _initial_weights(examples[0][0].inputs, len(vocabulary) + 1)
    average = {name: one.detach().clone() for name, one in weights.items()}
    batches = list(_batches(examples, chance))
    optimizer, arithmetic = _Optimizer(weights, len(batches)), _Torch(chance)
    hiding = Hiding(tokens, vocabulary, scales, chance)
    for batch in batches:
        inputs = _joined([hiding.of(one) for one in batch])
        logits, types = logits_of(weights | scales, inputs, arithmetic)
        optimizer.step(_loss(logits, batch) + TYPE_WEIGHT * _type_loss(types, batch))
        for name, one in weights.items():
            average[name].lerp_(one.detach(), AVERAGING)
    arrays = {name: one.numpy().astype(np.float16) for name, one in (average | scales).items()}
    names = [tokens[number] for number in vocabulary]
    # No group has words, and zeros take no room in the file.
    arrays["group_tokens"][1:][[name[0] not in "<./" for name in names]] = 0
    return arrays | {"vocabulary": np.frombuffer("\n".join(names).encode(), dtype=np.uint8)}


def _batches(examples: list[Forms], chance: np.random.Generator) -> Iterator[list[Example]]:
    made = [one for forms in examples for one in forms if one.corpus == "made"]
    real = [forms for forms in examples if forms[0].corpus != "made"]
    for _ in range(EPOCHS):
        for indexes in np.array_split(chance.permutation(len(real)), len(real) // PAGES_IN_A_BATCH):
            batch = [real[at][chance.integers(len(real[at]))] for at in indexes]
            yield batch + [made[at] for at in chance.integers(len(made), size=MADE_IN_A_BATCH)]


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
    importance = torch.tensor([CORPUS_WEIGHTS[one.corpus] for one in batch])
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
    given = (one.page_type for one in batch)
    targets = torch.tensor([PAGE_TYPES.index(name) if name else -1 for name in given])
    return functional.cross_entropy(logits, targets, ignore_index=-1, reduction="sum") / len(batch)
