"""Whole pages in plain markup, written around the prose of real ones.

Small sites have few of the class names that the public corpora teach.
"""

import re

from benchmarks.training import parts
from benchmarks.training.drafting import LABEL, Draft, box

# The markup of a page, its address and its type.
Made = tuple[str, str, str | None]


def made_page(d: Draft, other: Draft) -> Made:
    """`other` writes what does not belong."""
    title = d.phrase(1, 9)
    make = d.chance.choices((_story, _thread, _recipe, _product), (15, 3, 1, 1))[0]
    content, folder, page_type = make(d, other, title)
    site = other.phrase(2, 2)
    kind = {"article": "article", "product": "product"}.get(page_type or "", "website")
    head = f"<title>{title}{d.maybe(f' | {site}')}</title>"
    if d.chance.random() < 0.05:
        # A fragment has neither a title nor a headline.
        head, content = "", re.sub("<h1.*?</h1>", "", content, count=1)
    head += d.maybe(f'<meta property="og:type" content="{kind}">', 0.4)
    menu = box(d.links("menu", 1, 7), d.maybe("menu"), d.pick("nav", "nav", "div"))
    header = d.pick("", menu, box(d.link(site) + menu, d.maybe("site-header"), "header"))
    popular = "".join(f"<li>{d.link(other.phrase(3, 8))}" for _ in d.some(2, 5))
    aside = box(f"<h3>{other.phrase(1, 2)}</h3><ul>{popular}</ul>", d.maybe("sidebar"), "aside")
    notice = d.pick(d.line("footer"), other.remark()) + d.maybe(f" {d.link(d.line('menu'))}")
    footer = d.maybe(aside, 0.4) + d.maybe(box(f"<p>{notice}</p>", tag="footer"), 0.65)
    main = d.pick(content, *[box(content, tag="main")] * 2, box(content, d.any_name()))
    body = box(header + main + footer, tag="body", kept=0)
    return (
        f"<!doctype html><html><head>{head}</head>{body}",
        f"http://made.test{folder}/a",
        page_type,
    )


def wanted(d: Draft, kinds: tuple = parts.IN_A_STORY) -> str:
    return _labelled(d.chance.choice(kinds)(d), 1)


def unwanted(d: Draft, kinds: tuple = parts.BETWEEN_PARAGRAPHS) -> str:
    return _labelled(d.chance.choice(kinds)(d), 0)


def _labelled(markup: str, kept: int) -> str:
    """`splicing.unwrap_parts` takes this wrapper away."""
    return box(markup, tag="made-part", kept=kept)


def _story(d: Draft, other: Draft, title: str) -> Made:
    flow = [f"<p>{d.pick(d.paragraph(), d.paragraph(), d.sentence())}</p>" for _ in d.some(1, 12)]
    first = re.sub("<.*?>", "", flow[0])
    if d.chance.random() < 0.12:
        whole = d.chance.choice(
            [parts.live_entries] * 2 + [parts.verse, parts.transcript, _round_up]
        )
        flow[d.chance.randrange(2) :] = [whole(d)]
    elif d.chance.random() < 0.05:
        flow = [f"<p>{d.sentence()}</p>" for _ in d.some(10, 40)]
    for _ in d.some(0, 3):
        flow.insert(d.chance.randint(1, len(flow)), wanted(d))
    for _ in d.some(-1, 2):
        flow.insert(d.chance.randint(1, len(flow)), unwanted(other))
    flow.append(d.maybe(f"<p>{d.pick(d.remark(), d.phrase() + '…', d.sentence()[:-9])}</p>", 0.2))
    flow.append(d.maybe(parts.continuation(d), 0.15))
    flow.append(d.maybe(unwanted(other, (parts.next_story,)), 0.1))
    name, cut = d.pick(d.name("story"), d.any_name()), d.chance.randint(1, len(flow))
    between = d.pick("", parts.advert(other), box(other.phrase(1, 2), d.name("promo")))
    cut = d.chance.choice([cut, max(1, len(flow) - 3)])
    chunks = ("".join(flow[:cut]), "".join(flow[cut:]))
    body = d.pick(
        *[_labelled("".join(flow), 1)] * 3,
        *[box("".join(flow), name, kept=1)] * 3,
        *[between.join(box(one, name, kept=1) for one in chunks)] * 2,
    )
    tag, post = d.pick("article", "article", "div"), d.maybe(d.name("post"))
    heading = d.pick(*["h1"] * 8, "h2", "h3")
    headline = box(title, tag=heading, kept="?") + _under_a_headline(d, first)
    story = box(d.pick(headline, headline, box(headline, d.any_name(), "header")) + body, post, tag)
    linked = box(other.link(other.phrase()), tag=d.pick(heading, "h2"))
    rival = d.pick(box(other.phrase(), tag=heading), linked) + d.maybe(_credits(d, "p"))
    text = other.paragraphs(3, 12)
    second = box(rival + d.pick(text, box(text, name)), post, tag)
    after = d.maybe(d.pick(second, box(second, d.any_name(), "section")), 0.15)
    after += "".join(unwanted(other, parts.AFTER_A_STORY) for _ in d.some(-2, 2))
    if d.chance.random() < (0.08 if d.is_latin == other.is_latin else 0.4):
        # The story has no box of its own, and a second column stands beside it.
        column = d.pick(parts.excerpts(other), parts.comments(other))
        if d.is_latin != other.is_latin:
            column = box(other.paragraphs(1, 3))
        columns = box(body, d.pick("col-8", "main", "left")) + box(column, d.name("column"))
        story = box(headline + columns, d.any_name())
    elif d.chance.random() < 0.1:
        story = box(headline + body + unwanted(other, parts.AFTER_A_STORY), post, tag)
    return story + after, d.pick("", "/news", "/blog", "/stories", "/posts"), "article"


