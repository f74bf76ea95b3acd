"""In these tests, [brackets] mark a highlight, and {braces} one whose words have changed."""

import random
from dataclasses import dataclass, replace
from itertools import count

import pytest

from readcrawl.library.anchoring import alignment, comparison
from readcrawl.library.anchoring.placement import Anchor, Text

OPENING = "The ferry 🚢 leaves at six, and the keeper counts the passengers twice."
MIDDLE = "In winter the river freezes at the edges. Nobody minds the cold very much."
ENDING = "At night the cable hums in the wind. Nobody minds the cold very much."
TEXT = "\n\n".join([OPENING, MIDDLE, ENDING])

A = "Visitors should read these notices before they travel to the museum."
B = "Tickets can be bought at the door or ordered by telephone."
C = "Dogs must wait outside, where a bowl of water is provided."
D = "Our shop sells postcards, maps and a history of the building."
NEW = "Parking has become difficult since the bridge was shut."
NORTH = "The north hall is closed on Friday."
SOUTH = "The south hall is closed on Friday."


def unmarked(text):
    return text.translate(dict.fromkeys(map(ord, "[]{}")))


def pinned(page):
    quote = page[page.index("[") + 1 : page.index("]")]
    return Text(unmarked(page)).place(Anchor(quote, start=page.index("["))).anchor


def marked(text, anchor, origin=None):
    place = Text(text).place(anchor, origin and Text(origin))
    if place is None:
        return text
    left, right = "{}" if place.is_changed else "[]"
    return f"{text[: place.start]}{left}{text[place.start : place.end]}{right}{text[place.end :]}"


def check(before, after):
    assert marked(unmarked(after), pinned(before), unmarked(before)) == after


# A marked sentence, its twin, and the twin after a small edit.
TWINS = {
    "halls": (f"[{NORTH}]", SOUTH, "The south hall is shut on Friday."),
    "short quote": ("The north hall is [closed on Friday].", SOUTH, "A" + SOUTH[3:]),
    "first word": ("[The] north hall is closed on Friday.", SOUTH, SOUTH[:-1] + " too."),
    "telling word": ("The [north] hall is closed on Friday.", SOUTH, SOUTH[:-1] + " too."),
    "twin renamed": (f"[{NORTH}]", SOUTH, "The east hall is closed on Friday."),
    "years": (
        "[In 2021 the museum had 41,000 visitors.]",
        "In 2022 the museum had 47,000 visitors.",
        "In 2022 the museum had 47,500 visitors.",
    ),
    "rows": ("[2021\t41\t7\topen]", "2022\t41\t7\topen", "2022\t41\t8\topen"),
    "cell": ("2021\t[41]\t7\topen", "2022\t41\t7\topen", "2022\t41\t8\topen"),
    "items": ("[Two cups of flour]", "Two cups of sugar", "Three cups of sugar"),
    "Chinese": ("[北厅星期五不对外开放。]", "南厅星期五不对外开放。", "南厅星期五暂不对外开放。"),
    "Japanese": (
        "北館は[金曜日に休館]します。",
        "南館は金曜日に休館します。",
        "南館は金曜日に休館です。",
    ),
}
DELETIONS = {
    "adjacent": ("A mine twin B C D", "A twin B C D"),
    "adjacent, twin first": ("A twin mine B C D", "A twin B C D"),
    "far apart": ("A mine B C twin D", "A B C twin D"),
    "all between goes too": ("A mine B C twin D", "A twin D"),
    "twin moved away": ("A mine twin B C D", "A B C twin D"),
    "twin moved into its place": ("A mine B C twin D", "A twin B C D"),
    "nothing else": ("mine twin", "twin"),
}


def page_of(layout, **sentences):
    known = {"A": A, "B": B, "C": C, "D": D, **sentences}
    return "\n".join(known[name] for name in layout.split())


@pytest.mark.parametrize("is_twin_edited", [False, True])
@pytest.mark.parametrize("deletion", DELETIONS)
@pytest.mark.parametrize("twins", TWINS)
def test_a_deleted_highlight_never_moves_to_its_twin(twins, deletion, is_twin_edited):
    (mine, twin, edited), (before, after) = TWINS[twins], DELETIONS[deletion]
    before = page_of(before, mine=mine, twin=twin)
    after = page_of(after, twin=edited if is_twin_edited else twin)
    check(before, after)
    assert Text(after).place(pinned(before)) is None


