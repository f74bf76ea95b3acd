"""Captions, standfirsts, and what the model says of a page."""

import json
from importlib.resources import files

import numpy as np
import pytest
import turbohtml

import readcrawl
from readcrawl.extraction.blocks.preparing import visible_outline
from readcrawl.extraction.selection.confidence import confidence_of
from readcrawl.extraction.selection.scorer import MODEL_FILE, Scorer
from tests.paged import numbers, page
from tests.site import article, paragraphs
from tests.stories import story

URL = "https://example.org/ferry"
PICTURE = '<img src="/ferry.jpg" width="800" height="600">'
CAPTION = "The ferry at its landing in the spring of last year."
SUMMARY = "A village has done without a bridge for forty years, and sees no reason to build one."


@pytest.mark.parametrize(
    "figure",
    [
        f'<div class="wp-caption">{PICTURE}<p class="wp-caption-text">{CAPTION}</p></div>',
        f"<div><div>{PICTURE}</div><figcaption>{CAPTION}</figcaption></div>",
        f'<figure>{PICTURE}<div class="caption">{CAPTION}</div></figure>',
        f'<figure>{PICTURE}<figcaption>{CAPTION}</figcaption><p class="caption">{CAPTION}</figure>',
    ],
)
def test_a_caption_is_one_figcaption(figure):
    found = readcrawl.extract(article(extra=figure + paragraphs("more")), URL)
    (written,) = turbohtml.parse(found.content).select("figure")
    assert [one.tag for one in written.select(":scope > *")] == ["img", "figcaption"]
    assert written.select_one("figcaption").text == CAPTION
    assert found.text_content.count(CAPTION) == 1


def test_a_paragraph_beside_a_picture_is_no_caption():
    extra = f"<div>{PICTURE}<p>{SUMMARY}</p></div>{paragraphs('more')}"
    found = readcrawl.extract(article(extra=extra), URL)
    assert SUMMARY in found.text_content
    assert "figcaption" not in found.content


def with_header(line):
    tools = "".join(f'<li><a href="/share/{one}">Share on {one}</a></li>' for one in "ABC")
    return (
        '<title>The cable ferry</title><meta property="og:type" content="article">'
        f'<header class="hero"><h1>The cable ferry</h1>{line}<ul class="share">{tools}</ul>'
        f'</header><article><div class="article-body">{story_paragraphs()}</div></article>'
    )


def story_paragraphs():
    return paragraphs("one") + paragraphs("two") + paragraphs("three")


@pytest.mark.parametrize("name", ["standfirst", "hero__dek", "teaser"])
def test_the_standfirst_opens_the_text(name):
    found = readcrawl.extract(with_header(f'<div class="{name}">{SUMMARY}</div>'), URL)
    assert found.text_content.startswith(SUMMARY)


def test_a_summary_cut_from_the_first_paragraph_is_not_repeated():
    opening = "This is about one. The ferry crosses the river every twenty minutes"
    found = readcrawl.extract(with_header(f'<div class="excerpt">{opening}…</div>'), URL)
    assert found.text_content.count(opening) == 1


def test_paragraphs_hidden_behind_a_paywall_make_a_teaser():
    rest = "".join(f"<p>Secret {number}. {story(number)[0]}</p>" for number in range(3))
    found = readcrawl.extract(article(extra=f'<div class="paywall" hidden>{rest}</div>'), URL)
    assert (found.partial, found.confidence) == ("paywall", 0)
    assert "Secret" not in found.text_content


def test_a_hidden_offer_makes_no_teaser():
    offer = f'<div class="paywall" hidden><p>{"Subscribe and read all that we write. " * 30}</div>'
    assert readcrawl.extract(article(extra=offer), URL).partial is None


def test_a_plain_story_is_a_confident_article_and_a_part_of_one_is_not():
    plain = readcrawl.extract(with_header(""), URL)
    assert plain.page_type == "article"
    assert plain.confidence > 0.6
    assert readcrawl.extract(page(1, numbers(3, 1)), URL).confidence == 0
    unscored = readcrawl.extract(with_header(""), URL, extractor="readability")
    assert (unscored.page_type, unscored.confidence) == (None, None)


@pytest.mark.parametrize("scores", [[1, 1, 0.4], [1, 0.6, 0]])
def test_a_doubt_about_what_is_dropped_or_kept_lowers_confidence(scores):
    blocks = visible_outline(turbohtml.parse("<p>one<p>two<p>six")).blocks
    kept = [True, True, False]
    assert confidence_of(blocks, scores, kept) < confidence_of(blocks, [1, 1, 0], kept) - 0.1


def test_a_model_of_other_features_is_refused():
    with files("readcrawl.extraction.selection").joinpath(MODEL_FILE).open("rb") as file:
        arrays = dict(np.load(file))
    about = json.loads(arrays["about"].tobytes())
    assert {"numpy", "torch", "turbohtml"} <= about["libraries"].keys()
    about["features"] -= 1
    arrays["about"] = np.frombuffer(json.dumps(about).encode(), dtype=np.uint8)
    with pytest.raises(ValueError, match="other features"):
        Scorer(arrays)


def test_a_closing_list_that_is_set_in_headings_is_kept():
    facts = [f"{at}. The ferry carried {at * 1000} passengers in that year" for at in range(1, 7)]
    headings = "".join(f"<h3>{fact}</h3>" for fact in facts)
    found = readcrawl.extract(with_header("").replace("</div></article>", headings), URL)
    assert found.text_content.endswith("\n\n".join(facts))


def test_a_lead_pictures_description_is_no_standfirst():
    found = readcrawl.extract(with_header(f'<div class="img-description">{SUMMARY}</div>'), URL)
    assert found.text_content.startswith("This is about one.")
