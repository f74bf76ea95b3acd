# One case on each line.
# ruff: noqa: E501
"""Tabs, admonitions, titles and ticks, as generators write them. Every block is kept."""

import pytest

import readcrawl
from readcrawl.extraction.imported_html import article_from_copy

LINUX, WINDOWS = "<pre>apt install oar</pre>", "<p>Run the installer.</p>"
SENTENCE = "The cable lies just under the water, where the keel of any passing boat will catch it."


def content(markup):
    return article_from_copy(markup, None, None).content


def text(markup):
    return article_from_copy(markup, None, None).text_content


@pytest.mark.parametrize(
    "tabs",
    [
        '<div class="tabbed-set"><input type="radio"><input type="radio"><div class="tabbed-labels"><label>Linux</label><label>Windows</label></div><div class="tabbed-content"><div class="tabbed-block">{}</div><div class="tabbed-block">{}</div></div></div>',
        '<div class="sd-tab-set"><input type="radio"><label>Linux</label><div>{}</div><input type="radio"><label>Windows</label><div>{}</div></div>',
        '<div role="tablist"><button role="tab">Linux</button><button role="tab">Windows</button></div><div role="tabpanel">{}</div><div role="tabpanel" hidden>{}</div>',
        '<ul role="tablist"><li role="tab">Linux<li role="tab">Windows</ul><div class="margin-top--md"><div role="tabpanel">{}</div><div role="tabpanel" hidden>{}</div></div>',
        '<site-tabs><div><ul role="tablist"><li><a role="tab" href="#a">Linux</a><li><a role="tab" href="#b">Windows</a></ul></div><div id="a" role="tabpanel">{}</div><div id="b" role="tabpanel" hidden>{}</div><script>go()</script></site-tabs>',
        '<ul class="nav nav-tabs"><li><button data-bs-target="#b">Windows</button><li><button data-bs-target="#a">Linux</button><li><button data-bs-target="#c">BSD</button></ul><div><div class="tab-pane" id="a">{}</div></div><div><div class="tab-pane d-none" id="b">{}</div><div class="tab-pane" id="c"></div></div>',
        '<div class="tabs"><input type="radio"><label>Linux</label><input type="radio"><label>Windows</label></div><div class="blocks"><div class="language-">{}</div><div>{}</div></div>',
        '<div role="tablist"><div role="tab" aria-controls="a">Linux</div><div role="tab" aria-controls="b">Windows</div></div><div><div role="tab">Linux</div><div id="a" role="tabpanel">{}</div><div role="tab">Windows</div><div id="b" role="tabpanel" hidden>{}</div></div>',
    ],
)  # fmt: skip
def test_each_tab_is_a_section_under_its_label(tabs):
    assert content(tabs.format(LINUX, WINDOWS)) == (
        '<details open=""><summary>Linux</summary><pre><code>apt install oar</code></pre></details>'
        f'<details open=""><summary>Windows</summary>{WINDOWS}</details>'
    )


@pytest.mark.parametrize(
    "markup",
    [
        '<ul class="tabs"><li><a href="/a">Linux</a><li><a href="/b">Windows</a></ul><div><div class="pane">One</div><div class="pane">Two</div></div>',
        '<ul role="tablist"><li>Linux<li>Windows</ul><div role="tabpanel"><p>One</p><p>Two</p></div>',
    ],
)  # fmt: skip
def test_labels_are_not_given_to_what_is_no_panel_of_theirs(markup):
    assert text(markup) == "Linux\n\nWindows\n\nOne\n\nTwo"


@pytest.mark.parametrize(
    "box",
    [
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>{}</p></div>',
        '<div class="warning"><h3 class="title">Warning</h3><p>{}</p></div>',
        '<details class="warning"><summary>Warning</summary><p>{}</p></details>',
        '<div class="markdown-alert"><p class="markdown-alert-title"><svg></svg>Warning</p><p>{}</p></div>',
        '<div class="theme-admonition"><div class="admonitionHeading_x"><span class="icon"></span>Warning</div><div><p>{}</p></div></div>',
        '<div class="admonitionblock"><table><tr><td class="icon"><div class="title">Warning</div><td class="content">{}</table></div>',
        '<div class="admonitionblock"><table><tr><td class="icon"><i class="fa" title="Warning"></i><td class="content">{}</table></div>',
        '<div class="warning"><table><tr><td rowspan="2"><img alt="[Warning]" src="w.png"><th>Warning<tr><td><p>{}</p></table></div>',
    ],
)  # fmt: skip
def test_an_admonition_is_a_quotation_with_its_title(box):
    quotation = f"<blockquote><p><strong>Warning</strong></p><p>{SENTENCE}</p></blockquote>"
    assert content(f"<p>Cast off.</p>{box.format(SENTENCE)}") == f"<p>Cast off.</p>{quotation}"


def test_a_page_in_a_box_named_note_is_no_quotation():
    assert "blockquote" not in content(
        f'<p>Home</p><div class="note"><h1>Oars</h1>{SENTENCE}</div>'
    )


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="highlight"><span class="filename">oar.py</span><pre>row()</pre></div>',
        '<div><div class="code-block-caption"><span>oar.py</span><a class="headerlink" href="#a">¶</a></div><div><div><pre>row()</pre></div></div></div>',
        '<div><div class="codeBlockTitle_x">oar.py</div><div><pre>row()</pre><div><button>Copy</button></div></div></div>',
        '<div><table><tr><th class="filename"><span class="filename">oar.py</span><tr><td class="linenos"><pre>1</pre><td class="code"><pre>row()</pre></table></div>',
    ],
)  # fmt: skip
def test_a_listing_keeps_its_title(markup):
    figure = "<figure><figcaption>oar.py</figcaption><pre><code>row()</code></pre></figure>"
    assert content(markup) == figure


