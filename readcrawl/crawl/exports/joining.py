"""Writes an earlier export and a crawl's articles as one file."""

import shutil
from pathlib import Path
from typing import BinaryIO

from readcrawl.crawl.exports import packed_rows
from readcrawl.crawl.exports.torn_rows import drop_torn_row
from readcrawl.formats import atom, spreadsheet

MOST_ATOM_ENTRIES = 200
ROW_FORMATS = ("jsonlines", "jsonl", "jl", "csv", *packed_rows.FORMATS)


def join(earlier: Path, new: Path, kind: str | None, joined: BinaryIO) -> None:
    """A file of no known `kind`, such as a postprocessed one, is continued byte for byte."""
    if kind == "json":
        items = (path.read_bytes().strip()[1:-1].strip() for path in (earlier, new))
        joined.write(b"[\n%b\n]" % b",\n".join(filter(None, items)))
    elif kind == "atom":
        joined.write(atom.continued(earlier.read_bytes(), new.read_bytes(), MOST_ATOM_ENTRIES))
    else:
        with earlier.open("rb") as first, new.open("rb") as second:
            shutil.copyfileobj(first, joined)
            if kind in ROW_FORMATS:
                drop_torn_row(joined, kind)
            if kind == "csv":
                spreadsheet.read_header(second)
            shutil.copyfileobj(second, joined)
