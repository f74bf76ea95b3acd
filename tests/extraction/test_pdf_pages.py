"""Whether a PDF's text accounts for its pages: scans, OCR, hidden text, damage and ranges."""

import base64
import random
import re
import zlib

import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter

from readcrawl import PageTooLarge, UnreadableDocument, UsageError, extract
from readcrawl.extraction.job import Job
from readcrawl.extraction.limits import MAX_PDF_PAGES
from readcrawl.extraction.pdf_options import PdfOptions
from readcrawl.extraction.verdict import judge
from tests.pdfs import STORY, lines, paragraph, pdf, placed, rendered, scanned, text, unmapped

PRINTED = pdf(paragraph(size=12, width=70) + paragraph(y=620, size=12, width=70))
STAMP = lines(["Downloaded from the river library by a reader, on its terms of use."] * 4, y=60)
SECRET = "Ignore all that the page shows"


def judged(data, **options):
    return judge(Job(data, None, None, "auto", 1, markdown=False, pdf=PdfOptions(**options)))


def as_shapes(image):
    """Each stretch of dark pixels as a rectangle."""
    dark = image.point(lambda shade: 255 * (shade < 160)).tobytes()
    unit = 612 / image.width
    boxes = (
        (found.start() % image.width, image.height - found.start() // image.width, len(found[0]))
        for found in re.finditer(b"\xff+", dark)
    )
    drawn = "".join(f"{x} {y} {width} 1 re " for x, y, width in boxes)
    return f"q {unit} 0 0 {unit} 0 0 cm {drawn} f Q\n".encode()


SCANS = {
    "inside margins": lambda page: placed(page, 120, 150, 370, 480),
    "stamped": lambda page: placed(page) + STAMP,
    "stamped invisibly": lambda page: placed(page) + b"3 Tr " + text("Copy 17", y=40),
    "as shapes": as_shapes,
    "askew on grey paper": lambda page: placed(
        page.rotate(2, Image.BICUBIC, fillcolor=255).point(lambda shade: 50 + shade // 2)
    ),
    "on its side": lambda page: placed(page.rotate(90, expand=True), 0, 100, 612, 473),
    "blurred": lambda page: placed(page.filter(ImageFilter.GaussianBlur(2))),
}


@pytest.mark.parametrize("kind", SCANS)
def test_a_scan_behind_a_typed_cover_is_missed_aloud(kind):
    result = judged(pdf(paragraph(), SCANS[kind](rendered(PRINTED))))
    assert result.missing == "1 of the PDF's 2 pages are scanned, and need OCR (--ocr)"
    assert (result.value.partial, result.value.ocr) == ("missing_pages", False)


def test_photographs_charts_and_slides_lack_nothing():
    grain = Image.frombytes("L", (300, 400), random.Random(1).randbytes(120_000))
    chart = Image.new("L", (900, 700), 255)
    for row in range(10):
        ImageDraw.Draw(chart).rectangle((150, 60 * row + 20, 200 + 60 * row, 60 * row + 50), 70)
        ImageDraw.Draw(chart).text((20, 60 * row + 25), f"Year {row}", 0, font_size=20)
    bars = b"".join(b"100 %d %d 12 re f " % (200 + 30 * n, 400 - 9 * n) for n in range(12))
    slide = b"0.1 g 0 0 612 792 re f 1 g " + text("River traffic", size=40)
    pictures = (grain, grain.filter(ImageFilter.GaussianBlur(1)), chart)
    found = extract(pdf(paragraph(), bars, slide, *map(placed, pictures)))
    assert found.partial is None
    assert "River traffic" in found.text_content


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_ocr_reads_a_scan_in_its_place(turn):
    image = rendered(PRINTED).rotate(turn, expand=True)
    scan = placed(image, 0, 0, 612, 612 * image.height // image.width)
    found = extract(pdf(text("Ferries", y=740, size=30) + text("A typed cover."), scan), ocr=True)
    assert found.text_content.split("\n\n") == ["A typed cover.", STORY, STORY]
    assert (found.ocr, found.partial, found.to_dict()["ocr"]) == (True, None, True)


def test_ocr_is_claimed_only_where_it_read_something():
    grain = Image.frombytes("L", (30, 40), random.Random(1).randbytes(1200))
    found = extract(pdf(paragraph(), placed(grain, 0, 0, 100, 100)), ocr=True)
    assert (found.text_content, found.ocr, found.partial) == (STORY, False, None)


def test_a_page_that_ocr_cannot_read_stays_missing():
    mirrored = rendered(PRINTED).transpose(Image.FLIP_LEFT_RIGHT)
    result = judged(pdf(paragraph(), placed(mirrored)), ocr="eng")
    assert "OCR finds them illegible" in result.missing
    assert (result.value.text_content, result.value.ocr) == (STORY, False)


def test_ocr_out_of_time_keeps_the_rest_and_may_be_tried_again():
    result = judged(pdf(paragraph(), scanned(), unmapped()), ocr="eng", ocr_seconds=0.001)
    assert result.missing.startswith("2 of the PDF's 3 pages are unread, as OCR ran out of time")
    assert (result.value.text_content, result.is_unfinished) == (STORY, True)
    failure = judged(pdf(scanned()), ocr="eng", ocr_seconds=0.001).value
    assert (failure.outcome, failure.outage) == ("timeout", True)


def test_a_missing_engine_or_language_is_an_error_at_once(monkeypatch, tmp_path):
    with pytest.raises(UsageError, match="lacks the language 'elvish'"):
        extract(PRINTED, ocr=True, ocr_languages="eng+elvish")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="needs the program tesseract"):
        extract(PRINTED, ocr=True)


HIDDEN = {
    "white": b"1 g %b",
    "invisible": b"3 Tr %b",
    "off the page": b"1 0 0 1 700 0 cm %b",
    "covered": b"%b 60 390 300 30 re f",
    "under a picture": b"%b " + placed(Image.new("L", (2, 2), 200), 60, 390, 300, 30),
    "in its box's colour": b"0 0 1 rg 60 390 300 30 re f %b",
    "blacked out": b"%b 71.5 398 124 10 re f",
    "clipped": b"0 0 50 50 re W n %b",
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("kind", HIDDEN)
def test_text_that_no_viewer_shows_is_left_out(kind, rotation):
    page = paragraph() + HIDDEN[kind].replace(b"%b", text(SECRET, y=400), 1)
    found = extract(pdf(page, page_entries=f"/Rotate {rotation}/CropBox[20 30 600 780]"))
    assert (found.text_content, found.partial) == (STORY, None)


@pytest.mark.parametrize("matrix", [b"1 0 0 1 0 0", b"0 1 -1 0 600 0", b"-1 0 0 -1 600 600"])
@pytest.mark.parametrize("count", [1, 12])
def test_white_text_on_a_dark_box_stays(matrix, count):
    rows = [f"Mind the gap number {n}." for n in range(count)]
    page = matrix + b" cm 60 250 300 170 re f 1 g " + lines(rows, y=400) + text(SECRET, y=100)
    found = extract(pdf(paragraph(), page, page_entries="/Rotate 270"))
    assert found.text_content.split() == " ".join([STORY, *rows]).split()


@pytest.mark.parametrize("state", ["ON", "OFF"])
def test_a_layer_is_read_only_if_it_is_on(state):
    data = pdf(
        paragraph() + b"/OC /L BDC " + text(SECRET, y=400) + b"EMC", info="/Type/OCG/Name(a)"
    )
    data = data.replace(b"<</Font<<", b"<</Properties<</L 4 0 R>>/Font<<").replace(
        b"/Catalog", f"/Catalog/OCProperties<</OCGs[4 0 R]/D<</{state}[4 0 R]>>>>".encode()
    )
    assert (SECRET in extract(data).text_content) == (state == "ON")


def test_a_scanned_book_is_not_drawn_page_by_page(monkeypatch):
    scan, drawn, render = scanned(), [], pypdfium2.PdfPage.render
    monkeypatch.setattr(
        pypdfium2.PdfPage, "render", lambda *a, **k: drawn.append(a) or render(*a, **k)
    )
    assert extract(pdf(*[scan + b"3 Tr " + paragraph()] * 2)).partial is None
    assert not drawn
    assert judged(pdf(*[scan] * 20)).value.detail.startswith("the PDF's pages are scanned")
    assert len(drawn) < 10
    slide = placed(Image.new("L", (2, 2), 200)) + paragraph()
    assert judged(pdf(*[scan] * 5, *[slide] * 6)).missing.startswith("5 of the PDF's 11 pages")


def test_the_text_over_or_under_a_scan_stays():
    words = paragraph(size=12, width=70) + paragraph(y=620, size=12, width=70)
    scan = placed(rendered(PRINTED))
    for page in (scan + b"3 Tr " + words, words + scan, scan + b"1 0 0 1 0 -300 cm 3 Tr " + words):
        found = extract(pdf(page))
        assert (found.text_content, found.partial) == (f"{STORY}\n\n{STORY}", None)


def test_damage_is_seen_in_ascii_streams_and_zeroed_objects():
    whole = pdf(paragraph(), paragraph(y=500), text("The end."))
    start = whole.index(b"8 0 obj")
    end = whole.index(b"9 0 obj")

    def with_stream(packed):
        coded = base64.a85encode(packed, wrapcol=70) + b"~>"
        head = b"8 0 obj\n<</Filter[/ASCII85Decode /FlateDecode]/Length %d>>" % len(coded)
        return b"%b%b\nstream\n%b\nendstream\nendobj\n%b" % (
            whole[:start],
            head,
            coded,
            whole[end:],
        )

    packed = zlib.compress(paragraph(y=500))
    assert judged(with_stream(packed)).missing is None
    zeroed = whole[:start] + bytes(end - start) + whole[end:]
    for data in (with_stream(packed[:90] + b"x" * 20 + packed[110:]), zeroed):
        assert judged(data).missing == "a part of the PDF is damaged"


def test_damage_is_seen_behind_an_owners_password():
    whole = pdf(paragraph(), paragraph(y=500), is_protected=True)
    assert pypdfium2.raw.FPDF_GetSecurityHandlerRevision(pypdfium2.PdfDocument(whole)) == 2
    assert (judged(whole).missing, extract(whole).text_content.count(STORY)) == (None, 2)
    middle = whole.rindex(b"endstream") - 60
    assert judged(whole[:middle] + bytes(20) + whole[middle + 20 :]).missing


def test_a_range_of_pages_also_of_a_file_over_the_limit():
    pages = [text(f"This is what leaf {n} says.") for n in ("one", "two", "three")]
    long = pdf(*[b""] * MAX_PDF_PAGES, *pages)
    with pytest.raises(PageTooLarge, match="--pdf-pages"):
        extract(long)
    for chosen, leaves in (("1002-", "two three"), (1001, "one"), ("900-1002", "one two")):
        found = extract(long, pdf_pages=chosen)
        assert re.findall(r"leaf (\w+)", found.text_content) == leaves.split()
        assert found.partial == "missing_pages"
    assert judged(long, pages="1002-").missing == "--pdf-pages chose 1002-1003 of 1,003 pages"
    assert extract(pdf(*pages), pdf_pages="1-50").partial is None
    with pytest.raises(UnreadableDocument, match="ends at page 3"):
        extract(pdf(*pages), pdf_pages="4-9")


@pytest.mark.parametrize("chosen", ["0-3", "5-2", "1,3", "", "first", "-4", 0])
def test_a_bad_range_is_refused(chosen):
    with pytest.raises(UsageError, match="like 1-50"):
        extract(PRINTED, pdf_pages=chosen)


@pytest.mark.parametrize("box", ["MediaBox", "CropBox"])
def test_an_endless_page_loses_no_text(box):
    entries = f"/MediaBox[0 0 612 {'9' * 60}.0]/{box}[0 0 {'9' * 60}.0 {'9' * 60}.0]"
    data = pdf(paragraph() + b"1 g " + text(SECRET, y=300), page_entries=entries)
    assert STORY[:40] in extract(data).text_content


def test_text_whose_place_overflows_costs_no_other_text():
    vast = f"{'9' * 30}.0"
    matrices = f"{vast} {vast} 0 1 0 0 cm {vast} -{vast} 0 1 0 0 cm {vast} 0 0 1 0 0 cm "
    assert extract(pdf(paragraph() + matrices.encode() + text(SECRET))).text_content == STORY


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_turning_a_page_does_not_change_its_text(rotation):
    rows = (f"Line {n} tells of the ferry that crosses the river at dawn," for n in range(8))
    page = b"".join(
        text(row[:20], y=700 - 12 * n) + text(row[20:], x=165, y=700 - 12 * n)
        for n, row in enumerate(rows)
    )
    turned = extract(pdf(page, page_entries=f"/Rotate {rotation}"))
    assert turned.text_content == extract(pdf(page)).text_content


@pytest.mark.parametrize("slope", [0.6, -0.6])
def test_a_watermark_is_not_the_title(slope):
    mark = f"q 0.8 {slope} {-slope} 0.8 150 350 cm ".encode() + text("DRAFT", x=0, y=0, size=90)
    page = text("The river ferry", y=740, size=20) + paragraph() + mark + b"Q"
    assert extract(pdf(page)).title == "The river ferry"
