"""A page's text in the form that the patterns for notices expect."""

import re

from turbohtml import Element

SAMPLE_LENGTH = 6000
MAX_HEADING_LENGTH = 200
SENTENCE_END = re.compile(r"(?<=[.!?]) |[\n。！？]")
PERSONAL = re.compile(r"\b(?:i|my|ich|meine?|je|j'ai|я)\b")

_QUOTATION = re.compile(r"[\"“„«「][^\"“”»」\n]{0,200}[\"“”»」]")


def normalized(text: str) -> str:
    return text[:SAMPLE_LENGTH].lower().replace("’", "'").replace("\xa0", " ")


def unquoted(text: str) -> str:
    """An article may quote a notice, so quoted words do not count."""
    return _QUOTATION.sub("…", normalized(text))


def own_text(element: Element | None) -> str:
    return " ".join(element.text[:MAX_HEADING_LENGTH].split()) if element else ""
