"""Runs the benchmarks, each in a process of its own."""

import argparse
import subprocess
import sys

NAMES = (
    "extraction",
    "ablation",
    "calls",
    "pdf",
    "ocr",
    "crawl",
    "saved",
    "corpus",
    "api",
    "python",
    "questions",
    "start",
    "scale",
    "rendering",
    "library",
    "apps",
    "growth",
    "endurance",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("corpora", help="see docs/benchmarks.md")
parser.add_argument("--only", action="append", choices=NAMES)
options = parser.parse_args()
failed = [
    name
    for name in options.only or NAMES
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", options.corpora])
]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
