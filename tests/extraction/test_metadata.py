import json

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.metadata_score import byline_matches, date_matches, is_set_aside, title_matches
from readcrawl.extraction.metadata import Metadata, read_metadata
from readcrawl.extraction.metadata.author_names import names_in
from readcrawl.extraction.metadata.dates import parse_date
from scripts import month_names

URL = "https://valley-notebook.example/travel/ferry"
PROSE = "<p>" + "The ferry left the north quay with a cargo of fence posts. " * 4 + "</p>"


def read(head="", body="", lang="en", url=URL):
    document = turbohtml.parse(f'<html lang="{lang}"><head>{head}</head><body>{body}</body></html>')
    return read_metadata(document, url, url)


def article(under_headline="", after="", head="", **options):
    body = f"<article><h1>The ferry is late</h1>{under_headline}{PROSE * 4}</article>{after}"
    return read(f"<title>The ferry is late</title>{head}", body, **options)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def posting(**properties):
    return linked({"@type": "BlogPosting", **properties})


def test_an_empty_page_has_no_metadata():
    assert read_metadata(turbohtml.parse(""), None, None) == Metadata()


def test_the_document_is_not_changed():
    document = turbohtml.parse(f"<h1>Late <button>Copy</button></h1><p>By Ann Lee</p>{PROSE}")
    before = document.html
    assert read_metadata(document, URL, URL).title == "Late"
    assert document.html == before


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Late again | Somewhere Else", "", "Late again"),
        ("Late again – Valley Notebook", "", "Late again"),
        ("Valley Notebook: Late again", "", "Late again"),
        ("Ferries: late again - and why", "", "Ferries: late again - and why"),
        ("Late again - Tide Tales", '<a href="/">Tide Tales</a>', "Late again"),
        ("Late again - Tide Tales", "<h2>Late again</h2>", "Late again"),
        ("Late again - Tide Tales", '<h1><a href="/">Tide Tales</a></h1>', "Late again"),
        ("Ferry late again", "<h1>The ferry is<br>late again</h1>", "The ferry is late again"),
        ("Late again", '<h1>Late again<a class="headerlink">¶</a></h1>', "Late again"),
        ("Late again today", "<h1><b>Travel</b> <i>Late again today</i></h1>", "Late again today"),
        ("Late again", '<h1>Late again<a href="#late">#</a></h1>', "Late again"),
        ("Late in C#", "<h1>Late in C#</h1>", "Late in C#"),
        ("std::vector | Tide Tales", "", "std::vector"),
        ("Sea - Late again - Tide Tales", "<h1>Sea</h1><h1>Late again</h1>", "Late again"),
        ("V8 | Tide Manual", "<header><h1>Tide manual</h1></header><h2>V8</h2>", "V8"),
        ("Oars - Tide Tales", '<h1><a href="../">Tide Tales</a></h1><h1>On oars</h1>', "On oars"),
        ("Oar in boat", '<h1>Struct <a href="../">boat</a>::Oar</h1>', "Struct boat::Oar"),
        ("List of tide tables", "<h1>1. Uses</h1><h1>2. Tide charts</h1>", "List of tide tables"),
        ("Our brand", '<h1 id="brand-rules">Brand rules</h1>', "Brand rules"),
        ("Late again", "<h1>Newsletter</h1><h1>Late again</h1>", "Late again"),
        ("Ferry tickets", "<h1>Go further, together.</h1>", "Ferry tickets"),
        ("Tide Tales", "<article><h1>Late again</h1></article>", "Late again"),
        ("渡轮又晚点了_山谷日报", "<h1>渡轮又晚点了</h1>", "渡轮又晚点了"),
        (
            "Pier :: View topic - Late again today",
            "<a href=?t=4>Late again today</a>",
            "Late again today",
        ),
        ("Pier: Late again", "<div>Late again</div><p>Or not.</p>", "Late again"),
        ("Pier: Late again", "<p><b>Late again</b>, said the mate.</p>", "Pier: Late again"),
        ("Oars: Tide Tales", '<p><a href="index.php">Tide Tales</a></p>', "Oars: Tide Tales"),
        ("Oars: Tide Tales", "<footer><p>Tide Tales</p></footer>", "Oars: Tide Tales"),
        ("Fish &amp;amp;\n chips", "", "Fish & chips"),
        ("The &lt;p&gt; element", "", "The <p> element"),
        ("", "<svg><title>Arrow</title></svg>", None),
    ],
)
def test_title(title, body, expected):
    assert read(f"<title>{title}</title>" if title else "", body).title == expected


