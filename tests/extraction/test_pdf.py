"""PDFs as articles: their layout, their front matter, and those that cannot be read."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from readcrawl import PageTooLarge, UnreadableDocument, extract
from readcrawl.extraction.job import Job
from readcrawl.extraction.limits import MAX_PDF_PAGES, MAX_PDF_SIZE
from readcrawl.extraction.verdict import judge
from tests.browsing import running_browser
from tests.pdfs import (
    PHOTO,
    SCAN,
    STORY,
    lines,
    locked,
    paragraph,
    pdf,
    picture,
    report,
    text,
    unmapped,
    unmarked,
)

TITLE = text("The cable ferry", y=740, size=20, font="B")
HEBREW = "המעבורת חוצה את הנהר בנקודה הצרה ביותר, שם הזרם חזק (מאז 1931) כדי לדחוף אותה ללא מנוע."
ARABIC = "تعبر العبارة النهر عند أضيق نقطة، حيث يكون التيار قويا لدفعها بلا محرك منذ 1931."


def judged(data, content_type=None):
    return judge(Job(data, None, content_type, "auto", 1, markdown=False))


def blocks(data):
    return extract(data).text_content.split("\n\n")


def numbered_story(number):
    return STORY.replace("The cable", f"The {'abcdefghij'[number] * 3}ing").replace(
        "Passengers", "Ru" + "abcdefghij"[number] + "ers"
    )


@pytest.mark.parametrize("content_type", [None, "application/pdf", "text/html", "text/plain"])
def test_a_pdf_is_known_by_its_bytes(content_type):
    found = extract(report(), content_type=content_type, markdown=True)
    assert (found.title, found.text_lang, found.partial) == ("The cable ferry", "en", None)
    assert unmarked(found.content) == f"<p>{STORY}</p>" * 2
    assert found.markdown.strip() == found.text_content == f"{STORY}\n\n{STORY}"


def test_a_web_page_that_is_served_as_a_pdf_is_a_web_page():
    result = judged(f"<html><p>{STORY}".encode(), "application/pdf")
    assert (result.value.text_content, result.is_document) == (STORY, False)


def test_a_paragraph_is_joined_across_columns_and_pages_and_past_a_footnote():
    left = [
        "The ferry crosses the river at its narrowest",
        "point, where the current is strong enough",
    ]
    right = [
        "to push it across without any engine, and a",
        "keeper has worked it on every day for the",
    ]
    first = lines(left) + lines(right, x=320) + text("1 Except in floods.", y=90, size=7)
    caption = text("Figure 1. The ferry at dawn.", size=8, y=730)
    found = extract(pdf(TITLE + first, caption + text("last ninety years.") + paragraph(y=660)))
    assert found.text_content.split("\n\n") == [
        " ".join([*left, *right, "last ninety years."]),
        "1 Except in floods.",
        "Figure 1. The ferry at dawn.",
        STORY,
    ]
    assert "<figcaption>Figure 1. The ferry at dawn.</figcaption>" in unmarked(found.content)


def test_running_heads_page_numbers_and_stamps_are_dropped():
    stamp = b"BT /R 8 Tf 0 1 -1 0 20 300 Tm (Downloaded from the library) Tj ET\n"
    pages = [
        text(f"River Studies 12, {40 + n}", y=715, size=8)
        + paragraph(numbered_story(n))
        + text(str(n + 1), x=300, y=30)
        + stamp
        for n in range(4)
    ]
    assert blocks(pdf(*pages)) == [numbered_story(n) for n in range(4)]


def test_footnotes_that_differ_only_in_their_numbers_are_kept():
    notes = [f"{3 * n + 1} Ibid., p. {7 * n}." for n in range(4)]
    pages = [paragraph(numbered_story(n)) + text(notes[n], y=60, size=8) for n in range(4)]
    assert blocks(pdf(*pages))[1::2] == notes


def test_a_manuscript_loses_its_line_numbers():
    story = " ".join([STORY] * 4)
    numbers = lines(map(str, range(1, 21)), x=40)
    assert blocks(pdf(paragraph(story, width=60) + numbers)) == [story]


def test_hyphens_are_mended_unless_the_word_has_one():
    rows = [
        "The well-known ferry is on the river at its nar-",
        "rowest point, and its keeper is just as well-",
        "known in the village as on the whole Anglo-",
        "Welsh border, both before and after the pre-",
        "and post-war floods that took the old one.",
    ]
    assert blocks(pdf(TITLE + lines(rows))) == [
        "The well-known ferry is on the river at its narrowest point, and its keeper is just as"
        " well-known in the village as on the whole Anglo-Welsh border, both before and after the"
        " pre- and post-war floods that took the old one."
    ]


def test_a_bookmark_finds_a_heading_that_is_run_in():
    opening = text("Tolls.", font="B") + text("The toll was a penny until the year 1931.", x=102)
    data = pdf(TITLE + opening + paragraph(y=660), bookmarks=[("Tolls", 0)])
    assert unmarked(extract(data).content).startswith("<h2>Tolls</h2><p>The toll was a penny")


def test_a_page_that_is_turned_reads_the_same():
    turned = b"0 1 -1 0 780 0 cm\n" + TITLE + paragraph(y=600)
    found = extract(pdf(turned, page_entries="/Rotate 90"))
    assert (found.title, found.text_content) == ("The cable ferry", STORY)


def test_what_is_printed_outranks_the_metadata():
    info = "/Title(Microsoft Word - v2.doc)/Author(jsmith)/CreationDate(D:20250102030405Z)"
    names = text("Ida Marsh", y=715) + text("1", x=113, y=719, size=6)
    names += text(", B.C. Chen and Jan van Dam", x=116, y=715)
    dates = text("Received 2 May 2019; published online 3 March 2020", y=690, size=8)
    found = extract(pdf(TITLE + names + dates + paragraph(y=650), info=info))
    assert (found.title, found.byline, found.published_time) == (
        "The cable ferry",
        "Ida Marsh, B.C. Chen, Jan van Dam",
        "2020-03-03",
    )
    bare = extract(pdf(paragraph(), info=info))
    assert (bare.title, bare.byline, bare.published_time) == (None, None, None)
    subtitle = text("Quarterly Results", y=715) + text("Spring 2025", y=690, size=8)
    dated = extract(pdf(TITLE + subtitle + paragraph(y=650), info=info))
    assert (dated.byline, dated.published_time) == (None, "2025-01-02")
    named = extract(pdf(paragraph(), info="/Title(Ferries)/Author(Ida Marsh)"))
    assert (named.title, named.byline) == ("Ferries", "Ida Marsh")


def test_markup_in_a_pdf_stays_text():
    attack = "<script>alert(1)</script> & <img src=x onerror=alert(1)>"
    page = text(f"On {attack}", y=740, size=14) + paragraph() + text(attack, y=600, font="C")
    found = extract(pdf(page + text(attack, y=500)))
    assert found.title == f"On {attack}"
    assert found.text_content.count(attack) == 2
    assert set(re.findall(r"<(\w+)", unmarked(found.content))) == {"p", "pre", "code"}


def test_a_report_and_slides_that_chromium_printed():
    body = (
        f"<h2>Crossings</h2><p>{STORY} It <em>never</em> needs 10<sup>3</sup> ropes.</p>"
        "<ul><li>Carts<ul><li>Hay carts</li></ul></li><li>Cattle</li></ul>"
        f"<h3>Fares</h3><p>{STORY}</p><ol><li>Ring the bell.</li><li>Pay the keeper.</li></ol>"
        "<table cellpadding=12><tr><td>Year<td>Fare<tr><td>1931<td>2d</table>"
        f"<p>{STORY}</p><pre>if late:\n    ring()</pre>"
    )
    long = " ".join(numbered_story(n) for n in range(10)) * 4
    style = (
        "<style>ul {list-style: '• '} section {break-after: page; font: 28px sans-serif}</style>"
    )
    slide = "<section><h2>{}</h2><ul><li>{} cross daily<li>They pay at the {}</ul></section>"
    slides = "<section><h1 style='font-size: 70px'>River traffic</h1></section>" + "".join(
        slide.format(*it) for it in (("Goods", "Carts", "gate"), ("People", "Walkers", "inn"))
    )
    with running_browser() as browser:
        page = browser.new_page()
        page.set_content(f"{style}<h1>The cable ferry</h1><p>By Ida Marsh</p>{body}<p>{long}</p>")
        margin = dict.fromkeys(("top", "bottom", "left", "right"), "2cm")
        printed = extract(page.pdf(display_header_footer=True, margin=margin), markdown=True)
        page.set_content(style + slides)
        shown = extract(page.pdf(landscape=True), markdown=True)
        for sentence in (HEBREW, ARABIC):
            page.set_content(f"<p dir=rtl>{' '.join([sentence] * 4)}")
            found = extract(page.pdf())
            assert (found.text_content, found.dir) == (" ".join([sentence] * 4), "rtl")
    assert (printed.title, printed.byline) == ("The cable ferry", "Ida Marsh")
    assert unmarked(printed.content) == (
        "<p>By Ida Marsh</p>"
        f"<h2>Crossings</h2><p>{STORY} It <em>never</em> needs 10<sup>3</sup> ropes.</p>"
        "<ul><li>Carts<ul><li>Hay carts</li></ul></li><li>Cattle</li></ul>"
        f"<h3>Fares</h3><p>{STORY}</p><ol><li>Ring the bell.</li><li>Pay the keeper.</li></ol>"
        "<table><tbody><tr><td>Year</td><td>Fare</td></tr><tr><td>1931</td><td>2d</td></tr></tbody>"
        f"</table><p>{STORY}</p><pre><code>if late:\n    ring()</code></pre><p>{long}</p>"
    )
    assert shown.title == "River traffic"
    assert shown.markdown.strip() == (
        "## Goods\n\n- Carts cross daily\n- They pay at the gate\n\n"
        "## People\n\n- Walkers cross daily\n- They pay at the inn"
    )


def shifted(words):
    return "".join(chr((ord(it) - 94) % 26 + 97) if it.islower() else it for it in words)


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (pdf(picture(SCAN)), "pages are scanned, and need OCR"),
        (pdf(picture(SCAN) + text("Scanned with an app", y=20)), "pages are scanned"),
        (pdf(paragraph(), picture(SCAN), picture(SCAN)), "2 of the PDF's 3 pages are scanned"),
        (pdf(b"", picture(PHOTO)), "has no text"),
        (locked(), "locked with a password"),
        (report()[:-300], "cut off"),
        (b"%PDF-1.7\n" + bytes(900) + b"startxref", "damaged"),
        (pdf(unmapped()), "do not say which letters"),
        (pdf(paragraph(shifted(STORY))), "do not say which letters"),
        (
            pdf(paragraph(("Паром идёт через реку. " * 9).encode("cp1251").decode("cp1252"))),
            "letters",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, why):
    with pytest.raises(UnreadableDocument, match=why):
        extract(data)
    result = judged(data)
    assert (result.value.outcome, result.wants_browser) == ("unsupported_type", False)


def test_what_is_read_in_part_says_so():
    whole = pdf(paragraph(), paragraph(numbered_story(1)))
    middle = whole.rindex(b"endstream") - 60
    for data, why in (
        (pdf(paragraph(), picture(SCAN)), "1 of the PDF's 2 pages are scanned, and need OCR"),
        (pdf(paragraph(), unmapped()), "1 of the PDF's 2 pages are in fonts"),
        (whole[:middle] + bytes(20) + whole[middle + 20 :], "a part of the PDF is damaged"),
        (whole[:middle] + whole[middle + 60 :], "a part of the PDF is damaged"),
    ):
        result = judged(data)
        assert result.missing.startswith(why)
        assert (result.value.partial, result.value.confidence) == ("missing_pages", 0)
        assert result.value.text_content.startswith(STORY)


def test_a_symbol_that_cannot_be_read_leaves_a_mark():
    dose = (
        text("The dose was 5 ", y=600)
        + b"BT /U 10 Tf 137 600 Td <0050> Tj ET "
        + text("g a day.", 142, 600)
    )
    found = extract(pdf(paragraph() + dose))
    assert (found.text_content, found.partial) == (
        f"{STORY}\n\nThe dose was 5 \ufffdg a day.",
        None,
    )


def test_what_is_drawn_last_is_read_in_its_place():
    page = paragraph(y=600) + paragraph(numbered_story(1), y=690) + TITLE
    assert blocks(pdf(page)) == [numbered_story(1), STORY]


def test_covers_blank_pages_and_recognized_scans_are_not_missing_pages():
    found = extract(pdf(picture(PHOTO), b"", picture(SCAN) + b"3 Tr " + paragraph()))
    assert (found.text_content, found.partial) == (STORY, None)


def test_limits():
    with pytest.raises(PageTooLarge, match="1,000 pages"):
        extract(pdf(*[b""] * (MAX_PDF_PAGES + 1)))
    assert judged(report() + bytes(MAX_PDF_SIZE)).value.outcome == "too_large"


def test_threads_may_extract_at_once():
    documents = [report(f"Ferry number {n}") for n in range(60)] + [
        locked(),
        pdf(picture(SCAN)),
    ] * 20
    random.Random(1).shuffle(documents)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(judged, documents)) == list(map(judged, documents))


def test_any_arrangement_of_text_gives_an_article_or_an_outcome():
    choose = random.Random(7).choice
    words = [
        "•",
        "- ",
        "1.",
        "2. Tolls",
        "[1] a",
        "Fig. 1.",
        "x-",
        " ",
        "\xad",
        "¨",
        ". . . . . . . 4",
        "12",
        "A",
        STORY[:70],
    ]
    for _ in range(150):
        pages = [
            b"".join(
                text(
                    choose(words),
                    choose((72, 80, 300)),
                    700 - n * choose((0, 4, 12)),
                    choose((0, 6, 10, 30)),
                    choose("RBIC"),
                )
                for n in range(choose((1, 3, 20)))
            )
            for _ in range(choose((1, 3)))
        ]
        assert judged(pdf(*pages, bookmarks=[("Tolls", 0)])).is_document


@pytest.mark.parametrize(
    ("opening", "is_caption"),
    [("Table 2.1: The", True), ("Figure 2.1 The", True), ("Figure 2.1 shows the", False)],
)
def test_a_sentence_about_a_figure_is_no_caption(opening, is_caption):
    found = extract(pdf(TITLE + paragraph() + text(f"{opening} tolls of the ferry.", y=500)))
    assert ("<figcaption>" in found.content) == is_caption
