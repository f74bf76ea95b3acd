import random

import pytest

from readcrawl.library.anchoring import Anchor, Text

OPENING = "The ferry 🚢 leaves at six, and the keeper counts the passengers twice."
MIDDLE = "In winter the river freezes at the edges. Nobody minds the cold very much."
ENDING = "At night the cable hums in the wind. Nobody minds the cold very much."
TEXT = "\n\n".join([OPENING, MIDDLE, ENDING])


def pinned(text, quote, start):
    return Text(text).place(Anchor(quote, start=start)).anchor


def marked(text, anchor, origin=None):
    place = Text(text).place(anchor, origin and Text(origin))
    return place and f"{text[: place.start]}[{text[place.start : place.end]}]{text[place.end :]}"


def test_white_space_and_typographic_quotes_do_not_matter():
    assert marked(TEXT, Anchor("twice.In  winter")) == TEXT.replace(
        "twice.\n\nIn winter", "[twice.\n\nIn winter]"
    )
    assert marked("It’s “so”.", Anchor('It\'s "so"')) == "[It’s “so”]."


def test_a_repeated_quote_needs_context_or_a_position():
    assert marked(TEXT, Anchor("Nobody minds")) is None
    for anchor in (
        Anchor("Nobody minds", prefix="in the wind. "),
        Anchor("Nobody minds", start=TEXT.rindex("Nobody")),
    ):
        assert "wind. [Nobody minds]" in marked(TEXT, anchor)


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (f"A new opening.\n\n{TEXT}", "wind. [Nobody minds the cold very much.]"),
        ("\n\n".join([OPENING, ENDING]), "wind. [Nobody minds the cold very much.]"),
        (TEXT[:-10] + "so very much.", "wind. [Nobody minds the cold so very much.]"),
        ("\n\n".join([OPENING, MIDDLE]), None),
        (TEXT.replace("wind. Nobody minds the cold very much.", "wind. The dog barks."), None),
        ("", None),
    ],
)
def test_the_second_of_two_sentences_never_moves_to_the_first(changed, expected):
    anchor = pinned(TEXT, "Nobody minds the cold very much.", TEXT.rindex("Nobody"))
    found = marked(changed, anchor, TEXT)
    assert found is None if expected is None else expected in found


def test_a_short_quote_does_not_move_to_new_text():
    anchor = pinned(TEXT, "keeper", TEXT.index("keeper"))
    assert marked(f"{MIDDLE} A zoo keeper lives there.", anchor) is None


def test_random_edits_never_misplace_a_highlight():
    chance = random.Random(1)
    vocabulary = (
        "the a boat river rope keeper old cold night crosses holds waits for by and of".split()
    )
    placed = 0
    for _ in range(300):
        sentences = [" ".join(chance.choices(vocabulary, k=9)) + "." for _ in range(20)]
        at = chance.randrange(20)
        quote = " ".join(sentences[at].split()[2 : chance.randint(3, 8)])
        start = len(" ".join([*sentences[:at], *sentences[at].split()[:2]])) + 1
        anchor = pinned(" ".join(sentences), quote, start)
        kept = [index for index in range(20) if chance.random() < 0.8]
        place = Text(" ".join(sentences[index] for index in kept)).place(
            anchor, Text(" ".join(sentences))
        )
        if place:
            placed += 1
            assert at in kept
            before = [sentences[index] for index in kept if index < at]
            assert place.start == len(" ".join([*before, *sentences[at].split()[:2]])) + 1
    assert placed > 200
