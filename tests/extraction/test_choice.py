"""From scores to a choice, with the scores given."""

from benchmarks import floors
from readcrawl.extraction.selection.scorer import Scores
from readcrawl.extraction.stages import run_stages
from tests.stories import story


class GivenScores:
    def __init__(self, sure):
        self._sure = sure

    def score(self, outline, metadata):
        return Scores([0.99 if b.text in self._sure else 0.02 for b in outline.blocks], "article")


def test_a_story_goes_on_in_a_second_box_like_its_first():
    *start, rest, other = story(1, 6)
    boxes = (("body", start), ("advert", ["Buy"]), ("body", [rest]), ("teaser", [other]))
    page = "".join(f'<div class="{name}"><p>{"<p>".join(texts)}</div>' for name, texts in boxes)
    found = run_stages(page, None, None, "auto", False, GivenScores(start))
    assert found.article.text_content.split("\n\n") == [*start, rest]


def test_a_figure_below_its_floor_is_named():
    assert floors.missed(floors.FLOORS) == []
    (line,) = floors.missed(floors.FLOORS | {"news, whole": 0.5})
    assert line.startswith("news, whole is 0.500")