@pytest.mark.parametrize(
    ("bar", "shown"),
    [
        ("<div><span>Python</span> <span>Copy code</span></div>", '<pre><code class="language-python">row()</code></pre>'),
        ('<div class="copy">Then row:</div>', "<p>Then row:</p><pre><code>row()</code></pre>"),
        ("<h3>Python</h3>", "<h3>Python</h3><pre><code>row()</code></pre>"),
    ],
)  # fmt: skip
def test_only_the_labels_of_a_listings_controls_go(bar, shown):
    assert content(f"<div>{bar}<pre>row()</pre></div>") == shown


@pytest.mark.parametrize(
    ("items", "lines"),
    [
        ('<li><input type="checkbox" disabled checked> Row<li><p><input type="checkbox" disabled>Rest', "☑ Row\n\n☐ Rest"),
        ('<li class="task-list-item"><label><input type="checkbox" checked></label> Row', "☑ Row"),
        ('<li><label><input type="checkbox"> 500 g flour</label>', "500 g flour"),
    ],
)  # fmt: skip
def test_a_task_keeps_its_tick_and_an_ingredient_gets_none(items, lines):
    assert text(f"<ul>{items}</ul>") == lines


@pytest.mark.parametrize(
    ("markup", "is_shown"),
    [
        ('<div class="w-condition-invisible">{0}</div>', False),
        ('<div class="elementor-screen-only">{0}</div>', False),
        ('<div class="elementor-invisible">{0}</div>', True),
        ('<div class="field--label-hidden overflow-hidden">{0}</div>', True),
        ('<div class="md:hidden">{0}</div>', True),
        ('<div class="md:hidden">{0}</div><div class="hidden md:block">{0}</div>', True),
        ('<div class="elementor-hidden-desktop">{0}</div><div class="elementor-hidden-mobile">{0}</div>', True),
    ],
)  # fmt: skip
def test_a_site_builders_class_hides_only_what_it_means_to(markup, is_shown):
    assert text(markup.format(SENTENCE)) == (SENTENCE if is_shown else "")


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<span data-latex="x^2"></span>', "x^2"),
        ('<span data-tex="x^2">$x^2$</span>', "x^2"),
        ('<span data-math="x^2"><span class="katex"><span class="katex-html">x2</span></span></span>', "x^2"),
        ('<span data-math="true">the square</span>', "the square"),
    ],
)  # fmt: skip
def test_a_formula_may_have_its_source_in_an_attribute(markup, shown):
    assert text(f"<p>Take {markup}.</p>") == f"Take {shown}."


@pytest.mark.parametrize(
    ("rows", "is_data"),
    [
        (f"<tr><th>Author<th>Message<tr><td>Ann<td><table><tr><td>{SENTENCE}</table>", False),
        (f"<tr><td>Monday<td>#1<tr><td>Ann<td>Oars<hr>{SENTENCE}", False),
        (f"<tr><th>Ferry<th>Days<tr><td>{SENTENCE}<td><table><tr><td>Monday</table>", True),
    ],
)
def test_an_old_forums_table_is_layout(rows, is_data):
    assert ("<table>" in content(f"<table>{rows}</table>")) == is_data


def test_a_markdown_files_tasks_come_out_as_they_went_in():
    tasks = "- [x] Row\n- [ ] Rest"
    found = readcrawl.extract(tasks.encode(), content_type="text/markdown", markdown=True)
    assert (found.text_content, found.markdown) == ("☑ Row\n\n☐ Rest", tasks)


@pytest.mark.parametrize("words", ["The answer", "The rest"])
def test_an_id_made_from_hidden_text_does_not_uncover_it(words):
    hidden = f'<div hidden id="{words.replace(" ", "-")}"><p>{words}: {SENTENCE}</p></div>'
    assert text(f"<p>{SENTENCE * 3}</p>{hidden}") == SENTENCE * 3


def test_a_script_in_a_box_named_code_is_no_listing():
    box = '<div class="code-block">Sponsored<script>\ngo();\nstop();</script></div>'
    assert content(box) == "<p>Sponsored</p>"


def test_two_bars_give_a_panel_one_label():
    bar = '<div role="tablist"><button aria-controls="a">Linux</button></div>'
    assert text(f'{bar}{bar}<div id="a" role="tabpanel">Row.</div>') == "Linux\n\nRow."


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<h2>Oars<a class="header-anchor" href="/guide#oars">\u200b</a></h2>', "Oars"),
        ('<h2><a class="headerlink" href="#oars">Oars</a></h2>', "Oars"),
        ('<pre><span class="copyright">// Ann</span>\nrow()<span class="copy">Copy</span></pre>', "// Ann\nrow()"),
        ("<p>Save as…\u200b and ferry\xadman</p>", "Save as…\u200b and ferryman"),
    ],
)  # fmt: skip
def test_a_control_goes_by_what_it_says_and_not_by_its_class(markup, shown):
    assert text(markup) == shown
