"""The XML files in a workbook's ZIP."""

import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from typing import IO
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

from readcrawl.model import UsageError
from readcrawl.sources import limits
from readcrawl.sources.imports.archive import Archive
from readcrawl.sources.workbooks.sheet import CELLS_PER_PART, Allowance
from readcrawl.sources.workbooks.xml_stream import elements

# Malformed XML, and values that break the format, raise these.
DAMAGE = (ExpatError, ValueError, LookupError, ArithmeticError)


class Package:
    def __init__(self, archive: Archive) -> None:
        self.allowance, self._forecast = Allowance(), Allowance()
        self._archive = archive
        # The names of parts ignore case.
        self._paths = {path.lower(): path for path in archive.paths()}
        if sum(map(archive.size, archive.paths(r"[^/]+\.(xml|rels)"))) > limits.MAX_FILE_BYTES:
            raise UsageError(f"it unpacks to more than {limits.MAX_FILE_BYTES >> 20} MB; split it")
        # A part is counted and then parsed. Only sheets that share a part can need more.
        self._bytes_left = 2 * limits.MAX_FILE_BYTES

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._paths

    def elements(
        self, path: str, whole: Collection[str] = (), bare: Collection[str] = ()
    ) -> Iterator[Element]:
        with self._opened(path) as file:
            yield from elements(file, whole, bare)

    def check_size(self, path: str, cell: str, row: str = "") -> None:
        """Parsing up to the limit would take a minute, so the closing tags are counted first."""
        first = None
        with self._opened(path) as file:
            while piece := file.read(1 << 20):
                # The first closing tag of a cell shows the prefix of the file's names.
                if first := first or re.search(rb"(</(?:[\w.-]++:)?)%b>" % cell.encode(), piece):
                    cells, rows = piece.count(first[0]), piece.count(first[1] + f"{row}>".encode())
                    self._forecast.take(cells + CELLS_PER_PART * min(cells, rows))

    def kept(self, path: str, *tags: str) -> Iterator[Element]:
        """Elements without their content, for a reader that keeps something of each."""
        for element in self.elements(path, bare=tags):
            self.allowance.take_part()
            yield element

    def _opened(self, path: str) -> AbstractContextManager[IO[bytes]]:
        path = self._paths[path.lower()]
        self._bytes_left -= self._archive.size(path)
        if self._bytes_left < 0:
            raise damaged()
        return self._archive.opened(path, damaged())


def damaged() -> UsageError:
    return UsageError("it is a damaged workbook; open it in a spreadsheet and save it again")