@pytest.mark.parametrize(
    "after", ["A mine B C D", "A twin mine B C D", "A edited B C mine D", "A mine edited B C D"]
)
@pytest.mark.parametrize("twins", TWINS)
def test_a_highlight_stays_whatever_becomes_of_its_twin(twins, after):
    mine, twin, edited = TWINS[twins]
    if "\t" in mine or "flour" in mine:
        mine, twin, edited = (f"{line}\tall year round" for line in (mine, twin, edited))
    before = page_of("A mine twin B C D", mine=mine, twin=twin)
    check(before, page_of(after, mine=mine, twin=twin, edited=edited))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A mine B C copy D", "A B C copy D"),
        ("A copy B C mine D", "A copy B C D"),
        ("A mine copy B", "A copy B"),
        ("A mine copy B", "A copy C"),
        ("A mine B copy C", "A copy C"),
        ("A mine B C copy D", "A mine B C D"),
        ("A copy B C mine D", "A B C mine D"),
        ("A mine B C copy D", "C copy D A mine B"),
        ("A copy mine copy B", "D A copy mine copy B"),
    ],
)
@pytest.mark.parametrize("separator", ["\n", " "])
def test_exact_duplicates_are_told_apart_by_their_neighbours(before, after, separator):
    pages = (page_of(layout, mine=f"[{NORTH}]", copy=NORTH) for layout in (before, after))
    check(*(page.replace("\n", separator) for page in pages))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(
            f"{A}\n[Sales in 2019 were 5m]\nSales in 2020 were 6m\n{B}",
            f"{A}\nSales in 2020 were 6m\nSales in 2021 were 5m\n{B}",
            id="the oldest year makes way for a new one",
        ),
        pytest.param(
            f"{A}\n[The hall opens at nine.]\n{B}\n{C}\nThe hall opens at ten.\n{D}",
            f"{A}\n{B}\n{C}\nThe hall opens at nine.\n{D}",
            id="the twin is edited to read like the quote",
        ),
        pytest.param(
            f"{A} The north hall is [closed on Friday], the south hall is closed on Friday. {B}",
            f"{A} The south hall is closed on Friday. {B}",
            id="twins in one sentence",
        ),
        pytest.param(
            f"{A} We sell maps, [apples], pears and plums. {B}",
            f"{A} We sell maps, pears and plums. {B}",
            id="a word goes from a list",
        ),
        pytest.param(
            f"{A} We sell a big [red] map of the town. {B}",
            f"{A} We sell a large map of the town. {B}",
            id="a word goes and its neighbour is edited",
        ),
        pytest.param(f"{A} [{NORTH}] {B}", f"{A} {NEW} {B}", id="another sentence in its place"),
        pytest.param(f"{A} The [keeper] sleeps. {B}", f"{A} {B} A zoo keeper came.", id="new text"),
        pytest.param(
            f"{A} The sign says: [{C[:-1]}], and has done so for as long as anyone can recall.",
            f"{A} The sign says: {NEW[:-1]}, and has done so for as long as anyone can recall.",
            id="a long clause is replaced",
        ),
        pytest.param(f"{A} [{NORTH}] {B}", "", id="an empty page"),
        pytest.param(f"{A} [{NORTH}] {B}", f"{C} {D}", id="another page"),
    ],
)
def test_a_highlight_whose_words_are_gone_is_unplaced(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[The council approved the plan.]", "{The council rejected the plan.}"),
        ("The council [approved] the plan.", "The council {rejected} the plan."),
        ("The council [approved] the plan.", "The council {turned down} the plan."),
        ("The council [approved the plan] today.", "The council {rejected the plan} today."),
        ("It was [warmly approved by all] today.", "It was {thrown out} today."),
        ("The plan was [approved].", "The plan was {rejected}."),
        ("[Approved]", "{Rejected}"),
        ("2021\t[41]\n2022\t47", "2021\t{43}\n2022\t49"),
        (f"[{NORTH}] {SOUTH}", f"{{{NORTH[:-7]}Monday.}} {SOUTH[:-7]}Monday."),
        (f"The [north] hall is closed on Friday. {SOUTH}", f"The {{east}}{NORTH[9:]} {SOUTH}"),
        (f"[{C} {D}]", f"{{{C} {NEW} {D}}}"),
        (f"[{C} {NORTH} {D}]", f"{{{C} {D}}}"),
        (f"[{C} {NORTH}] {SOUTH}", f"{{{C}}} {SOUTH}"),
        ("市议会昨天[批准]了这项计划。", "市议会昨天{否决}了这项计划。"),
        ("議会は計画を[承認]した。", "議会は計画を{却下}した。"),
    ],
)
def test_words_edited_in_place_are_placed_as_changed(before, after):
    check(f"{A}\n{before}\n{B}", f"{A}\n{after}\n{B}")


