"""Articles as one EPUB 3 book."""

from readcrawl.formats.epub.book import write_epub
from readcrawl.formats.epub.chapter import Chapter

__all__ = ["Chapter", "write_epub"]
