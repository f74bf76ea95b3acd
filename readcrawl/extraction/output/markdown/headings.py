"""Links within the article. Markdown has no ids, but renderers give each heading one."""

import re
from collections import Counter

from turbohtml import Element

from readcrawl.extraction.output.markdown.tree import HEADINGS

_NOT_IN_SLUG = re.compile(r"[^\w -]")


def link_to_headings(root: Element) -> None:
    """A link to a heading gets GitHub's name for it. A link to anything else becomes text."""
    links = root.select('a[href^="#"]')
    slugs = _slugs(root) if links else {}
    for link in links:
        if slug := slugs.get((link.attr("href") or "")[1:]):
            link.attrs["href"] = f"#{slug}"
        else:
            link.unwrap()


def _slugs(root: Element) -> dict[str | None, str]:
    slugs = {}
    uses: Counter[str] = Counter()
    for heading in root.select(HEADINGS):
        slug = _NOT_IN_SLUG.sub("", " ".join(heading.text[:300].lower().split())).replace(" ", "-")
        for target in (heading, *heading.select("[id]")):
            slugs[target.attr("id")] = f"{slug}-{uses[slug]}" if uses[slug] else slug
        uses[slug] += 1
    return slugs