MINE = "The north hall is [closed on Friday] for repairs to the roof."


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(f"{NEW}\n{A}\n{B} {MINE} {C}\n{D}", id="paragraph added"),
        pytest.param(f"{B} {MINE} {C}", id="paragraphs removed"),
        pytest.param(f"{D}\n{B} {MINE} {C}\n{A}", id="paragraphs reordered"),
        pytest.param(f"{A}\n{B} {C}\n{D} {MINE}", id="sentence moved"),
        pytest.param(f"{A}\n{NEW} {MINE} Cats are welcome.\n{D}", id="neighbours rewritten"),
        pytest.param(f"{D}\n{A}\n{B} {MINE.replace('hall', 'Hall')} {C}", id="moved with a fix"),
        pytest.param(f"{A} {B} {MINE} {C} {D}".replace(" ", "\n"), id="lines broken"),
        pytest.param(f"{A}{B}{MINE}{C}{D}", id="spaces lost"),
        pytest.param(f"{A}\n{B} {MINE.replace(' for', '. This is for')} {C}\n{D}", id="split"),
        pytest.param(f"{A}\n{B[:-1]}, but t{MINE[1:]} {C}\n{D}", id="joined"),
    ],
)
def test_ordinary_edits_keep_a_highlight(after):
    check(f"{A}\n{B} {MINE} {C}\n{D}", after)


def test_a_highlight_may_cover_parts_of_words_and_of_sentences():
    check(f"{A} It is un[likely. Nob]ody knows.", f"{A} It seems un[likely. Nob]ody here knows.")


def test_a_highlight_never_grows_over_text_that_stood_elsewhere():
    check(f"[{A} {NORTH}] {SOUTH} {B}", f"{{{A}}} {SOUTH} {NORTH} {B}")


def test_sentences_without_spaces_between_them_are_told_apart():
    check(
        "欢迎参观。[北厅星期五关闭。]南厅星期五关闭。请提前购票。",
        "欢迎参观。南厅星期五关闭。请提前购票。",
    )
    check("ようこそ。北館は[休館]です。南館は休館です。", "お知らせ。ようこそ。北館は[休館]です。")


def test_white_space_and_typographic_quotes_do_not_matter():
    assert marked(TEXT, Anchor("twice.In  winter")) == TEXT.replace(
        "twice.\n\nIn winter", "[twice.\n\nIn winter]"
    )
    assert marked("It’s “so”.", Anchor('It\'s "so"')) == "[It’s “so”]."
    check(f'{A} [It\'s "so" - always.]', f"{B} {A} [It’s  “so”—al\xadways.]")


def test_a_repeated_quote_needs_context_or_a_position():
    assert marked(TEXT, Anchor("Nobody minds")) == TEXT
    for anchor in (
        Anchor("Nobody minds", prefix="in the wind. "),
        Anchor("Nobody minds", start=TEXT.rindex("Nobody")),
    ):
        assert "wind. [Nobody minds]" in marked(TEXT, anchor)


def test_without_an_origin_only_the_exact_words_are_placed():
    anchor = pinned(f"{A} [{NORTH}] {B}")
    assert Text(f"{A} {SOUTH} {B}").place(anchor) is None
    assert marked(f"{C} {NORTH} {D}", anchor) == f"{C} [{NORTH}] {D}"


def test_a_highlight_queued_against_a_lost_version_needs_all_its_context():
    queued = Anchor("closed on Friday", "The north hall is ", f". {B}", start=len(A) + 19)
    assert Text(f"{A} {SOUTH} {B}").place(queued) is None
    assert "[closed on Friday]" in marked(f"{NORTH} {B}", queued)


@pytest.mark.parametrize("origin", [None, TEXT])
@pytest.mark.parametrize("start", [None, 3, 10**6])
def test_an_anchor_from_the_release_is_placed_even_with_a_stale_start(origin, start):
    anchor = Anchor("Nobody minds", "the cable hums in the wind. ", " the cold very", 71.5, start)
    assert "wind. [Nobody minds]" in marked(f"{NEW}\n\n{TEXT}", anchor, origin)


def test_the_returned_start_refers_to_the_origin_if_there_is_one():
    anchor, later = pinned(f"{A} [{NORTH}]"), Text(f"{B} {A} {NORTH}")
    assert later.place(anchor, Text(f"{A} {NORTH}")).anchor == anchor
    assert later.place(anchor).anchor == replace(anchor, start=len(f"{B} {A} "))


