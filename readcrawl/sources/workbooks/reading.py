"""Reads the sheets of either kind of workbook."""

from collections.abc import Iterator

from readcrawl.model import UsageError
from readcrawl.sources.imports.archive import Archive
from readcrawl.sources.lists.grid import GridRow
from readcrawl.sources.workbooks import ods, xlsx
from readcrawl.sources.workbooks.package import DAMAGE, Package, damaged


def read_sheets(archive: Archive) -> Iterator[tuple[str, list[GridRow]]]:
    """The name and the rows of each visible sheet."""
    is_ods = "mimetype" in archive and archive.data("mimetype").startswith(ods.MEDIA_TYPE)
    try:
        for sheet in (ods if is_ods else xlsx).sheets(Package(archive)):
            yield sheet.name, sheet.finish()
    except UsageError:
        raise
    except DAMAGE as error:
        raise damaged() from error
