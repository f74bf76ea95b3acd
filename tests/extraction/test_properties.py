"""What holds for every page in tests/cases, also when it is changed at random."""

import random
import re
from itertools import compress

import pytest
import turbohtml
from turbohtml import Element, Text
from w3lib.encoding import html_to_unicode

from readcrawl.extraction.blocks.outline import HEADINGS, Kind
from readcrawl.extraction.job import Job
from readcrawl.extraction.selection.scorer import Scores, shipped_scorer
from readcrawl.extraction.stages import run_stages
from tests.extraction.test_cases import CASES, NAMES, ORIGIN, read_case

# A browser's own style sheet sets these apart.
BLOCK_TAGS = HEADINGS | set(
    "article aside blockquote br caption dd details dialog div dl dt figcaption figure footer form"
    " header hr li main nav ol p pre section summary table td th tr ul".split()
)
# A formula, an exponent, a player and a note's mark are spelt anew, as the manual says.
SPELT_ANEW = "math, sup, sub, ruby, iframe, amp-youtube, [data-attrs]"
LOADED_WORDS = (
    "community forum thread topic question discussion comments share subscribe related newsletter"
    " sponsored advert tag category product search archive login paywall premium next hidden"
).split()
TEXT_TAGS = "p, li, dt, dd, pre, blockquote, h1, h2, h3, h4, section, table"


def markup_of(name):
    body = (CASES / name / "page.html").read_bytes()
    return html_to_unicode(read_case(name)["content_type"], body)[1]


def extraction(html, path="/stories/a-page/", scorer=None):
    return run_stages(Job(html, ORIGIN + path), scorer)


def as_a_browser_reads(node):
    if isinstance(node, Text):
        return node.data
    if not isinstance(node, Element) or node.tag in ("script", "style", "rt", "rp"):
        return ""
    inner = "".join(map(as_a_browser_reads, node))
    return f" {inner} " if node.tag in BLOCK_TAGS or "-" in node.tag else inner


def split_words(html, chance):
    """Puts inline markup into the middle of words, as highlighters and generators do."""
    document = turbohtml.parse(html)
    for element in document.select("p, li, dt, dd, h2, h3, td"):
        for text in [node for node in element if isinstance(node, Text) and len(node.data) > 8]:
            cuts = [found.start() for found in re.finditer(r"(?<=\S)[A-Z\d]|\B\w", text.data)]
            if cuts:
                at = chance.choice(cuts)
                tag = chance.choice(["span", "span", "small", "b"])
                halves = (text.data[:at], text.data[at:])
                for name, half in zip(("before", "after"), halves, strict=True):
                    text.insert_before(Element(tag, {"class": name}, [Text(half)]))
                text.extract()
    return document.html


class KeepsAll:
    def score(self, outline, metadata, url):
        return Scores([float(block.kind is not Kind.MEDIA) for block in outline.blocks], "other")


@pytest.mark.parametrize("seed", [None, 1, 2])
@pytest.mark.parametrize("name", NAMES)
def test_a_kept_block_has_the_pages_characters_and_spaces(name, seed):
    html = split_words(markup_of(name), random.Random(seed)) if seed else markup_of(name)
    page = turbohtml.parse(re.sub("</?template[^>]*>", "", html))
    source = as_a_browser_reads(page.select_one("body"))
    if name == "body-only-in-jsonld":
        source = " ".join(script.text.replace("\\n", " ") for script in page.select("script"))
    source = " ".join(source.replace("\xad", "").split())
    found = extraction(html, scorer=KeepsAll())
    text = " ".join(found.article.text_content.split())
    blocks = [
        block
        for block in compress(found.outline.blocks, found.selection.kept)
        if block.kind is Kind.TEXT and not block.box.element.select_one(SPELT_ANEW)
    ]
    assert blocks
    for block in blocks:
        assert block.text in text
        # A pop-up note gets its number when it moves to the end.
        is_moved = (block.box.element.attr("id") or "").startswith("inline-note")
        assert is_copied(block.text.split(" ", is_moved)[-1].lstrip("☐☑ "), source), block.text


def is_copied(text, source):
    """Hidden words may be left out of it, but it has no word that the page splits or joins."""
    position = 0
    for word in text.split():
        whole = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])").search(source, position)
        if not whole:
            return False
        position = whole.end()
    return text in source or text.replace(" ", "") not in source.replace(" ", "")


def test_the_check_for_a_copy_sees_an_added_and_a_lost_space():
    assert is_copied("a b.C d", "x a b.C hidden d")
    assert not is_copied("a b. C", "a b.C")
    assert not is_copied("a bC", "a b C")


def outcome(found):
    article = found.article
    return article.text_content, article.title, article.page_type, article.partial


@pytest.mark.parametrize("name", NAMES)
def test_the_words_of_the_slug_change_nothing(name):
    html, chance = markup_of(name), random.Random(name)
    plain = outcome(extraction(html, "/stories/the-mill-opens/"))
    for count in (2, 3, 5):
        slug = "-".join([*chance.sample(LOADED_WORDS, count - 1), "opens"])
        assert outcome(extraction(html, f"/stories/{slug}/")) == plain, slug


@pytest.mark.parametrize("name", NAMES)
def test_an_id_made_from_a_blocks_own_text_changes_nothing(name):
    document, chance = turbohtml.parse(markup_of(name)), random.Random(name)
    elements = [one for one in document.select(TEXT_TAGS) if one.attr("id") is None]
    for element in elements:
        if element.tag in ("p", "li", "dt", "h2", "h3") and chance.random() < 0.4:
            element.insert(0, Text(f"{chance.choice(LOADED_WORDS).title()} "))
    plain = outcome(extraction(document.html))
    for element in elements:
        words = re.findall(r"\w+", as_a_browser_reads(element))[: chance.randint(1, 4)]
        element.attrs["id"] = chance.choice(["-".join(words).lower(), "_".join(words)])
    assert outcome(extraction(document.html)) == plain


class Erratic:
    """The shipped model, which now and then misjudges a block."""

    def __init__(self, seed):
        self._chance = random.Random(seed)

    def score(self, *page):
        scores = shipped_scorer().score(*page)
        flipped = [
            1 - one if block.text and self._chance.random() < 0.3 else one
            for block, one in zip(page[0].blocks, scores.blocks, strict=True)
        ]
        return Scores(flipped, self._chance.choice([scores.page_type, "documentation"]))


@pytest.mark.parametrize("name", NAMES)
def test_a_heading_or_a_caption_is_never_kept_without_what_it_introduces(name):
    for scorer in (None, *map(Erratic, range(8))):
        found = extraction(markup_of(name), scorer=scorer)
        blocks, kept = found.outline.blocks, found.selection.kept
        for index, block in compress(enumerate(blocks), kept):
            if block.box.tag in HEADINGS:
                section = section_under(blocks, index)
                assert not section or any(kept[at] for at in section), block.text
            elif figure := block.box.tag == "figcaption" and block.box.parent:
                shown = (at for at in range(figure.start, figure.end) if kept[at])
                assert any(blocks[at].box.tag != "figcaption" for at in shown), block.text


def section_under(blocks, heading):
    box = blocks[heading].box
    later = range(box.end, len(blocks))
    ends = (at for at in later if blocks[at].box.tag in HEADINGS and blocks[at].box.tag <= box.tag)
    section = range(box.end, next(ends, len(blocks)))
    return section if any(blocks[at].text for at in section) else ()