@pytest.mark.parametrize(
    ("credit", "names"),
    [
        ("By Ann Lee", ["Ann Lee"]),
        ("by Ann Lee, Bo Chen, and Cy Young", ["Ann Lee", "Bo Chen", "Cy Young"]),
        ("Written by Ann Lee on March 3, 2021", ["Ann Lee"]),
        ("Ann Lee March 3, 2021", ["Ann Lee"]),
        ("Ann Lee, PhD, Senior Editor", ["Ann Lee"]),
        ("By ANN LEE, BO CHEN and CY YOUNG", ["ANN LEE", "BO CHEN", "CY YOUNG"]),
        ("ANN LEE, MD", ["ANN LEE"]),
        ("Ann Lee, MD FACS, Bo Chen", ["Ann Lee", "Bo Chen"]),
        ("Al Lee, Jr. | Travel", ["Al Lee Jr."]),
        ("Von Anke Roth und Jörg Maus", ["Anke Roth", "Jörg Maus"]),
        ("Von Miller", ["Von Miller"]),
        ("Office for Ports and Harbours", ["Office for Ports and Harbours"]),
        ("作者：王小河", ["王小河"]),
        ("https://social.example/ann", []),
        ("www.social.example/ann", []),
        ("ann@valley.example", []),
        ("admin", []),
        ("7 Great Ferry Rides", []),
        ("Email", []),
        ("Folgen", []),
        ("Quelle: Talbote", []),
        ("Head of Sales, Northern Ports", []),
        ("김하늘 기자", ["김하늘"]),
    ],
)
def test_names_in_a_credit(credit, names):
    assert names_in(credit) == names


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>By <a>Ann Lee</a> and <a>Bo Chen</a> <span>Travel</span></p>", "Ann Lee, Bo Chen"),
        ("<p>3 March 2021 · par Élise de Vire</p>", "Élise de Vire"),
        ("<dl><dt>Author</dt><dd>Ann Lee</dd></dl>", "Ann Lee"),
        ("<p>Автор: Анна Речная</p>", "Анна Речная"),
        ("<p>by ann_lee</p>", "ann_lee"),
        ('<div class="author"><b>AL</b><p>Ann Lee</p><p>Staff Writer</p></div>', "Ann Lee"),
        ('<p itemprop="author"><meta itemprop="name" content="Ann Lee"></p>', "Ann Lee"),
        ('<a href="/authors/lee">Ann Lee</a>', "Ann Lee"),
        ("<p>By the time we landed it was dark.</p>", None),
        ("<ul><li>by using <a>git-add</a> first</li><li>by default.</li></ul>", None),
        ("<p>Created by <code>Result::iter</code></p>", None),
        ("<dl><dt>text</dt><dd>The String</dd></dl>", None),
        ("<table><tr><th>Author<th>Message</table>", None),
        ("<table><tr><th>Author<td>Ann Lee</table>", "Ann Lee"),
        ("<select><option>By Price</select>", None),
        ("<p>MPM por defecto</p>", None),
        ("<p>9:30 pm by Ann Lee</p>", "Ann Lee"),
        ("<p>By Monday, the posts had gone.</p>", None),
        ("<p>Photograph by Ann Lee</p>", None),
        ("<figure><figcaption>By Ann Lee</figcaption></figure>", None),
        ('<p class="byline">March 3, 2021</p>', None),
        ('<p class="author"><button>Obserwuj</button></p>', None),
        ('<p class="byline"><span class="category"><a>Sea Travel</a></span></p>', None),
        ('<p class="byline">By valley-notebook.example</p>', None),
    ],
)
def test_visible_byline(markup, expected):
    assert article(markup).byline == expected


def test_authors_are_resolved_through_the_graph():
    graph = [
        {"@type": "Person", "@id": "#photographer", "name": "Cy Young"},
        {"@type": "NewsArticle", "author": [{"@id": "#ann"}, "#bo", {"@id": "#nobody"}]},
        {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
        {"@type": "Person", "@id": "#bo", "givenName": "Bo", "familyName": "Chen"},
    ]
    assert article(head=linked({"@graph": graph})).byline == "Ann Lee, Bo Chen"


def test_a_visible_credit_completes_the_one_declared_account():
    found = article("<p>By Ann Lee and Bo Chen</p>", head=posting(author="Ann Lee"))
    assert found.byline == "Ann Lee, Bo Chen"


def test_a_person_is_preferred_to_the_site_as_author():
    assert article("<p>By Ann Lee</p>", head=posting(author="Valley Notebook")).byline == "Ann Lee"


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("Talbote", "Person", None),
        ("Valley Times", "Person", None),
        ("Fence Posts", "Organization", None),
        ("Ann Lee", "Person", "Ann Lee"),
    ],
)
def test_the_sites_name_is_a_byline_only_if_it_is_a_persons(name, kind, expected):
    head = meta("og:site_name", name) + posting(author={"@type": kind, "name": name})
    assert article(f"<p>By {name}</p>", head=head).byline == expected


