import random

import pytest

from readcrawl.near_copies import NearCopies

HERE, THERE = "https://www.here.example/a", "https://there.example/b"
# Each script's letters, the length of its words, and what stands between them.
SCRIPTS = {
    "latin": ("abcdefghijklmnopqrstuvwxyz", 5, " "),
    "cyrillic": ("абвгдежзиклмнопрстуфхцчшэюя", 6, " "),
    "thai": ("กขคงจฉชซญดตถทนบปผพฟมยรลวสหอะาิีุู", 4, ""),
    "chinese": ("".join(map(chr, range(0x4E00, 0x5200))), 2, ""),
}


def prose(seed, words, script="latin"):
    letters, length, gap = SCRIPTS[script]
    rng = random.Random(seed)
    return "".join("".join(rng.choices(letters, k=length)) + gap for _ in range(words))


def is_copy(first, second, title="Other", url=THERE):
    copies = NearCopies()
    assert copies.original_of("first", first, "Title", HERE) is None
    return copies.original_of("second", second, title, url) == "first"


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_syndicated_story_is_a_copy_and_one_in_the_same_template_is_not(script):
    story, credit, template = prose(1, 400, script), prose(2, 30, script), prose(3, 400, script)
    assert is_copy(story, credit + story + credit[::-1])
    assert is_copy(story, story[: len(story) * 4 // 5])
    assert is_copy(story + credit, story + credit[::-1], title="TITLE!")
    assert not is_copy(story, story[: len(story) // 3])
    assert not is_copy(story + template, prose(4, 400, script) + template)
    briefs = (prose(seed, 50, script) + template for seed in (5, 6))
    assert not is_copy(*briefs, url="https://here.example/b")


@pytest.mark.parametrize("host", ["here.example", "site{}.example"])
def test_notices_in_one_template_are_no_copies_but_a_corrected_one_is(host):
    def notice(seed, fee=0):
        name, street = prose(seed, 2).title(), prose(99 + seed, 1).title()
        return (
            f"{name}has applied for a licence at {seed} {street}Road. {prose(0, 200)}"
            f"The fee is £{fee or seed * 7}, and the Town Clerk takes objections."
        )

    copies = NearCopies()
    for seed in range(1, 31):
        url = f"https://{host.format(seed)}/"
        assert copies.original_of(str(seed), notice(seed), "Notice", url) is None
    assert copies.original_of("again", notice(30), "Notice", THERE) == "30"
    assert copies.original_of("corrected", notice(1, fee=8), "Notice", THERE) == "1"


def test_a_name_may_begin_with_any_capital():
    form = "Wniosek złożył {} przy ulicy {} w mieście. " + prose(0, 200)
    assert not is_copy(form.format("Łukasz Żak", "Śląskiej"), form.format("Jan Nowak", "Długiej"))


def test_house_style_makes_no_difference():
    words = prose(1, 60).split()
    assert is_copy("é’ ".join(words), "E\u0301'\n\n".join(words).upper(), url=HERE)


def test_long_texts_are_compared_to_their_ends():
    start = prose(1, 15_000)
    assert not is_copy(start + prose(2, 15_000), start + prose(3, 15_000))


def test_texts_of_a_few_letters_or_none():
    assert is_copy("Ferry", "ferry.")
    assert not is_copy("Ferry", "Bridge")
    assert not is_copy("…", "…")


def test_among_many_stories_in_one_template_each_copy_names_its_own_original():
    copies, template = NearCopies(), prose(0, 300)
    stories = {str(seed): prose(seed, 100) + template for seed in range(1, 300)}
    for again in (False, True, True):
        for name, text in stories.items():
            found = copies.original_of("copy" if again else name, text, name, HERE)
            assert found == (name if again else None)
