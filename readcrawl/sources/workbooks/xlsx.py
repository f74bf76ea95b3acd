"""Office Open XML workbooks, as Excel and Google Sheets write them."""

import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from xml.etree.ElementTree import Element

from readcrawl.model import UsageError
from readcrawl.sources import values
from readcrawl.sources.workbooks import cell_text
from readcrawl.sources.workbooks.formulas import Formula, column_number
from readcrawl.sources.workbooks.package import Package
from readcrawl.sources.workbooks.sheet import Area, Sheet

_DAY = 86_400
# A workbook need not spell out these number formats. Each stands here for its kind only.
_BUILT_IN_FORMATS = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)), "yyyy"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 47), "h:mm"),
    46: "[h]:mm",
}
# Quoted and escaped text, padding, colours and locales.
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general')
_LONGEST_FORMAT = 255
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,8})")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")

_Format = Callable[[str], str]


def sheets(package: Package) -> list[Sheet]:
    """The visible sheets, in the order of their tabs."""
    main = dict(_relationships(package, "").values()).get("officeDocument", "xl/workbook.xml")
    main = _part("", main)
    is_xml = main in package and not main.endswith(".bin")
    entries = list(package.kept(main, "workbookPr", "sheet")) if is_xml else []
    if not entries:
        raise UsageError(
            "it is a document or book, not an XLSX or ODS workbook; save it as UTF-8 text or CSV"
        )
    related = _relationships(package, main)
    by_type = {kind: _part(main, target) for kind, target in related.values()}
    is_from_1904 = any(values.flag(entry.get("date1904")) for entry in entries)
    epoch = datetime(1904, 1, 1) if is_from_1904 else datetime(1899, 12, 30)
    shown = []
    for entry in entries:
        kind, target = related.get(entry.get("id", ""), ("", ""))
        if kind == "worksheet" and entry.get("state", "visible") == "visible":
            shown.append((Sheet(entry.get("name", ""), package.allowance), _part(main, target)))
    for _, path in shown:
        package.check_size(path, "c", "row")
    strings = list(_shared_strings(package, by_type.get("sharedStrings", "")))
    formats = _formats(package, by_type.get("styles", ""), epoch)
    for sheet, path in shown:
        _SheetReader(sheet, strings, formats).read(package, path)
    return [sheet for sheet, _ in shown]


class _SheetReader:
    def __init__(self, sheet: Sheet, strings: list[str], formats: dict[str, _Format]) -> None:
        self._sheet, self._strings, self._formats = sheet, strings, formats
        # A formula that was filled down is written once: its text, row and column.
        self._shared: dict[str, tuple[str, int, int]] = {}

    def read(self, package: Package, path: str) -> None:
        related, line = _relationships(package, path), 0
        for element in package.elements(path, ("row",), ("mergeCell", "hyperlink")):
            if element.tag == "row":
                line = int(element.get("r", line + 1))
                self._read_row(element, line)
            elif element.tag == "mergeCell":
                self._sheet.merge(_area(element.attrib["ref"]))
            elif link := related.get(element.get("id", ""), ("", ""))[1]:
                fragment = element.get("location")
                link = f"{link}#{fragment}" if fragment and "#" not in link else link
                self._sheet.add_link(_area(element.attrib["ref"]), link)

    def _read_row(self, row: Element, line: int) -> None:
        column = -1
        for cell in row.iterfind("c"):
            place = _REFERENCE.fullmatch(cell.get("r", ""))
            column = column_number(place[1]) if place else column + 1
            if text := self._text(cell):
                self._sheet.put(line, column, text)
                self._sheet.set_value(line, column, _value(cell, text))
            formula = cell.find("f")
            # An empty text is a result too.
            is_blank = cell.get("t") == "str" and cell.findtext("v") == ""
            if formula is not None:
                text, top, left = self._origin(formula, line, column)
                if text and not is_blank:
                    self._sheet.add_formula(line, column, Formula(text, line - top, column - left))

    def _origin(self, formula: Element, line: int, column: int) -> tuple[str, int, int]:
        own = (formula.text or "", line, column)
        if formula.get("t") == "shared":
            return self._shared.setdefault(formula.get("si", ""), own)
        return own

    def _text(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v")
        if (inline := cell.find("is")) is not None:
            return _rich_text(inline)
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if values.flag(value) else "FALSE"
        if kind == "d":
            return value.removesuffix("T00:00:00")
        if kind == "n":
            return self._formats.get(cell.get("s", "0"), cell_text.from_number)(value.strip())
        return _unescaped(value)


def _value(cell: Element, text: str) -> str | None:
    kind, written = cell.get("t", "n"), cell.findtext("v")
    if kind == "n" and written:
        return cell_text.in_formula(written)
    # Errors and ISO dates are not joined as they are written, nor truth values in every language.
    return None if kind in ("e", "d", "b") else text


def _relationships(package: Package, path: str) -> dict[str, tuple[str, str]]:
    """The kind and the target of each of a part's relationships, by its id."""
    folder, name = posixpath.split(path)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        one.attrib["Id"]: (one.get("Type", "").rpartition("/")[2], one.get("Target", ""))
        for one in (package.kept(path, "Relationship") if path in package else ())
    }


def _part(source: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target)).lstrip("/")


def _area(reference: str) -> Area:
    corners = _REFERENCE.findall(reference)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Area(int(top), column_number(left), int(bottom), column_number(right))


def _shared_strings(package: Package, path: str) -> Iterator[str]:
    if path in package:
        package.check_size(path, "si")
        for item in package.elements(path, ("si",)):
            package.allowance.take(1)
            yield _rich_text(item)


def _rich_text(item: Element) -> str:
    """The text of a string, without the phonetic guides that Japanese text carries."""
    runs = (item, *item.findall("r"))
    return _unescaped("".join(run.findtext("t") or "" for run in runs))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return values.text(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)).replace("\r\n", "\n")


def _formats(package: Package, path: str, epoch: datetime) -> dict[str, _Format]:
    """How each style writes a number, by the style's position."""
    codes = {str(number): code for number, code in _BUILT_IN_FORMATS.items()}
    for custom in package.elements(path, ("numFmts", "cellXfs")) if path in package else ():
        if custom.tag == "cellXfs":
            return {
                str(number): _format(codes.get(style.get("numFmtId", ""), ""), epoch)
                for number, style in enumerate(custom)
            }
        package.allowance.take(len(custom))
        codes |= {one.get("numFmtId", ""): one.get("formatCode", "") for one in custom}
    return {}


def _format(code: str, epoch: datetime) -> _Format:
    code = _FORMAT_LITERAL.sub("", code[:_LONGEST_FORMAT].lower()).partition(";")[0]
    if re.search(r"[ydhms]", code):
        return partial(_time, epoch, code)
    if re.fullmatch("00+", code):
        return lambda written: cell_text.from_number(written).zfill(len(code))
    return partial(cell_text.from_number, is_percentage="%" in code)


def _time(epoch: datetime, code: str, written: str) -> str:
    days = float(written)
    try:
        if "[" in code or (days < 1 and not re.search("[yd]", code)):
            return cell_text.from_seconds(days * _DAY)
        return cell_text.from_moment(epoch + timedelta(days))
    except OverflowError:
        return cell_text.from_number(written)
