"""Journal articles as PDFs, scored against their publishers' XML, beside two other libraries.

The peers are not our dependencies. PDF_PEERS_PYTHON names a Python that has them.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import mean

import pypdfium2

from benchmarks.pdf_score import MEASURES, read_truth, score
from benchmarks.tables import print_table

CONVERTER = Path(__file__).parent / "peers/pdf_to_markdown.py"
PEERS = ("liteparse", "pymupdf4llm")


def main(corpora: Path) -> None:
    papers = sorted((corpora / "pdf").glob("*.pdf"))
    if not papers:
        raise SystemExit(f"no PDFs in {corpora / 'pdf'}; see docs/benchmarks.md")
    truths = [read_truth(paper.with_suffix(".xml")) for paper in papers]
    pages = sum(len(pypdfium2.PdfDocument(paper)) for paper in papers)
    pythons = {"readcrawl": sys.executable}
    if peers_python := os.environ.get("PDF_PEERS_PYTHON"):
        pythons |= dict.fromkeys(PEERS, peers_python)
    rows = {}
    for name, python in pythons.items():
        printed = subprocess.check_output(
            [python, CONVERTER, name, *papers],
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)},
        )
        result = json.loads(printed.splitlines()[-1])
        scores = list(map(score, result["texts"], truths))
        rows[name] = {
            measure: f"{mean(one[measure] for one in scores if measure in one):.3f}"
            for measure in MEASURES
        } | {"CPU ms a page": f"{1000 * result['seconds'] / pages:.1f}"}
    print_table(f"{len(papers)} papers, {pages} pages", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
