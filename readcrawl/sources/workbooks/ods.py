"""OpenDocument spreadsheets, as LibreOffice writes them."""

import re
from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from readcrawl.model import UsageError
from readcrawl.sources.workbooks import cell_text
from readcrawl.sources.workbooks.formulas import Formula
from readcrawl.sources.workbooks.package import Package
from readcrawl.sources.workbooks.sheet import Area, Sheet

MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"

_MANIFEST = "META-INF/manifest.xml"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_LONGEST_SPACE = 100


def sheets(package: Package) -> Iterator[Sheet]:
    """The visible ones, in the order of their tabs."""
    if _MANIFEST in package and list(package.kept(_MANIFEST, "encryption-data")):
        raise UsageError("it is a workbook with a password; save a copy without one")
    hidden_styles, sheet, line = set(), None, 1
    for element in package.elements("content.xml", ("style", "table-row"), ("table",)):
        if element.tag == "style":
            if element.find("table-properties[@display='false']") is not None:
                package.allowance.take_part()
                hidden_styles.add(element.get("name"))
        elif element.tag == "table":
            if sheet:
                yield sheet
            package.allowance.take_part()
            # A table without a name is a copy of another file's cells, kept for a reference.
            is_shown = element.get("name") and element.get("style-name") not in hidden_styles
            sheet, line = Sheet(element.attrib["name"], package.allowance) if is_shown else None, 1
        elif sheet:
            lines = range(line, line + int(element.get("number-rows-repeated", 1)))
            _read_row(sheet, element, lines)
            line = lines.stop
    if sheet:
        yield sheet


def _read_row(sheet: Sheet, row: Element, lines: range) -> None:
    end = 0
    for cell in row:
        start, end = end, end + int(cell.get("number-columns-repeated", 1))
        text, formula = _text(cell), cell.get("formula", "").partition("=")[2]
        # An empty text is a result too.
        if not text and cell.find("p") is not None:
            formula = ""
        if cell.tag != "table-cell" or not (text or formula) or end <= start:
            continue
        anchor = cell.find("p//a")
        link = "" if anchor is None else anchor.get("href", "")
        height = int(cell.get("number-rows-spanned", 1))
        for line in lines:
            for column in range(start, end):
                sheet.put(line, column, text, link)
                if formula:
                    sheet.add_formula(line, column, Formula(formula))
                if height > 1:
                    sheet.merge(Area(line, column, line + height - 1, column))


def _text(cell: Element) -> str:
    kind = cell.get("value-type")
    shown = "\n".join(map(_paragraph, cell.findall("p")))
    if kind in ("float", "currency", "percentage"):
        number = cell_text.from_number(cell.attrib["value"], is_percentage=kind == "percentage")
        # An id keeps the zeros that its format puts before it. A truth value may be a number.
        return shown if shown.lstrip("0") == number or shown in ("TRUE", "FALSE") else number
    if kind == "date":
        return cell_text.from_moment(datetime.fromisoformat(cell.attrib["date-value"]))
    if kind == "time" and (time := _DURATION.fullmatch(cell.attrib["time-value"])):
        seconds = int(time[2]) * 3600 + int(time[3]) * 60 + float(time[4])
        return cell_text.from_seconds(-seconds if time[1] else seconds)
    if kind == "boolean":
        return cell.attrib["boolean-value"].upper()
    return shown or cell.get("string-value", "")


def _paragraph(element: Element) -> str:
    if space := _SPACES.get(element.tag):
        return space * min(int(element.get("c", 1)), _LONGEST_SPACE)
    inner = (f"{_paragraph(child)}{child.tail or ''}" for child in element)
    return "".join((element.text or "", *inner))
