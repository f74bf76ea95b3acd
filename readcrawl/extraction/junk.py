"""Pages that answer with success but hold no article."""

from turbohtml import Document


def junk_reason(document: Document, title: str | None, text: str) -> str | None:
    return None


def is_script_shell(text: str) -> bool:
    return False
