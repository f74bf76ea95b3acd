"""Markdown as HTML, with the title, author and date of its front matter."""

import re
from html import unescape

from markdown_it import MarkdownIt

from readcrawl.extraction.converted import Converted
from readcrawl.extraction.elements.tasks import TICKED, UNTICKED
from readcrawl.extraction.limits import MAX_MARKDOWN_SIZE
from readcrawl.extraction.metadata.dates import parse_date
from readcrawl.extraction.metadata.text import shorten
from readcrawl.extraction.metadata.titles import MAX_TITLE_LENGTH
from readcrawl.model import PageTooLarge

# YAML between lines of dashes, or TOML between lines of plus signs.
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n([\w-]+ ?[:=].{0,10000}?)\n\1 *(?:\n|$)", re.S)
_FIELD = re.compile(r"^(title|authors?|date) ?[:=] *(\S.*|(?:\n *- .*)+)", re.M | re.I)
_TITLE = re.compile(r"<h1\b[^>]{0,200}>(.{0,2000}?)</h1>", re.S)
_TAG = re.compile(r"<[^<>]*>")
_TASK = re.compile(r"(<li>(?:\n<p>)?)\[([ xX])\](?= )")
_OPENING_LENGTH = 200


def from_markdown(text: str) -> Converted:
    if len(text) > MAX_MARKDOWN_SIZE:
        raise PageTooLarge(f"the Markdown is larger than {MAX_MARKDOWN_SIZE >> 20} MB")
    front = _FRONT_MATTER.match(text)
    fields = {key.lower(): value for key, value in _FIELD.findall(front[2] if front else "")}
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    html = parser.render(text[front.end() if front else 0 :])
    html = _TASK.sub(lambda task: task[1] + (UNTICKED if task[2] == " " else TICKED), html)
    title = _unquoted(fields.get("title", "")).strip("|>-")
    heading = _TITLE.search(html, 0, 20_000)
    # Badges or a logo may come before the title, but not a section of text.
    if heading and len(_words(html[: heading.start()])) < _OPENING_LENGTH:
        words = _words(heading[1])
        if words and title in ("", words):
            title, html = words, html[: heading.start()] + html[heading.end() :]
    authors = fields.get("author") or fields.get("authors", "")
    names = re.split(r"\n *- (?:name: )?|[\"'], *[\"']", authors.strip("[] "))
    return Converted(
        html,
        shorten(title, MAX_TITLE_LENGTH) or None,
        ", ".join(filter(None, map(_unquoted, names))) or None,
        parse_date(_unquoted(fields.get("date", "")), None),
    )


def _words(html: str) -> str:
    return " ".join(unescape(_TAG.sub("", html)).split())


def _unquoted(value: str) -> str:
    value = value.strip()
    return value.strip(value[0]) if value[:1] in ('"', "'") else value.removesuffix('"')
