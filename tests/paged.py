"""Articles over several pages."""

from tests.stories import story


def words(number):
    """The paragraphs of a page."""
    return story(100 + number, 4)


def numbers(count, current, address="?page={}", first=None):
    links = (
        f"<span>{one}</span>"
        if one == current
        else f'<a href="{first if first and one == 1 else address.format(one)}">{one}</a>'
        for one in range(1, count + 1)
    )
    return f'<div class="page-links">Pages: {" ".join(links)}</div>'


def page(number, pager="", *, title="The cable ferry", before="", extra="", head="", after=""):
    text = "".join(f"<p>{one}</p>" for one in words(number))
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}'
        f'</head><body><nav><a href="/">Home</a></nav><main><article><h1>{title}</h1>'
        f"{before}{text}{extra}{pager}</article>{after}</main></body></html>"
    )


def add_story(site, path, count, replies=None, **parts):
    """Its pages are PATH, PATH/2 and so on. `replies` replaces some of them, by number."""
    for number in range(1, count + 1):
        own = page(number, numbers(count, number, f"{path}/{{}}", path), **parts)
        site.add(f"{path}/{number}".removesuffix("/1"), (replies or {}).get(number, own))
    return site.origin + path
