"""What each step after the model is worth: the out-of-fold figures with that step switched off."""

import argparse
from pathlib import Path
from unittest.mock import patch

from benchmarks import corpora
from benchmarks.extraction import figures_of
from benchmarks.found import OutOfFold, on_all
from benchmarks.tables import print_table
from readcrawl.extraction.selection import choice, selecting

# Each step has its module, its name there, and what stands in for it.
STEPS = {
    "Nothing": (choice, "_SHORT", choice._SHORT),
    "readability-lxml's vote": (choice, "_SHORT", 0),
    "The lower threshold for paragraphs": (choice, "_FOR_A_PARAGRAPH", 1),
    "The lower threshold in manuals": (choice, "_IN_A_MANUAL", 1),
    "The story's extent": (selecting, "settle_extent", lambda *_: None),
    "Gaps in the text": (selecting, "fill_gaps", lambda *_: None),
    "Footnotes": (selecting, "restore_footnotes", lambda *_: None),
    "Whole lists": (selecting, "complete_lists", lambda *_: None),
    "Pictures and captions": (selecting, "restore_media", lambda *_: None),
    "Headings with their sections": (selecting, "join_introductions", lambda *_, **__: None),
    "The authors of posts": (selecting, "open_posts", lambda *_: {}),
}
SHOWN = (
    *("F1, wcxb", "F1, zyte", "F1, trafilatura", "news, whole", "news, whole and clean"),
    *("manuals, complete", "further manuals, complete"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="see docs/benchmarks.md")
    parser.add_argument("--folds", type=Path, default=Path("build/folds"), help="trained if stale")
    options = parser.parse_args()
    pages = corpora.load(options.corpora, *corpora.SCORED)
    ours, rows = OutOfFold(options.corpora, options.folds), {}
    for name, (module, attribute, stand_in) in STEPS.items():
        with patch.object(module, attribute, stand_in):
            figures = figures_of(on_all(ours, pages))
        rows[name] = {figure: f"{figures[figure]:.3f}" for figure in SHOWN}
    print_table("Switched off", rows)


if __name__ == "__main__":
    main()
