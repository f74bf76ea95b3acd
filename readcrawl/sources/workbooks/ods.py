"""OpenDocument spreadsheets, as LibreOffice writes them."""

import re
from datetime import datetime
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from readcrawl.model import UsageError
from readcrawl.sources.workbooks import cell_text
from readcrawl.sources.workbooks.formulas import Formula
from readcrawl.sources.workbooks.package import Package
from readcrawl.sources.workbooks.sheet import CELLS_PER_PART, Allowance, Area, Sheet

MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"

_MANIFEST = "META-INF/manifest.xml"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_LONGEST_SPACE = 100


class _Cell(NamedTuple):
    """One cell as it is written, which may stand for a whole block of equal ones."""

    lines: range
    columns: range
    text: str
    value: str | None
    link: str
    formula: str
    height: int


def sheets(package: Package) -> list[Sheet]:
    """The visible sheets, in the order of their tabs."""
    if _MANIFEST in package and list(package.kept(_MANIFEST, "encryption-data")):
        raise UsageError("it is a workbook with a password; save a copy without one")
    package.check_size("content.xml", "table-cell", "table-row")
    hidden_styles, found, sheet, line = set(), [], None, 1
    # Repeated cells are spread out last, when it is known that all of them fit.
    forecast, repeated = Allowance(), []
    for element in package.elements("content.xml", ("style", "table-row"), ("table",)):
        if element.tag == "style":
            if element.find("table-properties[@display='false']") is not None:
                package.allowance.take_part()
                hidden_styles.add(element.get("name"))
        elif element.tag == "table":
            package.allowance.take_part()
            # A table without a name is a copy of another file's cells, kept for a reference.
            is_shown = element.get("name") and element.get("style-name") not in hidden_styles
            sheet, line = Sheet(element.attrib["name"], package.allowance) if is_shown else None, 1
            found += [sheet] if sheet else []
        elif sheet:
            lines = range(line, line + int(element.get("number-rows-repeated", 1)))
            line = lines.stop
            for cell in _cells(element, lines, forecast):
                if len(lines) * len(cell.columns) > 1:
                    repeated.append((sheet, cell))
                else:
                    _put(sheet, cell)
    for sheet, cell in repeated:
        _put(sheet, cell)
    return found


def _cells(row: Element, lines: range, forecast: Allowance) -> list[_Cell]:
    cells, end = [], 0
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
        kept = formula if not text or Formula(formula).is_link else ""
        count, parts = len(lines) * (end - start), bool(kept) + (height > 1)
        forecast.take(count * parts * CELLS_PER_PART, count * len(text + link + kept))
        cells.append(_Cell(lines, range(start, end), text, _value(cell, text), link, kept, height))
    if cells:
        forecast.take(len(lines) * (CELLS_PER_PART + cells[-1].columns.stop))
    return cells


def _put(sheet: Sheet, cell: _Cell) -> None:
    for line, column in product(cell.lines, cell.columns):
        sheet.put(line, column, cell.text, cell.link)
        sheet.set_value(line, column, cell.value)
        if cell.formula:
            sheet.add_formula(line, column, Formula(cell.formula))
        if cell.height > 1:
            sheet.merge(Area(line, column, line + cell.height - 1, column))


def _value(cell: Element, text: str) -> str | None:
    if cell.get("value-type", "string") == "string":
        return text
    return cell_text.in_formula(cell.attrib["value"]) if "value" in cell.attrib else None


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
