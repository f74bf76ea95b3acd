"""Footnotes, contents, pictures and tables, in real Chromium."""
# ruff: noqa: E501

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PHONE,
    add_highlight,
    highlights,
    is_sent,
    kept_on_device,
    log_in,
    marked,
    press,
    select,
    serious_faults,
    until,
)
from tests.long_reads import (
    DIAGRAM,
    add_long_read,
    double_tap,
    read_on_to,
    top_words,
)
from tests.serving import save, settled
from tests.site import SENTENCES, Reply, article


@pytest.fixture
def long(serve, site):
    server = serve()
    ida = server.user("ida", PASSWORD)
    saved = add_long_read(ida, site)
    return server, ida, saved, f"/read/{saved['id']}"


def test_notes_contents_pictures_and_tables_offline(long, device):
    server, *_, path = long
    page = log_in(device(server, **PHONE, color_scheme="dark"))
    until(page, lambda: kept_on_device(page).count("/images/") >= 2)
    server.stop()
    page.goto(path)
    faults = {}

    select(page, "Remark 3")
    page.keyboard.press("h")
    read_on_to(page, "about part 3.")
    page.locator("#text sup a").nth(2).tap()
    note = page.get_by_role("dialog", name="Note 3")
    expect(note).to_be_in_viewport(ratio=1)
    expect(note.locator("mark")).to_have_text("Remark 3")
    assert "↩" not in note.inner_text() and "about part 3." in top_words(page)
    faults["note"] = serious_faults(page)
    page.keyboard.press("Escape")
    expect(note).to_be_hidden()
    assert marked(page) == ["Remark3"]

    press(page, "Contents")
    contents = page.get_by_role("dialog", name="Contents")
    expect(contents.locator("[aria-current]")).to_have_text("Stage 3")
    expect(contents.locator(".inner")).to_have_text(["The stops"])
    faults["contents"] = serious_faults(page)
    contents.get_by_role("link", name="Stage 2").tap()
    expect(contents).to_be_hidden()
    assert top_words(page) == "Stage 2"

    plan = page.locator("#text").get_by_alt_text("The plan")
    plan.scroll_into_view_if_needed()
    expect(plan).to_have_js_property("naturalWidth", 900)
    darkest, lightest = Image.open(io.BytesIO(plan.screenshot())).convert("L").getextrema()
    assert lightest - darkest > 150
    plan.evaluate("(plan) => scrollBy(0, plan.getBoundingClientRect().top - 100)")
    double_tap(page, 100, 150)
    zoomed = page.locator("#zoom img")
    expect(zoomed).to_have_js_property("width", 390)
    faults["zoom"] = serious_faults(page)
    double_tap(page, 100, 420)
    expect(zoomed).to_have_js_property("width", 900)
    page.keyboard.press("Escape")
    plan.press("Enter")
    expect(zoomed).to_be_visible()
    press(page, "Close")

    assert page.locator("#text tr", has_text="Boat 8").bounding_box()["height"] < 800 / 5
    assert page.locator("#text td").last.bounding_box()["width"] > 0.7 * 390
    press(page, "Appearance")
    faults["appearance"] = serious_faults(page)
    assert not any(faults.values()), faults


DIAGRAMS = {
    "black": DIAGRAM,
    "white": DIAGRAM.replace("#000", "#fff"),
    "boxed": DIAGRAM.replace('fill="none"', 'fill="#fff"'),
    "mixed": DIAGRAM.replace(
        "</svg>", '<path stroke="#fff" stroke-width="6" d="M50 40h800"/></svg>'
    ),
}
MANUAL = f"""
<p>The timetable has a long note.<sup id="ref1"><a href="#fn1">1</a></sup> {SENTENCES[0]}</p>
<div class="admonition warning"><p class="admonition-title">Warning</p><p>{SENTENCES[1]}</p></div>
<blockquote><p>A quotation with one <b>bold</b> word.</p><p>{SENTENCES[3]}</p></blockquote>
<div class="tab-set"><input type="radio"><label>Linux</label><div><pre>apt install ferry</pre></div>
<input type="radio"><label>Windows</label><div><p>{SENTENCES[2]}</p></div></div>
<dl><dt><code>cross(river)</code></dt><dd><p>{SENTENCES[0]}</p></dd>
<dt>Landing stage</dt><dd>{SENTENCES[3]}</dd></dl>
<ul><li><input type="checkbox" disabled checked> {SENTENCES[1]}</li>
<li><input type="checkbox" disabled> Grease the cable<ul><li>At both ends</li></ul></li></ul>
<table><caption>Passengers who crossed the river in each year, by the boat that took them</caption>
<tr>{"".join(f"<th>Passengers{year}</th>" for year in range(2010, 2025))}</tr>
<tr>{"<td>100,000</td>" * 15}</tr></table>
{"".join(f'<figure><img src="/{name}.svg" alt="{name}"></figure>' for name in DIAGRAMS)}
<p>{SENTENCES[2]}</p>
<ol><li id="fn1"><p>{" ".join(SENTENCES * 4)} <a href="#ref1">↩</a></p></li></ol>
"""


