"""An article as a Markdown file."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.model import WARC_FIELDS

_FRONT_MATTER = (
    *("title", "byline", "publishedTime", "siteName", "lang", "dir", "url", "canonicalUrl"),
    *("image", "excerpt", "wordCount", "readingMinutes", "fetchedAt", "partial"),
    *("textLang", "duplicateOf", "copiedFrom", "archivedAt", "extra", *WARC_FIELDS),
    *("tags", "section", "comments", "chunks"),
)
_BODY = ("content", "textContent", "markdown")
# YAML forbids the first ones unescaped, or reads them as line breaks. A renderer that knows no
# front matter reads it as Markdown, where the others would start a tag, code or a link.
_TO_ESCAPE = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff<`]|(?<=\])\(")


def file_name(url: str, suffix: str = ".md") -> str:
    """Only the address counts, so that a later crawl replaces the file of a retitled page."""
    parts = urlsplit(url)
    words = re.findall(r"[^\W_]+", f"{parts.hostname or ''} {unquote(parts.path)}".lower())
    slug = "-".join(words).encode()[:120].decode(errors="ignore").strip("-")
    return f"{slug}-{hashlib.sha256(url.encode()).hexdigest()[:10]}{suffix}"


def with_front_matter(article: Mapping[str, Any], fields: Iterable[str] | None = None) -> str:
    names = (name for name in fields or _FRONT_MATTER if name not in _BODY)
    values = {name: article.get(name) for name in names}
    head = front_matter(values | ({"ocr": True} if not fields and article.get("ocr") else {}))
    return f"{head}\n{article.get('markdown') or to_markdown(article['content'])}\n"


def front_matter(fields: Mapping[str, Any]) -> str:
    lines = [f"{name}: {_yaml_value(value)}" for name, value in fields.items() if value is not None]
    return "\n".join(["---", *lines, "---", ""])


def _yaml_value(value: object) -> str:
    as_json = json.dumps(value, ensure_ascii=False)
    return _TO_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", as_json)
