"""Links within the article. Markdown has no ids, but renderers give each heading one."""

import re
from collections import Counter
from urllib.parse import unquote

from turbohtml import Element

from readcrawl.extraction.output.markdown.tree import HEADINGS

# A term has this if the caller writes an anchor for it. The sanitizer lets no page set it.
HAS_ANCHOR = "data-has-anchor"
_NOT_IN_SLUG = re.compile(r"[^\w -]")


def link_to_headings(root: Element) -> None:
    """A link to a heading gets GitHub's name for it. A link to anything else becomes text."""
    links = root.select('a[href^="#"]')
    slugs = _slugs(root) if links else {}
    for link in links:
        name = (link.attr("href") or "")[1:]
        if slug := slugs.get(name) or slugs.get(unquote(name)):
            link.attrs["href"] = f"#{slug}"
        else:
            link.unwrap()


def _slugs(root: Element) -> dict[str | None, str]:
    slugs = {term.attr("id"): term.attr("id") or "" for term in root.select(f"dt[{HAS_ANCHOR}]")}
    uses: Counter[str] = Counter()
    for heading in root.select(HEADINGS):
        slug = _NOT_IN_SLUG.sub("", " ".join(heading.text[:300].lower().split())).replace(" ", "-")
        # The second "Step" must not take the name of a "Step 1".
        name = slug
        while name in uses:
            uses[slug] += 1
            name = f"{slug}-{uses[slug]}"
        uses[name] = 0
        for target in (heading, *heading.select("[id]")):
            slugs[target.attr("id")] = name
    return slugs
