"""Prints, as JSON, the Markdown that one library makes of some PDFs, and the CPU time it took."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path


def converter(name: str) -> Callable[[str], str]:
    """Without OCR, which none of the papers needs."""
    if name == "liteparse":
        from liteparse import LiteParse

        parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
        return lambda path: parser.parse(path).text
    if name == "pymupdf4llm":
        from pymupdf4llm import to_markdown

        return lambda path: to_markdown(path, use_ocr=False, header=False, footer=False)
    from readcrawl import extract
    from readcrawl.formats.documents import as_markdown

    return lambda path: as_markdown(extract(Path(path).read_bytes(), markdown=True))


if __name__ == "__main__":
    convert, paths = converter(sys.argv[1]), sys.argv[2:]
    # What loads on first use is not a page's time.
    convert(min(paths, key=lambda path: Path(path).stat().st_size))
    started = time.process_time()
    texts = list(map(convert, paths))
    print("\n" + json.dumps({"texts": texts, "seconds": time.process_time() - started}))
