"""Rebuilds the shipped model, or with --folds the models that measure it."""

import argparse
import multiprocessing
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.training.examples import FOLDS, build_examples, fold_of
from benchmarks.training.fitting import fit
from readcrawl.extraction.selection import scorer

SEED = 1
SHIPPED = Path(scorer.__file__).with_name(scorer.MODEL_FILE)


def train(folder: Path, models: dict[Path, int | None]) -> None:
    """Writes each model, fitted without the sites of its fold."""
    pages = corpora.load(folder, "wcxb", "zyte", "trafilatura", "mozilla")
    examples, tokens = build_examples(pages)

    def write(path: Path, fold: int | None) -> None:
        seen = [example for example in examples if fold_of(example.page) != fold]
        np.savez_compressed(path, **fit(seen, tokens, SEED))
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


def fold_models(folder: Path) -> dict[Path, int | None]:
    folder.mkdir(parents=True, exist_ok=True)
    return {folder / f"without-{fold}.npz": fold for fold in range(FOLDS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds wcxb/, zyte/, trafilatura/ and mozilla/")
    parser.add_argument("--folds", type=Path, help="also write one model for each fold here")
    options = parser.parse_args()
    train(options.corpora, {SHIPPED: None} | (fold_models(options.folds) if options.folds else {}))


if __name__ == "__main__":
    main()
