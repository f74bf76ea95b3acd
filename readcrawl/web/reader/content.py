"""Stored content as the reader shows it: nothing in it is loaded from another host."""

import turbohtml
from markupsafe import Markup
from turbohtml import Element

from readcrawl.formats.pictures import image_name

# In characters. A formula never wraps, so a longer one may not fit on a phone.
_LONGEST_NARROW_FORMULA = 12


def for_reading(content: str, save_id: int) -> Markup:
    """`content` has been sanitized. Its text stays as it is, because highlights count it."""
    root = turbohtml.parse_fragment(content, positions=False)
    for image in root.select("img"):
        source = image.attr("src") or ""
        for name in ("srcset", "sizes"):
            image.attrs.pop(name, None)
        if not source.startswith("data:"):
            image.attrs["src"] = f"/images/{save_id}/{image_name(source)}"
        image.attrs["loading"] = "lazy"
    for player in root.select("video, audio"):
        first = player.select_one("source[src]")
        # The style sheet writes the label.
        label = f"Play the {player.tag} on its own site"
        link = {"class": "player", "href": first.attr("src") if first else "", "aria-label": label}
        player.replace_with(Element("a", {**link, "rel": "noopener noreferrer"}))
    for link_without_text in root.select("a[href]:has(img)"):
        if not link_without_text.text.strip() and not link_without_text.select_one(
            "img[alt]:not([alt=''])"
        ):
            link_without_text.attrs["aria-label"] = "Linked picture"
    # What scrolls sideways must be reachable by keyboard.
    for wide in root.select("table:not(table *), math[display=block]"):
        wide.wrap(
            Element("div" if wide.tag == "table" else "span", {"class": "wide", "tabindex": "0"})
        )
    for formula in root.select("math:not([display=block], table *)"):
        if len(formula.text) > _LONGEST_NARROW_FORMULA:
            formula.wrap(Element("span", {"class": "long", "tabindex": "0"}))
    for listing in root.select("pre"):
        listing.attrs.update(tabindex="0", dir="ltr")
    return Markup(root.inner_html)
