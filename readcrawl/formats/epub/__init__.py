"""Articles as one EPUB 3 book: the archive, its package document and its table of contents."""

import uuid
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import BinaryIO

from lxml import etree
from lxml.builder import ElementMaker  # type: ignore[import-not-found]
from turbohtml.build import E

from readcrawl.formats.epub.chapter import Chapter as Chapter
from readcrawl.formats.epub.chapter import chapter_page, language_of, one_line, page, title_of
from readcrawl.formats.epub.pictures import Pictures
from readcrawl.model import UsageError

_FOLDER = "EPUB"
_PAGE_TYPE = "application/xhtml+xml"
_DC = "http://purl.org/dc/elements/1.1/"
_OPF = "http://www.idpf.org/2007/opf"
_CONTAINER = f"""<?xml version="1.0" encoding="utf-8"?>
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
  <rootfiles>
    <rootfile full-path="{_FOLDER}/package.opf" media-type="application/oebps-package+xml"/>
  </rootfiles>
</container>
"""
# Fonts, colours and margins are left to the reader's own settings.
_STYLE = b"""h1 { font-size: 1.6em; line-height: 1.2; }
header { margin-bottom: 2em; }
header p { margin: 0.2em 0; font-size: 0.9em; text-indent: 0; }
img { max-width: 100%; }
figure { margin: 1em 0; }
figcaption, caption, .alt { font-size: 0.9em; font-style: italic; }
dt, .summary { font-weight: bold; }
blockquote { margin: 1em 1.5em; }
pre { font-size: 0.85em; white-space: pre-wrap; }
table { border-collapse: collapse; margin: 1em 0; }
th, td { border: 1px solid gray; padding: 0.2em 0.4em; }
.block { display: block; }
.highlights { margin-top: 2em; border-top: 1px solid gray; }
.highlights blockquote, .highlights p { white-space: pre-line; }
"""


def write_epub(
    file: BinaryIO, title: str, chapters: Iterable[Chapter], image: Callable[[str], bytes | None]
) -> None:
    """`image` gives the stored bytes for an `<img src>`. One chapter is in memory at a time."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        book = _Book(archive, one_line(title) or "Articles")
        pictures = Pictures(image, book.store)
        for chapter in chapters:
            book.add_chapter(chapter, pictures)
        book.finish()


class _Book:
    def __init__(self, archive: zipfile.ZipFile, title: str) -> None:
        self._archive = archive
        self._title = title
        self._manifest: list[dict[str, str]] = []
        # The manifest's entry and the title of each chapter.
        self._chapters: list[tuple[dict[str, str], str]] = []
        self._languages: Counter[str] = Counter()
        self._right_to_left = True
        # Readers know the format by this first, uncompressed entry.
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", _CONTAINER)
        self.store("style.css", "text/css", _STYLE)

    def store(self, path: str, media_type: str, data: bytes, properties: str = "") -> None:
        method = zipfile.ZIP_STORED if media_type.startswith("image/") else zipfile.ZIP_DEFLATED
        self._archive.writestr(f"{_FOLDER}/{path}", data, method)
        item = {"id": f"item{len(self._manifest)}", "href": path, "media-type": media_type}
        self._manifest.append(item | {"properties": properties} if properties else item)

    def add_chapter(self, chapter: Chapter, pictures: Pictures) -> None:
        html = chapter_page(chapter, pictures)
        properties = "mathml" if b"<math" in html else ""
        path = f"chapter{len(self._chapters) + 1}.xhtml"
        self.store(path, _PAGE_TYPE, html, properties)
        self._chapters.append((self._manifest[-1], title_of(chapter.article)))
        self._languages.update(filter(None, [language_of(chapter.article)]))
        self._right_to_left &= chapter.article.dir == "rtl"

    def finish(self) -> None:
        if not self._chapters:
            raise UsageError("a book needs at least one article")
        self.store("nav.xhtml", _PAGE_TYPE, self._navigation(), "nav")
        self._archive.writestr(f"{_FOLDER}/package.opf", self._package())

    def _navigation(self) -> bytes:
        entries = (E.li(E.a({"href": item["href"]}, title)) for item, title in self._chapters)
        nav = E.nav({"epub:type": "toc"}, E.h1(self._title), E.ol(*entries))
        return page(self._title, {"xmlns:epub": "http://www.idpf.org/2007/ops"}, nav)

    def _package(self) -> bytes:
        opf = ElementMaker(namespace=_OPF, nsmap={None: _OPF, "dc": _DC})
        dc = ElementMaker(namespace=_DC)
        metadata = opf.metadata(
            dc.identifier(uuid.uuid4().urn, id="book"),
            dc.title(self._title),
            *(dc.language(name) for name, _ in self._languages.most_common() or [("und", 0)]),
            opf.meta(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", property="dcterms:modified"),
        )
        spine = opf.spine(*(opf.itemref(idref=item["id"]) for item, _ in self._chapters))
        if self._right_to_left:
            spine.set("page-progression-direction", "rtl")
        attributes = {"version": "3.0", "unique-identifier": "book"}
        manifest = opf.manifest(*map(opf.item, self._manifest))
        package = opf.package(attributes, metadata, manifest, spine)
        return etree.tostring(package, encoding="utf-8", xml_declaration=True)
