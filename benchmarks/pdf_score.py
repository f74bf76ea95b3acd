"""Markdown made from a PDF, scored against the publisher's JATS XML.

order       The share of the abstract's and the body's words that are found in order.
paragraphs  The share of their paragraphs that come out as one block, 95% alike.
headings    F1 of the headings against the section titles.
title       Whether one of the first five headings is the title.
"""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from lxml import etree
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

MEASURES = ("order", "paragraphs", "headings", "title")

_INLINE = {"italic", "bold", "sup", "sub", "sc", "underline", "xref", "monospace"}
_FLOATS = ("fig", "table-wrap", "supplementary-material", "boxed-text")
_USUAL_HEADINGS = ("abstract", "references", "keywords", "acknowledgements", "acknowledgments")
_PARAGRAPHS = "(front//abstract[not(@abstract-type)] | body)//p[not(ancestor::p)]"
_SHORTEST_PARAGRAPH = 20
_SAME_HEADING, _SAME_PARAGRAPH = 90, 95


@dataclass(frozen=True)
class Truth:
    title: str
    words: list[str]
    paragraphs: list[list[str]]
    headings: list[str]
    # Headings outside the body, which are neither asked for nor counted as wrong.
    allowed: list[str]


def read_truth(path: Path) -> Truth:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    article = etree.parse(path, parser).getroot()
    title = _heading(_text(article.find("front//article-title")))
    others = article.xpath("front//title | back//title | .//caption/title")
    allowed = [title, *_USUAL_HEADINGS, *(_heading(_text(one)) for one in others)]
    etree.strip_elements(article, *_FLOATS, with_tail=False)
    paragraphs = {one: _words(_text(one)) for one in article.xpath(_PARAGRAPHS)}
    return Truth(
        title,
        [word for words in paragraphs.values() for word in words],
        [
            words
            for one, words in paragraphs.items()
            if len(words) >= _SHORTEST_PARAGRAPH and not one.xpath(".//disp-formula | .//list")
        ],
        list(filter(None, (_heading(_text(one)) for one in article.xpath("body//sec/title")))),
        allowed,
    )


def score(markdown: str, truth: Truth) -> dict[str, float]:
    """A paper without sections has no score for headings."""
    spaced = re.sub(r"(?m)^(#+ .*)$", r"\n\1\n", markdown)
    blocks = [_words(block) for block in re.split(r"\n\s*\n", spaced)]
    headings = list(filter(None, map(_heading, re.findall(r"(?m)^#{1,6} +(.*)", markdown))))
    scores = {
        "order": LCSseq.similarity(truth.words, _words(markdown)) / len(truth.words),
        "paragraphs": mean(
            any(fuzz.ratio(wanted, block, score_cutoff=_SAME_PARAGRAPH) for block in blocks)
            for wanted in truth.paragraphs
        ),
        "title": float(_match(truth.title, headings[:5]) is not None),
    }
    return scores | {"headings": _heading_f1(headings, truth)} if truth.headings else scores


def _heading_f1(headings: list[str], truth: Truth) -> float:
    missed, right, wrong = list(truth.headings), 0, 0
    for heading in headings:
        if (index := _match(heading, missed)) is not None:
            right += 1
            del missed[index]
        else:
            wrong += _match(heading, truth.allowed) is None
    return 2 * right / (2 * right + wrong + len(missed))


def _match(heading: str, others: list[str]) -> int | None:
    found = process.extractOne(heading, others, scorer=fuzz.ratio, score_cutoff=_SAME_HEADING)
    return found[2] if found else None


def _words(markdown: str) -> list[str]:
    text = re.sub(r"\]\([^)\s]*\)", "]", markdown)
    text = re.sub(r"</?(sup|sub|u|b|i|mark)>|\*", "", text)
    text = re.sub(r"<!--.*?-->|</?(br|table|t[rdh]|thead|tbody)\b[^>]*>", " ", text)
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower().replace("\xad", ""))


def _heading(text: str) -> str:
    return re.sub(r"^(\d+ )+", "", " ".join(_words(text)))


def _text(element: etree._Element) -> str:
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and child.tag not in ("tex-math", "object-id"):
            parts.append(_text(child))
        parts.append(child.tail or "")
    return "".join(parts) if element.tag in _INLINE else f" {''.join(parts)} "
