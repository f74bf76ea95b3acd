"""A file's format, from the signature in its first bytes."""

import filetype

# These may be ASCII throughout.
_TEXT_LIKE = ("pdf", "rtf")
# Also bounds filetype's Zstandard matcher, which recurses for every eight bytes.
_HEAD_BYTES = 1024


def binary_format(data: bytes) -> str | None:
    """Such as "PDF" or "PNG". None for text, and for a format without a known signature."""
    head = data[:_HEAD_BYTES]
    extension: str | None = filetype.guess_extension(head)
    # Some signatures are letters that text can start with: BM, MZ, ID3, GIF. Text has no NUL.
    if extension and (extension in _TEXT_LIKE or b"\0" in head):
        return extension.upper()
    return None


def is_zip(data: bytes) -> bool:
    """Also true of formats that are built on ZIP, such as XLSX and EPUB."""
    return bool(filetype.get_type(ext="zip").match(data))