def contrast(picture, along):
    """Between the paper and the line that crosses the picture's middle at this share of its height."""
    shot = Image.open(io.BytesIO(picture.screenshot())).convert("L")
    x, y = shot.width // 2, round(shot.height * along)
    darkest, lightest = shot.crop((x, y - 6, x + 1, y + 6)).getextrema()
    return lightest - darkest


@pytest.mark.parametrize(("screen", "theme"), [(PHONE, "dark"), ({}, "light")])
def test_the_parts_of_a_manual_can_be_seen(serve, site, device, screen, theme):
    server = serve()
    ida = server.user("ida", PASSWORD)
    for name, drawing in DIAGRAMS.items():
        site.add(f"/{name}.svg", Reply(drawing, headers={"Content-Type": "image/svg+xml"}))
    saved = settled(ida, save(ida, site.add("/manual", article(extra=MANUAL))))
    page = log_in(device(server, **screen, color_scheme=theme))
    page.evaluate("localStorage.setItem('appearance:size', 'huge')")
    page.goto(f"/read/{saved['id']}")

    for name in DIAGRAMS:
        picture = page.get_by_alt_text(name)
        picture.scroll_into_view_if_needed()
        expect(picture).to_have_js_property("naturalWidth", 900)
        assert contrast(picture, 1 / 2) > 100, name
    assert contrast(picture, 40 / 300) > 100

    page.locator("caption").evaluate("(caption) => caption.scrollIntoView({block: 'center'})")
    for left in (0, 9999):
        page.locator("div.wide").evaluate("(table, left) => table.scrollTo(left, 0)", left)
        expect(page.locator("caption")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".box-title")).to_have_text(["Warning"])
    expect(page.locator("#text summary")).to_have_text(["Linux", "Windows"])
    expect(page.locator("li.task")).to_have_count(2)

    page.locator("#text sup a").click()
    note = page.get_by_role("dialog", name="Note 1")
    for control in note.locator(".options > *").all():
        expect(control).to_be_in_viewport(ratio=1)
    expect(note).to_have_class("goes-on")
    page.keyboard.press("End")
    expect(note).not_to_have_class("goes-on")
    press(page, "More actions")
    assert serious_faults(page) == []


def test_cancelling_a_new_note_leaves_no_highlight(reading):
    _, ida, saved, page = reading
    page.goto(f"/read/{saved['id']}")

    def write_note(button, is_interrupted=False):
        select(page, "about ferry")
        page.get_by_role("button", name="Add a note").press("Enter")
        page.get_by_label("Note").fill("Mine")
        if is_interrupted:
            page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
            until(page, lambda: highlights(ida, saved))
        page.get_by_role("button", name=button).press("Enter")
        page.evaluate("new Promise(requestAnimationFrame)")
        until(page, lambda: is_sent(page))
        return marked(page), [one["note"] for one in highlights(ida, saved)]

    assert write_note("Cancel") == ([], [])
    assert write_note("Cancel", is_interrupted=True) == ([], [])
    assert write_note("Done") == (["aboutferry"], ["Mine"])
    assert write_note("Cancel") == (["aboutferry"], ["Mine"])


@pytest.mark.parametrize("earlier", [[], ["This", "ferry"]], ids=["plain", "among highlights"])
def test_words_that_are_selected_before_the_scripts_run_can_be_highlighted(
    reading, device, earlier
):
    server, ida, saved, _ = reading
    for quote in earlier:
        add_highlight(ida, saved, quote, start=saved["article"]["textContent"].index(quote))
    # Playwright's routes can miss a page with a service worker.
    page = log_in(device(server, service_workers="block"))
    held = []
    page.route("**/static/highlights.js", lambda route: held.append(route))
    page.goto(f"/read/{saved['id']}", wait_until="commit")
    until(page, lambda: held and page.evaluate("document.readyState") == "interactive")
    select(page, "crosses the river")
    page.wait_for_timeout(100)
    held[0].continue_()
    page.get_by_role("button", name="Highlight", exact=True).click()
    assert marked(page) == sorted([*earlier, "crossestheriver"])