def _round_up(d: Draft) -> str:
    return "".join(parts.link_list(d) for _ in d.some(1, 4))


def _under_a_headline(d: Draft, first: str) -> str:
    tag = d.pick("p", "div")
    summary = d.pick(
        *[box(d.sentence(), d.name("standfirst"), tag, 1)] * 4,
        box(f"{first[: max(55, len(first) // 2)]}…", d.name("standfirst"), tag, 0),
        d.maybe(parts.PICTURE) + box(d.sentence(), d.name("caption"), tag, 0),
    )
    tools = d.maybe(box(d.links("tools", 2, 4), "share"), 0.2)
    return d.maybe(summary, 0.35) + _credits(d, tag) + tools


def _credits(d: Draft, tag: str) -> str:
    person = d.line("person")
    byline = f"{d.line('by')} {d.pick(person, d.link(person))}"
    date = f"{d.maybe(d.line('dated'))} {d.pick(d.date(), f'<time>{d.date()}</time>')}"
    credits = d.chance.choice(([byline], [date], [byline, date], [f"{byline} · {date}"], [], []))
    return "".join(box(one, d.maybe(d.name("credit")), tag) for one in credits)


def _thread(d: Draft, other: Draft, title: str) -> Made:
    message, poster, said = d.name("message"), d.maybe(d.name("poster"), 0.8), d.name("said")
    rank = d.maybe(f"Joined: {d.date()}<br>Posts: {d.chance.randint(1, 900)}")
    tools, posted = d.maybe(d.links("tools", 1, 3)), d.maybe(f"Posted: {d.date()} {d.time()}")
    form = d.pick(
        box(
            box("{who}", poster) + box(rank) + box(posted, "date") + "{text}" + box(tools), message
        ),
        box("{text}" + box("{who}", poster) + box(tools), message),
        f'<tr><td><span class="{poster}">{{who}}</span><br><br>{rank}<td><table><tr><td>{posted}'
        f"<tr><td>{{text}}</table><tr><td>{tools}",
    )
    posts = ""
    for number in d.some(2, 8):
        short = d.pick(d.line("reply"), d.remark(), d.link(d.phrase()))
        text = d.pick(d.paragraphs(1, 3), d.paragraph(), *[short, f"<p>{short}</p>"] * bool(number))
        who = d.line("person").split()[0].lower()
        who = d.pick(f'<a href="/u/{who}">{who}</a>', f"<b>{who}</b>")
        posts += form.format(who=who, text=box(text, said, kept=1))
    columns = d.maybe("<tr><th>Author<th>Message")
    posts = f"<table>{columns}{posts}</table>" if form.startswith("<tr>") else posts
    folder = d.pick("", "/forum", "/threads", "/t", "/questions", "/topic")
    return box(title, tag="h1", kept="?") + posts, folder, "forum"


def _recipe(d: Draft, other: Draft, title: str) -> Made:
    steps = "".join(f"<li>{d.pick(d.sentence(), d.paragraph())}" for _ in d.some(3, 7))
    method = f"<h2>{d.line('steps')}</h2>{d.pick(d.paragraphs(2, 5), f'<ol>{steps}</ol>')}"
    columns = [parts.ingredients(d), box(method, d.pick(d.name("steps"), d.any_name()))]
    recipe = "".join(d.pick(one, box(one, d.any_name())) for one in columns)
    text = d.maybe(d.paragraphs(1, 3)) + box(recipe, d.any_name())
    return f'<h1 {LABEL}="?">{title}</h1>{_labelled(text, 1)}', d.pick("", "/recipes"), "article"


def _product(d: Draft, other: Draft, title: str) -> Made:
    amount = d.pick("${}", "£{}.99", "{},00 €").format(d.chance.randint(3, 400))
    price = box(amount, d.name("price"), kept=1) + d.maybe(box("$5", d.name("price"), kept="?"))
    text = box(d.paragraphs(1, 5) + d.maybe(parts.items(d)), d.maybe("description"), kept=1)
    buy = d.maybe("<form><input><button>Buy</button></form>")
    return box(title, tag="h1", kept="?") + price + buy + text, d.pick("", "/products"), "product"