@pytest.mark.parametrize(
    "author", ["Estuary Broadcasting Corporation", {"@type": "Organization", "name": "Open Water"}]
)
def test_a_person_is_preferred_to_the_publisher_as_author(author):
    assert article("<p>By Ann Lee</p>", head=posting(author=author)).byline == "Ann Lee"
    assert article(head=posting(author=author)).byline not in (None, "Ann Lee")


@pytest.mark.parametrize(
    "control",
    [
        "<button>{}</button>",
        '<span role="button">{}</span>',
        '<a class="btn-primary" href="/start">{}</a>',
        '<a href="/signup?from=top">{}</a>',
        '<a href="/users/sign_in">{}</a>',
        '<a href="/members/register/">{}</a>',
        '<a href="mailto:desk@valley.example">{}</a>',
    ],
)
@pytest.mark.parametrize("word", ["新規登録", "Kirjaudu", "Crea Cuenta"])
def test_a_controls_word_is_no_byline(control, word):
    assert article(f"<p>{control.format(word)}</p>").byline is None
    assert (
        article(f'<p class="author">{control.format(word)} <b>Ann Lee</b></p>').byline == "Ann Lee"
    )


@pytest.mark.parametrize("name", ["comments", "related-work", "updated", "author"])
def test_an_id_made_from_a_blocks_words_changes_nothing(name):
    line = f"By Ann Lee | 4 March 2021 | {name.replace('-', ' ')}"
    plain, anchored = (article(f"<p{anchor}>{line}</p>") for anchor in ("", f' id="{name}"'))
    assert plain == anchored
    assert (plain.byline, plain.published_time) == ("Ann Lee", "2021-03-04")


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Where everyone talks", '<h1 class="post-title">Logger stops at night</h1>'),
        ("Threads - Where everyone talks", "<main><h1>Logger stops at night</h1></main>"),
    ],
)
def test_a_headline_wins_over_the_slogan_that_titles_every_page(title, body):
    head = f"<title>{title}</title>{meta('og:title', title)}"
    assert read(head, body, url="https://threads.example/t/1").title == "Logger stops at night"


def test_scholarly_names_are_put_in_reading_order():
    head = meta("citation_author", "Lee, Ann") + meta("citation_author", "Chen, Bo")
    assert article(head=head).byline == "Ann Lee, Bo Chen"


@pytest.mark.parametrize(
    "box",
    [
        '<div id="comments">{}</div>',
        '<div class="related-posts">{}</div>',
        '<div><h3><a href="/goats">Goats seen in the manse garden</a></h3>{}</div>',
    ],
)
def test_other_peoples_names_and_dates_are_ignored(box):
    credit = '<span class="author">Cy Young</span> <time datetime="2022-05-06">6 May 2022</time>'
    found = article(after=box.format(credit))
    assert (found.byline, found.published_time) == (None, None)


def test_a_products_reviews_are_not_its_byline():
    review = {"@type": "Review", "author": "Cy Young", "datePublished": "2022-05-06"}
    found = article(head=linked([{"@type": "Product"}, review]))
    assert (found.byline, found.published_time) == (None, None)


