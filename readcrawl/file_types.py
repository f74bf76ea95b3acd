"""A file's format, from the signature in its first bytes or its declared type."""

import re

import filetype

PDF_TYPES = ("application/pdf", "application/x-pdf")
MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")

# Files of these formats may be ASCII throughout.
_TEXT_LIKE = ("pdf", "rtf")
# Also bounds filetype's Zstandard matcher, which recurses for every eight bytes.
_HEAD_BYTES = 1024


def binary_format(data: bytes) -> str | None:
    """Such as "PDF" or "PNG". None for text, and for a format without a known signature."""
    if (head := data[:_HEAD_BYTES]).lstrip().startswith(b"<") and b"\0" not in head:
        return None
    extension: str | None = filetype.guess_extension(head)
    # Some signatures are letters that text can start with: BM, MZ, ID3, GIF. Text has no NUL.
    if extension and (extension in _TEXT_LIKE or b"\0" in head):
        return extension.upper()
    return None


def is_pdf(data: bytes) -> bool:
    return data[:_HEAD_BYTES].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def media_type(content_type: str | None) -> str:
    """The type without parameters, and the first type if a server sent several."""
    return re.split(r"[\s,;]", (content_type or "").strip().lower())[0]


def is_zip(data: bytes) -> bool:
    """Also true of formats that are built on ZIP, such as XLSX and EPUB."""
    return bool(filetype.get_type(ext="zip").match(data))
