"""The result of converting a PDF or a text."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Converted:
    """A document as HTML that has yet to be sanitized."""

    html: str
    title: str | None = None
    byline: str | None = None
    published_time: str | None = None
    # What could not be read, and why.
    missing: str | None = None
    # Adds a PDF's page marks and links to the content, and its pictures if they are wanted.
    with_marks: Callable[[str, bool], str] | None = None
    ocr: bool = False
    # OCR ran out of time.
    is_unfinished: bool = False
