"""Books made from awkward articles, judged by epubcheck."""

import base64
import io
import subprocess
import zipfile

import pytest
from lxml import etree
from PIL import Image

import readcrawl
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.formats.epub import Chapter, pictures, write_epub
from readcrawl.model import Article, UsageError
from tests.pdfs import paragraph, pdf
from tests.site import article

EPUBCHECK = "/usr/share/java/epubcheck.jar"
URL = "https://example.org/posts/snails"


def picture(kind, mode="RGB"):
    data = io.BytesIO()
    Image.linear_gradient("L").convert(mode).save(data, kind)
    return data.getvalue()


IMAGES = {
    "a.png": picture("PNG"),
    "same.png": picture("PNG"),
    "b.gif": picture("GIF"),
    "print.jpg": picture("JPEG", "CMYK"),
    "c.webp": picture("WEBP"),
    "d.tiff": picture("TIFF", "RGBA"),
    "cut.jpg": picture("JPEG")[:700],
    "e.svg": b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>',
}
INLINE = "data:image/png;base64," + base64.b64encode(IMAGES["a.png"]).decode()

# Sanitized HTML, and the XHTML that it becomes.
REBUILT = [
    ("a\x01b\x0bc\uffff &lt;", "ab c &lt;"),
    (
        '<a href="#rc-a%20b">1</a><p id="rc-a b">x</p><p id="rc-a b"><a href="#gone">y</a></p>',
        '<a href="#n1">1</a><p id="n1">x</p><p><a>y</a></p>',
    ),
    (
        '<a href="../a b|[é]%zz#c#d">x</a>',
        '<a href="https://example.org/a%20b%7C%5B%C3%A9%5D%25zz#c%23d">x</a>',
    ),
    ('<a href="http://a_b.example/">x</a><a href="mailto:">y</a>', "<a>x</a><a>y</a>"),
    (
        '<ol start="x" type="disc" reversed>a<li value="3">b</li><ul><li value="1">c</ul></ol>',
        '<ol reversed="reversed"><li>a</li><li value="3">b<ul><li>c</li></ul></li></ol>',
    ),
    ("<li>a</li><dd>b</dd>", "<div>a</div><div>b</div>"),
    (
        "<dl><dd>a</dd><dt><h2>b</h2></dt></dl>",
        "<dl><dt/><dd>a</dd><dt><div>b</div></dt><dd/></dl>",
    ),
    (
        "<figure>a<figcaption>b</figcaption>c<figcaption>d</figcaption></figure>",
        "<figure>a<div>b</div>c<figcaption>d</figcaption></figure>",
    ),
    (
        '<table><tr><td colspan="0" rowspan="2">a<thead><tr><th scope="x">b<caption>c</table>',
        '<table><caption>c</caption><tbody><tr><td rowspan="2">a</td></tr></tbody>'
        "<tbody><tr><th>b</th></tr></tbody></table>",
    ),
    (
        "<b><p>a</p></b><h2><p>b</p></h2>",
        '<div><p>a</p></div><h2><span class="block">b</span></h2>',
    ),
    ("<ruby>漢</ruby><rt>a</rt>", "<ruby>漢<rt/></ruby><span>a</span>"),
    ("<details><summary>a</summary>b</details>", '<div><div class="summary">a</div>b</div>'),
    (
        '<video controls><source src="/v.mp4"></video>',
        '<a href="https://example.org/v.mp4">Video</a> ',
    ),
    (
        '<img src="e.svg" alt="A chart"><img src="cut.jpg" alt="Cut"><img src="gone" alt="Gone">',
        "".join(f'<span class="alt">{alt}</span>' for alt in ("A chart", "Cut", "Gone")),
    ),
    (
        '<math display="x">a<mfrac><mi width="1">b</mi></mfrac><msup><mi>c</mi><mn>2</mn></msup>',
        "<math><mtext>a</mtext><mrow><mi>b</mi></mrow><msup><mi>c</mi><mn>2</mn></msup></math>",
    ),
    (
        "<math><mtable><mi>a</mi></mtable></math>",
        "<math><mtable><mtr><mtd><mi>a</mi></mtd></mtr></mtable></math>",
    ),
    ("<blockquote>" * 400 + "a", "<blockquote>" * 50 + "a" + "</blockquote>" * 50),
    ("<figure>" * 400 + "a", "<figure>" * 50 + "a" + "</figure>" * 50),
    ("<ul>" * 400 + "a", "<ul><li>" * 25 + "a" + "</li></ul>" * 25),
    ("<q>" * 49 + "<br>a", "<q>" * 49 + "<br/>a" + "</q>" * 49),
    (
        "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>",
        "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>",
    ),
]


def chapter(html="", highlights=(), **fields):
    article = Article(**{"content": sanitize(html), "text_content": "", "url": URL, **fields})
    return Chapter(article, highlights)


