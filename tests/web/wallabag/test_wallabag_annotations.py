"""Highlights, which wallabag's API calls annotations."""

import lxml.html

from tests.site import paragraphs
from tests.web.wallabag.steps import add
from tests.web.wallabag_apps import (
    entry,
    ok,
)

MARKED = (
    "<p>An 🦦 otter and 👩‍👩‍👧 a <em>family of otters</em> swim.</p>"
    "<ul><li>First the tide</li><li>Then the tide<ol><li>Nested tide</li></ol>and after</li></ul>"
    "<table><tr><th>Boat</th><th>Knots</th></tr><tr><td>Heron</td><td>12 by the tide</td></tr>"
    "<tr><td>Gull</td><td>9</td></tr></table>"
    "<p>The speed <math><msup><mi>v</mi><mn>2</mn></msup></math> grows with the tide today.</p>"
    '<math display="block"><mfrac><mi>p</mi><mi>q</mi></mfrac></math>'
    "<pre>\n\nrow  boat\n  ashore</pre><p>Last comes the tide again, &lt;slowly&gt;.</p>"
)


def _solid(text):
    return "".join(text.split())


def resolved(content, place):
    """The text before a range and in it, without white space, as another parser finds them."""
    root = lxml.html.fragment_fromstring(content, create_parent="div")

    def before(path, offset):
        (element,) = root.xpath(f".{path}")
        inside = element.text_content().encode("utf-16-le")[: 2 * offset].decode("utf-16-le")
        return _solid("".join(element.xpath("preceding::text()")) + inside)

    start, end = (before(place[name], place[f"{name}Offset"]) for name in ("start", "end"))
    return start, end[len(start) :]


def test_highlights_go_both_ways(app, own, site):
    saved = add(app, url := site.origin + "/a", content=paragraphs() + MARKED)
    path = f"/api/v1/saves/{saved['id']}/highlights"

    def places():
        current = entry(ok(app.get(f"entries/{saved['id']}")))
        found = {}
        for one in current["annotations"]:
            for place in one["ranges"]:
                found[one["text"]], words = resolved(current["content"], place)
                assert words == _solid(one["quote"])
        return found

    wanted = [
        ("and", "👩‍👩‍👧 a family"), ("An", "🦦"), ("Then the", "tide"),
        ("Nested tide", "and after"), ("of", "otters swim. First"),
        ("Heron", "12 by the tide Gull"), ("grows with the", "tide"), ("boat", "ashore"),
        ("Last comes the", "tide"), ("again,", "<slowly>"),
    ]  # fmt: skip
    for prefix, quote in wanted:
        made = own.post(path, json={"quote": quote, "prefix": f"{prefix} ", "note": prefix})
        assert made.json()["placed"], quote
    text = own.get(f"/api/v1/saves/{saved['id']}").json()["article"]["textContent"]
    formula = text[text.index("The speed") : text.index(" grows")]
    assert own.post(path, json={"quote": formula, "note": "formula"}).json()["placed"]
    found = places()
    assert "formula" in found
    for prefix, _ in wanted:
        assert found[prefix].endswith(_solid(prefix)), prefix

    # An app marks each of the repeated words, and each must come back where it was.
    root, sent = lxml.html.fragment_fromstring(saved["content"], create_parent="div"), {}
    for element in root.xpath(".//*[contains(text(), 'tide')] | .//p[math[msup]]"):
        step = element.getroottree().getelementpath(element)
        at = element.text_content().index("tide")
        place = {"start": f"/{step}", "startOffset": str(at), "end": f"/{step}"}
        fields = {"quote": "tide", "text": step, "ranges": [place | {"endOffset": at + 4}]}
        made = ok(app.post(f"annotations/{saved['id']}.json", json=fields))
        sent[step] = resolved(saved["content"], place | {"startOffset": at, "endOffset": at})[0]
    assert len(sent) == 6 and sent.items() <= places().items()
    over_formula = {"quote": root.xpath("string(.//p[math])"), "text": "over a formula"}
    ok(app.post(f"annotations/{saved['id']}", json=over_formula))
    assert "over a formula" in places()
    stored = {one["note"]: one for one in own.get(path).json()["items"]}
    assert "speed v^2 grows" in stored["over a formula"]["quote"]
    stray = {"quote": "tide", "ranges": [{"start": "/p[1]", "startOffset": 0}]}
    assert ok(app.post(f"annotations/{saved['id']}", json=stray))["ranges"] == []

    assert ok(app.put(f"annotations/{made['id']}", json={"text": "New"}))["text"] == "New"
    ok(app.delete(f"annotations/{made['id']}"))
    assert [one["note"] for one in own.get("/api/v1/trash/highlights").json()["items"]] == ["New"]

    edited = MARKED.replace("<li>Then the tide", "<li>Later").replace("a <em>family", "a <em>raft")
    add(app, url, content=f"<p>Updated 🌊.</p>{paragraphs()}{edited}")
    found = places()
    assert "Then the" not in found and "and" not in found
    assert found["Last comes the"].endswith("Lastcomesthe")


def test_a_highlight_made_in_an_earlier_version_stays_off_other_words(app, site):
    rest = f"{paragraphs()}<p>His deputy was found not guilty by the same court.</p>"
    saved = add(app, url := site.origin + "/a", content=f"<p>The mayor is guilty.</p>{rest}")
    add(app, url, content=f"<p>The mayor was cleared.</p>{rest}")
    fields = {"quote": "guilty", "ranges": [{"start": "/p[1]", "startOffset": 13}]}
    assert ok(app.post(f"annotations/{saved['id']}", json=fields))["ranges"] == []


def test_a_highlight_that_is_sent_again_is_added_once(app, site):
    path = f"annotations/{add(app, site.origin + '/a', content='<p>Row the boat.</p>')['id']}"
    ids = [ok(app.post(path, json={"quote": "boat", "text": note}))["id"] for note in "aab"]
    assert ids[0] == ids[1] != ids[2]
