"""From the files that people keep addresses in to a list of inputs."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from w3lib.encoding import html_to_unicode

from readcrawl.model import UsageError
from readcrawl.sources.prose import addresses_in_line
from readcrawl.sources.table import addresses_in_table

MAX_LIST_BYTES = 256 * 1024 * 1024

_DOCUMENT_SIGNATURES = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"{\\rtf")
# Left behind by word processors, chat programs and files joined with `cat`.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\x1a]")


@dataclass(frozen=True, slots=True)
class Input:
    """An address as it was written, or the whole line where it holds none."""

    line: int
    text: str


def read_inputs(source: str) -> list[Input]:
    """`source` names a file, or is itself addresses separated by whitespace."""
    path = os.path.expanduser(source)
    if not os.path.exists(path) and ("://" in source or source.startswith("www.")):
        return [Input(number, text) for number, text in enumerate(source.split(), 1)]
    inputs = parse_list(_read_text(Path(path)))
    if not inputs:
        raise UsageError(f"the list {source} holds no addresses")
    return inputs


def parse_list(text: str) -> list[Input]:
    lines = re.split("\r\n|[\r\n\u2028]", _INVISIBLE.sub("", text))
    found = addresses_in_table(lines)
    if found is None:
        found = [
            (number, address)
            for number, line in enumerate(lines, 1)
            for address in addresses_in_line(line)
        ]
    return [Input(number, address) for number, address in found]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the list {path}: {error.strerror}") from error
    if len(data) > MAX_LIST_BYTES:
        raise UsageError(f"the list {path} is larger than {MAX_LIST_BYTES >> 20} MB; split it")
    text = html_to_unicode(None, data)[1]
    if data.startswith(_DOCUMENT_SIGNATURES) or text.count("\0", 0, 1000) > 3:
        raise UsageError(f"the list {path} is not a text file; save it as UTF-8 text or CSV")
    return text
