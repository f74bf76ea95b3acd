"""Tells a workbook from other files, and reads its sheets."""

from collections.abc import Iterator

from readcrawl.model import UsageError
from readcrawl.sources.imports.archive import Archive
from readcrawl.sources.lists.grid import GridRow
from readcrawl.sources.workbooks import ods, xlsx
from readcrawl.sources.workbooks.package import DAMAGE, Package, damaged


def is_workbook(archive: Archive) -> bool:
    return xlsx.MAIN_PART in archive or (
        "mimetype" in archive and archive.data("mimetype").startswith(ods.MEDIA_TYPE)
    )


def read_sheets(archive: Archive) -> Iterator[tuple[str, list[GridRow]]]:
    """The name and the rows of each visible sheet."""
    read = xlsx.sheets if xlsx.MAIN_PART in archive else ods.sheets
    try:
        for sheet in read(Package(archive)):
            yield sheet.name, sheet.finish()
    except UsageError:
        raise
    except DAMAGE as error:
        raise damaged() from error