def book(*chapters, title="Book"):
    data = io.BytesIO()
    write_epub(data, title, iter(chapters), IMAGES.get)
    return data


def part(data, name):
    document = etree.fromstring(zipfile.ZipFile(data).read(f"EPUB/{name}"))
    for element in document.iter():
        element.tag = etree.QName(element).localname
    etree.cleanup_namespaces(document)
    return document


ALL_IMAGES = "".join(f'<img src="{source}">' for source in [*IMAGES, INLINE])


LINKED_PDF = pdf(
    paragraph() + b"q 200 0 0 100 72 500 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q",
    page_entries="/Annots[<</Subtype/Link/Rect[89 697 134 709]/Dest[5 0 R/XYZ 72 690 0]>>]",
)
CHART = readcrawl.extract(
    article(
        extra='<figure><svg viewBox="0 0 600 300"><path id="a" d="M0 0h9v9"/><use href="#a" x="9"/>'
        "<text>May</text></svg><figcaption>Crossings</figcaption></figure>"
    )
).content


def test_a_chart_is_in_the_book():
    data = book(chapter(CHART))
    source = part(data, "chapter1.xhtml").find(".//img").get("src")
    assert part(data, source).findtext("text") == "May"


def test_epubcheck_finds_nothing(tmp_path):
    hostile = "</title><script>alert(1)</script>]]>\0\ud800&"
    data = book(
        *(chapter(html) for html, _ in REBUILT),
        chapter(CHART),
        chapter(readcrawl.extract(LINKED_PDF).content),
        chapter(ALL_IMAGES, title="\x01 ", url=None, lang="not a language", dir="up"),
        chapter("", ((hostile, hostile),), title=hostile, byline=hostile, url="javascript:x"),
        chapter("<p>שלום</p>", lang="he_IL", dir="rtl", published_time=hostile),
        title=hostile,
    )
    (tmp_path / "book.epub").write_bytes(data.getvalue())
    # Java's optimizing compiler costs more than it saves in so short a run.
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    command = [*java, "-jar", EPUBCHECK, "--failonwarnings", tmp_path / "book.epub"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("html", "expected"), REBUILT, ids=range(len(REBUILT)))
def test_content_is_rebuilt(html, expected):
    content = part(book(chapter(html)), "chapter1.xhtml").find("body/div")
    assert etree.tostring(content, encoding="unicode") == f"<div>{expected}</div>"


def test_a_chapter_says_where_it_is_from_and_lists_highlights():
    first = chapter(
        "<p>Text</p>",
        (("Slow", "Why?"), ("Wet", None)),
        title="<b>Snails</b>",
        byline="A. Writer",
        published_time="2024-03-01T10:00:00Z",
        lang="ar_EG",
        dir="rtl",
    )
    data = book(first, chapter())
    page = part(data, "chapter1.xhtml")
    assert (page.get("lang"), page.get("dir")) == ("ar-EG", "rtl")
    assert page.xpath("//header//text()") == [
        "<b>Snails</b>",
        "A. Writer · 2024-03-01",
        "example.org",
    ]
    assert page.xpath("//header//@href") == [URL]
    assert page.xpath("//section//text()") == ["Highlights", "Slow", "Why?", "Wet"]
    assert part(data, "nav.xhtml").xpath("//a/text()") == ["<b>Snails</b>", URL]
    assert part(data, "package.opf").xpath("//title/text() | //language/text()") == [
        "Book",
        "ar-EG",
    ]


def test_images_are_converted_and_stored_once():
    data = book(chapter(ALL_IMAGES), chapter(ALL_IMAGES))
    archive = zipfile.ZipFile(data)
    stored = [Image.open(archive.open(name)) for name in archive.namelist() if "images/" in name]
    assert [(one.format, one.mode) for one in stored if one.format != "GIF"] == [
        ("PNG", "RGB"),
        ("JPEG", "RGB"),
        ("JPEG", "RGB"),
        ("PNG", "RGBA"),
    ]
    sources = part(data, "chapter2.xhtml").xpath("//img/@src")
    assert (len(sources), len(set(sources))) == (7, 5)
    assert archive.read(f"EPUB/{sources[0]}") == IMAGES["a.png"]


def test_an_image_with_too_many_pixels_leaves_its_alt_text(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 256 * 256 - 1)
    page = part(book(chapter('<img src="a.png" alt="Vast">')), "chapter1.xhtml")
    assert page.xpath("body/div/span/text()") == ["Vast"]


def test_a_book_needs_an_article():
    with pytest.raises(UsageError, match="at least one article"):
        book()


def test_a_tab_keeps_its_label_and_a_task_its_tick():
    content = "<details><summary>Linux</summary><ul><li>☑ Row</li></ul></details>"
    with zipfile.ZipFile(book(chapter(content))) as archive:
        written = "".join(archive.read(name).decode() for name in archive.namelist())
    assert '<div class="summary">Linux</div>' in written
    assert "<li>☑ Row</li>" in written
