"""The XML files in a workbook's ZIP."""

from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

from readcrawl.model import UsageError
from readcrawl.sources import limits
from readcrawl.sources.imports.archive import Archive
from readcrawl.sources.workbooks.sheet import Allowance
from readcrawl.sources.workbooks.xml_stream import elements

# What the XML, or a value in it, raises when it is not as the format has it.
DAMAGE = (ExpatError, ValueError, LookupError, ArithmeticError)


class Package:
    def __init__(self, archive: Archive) -> None:
        self.allowance = Allowance()
        self._archive = archive
        self._bytes_left = limits.MAX_FILE_BYTES

    def __contains__(self, path: str) -> bool:
        return path in self._archive

    def elements(
        self, path: str, whole: Collection[str] = (), bare: Collection[str] = ()
    ) -> Iterator[Element]:
        self._bytes_left -= self._archive.size(path)
        if self._bytes_left < 0:
            raise UsageError(f"it unpacks to more than {limits.MAX_FILE_BYTES >> 20} MB; split it")
        with self._archive.opened(path, damaged()) as file:
            yield from elements(file, whole, bare)

    def kept(self, path: str, *tags: str) -> Iterator[Element]:
        """Elements without their content, for a reader that keeps something of each."""
        for element in self.elements(path, bare=tags):
            self.allowance.take_part()
            yield element


def damaged() -> UsageError:
    return UsageError("it is a damaged workbook; open it in a spreadsheet and save it again")
