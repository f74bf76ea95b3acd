import pytest

import readcrawl
from readcrawl.extraction.imported_html import article_from_copy
from readcrawl.extraction.output.language import language_of

TEXTS = {
    "en": "The ferry crosses the river every morning, and the people who live on the other side"
    " have been waiting for a bridge since the war. The council says that there is no money. ",
    "de": "Die Fähre überquert jeden Morgen den Fluss, und die Menschen auf der anderen Seite"
    " warten seit dem Krieg auf eine Brücke. Der Gemeinderat sagt, dass dafür kein Geld da ist. ",
    "ru": "Паром каждое утро пересекает реку, и люди, которые живут на другом берегу, ждут моста"
    " с самой войны. В городском совете говорят, что на это просто нет денег. ",
    "ja": "渡し船は毎朝川を渡ります。対岸に住む人々は、戦後ずっと橋ができるのを待っています。",
    "zh": "渡船每天早晨过河，住在对岸的人们从战后就一直在等一座桥。市议会说没有这笔钱。",
    "id": "Kapal itu menyeberangi sungai setiap pagi, dan orang yang tinggal di seberang sudah"
    " menunggu jembatan sejak perang. Pemerintah mengatakan bahwa mereka tidak memiliki dana. ",
}


@pytest.mark.parametrize("tag", TEXTS)
def test_the_text_decides_and_lang_stays_what_the_page_declares(tag):
    found = readcrawl.extract(f'<html lang="fr"><article><p>{TEXTS[tag] * 3}</p></article>')
    assert (found.lang, found.to_dict()["textLang"]) == ("fr", tag)


@pytest.mark.parametrize("text", ["", "Hello there", "12.5 % 2026-01-31 " * 30, "😀 " * 100])
def test_without_enough_words_it_is_null_whatever_is_declared(text):
    assert language_of(text, "en") is None


def test_a_language_that_the_detector_lacks_is_not_taken_for_its_neighbour():
    assert language_of(TEXTS["id"], "ms-MY") is None
    assert language_of(TEXTS["en"], "ms-MY") == "en"


def test_an_abstract_or_code_does_not_decide():
    assert language_of(TEXTS["en"] * 10 + TEXTS["de"] * 100) == "de"
    mixed = (TEXTS["ja"] + "const ferry = await river.cross(morning, bank);") * 9
    assert [language_of(mixed, declared) for declared in ("ja", "fr", None)] == ["ja", None, None]


def test_listings_do_not_decide_unless_they_are_all_the_text():
    listing = "<pre>for each of the rows in the table: print the total and the result</pre>" * 4
    page = "<article>" + f"<p>{TEXTS['ru']}</p>{listing}" * 3
    assert readcrawl.extract(page).text_lang == "ru"
    assert article_from_copy(page, None, None).text_lang == "ru"
    assert readcrawl.extract(f"<pre>{TEXTS['de'] * 3}</pre>").text_lang == "de"


def test_a_copy_from_another_service_has_its_language():
    assert article_from_copy(f"<p>{TEXTS['de']}</p>", "https://a.example/", None).text_lang == "de"