@pytest.mark.parametrize(
    ("value", "lang", "expected"),
    [
        ("2021-03-04T05:06:07.890Z", None, "2021-03-04T05:06:07+00:00"),
        ("2021-03-04 05:06:07 +0530", None, "2021-03-04T05:06:07+05:30"),
        ("2021-03-04T05:06", None, "2021-03-04T05:06:00"),
        ("2021-03-04T25:00:00", None, "2021-03-04"),
        ("Thu, 04 Mar 2021 05:06:07 GMT", None, "2021-03-04T05:06:07+00:00"),
        ("Thu Mar 04 05:06:07 UTC 2021", None, "2021-03-04T05:06:07+00:00"),
        ("March 4th, 2021 at 12:30 a.m. EST", None, "2021-03-04T00:30:00-05:00"),
        ("20210304", None, "2021-03-04"),
        ("1614834367", None, "2021-03-04T05:06:07+00:00"),
        ("4. März 2021", None, "2021-03-04"),
        ("1er août 2021", None, "2021-08-01"),
        ("4 de marzo de 2021", None, "2021-03-04"),
        ("4 марта 2021 г.", None, "2021-03-04"),
        ("2021年3月4日", None, "2021-03-04"),
        ("٤ مارس 2021", None, "2021-03-04"),
        ("4 במרץ 2021", None, "2021-03-04"),
        ("2021. szept. 4.", None, "2021-09-04"),
        ("13/02/2024", None, "2024-02-13"),
        ("01/02/2024", "en-US", "2024-01-02"),
        ("01/02/2024", "en-GB", "2024-02-01"),
        ("01.02.24", "de", "2024-02-01"),
        ("01/02/2024", "en", None),
        ("01/02/2024", None, None),
        ("3.11.15", "de", None),
        ("2021-02-30", None, None),
        ("1970-01-01T00:00:00Z", None, None),
        ("0000-00-00", None, None),
        ("yesterday", "en", None),
    ],
)
def test_parse_date(value, lang, expected):
    assert parse_date(value, lang) == expected


def test_the_month_names_are_as_generated():
    assert month_names.TARGET.read_text(encoding="utf-8") == month_names.file_text()


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Updated 2 May 2022 · Published 4 March 2021</p>", "2021-03-04"),
        ("<p>Updated</p><p>2 May 2022</p><p>4 March 2021</p>", "2021-03-04"),
        ("<p>Updated 2 May 2022</p>", "2022-05-02"),
        ('<time datetime="2021-03-04T09:00+01:00">Thursday</time>', "2021-03-04T09:00:00+01:00"),
        ("<p><code>to_char(timestamp '2002-04-20 17:31', 'HH')</code></p>", None),
        ('<div class="footer">Last updated 2 May 2022</div>', None),
        ('<p class="footer"><time itemprop="datePublished">4 March 2021</time></p>', "2021-03-04"),
        ("<p>Joined 4 March 2021</p>", None),
        ("<p>The ferry sank on 4 March 2021.</p>", None),
    ],
)
def test_visible_date(markup, expected):
    assert article(markup).published_time == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<p class="post-date">Erstellt am 4. März 2021</p>', "2021-03-04"),
        ('<p>Aktualisiert: <span class="date">4. März 2021</span></p>', None),
        ('<p>Mitglied seit <span class="date">4. März 2021</span></p>', None),
    ],
)
def test_a_date_after_the_text_needs_markup_and_no_other_label(markup, expected):
    assert article(after=markup).published_time == expected


def test_the_fullest_declaration_of_a_date_is_taken():
    head = posting(datePublished="2021-03-04") + meta("pubdate", "2021-03-04T09:00:00Z")
    assert article(head=head).published_time == "2021-03-04T09:00:00+00:00"


def test_a_declared_date_keeps_its_time_and_offset():
    head = posting(datePublished="2021-03-04T23:30:00-05:00", dateModified="2022-05-02")
    assert article("<p>5 March 2021</p>", head=head).published_time == "2021-03-04T23:30:00-05:00"


def test_a_shown_date_wins_over_a_later_declared_one():
    head = meta("article:published_time", "2024-01-01T00:00:00Z")
    assert article("<p>4 March 2021</p>", head=head).published_time == "2021-03-04"


def test_a_page_without_any_title_is_read_from_its_article():
    found = read(body=f"<div> </div>{PROSE * 2}<article><p>By Ann Lee</p>{PROSE}</article>")
    assert (found.title, found.byline) == (None, "Ann Lee")


def test_the_address_dates_a_page_that_shows_no_date():
    assert article(url="https://a.example/2021/03/04/ferry/").published_time == "2021-03-04"


def test_a_standing_page_has_no_publication_date():
    head = linked({"@type": "WebPage", "datePublished": "2015-03-04"})
    assert article(head=head).published_time is None


@pytest.mark.parametrize(
    ("lang", "head", "expected"),
    [
        ("EN_gb", "", "en-GB"),
        ("zh-hant-tw", "", "zh-Hant-TW"),
        ("{{ lang }}", meta("og:locale", "pt_BR"), "pt-BR"),
        ("", '<meta http-equiv="Content-Language" content="de, en">', "de"),
        ("", posting(inLanguage="fr"), "fr"),
        ("English", "", None),
    ],
)
def test_language(lang, head, expected):
    assert read(head, lang=lang).lang == expected


