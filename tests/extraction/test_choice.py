"""From scores to a choice, with the scores given."""

import pytest
import turbohtml

from benchmarks import floors
from readcrawl.extraction.blocks.outline import Kind
from readcrawl.extraction.job import Job
from readcrawl.extraction.selection.scorer import Scores
from readcrawl.extraction.stages import run_stages
from tests.stories import story


class GivenScores:
    def __init__(self, *scores):
        self._scores = Scores(*scores)

    def score(self, *page):
        return self._scores


def extracted(page, scorer, extractor="auto"):
    return run_stages(Job(page, extractor=extractor), scorer).article.text_content.split("\n\n")


def test_a_story_goes_on_in_a_second_box_like_its_first():
    *start, rest = story(1, 6)
    boxes = (("body", start), ("advert", ["Buy"]), ("body", [rest]))
    page = "".join(f'<div class="{name}"><p>{"<p>".join(texts)}</div>' for name, texts in boxes)
    assert extracted(page, None) == [*start, rest]


@pytest.mark.parametrize(
    ("page_type", "kept"), [("article", [0, 1, 3]), ("documentation", [0, 1, 2, 3])]
)
def test_a_doubtful_paragraph_of_a_story_and_any_doubtful_line_of_a_manual_stay(page_type, kept):
    texts = [" ".join(story(1, 40)), story(2)[0], "</p><div><div>A line</div></div>", story(3)[0]]
    scores = GivenScores([1, 0.2, 0.2, 1], page_type)
    assert extracted(f"<p>{'<p>'.join(texts)}", scores) == [
        turbohtml.parse(texts[at]).text for at in kept
    ]


@pytest.mark.parametrize(("later", "is_kept"), [(1, False), (6, True)])
def test_a_doubtful_tail_goes_but_a_long_second_section_stays(later, is_kept):
    first, second = story(1, 5), story(2, later)
    page = "".join(f"<div><p>{'<p>'.join(texts)}</div>" for texts in (first, second))
    scores = GivenScores([1] * 5 + [0.9] * later, "article")
    assert extracted(page, scores) == first + second * is_kept


def test_a_list_that_is_mostly_kept_is_kept_whole():
    items = [*story(1, 3), "Salt"]
    page = f"<ul><li>{'<li>'.join(items)}</ul>"
    assert extracted(page, GivenScores([1, 1, 1, 0], "article")) == items


def test_a_menu_alone_is_no_text():
    menu = "<nav>" + '<a href="/">A section of the site</a> ' * 30 + "</nav>"
    assert extracted(menu, GivenScores([0.9], "listing")) == [""]


def test_readability_stands_where_the_model_sees_no_story_before_its_choice():
    texts = [*story(1, 5), "Home"]
    page = f"<div><p>{'<p>'.join(texts[:-1])}</div><footer>Home</footer>"
    assert extracted(page, GivenScores([0] * 5 + [1], "article"), "readability") == texts[:-1]


@pytest.mark.parametrize("tag", ["ul", "ol"])
def test_a_menu_is_one_block_and_is_written_entry_by_entry(tag):
    names = ["Oars", "Sails", "Rope"]
    entries = "".join(f'<li><a href="/{name}">{name}</a>' for name in names)
    page = f"<p>{story(1)[0]}<{tag}>{entries}</{tag}>"
    found = run_stages(Job(page), GivenScores([1, 1], "article"))
    assert [block.kind for block in found.outline.blocks] == [Kind.TEXT, Kind.MENU]
    assert found.article.text_content.split("\n\n")[1:] == names
    assert len(turbohtml.parse(found.article.content).select(f"body > {tag} > li > a")) == 3


def test_a_figure_below_its_floor_is_named():
    assert floors.missed(floors.FLOORS) == []
    (line,) = floors.missed(floors.FLOORS | {"news, whole": 0.5})
    assert line.startswith("news, whole is 0.500")
