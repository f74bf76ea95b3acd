"""The writer copies: the text and the HTML of the same blocks say the same."""

import unicodedata
from pathlib import Path

import pytest
import turbohtml

from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.output.text import write_text
from readcrawl.extraction.output.writer import write_article

URL = "https://example.org/post/"
PAGES = sorted((Path(__file__).parents[1] / "cases").glob("*/page.html"))


def solid(text):
    return "".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.parent.name)
def test_the_text_alone_is_the_text_of_the_content(path):
    outline = visible_outline(parse(path.read_bytes()))
    kept = [True] * len(outline.blocks)
    alone = write_text(outline, kept)
    content, text = write_article(outline, kept, URL, URL, path.stat().st_size)
    shown = turbohtml.parse(content).remove("rt")
    for formula in shown.select("math"):
        formula.set_text(formula.attr("alttext"))
    assert alone == text
    assert solid(alone) == solid(shown.text)


def test_a_page_cannot_forge_the_placeholder_of_a_link():
    outline = visible_outline(parse('<p>href="&lt;7" <abbr title=\' id="<7"\'>id</abbr>'))
    assert write_article(outline, [True], URL, URL, 99)[1] == 'href="<7" id'