def test_two_texts_are_compared_once(monkeypatch):
    made = []
    monkeypatch.setattr(
        comparison, "Alignment", lambda *texts: made.append(1) or alignment.Alignment(*texts)
    )
    origin, later = Text(f"{A} {B}"), Text(f"{B} {A}")
    assert later.place(Anchor(A), origin)
    assert later.place(Anchor(B), origin)
    assert len(made) == 1


def test_past_the_limit_on_work_only_unchanged_words_are_placed(monkeypatch):
    monkeypatch.setattr(alignment, "_MOST_COMPARISONS", 0)
    check(f"{A} [{NORTH}] {B}", f"{A} {NORTH[:-7]}Monday. {B}")
    check(f"{A} {MINE} {B}", f"{A} {MINE.replace('roof', 'floor')} {B}")


@dataclass(frozen=True)
class Known:
    """A sentence that keeps its identity through edits."""

    identity: int
    words: tuple[str, ...]


class Site:
    """A page on which a third of the sentences differ from another by one word."""

    def __init__(self, seed, vocabulary, space, stop):
        self.chance = random.Random(seed)
        self.vocabulary, self.space, self.stop = vocabulary, space, stop
        self.identities = count()
        sentences = [self.sentence() for _ in range(16)]
        for _ in range(8):
            at = self.chance.randrange(len(sentences))
            twin = Known(next(self.identities), self.reworded(sentences[at].words))
            sentences.insert(self.chance.choice([at, self.chance.randrange(16)]), twin)
        self.paragraphs = [[]]
        for sentence in sentences:
            self.paragraphs[-1].append(sentence)
            if self.chance.random() < 0.4:
                self.paragraphs.append([])

    def sentence(self):
        words = self.chance.choices(self.vocabulary, k=self.chance.randint(6, 12))
        return Known(next(self.identities), tuple(words))

    def reworded(self, words):
        at = self.chance.randrange(len(words))
        # Always a new word, or one twin could turn into the other and no reader could tell.
        word = self.chance.choice(self.vocabulary) + str(next(self.identities))
        return (*words[:at], word, *words[at + 1 :])

    def edit(self):
        paragraph = self.chance.choice([one for one in self.paragraphs if one])
        at = self.chance.randrange(len(paragraph))
        somewhere = self.chance.randrange(len(self.paragraphs))
        match self.chance.randrange(9):
            case 0 | 1:
                del paragraph[at]
            case 2 | 3:
                paragraph[at] = replace(paragraph[at], words=self.reworded(paragraph[at].words))
            case 4:
                paragraph[at] = self.sentence()
            case 5:
                self.paragraphs[somewhere].append(paragraph.pop(at))
            case 6:
                self.paragraphs.insert(somewhere, [self.sentence()])
            case 7:
                self.paragraphs.remove(paragraph)
                self.paragraphs.insert(somewhere, paragraph)
            case 8:
                self.paragraphs.remove(paragraph)

    def render(self):
        text, spans = "", {}
        for paragraph in self.paragraphs:
            for sentence in paragraph:
                written = self.space.join(sentence.words) + self.stop
                spans[sentence.identity] = (len(text), len(text) + len(written))
                text += written + self.space
            text += "\n\n"
        return text, spans


@pytest.mark.parametrize(
    ("vocabulary", "space", "stop"),
    [
        (f"{A} {B} {C} {D}".lower().replace(".", "").split(), " ", "."),
        (
            list("北南厅星期五关闭欢迎参观请提前购票市议会昨天批准了这项计划は金曜日に休館します"),
            "",
            "。",
        ),
    ],
    ids=["spaced", "unspaced"],
)
def test_random_edits_never_misplace_a_highlight(vocabulary, space, stop):
    surviving = placed = 0
    for seed in range(150):
        site = Site(seed, vocabulary, space, stop)
        before, old_spans = site.render()
        for _ in range(6):
            site.edit()
        after, new_spans = site.render()
        origin, later = Text(before), Text(after)
        for identity, (start, end) in old_spans.items():
            inside = site.chance.randrange(start, end - 4)
            for low, high in ((start, end), (inside, min(end, inside + 12))):
                anchor = origin.place(Anchor(before[low:high], start=low)).anchor
                place = later.place(anchor, origin)
                surviving += identity in new_spans
                if place:
                    placed += 1
                    first, last = new_spans.get(identity, (0, 0))
                    assert first <= place.start < place.end <= last, (seed, anchor)
                    words = after[place.start : place.end]
                    assert place.is_changed == (words != anchor.quote.strip())
    assert placed > 0.97 * surviving
