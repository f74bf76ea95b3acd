"""Rebuilds the shipped model, or with --folds the models that measure it."""

import argparse
import hashlib
import json
import multiprocessing
import platform
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.training import fitting, hiding
from benchmarks.training.examples import FOLDS, Forms, build_examples, fold_of
from benchmarks.training.manifest import training_pages
from readcrawl.extraction.selection import features, network, scorer

SEED = 1
SHIPPED = Path(scorer.__file__).with_name(scorer.MODEL_FILE)
_LIBRARIES = ("numpy", "torch", "turbohtml")


def train(folder: Path, models: dict[Path, int | None]) -> None:
    """Writes each model, fitted without the sites of its fold, unless it is the same already."""
    examples, tokens = build_examples(training_pages(folder) + corpora.load(folder, "manuals"))
    about = {
        "features": features.VERSION,
        "training": _digest(examples, tokens),
        "libraries": {"python": platform.python_version()}
        | {one: version(one) for one in _LIBRARIES},
    }
    stamp = np.frombuffer(json.dumps(about).encode(), dtype=np.uint8)
    models = {path: fold for path, fold in models.items() if not _has_stamp(path, stamp)}

    def write(path: Path, fold: int | None) -> None:
        seen = [forms for forms in examples if fold_of(forms[0].site) != fold]
        np.savez_compressed(path, about=stamp, **fitting.fit(seen, tokens, SEED))
        print(f"{path}: {len(seen)} pages, {path.stat().st_size:,} bytes", flush=True)

    waiting = list(models.items())
    cores = multiprocessing.cpu_count()
    # Forked, so that the examples are shared and not pickled.
    context = multiprocessing.get_context("fork")
    for start in range(0, len(waiting), cores):
        jobs = [context.Process(target=write, args=job) for job in waiting[start : start + cores]]
        for job in jobs:
            job.start()
        for job in jobs:
            job.join()
        if any(job.exitcode for job in jobs):
            raise SystemExit("training failed")


def _digest(examples: list[Forms], tokens: list[str]) -> str:
    """Of all that a model depends on: the examples, their folds, and the code that fits them."""
    digest = hashlib.sha256(f"{SEED} {tokens}".encode(errors="replace"))
    for module in (fitting, hiding, network):
        digest.update(Path(module.__file__).read_bytes())
    for one in (one for forms in examples for one in forms):
        digest.update(f"{one.corpus} {one.site} {one.page_type}".encode())
        for array in (*astuple(one.inputs), *astuple(one.labels)):
            digest.update(np.asarray(array).tobytes())
    return digest.hexdigest()[:32]


def _has_stamp(path: Path, stamp: np.ndarray) -> bool:
    return path.exists() and np.array_equal(np.load(path).get("about", ()), stamp)


def fold_models(folder: Path) -> dict[Path, int | None]:
    folder.mkdir(parents=True, exist_ok=True)
    return {folder / f"without-{fold}.npz": fold for fold in range(FOLDS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds wcxb/")
    parser.add_argument("--folds", type=Path, help="also write one model for each fold here")
    options = parser.parse_args()
    train(options.corpora, {SHIPPED: None} | (fold_models(options.folds) if options.folds else {}))


if __name__ == "__main__":
    main()
