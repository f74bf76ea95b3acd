"""The reader in real Chromium, against the real server."""

import re
import threading
import zipfile

from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PHONE,
    PICTURE,
    PNG,
    highlights,
    is_sent,
    log_in,
    marked,
    pause,
    png,
    press,
    select,
    serious_faults,
    titles,
    until,
)
from tests.running import pocket_zip
from tests.serving import save, settled
from tests.site import SENTENCES, Reply, article


def test_from_the_first_account_to_a_reanchored_highlight(serve, site, device):
    server = serve()
    page = device(server)
    claim = {"name": "eve", "password": PASSWORD, "code": "guess"}
    assert server.anyone.post("/setup", data=claim).status_code == 403
    link = re.search(r"first account at (\S+)", server.log)[1]
    page.goto(link)
    page.get_by_label("Name").fill("ida")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to read yet")).to_be_visible()
    assert server.anyone.post("/setup", data=claim | {"code": link.partition("=")[2]}).is_error

    night = "<p>The night boat leaves at nine, or when the dog is aboard.</p>"
    may_answer = threading.Event()
    url = site.add("/a", lambda _: may_answer.wait(30) and article(extra=night))
    page.get_by_label("Address to save").fill(url)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Fetching…")).to_be_visible()
    may_answer.set()
    page.get_by_role("link", name="The cable ferry").click()

    page.locator("#text p").first.dblclick(position={"x": 10, "y": 12})
    page.get_by_role("button", name="Add a note").click()
    page.get_by_label("Note").fill("A word by mouse")
    page.get_by_role("button", name="Done").click()
    # The dialog's closing is an event, and the next highlight must not be made before it.
    expect(page.locator("#highlights")).to_contain_text("A word by mouse")
    select(page, "when the dog is aboard")
    page.keyboard.press("h")
    until(page, lambda: is_sent(page))
    page.reload()
    assert marked(page) == ["This", "whenthedogisaboard"]

    site.add("/a", article().replace("</h1>", f"</h1><p>This was updated. {SENTENCES[1]}</p>"))
    page.get_by_role("button", name="Fetch it again").click()
    expect(page.locator("#text")).to_contain_text("This was updated")
    expect(page.locator("#text p").nth(1).locator("mark")).to_have_text("This")
    assert marked(page) == ["This"]
    expect(page.locator("#highlights li").last).to_contain_text(re.compile("the dog.*Not found"))
    page.goto("/highlights")
    expect(page.locator(".quotes li")).to_contain_text(["A word by mouse", "Not found"])


def test_highlights_across_markup_with_overlaps_repeats_and_emoji(serve, site, device):
    server = serve()
    ida = server.user("ida", PASSWORD)
    extra = (
        "<p>A family 👩‍👩‍👧 came <b>on <i>board</i></b> at 🌅 dawn, with <math><msup><mi>x</mi>"
        "<mn>2</mn></msup></math> bags.</p><ul><li>Row, row, row, row the boat</li></ul>"
    )
    saved = settled(ida, save(ida, site.add("/a", article(extra=extra))))
    page = log_in(device(server, **PHONE))
    page.goto(f"/read/{saved['id']}")
    for arguments in (
        ("👩‍👩‍👧 came", "board"),
        ("on ", "🌅 dawn"),
        ("bags.", "Row"),
        ("row", None, 1),
    ):
        select(page, *arguments)
        pause(page)
        page.get_by_role("button", name="Highlight", exact=True).tap()
    expected = sorted(["👩‍👩‍👧cameonboard", "bags.Row", "row"])
    before = marked(page)
    assert len(before) == 4 and set(expected) < set(before)
    until(page, lambda: len(highlights(ida, saved)) == 4)
    page.reload()
    assert marked(page) == before
    text, last = saved["article"]["textContent"], highlights(ida, saved)[-1]
    assert text[: last["end"]].endswith("Row, row, row")
    assert all(
        text[h["start"] : h["end"]].split() == h["quote"].split() for h in highlights(ida, saved)
    )
    page.locator("#text li mark").last.tap()
    page.get_by_role("button", name="Remove highlight").tap()
    until(page, lambda: len(highlights(ida, saved)) == 3)


def test_the_list_by_keyboard_in_bulk_and_with_undo(serve, site, device):
    server = serve()
    ida = server.user("ida", PASSWORD)
    for name in ("Otters", "Herons", "Eels"):
        settled(ida, save(ida, site.add(f"/{name}", article(f"many {name}", title=name))))
    failed = settled(ida, save(ida, f"{site.origin}/gone"))
    page = log_in(device(server))
    expect(page.get_by_text("HTTP 404")).to_be_visible()
    for key in "j#":
        page.keyboard.press(key)
    expect(titles(page)).to_have_text(["Eels", "Herons", "Otters"])
    until(page, lambda: ida.get(f"/api/v1/saves/{failed['id']}").status_code == 404)
    page.locator("#toast").get_by_role("button", name="Undo").click()
    until(page, lambda: ida.get(f"/api/v1/saves/{failed['id']}").is_success)
    page.get_by_role("link", name="Eels").focus()
    for key in "faxjx":
        page.keyboard.press(key)
    page.locator("#bulk").get_by_role("button", name="Tag").click()
    page.get_by_label("Tags, separated").fill("river, <b>wild</b>")
    page.keyboard.press("Enter")
    until(page, lambda: len(ida.get("/api/v1/saves?tag=river").json()["items"]) == 2)
    page.get_by_role("link", name="<b>wild</b>").first.click()
    expect(titles(page)).to_have_text(["Herons", "Otters"])
    page.get_by_role("link", name="Archive").click()
    expect(titles(page)).to_have_text(["Eels"])
    expect(page.get_by_role("button", name="Favourite", pressed=True)).to_be_visible()
    page.get_by_role("searchbox").fill("heron")
    page.keyboard.press("Enter")
    expect(page.locator(".excerpt mark")).to_have_text(["Heron"])
    page.get_by_label("Select Herons").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="EPUB").click()
    assert zipfile.ZipFile(download.value.path()).read("mimetype") == b"application/epub+zip"


