"""From the bytes of plain text or Markdown to a document."""

import re

from w3lib.encoding import http_content_type_encoding

from readcrawl.extraction.converted import Converted
from readcrawl.extraction.job import UnreadableDocument
from readcrawl.extraction.limits import MAX_MARKDOWN_LINES, MAX_TEXT_LINES, MAX_TEXT_SIZE
from readcrawl.extraction.text.markdown import from_markdown
from readcrawl.extraction.text.plain import from_plain
from readcrawl.extraction.text.prose import what_else
from readcrawl.file_types import binary_format
from readcrawl.model import PageTooLarge
from readcrawl.sources.decoding import page_text, to_text

_LINE_END = re.compile("\r\n?|\f")


def from_text(body: bytes | str, content_type: str | None, *, is_markdown: bool) -> Converted:
    if len(body) > MAX_TEXT_SIZE:
        raise PageTooLarge(f"the text is larger than {MAX_TEXT_SIZE >> 20} MB")
    text = _LINE_END.sub("\n", _decoded(body, content_type)).removeprefix("\ufeff")
    if other := what_else(text, is_markdown=is_markdown):
        raise UnreadableDocument(f"the body is {other}")
    most_lines = MAX_MARKDOWN_LINES if is_markdown else MAX_TEXT_LINES
    if text.count("\n") > most_lines:
        raise PageTooLarge(f"the text has more than {most_lines:,} lines")
    return from_markdown(text) if is_markdown else from_plain(text)


def _decoded(body: bytes | str, content_type: str | None) -> str:
    if isinstance(body, str):
        return body
    if name := binary_format(body):
        raise UnreadableDocument(f"the body is in {name} format, not text")
    is_declared = http_content_type_encoding(content_type)
    return page_text(body, content_type) if is_declared else to_text(body)