def test_site_name_and_description():
    head = posting(publisher={"name": "Tide Tales"}, description="<p>Goats &amp; <b>posts</b></p>")
    found = read(head)
    assert (found.site_name, found.description) == ("Tide Tales", "Goats & posts")
    assert read("<title>Late | Valley Notebook</title>").site_name == "Valley Notebook"


def test_addresses_resolve_against_the_base():
    head = '<link rel="canonical" href="ferry">' + posting(image={"url": "/a b.jpg"})
    found = read_metadata(turbohtml.parse(head), URL, "https://cdn.example/posts/")
    assert found.canonical_url == "https://cdn.example/posts/ferry"
    assert found.image == "https://cdn.example/a%20b.jpg"


@pytest.mark.parametrize("address", ["javascript:go()", "data:image/png,x", "http://[", "/a.png"])
def test_only_absolute_web_addresses_are_given(address):
    found = read(meta("og:image", address) + meta("og:url", address), url=None)
    assert (found.image, found.canonical_url) == (None, None)


@pytest.mark.parametrize("value", [False, 7, None, {}])
def test_only_text_in_json_ld_is_a_fields_value(value):
    found = read(posting(image=value, description=value, headline=value, author=value))
    assert (found.image, found.description, found.title, found.byline) == (None,) * 4


def test_values_are_bounded_and_can_be_encoded():
    head = posting(headline="Late \ud800" + "again " * 5000, description="word " * 5000)
    found = read(head)
    assert found.title.encode().startswith(b"Late again again")
    assert 250 < len(found.title) <= 300
    assert 900 < len(found.description) <= 1000


@pytest.mark.parametrize(
    "script",
    [
        '{"@type": "Article", "author": "Ann Lee",}',
        '//<![CDATA[\n{"@type": "Article", "author": "Ann\nLee"}\n//]]>',
        '<!-- [{"@type": ["schema:Article"], "author": {"name": {"@value": "Ann Lee"}}}] -->',
    ],
)
def test_untidy_json_ld_is_read(script):
    assert read(f'<script type="application/ld+json">{script}</script>').byline == "Ann Lee"


KEYS = st.sampled_from(
    "@type @id @graph @value author name headline datePublished image url publisher".split()
)
LEAVES = st.none() | st.integers() | st.text() | st.sampled_from(["Article", "WebPage", "#a"])
JSON = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(deadline=None, derandomize=True)
@given(st.dictionaries(KEYS, JSON), st.text(), st.none() | st.text())
def test_any_page_gives_text_or_null(properties, text, url):
    head = linked({"@type": "Article", **properties}) + f"<title>{text}</title>"
    found = read(head, f"<h1>{text}</h1><p class=author>By {text}</p><time>{text}</time>", url=url)
    for value in (found.title, found.byline, found.site_name, found.description):
        assert value is None or (value and value == " ".join(value.encode().decode().split()))


@pytest.mark.parametrize(
    "markup",
    [
        '<script type="application/ld+json">' + "[" * 200_000 + "</script>",
        '<script type="application/ld+json">{"a":' + "9" * 200_000 + "}</script>",
        '<script type="application/ld+json">{' + ", " * 200_000 + "</script>",
        linked([{"@type": "Article", "datePublished": "1 " * 3000}] * 300),
        "<h1>Late</h1>" + '<div class="author date">word ' * 50_000,
        "<h1><div>word " * 20_000,
        "<h1>Late</h1>" + "<time>1 1 1 1</time>" * 50_000,
        "<title>" + "a - " * 100_000 + "</title>",
        "<h1>Late</h1>" + '<span id="a" class="author date"><time>by ' * 200 + "word " * 200_000,
    ],
    ids=range(9),
)
def test_hostile_pages_give_no_date(markup):
    document = turbohtml.parse(markup)
    assert read_metadata(document, URL, URL).published_time is None


def test_scoring_ignores_case_punctuation_and_time_of_day():
    assert title_matches("Late, again!", "late again")
    assert not title_matches("Late again", "Late")
    assert byline_matches(None, "")
    assert not byline_matches("Ann Lee", None)
    assert date_matches("2021-03-04T05:06:07+00:00", "2021-03-04")
    assert not date_matches("2021-03-04", None)


def test_whole_sites_are_set_aside():
    hosts = [f"https://site{number}.example" for number in range(300)]
    assert 80 < sum(map(is_set_aside, hosts)) < 120
    assert all(is_set_aside(host) == is_set_aside(f"{host}/page?x=1") for host in hosts)