def test_saving_an_archived_page_again_brings_it_back(reading, site):
    _, ida, saved, page = reading
    settled(ida, save(ida, site.add("/Eels", article("eels", title="Eels"))))
    page.reload()
    page.locator("#saves > li").last.get_by_role("button", name="Archive").click()
    expect(titles(page)).to_have_text(["Eels"])
    page.get_by_label("Address to save").fill(saved["url"])
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["Eels", "Otters"])


def test_adding_a_tag_does_not_split_one_with_a_comma(reading):
    _, ida, _, page = reading
    page.get_by_role("button", name="Edit tags").click()
    page.get_by_label("Tags, separated").fill("new, salt, sand, salt")
    page.keyboard.press("Enter")
    found = until(page, lambda: ida.get("/api/v1/saves?tag=salt").json()["items"])
    assert found[0]["tags"] == ["new", "salt", "salt, sand"]


def test_archiving_from_the_article_can_be_undone(reading):
    _, _, saved, page = reading
    page.goto(f"/read/{saved['id']}")
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Archived")
    expect(titles(page)).to_have_count(0)
    page.keyboard.press("z")
    expect(page.locator("#toast")).to_have_text("Undone: Archived “Otters”")
    expect(titles(page)).to_have_text(["Otters"])


def test_a_hostile_article_runs_nothing(serve, site, device):
    server = serve()
    ida = server.user("ida", PASSWORD)
    attack = f"fetch('{site.origin}/ran'); document.title = 'ran'"
    markup = f'"><img src=x onerror="{attack}"><script>{attack}</script>'
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99">'
    svg += f"<script>{attack}</script></svg>"
    site.add("/a.svg", Reply(svg, headers={"Content-Type": "image/svg+xml"}))
    extra = (
        f'{markup}<p id="text">Some <a href="#text">links</a> and'
        f' <a href="javascript:{attack}">more</a>'
        ' of them follow here.</p><p><img src="/a.svg" alt="Drawing"></p>'
        '<video src="/a.mp4" poster="/p.png"></video>'
    )
    title = markup.replace("<", "&lt;")
    saved = settled(
        ida,
        save(ida, site.add("/a", article(title=title, extra=extra)), tags=['"><script>x</script>']),
    )
    ida.post(
        f"/api/v1/saves/{saved['id']}/highlights", json={"quote": "about ferry", "note": markup}
    )
    page = log_in(device(server))
    for path in ("/tags", f"/?q={markup}", "/highlights", "/", f"/read/{saved['id']}"):
        assert "script-src 'self';" in page.goto(path).headers["content-security-policy"]
        assert page.locator("body script, [onerror]").count() == 0
    expect(page.locator("h1")).to_contain_text("<script>")
    assert page.locator("#text").count() == 1
    drawing = page.get_by_alt_text("Drawing")
    drawing.scroll_into_view_if_needed()
    expect(drawing).to_have_js_property("naturalWidth", 99)
    page.goto(drawing.get_attribute("src"))
    assert page.title() != "ran"
    assert not any(asked.by_browser for asked in site.log)


def test_uploading_an_export(serve, device, tmp_path):
    server = serve()
    server.user("ida", PASSWORD)
    page = log_in(device(server))
    page.goto("/settings")
    for file, outcome in (
        ({"name": "a.zip", "mimeType": "image/png", "buffer": png()}, "Nothing was imported"),
        (pocket_zip(tmp_path), re.compile(r"Pocket: [1-9]\d* added")),
        (pocket_zip(tmp_path), re.compile("Pocket: 0 added.* 0 highlights added")),
    ):
        page.locator("input[type=file]").set_input_files(file)
        press(page, "Import")
        expect(page.locator("main")).to_contain_text(outcome)


def test_axe_finds_nothing_serious(serve, site, device):
    server = serve()
    ida = server.user("ida", PASSWORD)
    site.add("/a.png", PNG)
    extra = (
        f"{PICTURE}<pre>{'wide ' * 50}</pre><table><tr><th>A<th>B<tr><td>{'x' * 99}<td>2</table>"
        f"<p>So <math>{'<mi>x</mi><mo>+</mo>' * 30}<mn>1</mn></math> follows.</p>"
    )
    saved = settled(ida, save(ida, site.add("/a", article(extra=extra)), tags=["river"]))
    settled(ida, save(ida, f"{site.origin}/gone"))
    ida.post(f"/api/v1/saves/{saved['id']}/highlights", json={"quote": "about ferry", "note": "n"})
    page, found = device(server, **PHONE), {}

    def check(path):
        page.goto(path)
        found[path] = serious_faults(page)

    check("/login")
    log_in(page)
    for path in ("/highlights", "/tags", "/settings", "/trash", "/save", "/read/0"):
        check(path)
    for theme in ("light", "sepia", "dark"):
        page.evaluate("(theme) => localStorage.setItem('appearance:theme', theme)", theme)
        check(f"/?{theme}")
        check(f"/read/{saved['id']}?{theme}")
    assert {path: violations for path, violations in found.items() if violations} == {}
