"""A library's saves as files. Each save is the dictionary that the JSON export holds."""

import codecs
import json
import zipfile
from collections.abc import Callable, Iterable
from html import escape
from typing import Any, BinaryIO

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.formats import spreadsheet
from readcrawl.formats.markdown import file_name, front_matter

Saves = Iterable[dict[str, Any]]

FORMAT_VERSION = 1
# Tells an import which apostrophes the export added. Version 1 has no such column.
_CSV_VERSION = 2
SUFFIXES = {"json": "json", "csv": "csv", "markdown": "zip", "epub": "epub"}

_COLUMNS = (
    "url",
    "title",
    "savedAt",
    "tags",
    "archived",
    "favorite",
    "progress",
    "note",
    "highlights",
    "savedTitle",
    "earlierTitles",
    "csvVersion",
)


def write_json(file: BinaryIO, saves: Saves, feeds: Iterable[str] = (), **others: Saves) -> None:
    file.write(b'{"format": "readcrawl", "version": %d, ' % FORMAT_VERSION)
    for name, items in {"saves": saves, **others}.items():
        file.write(b'"%b": [' % name.encode())
        for number, item in enumerate(items):
            file.write(b"%b\n%b" % (b"," * bool(number), _json(item).encode()))
        file.write(b"\n], ")
    file.write(b'"feeds": %b}\n' % _json(list(feeds)).encode())


def write_csv(file: BinaryIO, saves: Saves) -> None:
    file.write(codecs.BOM_UTF8 + spreadsheet.line(_COLUMNS))
    for save in saves:
        quotes = [{"quote": one["quote"], "note": one["note"]} for one in save["highlights"]]
        values = {**save, "highlights": _json(quotes), "csvVersion": _CSV_VERSION}
        values |= {name: _json(save[name]) for name in ("tags", "earlierTitles")}
        file.write(
            spreadsheet.line(spreadsheet.cell(name, values[name], None) for name in _COLUMNS)
        )


def write_markdown(file: BinaryIO, saves: Saves) -> None:
    """A ZIP archive with a file for each save."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for save in saves:
            archive.writestr(file_name(save["url"]), _markdown(save))


def _markdown(save: dict[str, Any]) -> str:
    article = save["article"] or {}
    fields = {
        name: save[name] for name in ("title", "url", "savedAt", "tags", "archived", "favorite")
    }
    if save["savedTitle"] not in (None, save["title"]):
        fields["savedTitle"] = save["savedTitle"]
    fields["damaged"] = save.get("damaged")
    about = ("byline", "publishedTime", "siteName", "copiedFrom", "archivedAt")
    fields |= {name: article.get(name) for name in about}
    # The note becomes HTML first, so that the user's words are escaped like any others.
    html = [_paragraphs(save["note"])]
    if save["highlights"]:
        html.append("<h2>Highlights</h2>")
        for one in save["highlights"]:
            html += [
                f"<blockquote>{_paragraphs(one['quote'])}</blockquote>",
                _paragraphs(one["note"]),
            ]
        html.append("<hr>")
    return f"{front_matter(fields)}\n{to_markdown(''.join(html) + article.get('content', ''))}\n"


def _paragraphs(text: str | None) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in (text or "").splitlines() if line.strip())


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


WRITERS: dict[str, Callable[[BinaryIO, Saves], None]] = {
    "json": write_json,
    "csv": write_csv,
    "markdown": write_markdown,
}
