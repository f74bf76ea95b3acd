"""Which pages the model is trained on. `python -m benchmarks.training.manifest` writes the list."""

import csv
import hashlib
from pathlib import Path

from benchmarks import corpora
from benchmarks.corpora import LabelledPage

MANIFEST = Path(__file__).with_name("pages.tsv")
REPOSITORIES = {
    "wcxb": "Murrough-Foley/web-content-extraction-benchmark",
    "zyte": "scrapinghub/article-extraction-benchmark",
    "trafilatura": "adbar/trafilatura",
    "mozilla": "mozilla/readability",
    "fundus": "flairNLP/fundus",
    "postlight": "postlight/parser",
}
_COLUMNS = ("repository", "commit", "path", "blob")


def training_pages(folder: Path) -> list[LabelledPage]:
    """Exactly those of the list, whatever else the clones hold."""
    with MANIFEST.open(newline="") as file:
        rows = [tuple(row) for row in csv.reader(file, delimiter="\t")][1:]
    found = {_row(folder, page): page for page in corpora.load(folder, *REPOSITORIES)}
    if missing := [row for row in rows if row not in found]:
        raise SystemExit(
            f"{len(missing)} pages are missing or differ, such as {' '.join(missing[0])}"
        )
    return [found[row] for row in rows]


def _row(folder: Path, page: LabelledPage) -> tuple[str, ...]:
    """`git log --find-object` finds a blob's commit where that was not recorded."""
    commit, path = page.upstream or ("", page.path.relative_to(folder / page.corpus).as_posix())
    data = page.path.read_bytes()
    blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()[:12]
    return REPOSITORIES[page.corpus], commit, path, blob


def main() -> None:
    folder = corpora.folder_argument(__doc__)
    with MANIFEST.open("w", newline="") as file:
        rows = (_row(folder, page) for page in corpora.load(folder, *REPOSITORIES))
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([_COLUMNS, *rows])


if __name__ == "__main__":
    main()
