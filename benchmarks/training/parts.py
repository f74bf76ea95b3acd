"""Labelled parts for made pages: what stands in a story and belongs to it, and what does not.

The public labels leave most of the first kind out, and have too few of the second.
"""

from benchmarks.training.drafting import Draft, box

PICTURE = '<img src="/picture.jpg">'


def callout(d: Draft) -> str:
    label = d.line("callout")
    text = d.pick(d.remark(), f"<p>{d.remark()}</p>", d.paragraphs(1, 1))
    title = d.pick("", "", f"<h4>{label}</h4>", box(label, "title", "p"), f"<b>{label}:</b> ")
    return d.pick(
        box(title + text, d.name("callout"), d.pick("div", "div", "aside")),
        box(title + text, tag="aside"),
        box(d.maybe(f"<b>{label}:</b> ") + d.remark(), d.name("callout"), "p"),
    )


def questions(d: Draft) -> str:
    name, body = d.pick(d.name("panel"), ""), d.pick("answer", "accordion-body", d.any_name())
    form = d.pick(
        "<details><summary>{}</summary>{}</details>",
        "<h3>{}</h3>" + box("{}", body),
        "<h3><button>{}</button></h3>" + box("{}", body),
        "<button>{}</button>" + box("{}", body),
        box("{}", "title") + box("{}", body),
        "<dl><dt>{}<dd>{}</dl>",
    )
    answers = (d.pick(d.line("reply"), d.remark(), d.paragraphs(1, 2)) for _ in d.some(1, 5))
    return "".join(box(form.format(d.phrase() + d.maybe("?", 0.8), one), name) for one in answers)


def quotation(d: Draft) -> str:
    text = f"<p>{d.remark()} {d.maybe(d.link('#' + d.phrase(1, 1)))}</p>"
    post = box(f"{text}— {d.line('person')} {d.link(d.date())}", d.name("embed"), "blockquote")
    source = d.maybe(box(d.pick(d.line("person"), d.phrase()), tag=d.pick("footer", "p", "cite")))
    plain = box(f"<p>{d.remark()}</p>{source}", d.any_name(), "blockquote")
    return d.pick(post, box(post, d.name("embed")), plain)


def live_entries(d: Draft) -> str:
    name, tag = d.name("live"), d.pick("div", "article", "section", "li")
    stamp = box("{}", d.pick("", "time", "timestamp"), d.pick("time", "div", "p", "span"))
    heading, tools = d.pick("h2", "h3"), d.maybe(box(d.links("tools", 1, 3), "share", kept=0))
    head, body = d.pick("{}", box("{}", tag="header")), d.pick("{}", box("{}", d.name("said")))
    entries = "".join(
        box(
            head.format(stamp.format(d.time()) + d.maybe(box(d.phrase(), tag=heading), 0.8))
            + body.format(d.pick(f"<p>{d.remark()}</p>", d.paragraphs(1, 3)))
            + tools,
            name,
            tag,
        )
        for _ in d.some(3, 8)
    )
    return d.pick(entries, box(entries, d.pick("live-feed", "liveblog", "ticker", "timeline")))


def transcript(d: Draft) -> str:
    speakers = [d.line("person").split()[0], d.line("person")]
    stamp = d.maybe(d.pick(d.link("({time})"), "{time}"))
    form = d.pick(
        "<p><b>{who}:</b> {said}</p>",
        box(f'<span class="speaker">{{who}}</span> {stamp} <span>{{said}}</span>', d.name("turn")),
        box(box(f"{{who}} {stamp}", d.pick("speaker", "name")) + "<p>{said}</p>", d.name("turn")),
    )
    said = (d.pick(d.line("reply"), d.remark(), d.paragraph()) for _ in d.some(4, 14))
    return "".join(
        form.format(who=speakers[turn % 2], time=d.time(), said=one)
        for turn, one in enumerate(said)
    )


def ingredients(d: Draft) -> str:
    form = d.pick(
        "{} {}",
        d.link("{} {}"),
        f"<span>{{}}</span> {d.link('{}')}",
        "<span>{}</span> <span>{}</span>",
    )
    form = d.pick(form, f'<label><input type="checkbox"> {form}</label>')
    items = (form.format(d.line("amount"), d.phrase(1, 3).lower()) for _ in d.some(3, 12))
    controls = box("For <input> <button>OK</button>", d.any_name(), "form", "?")
    return box(
        f"<h2>{d.line('ingredients')}</h2>{d.maybe(controls)}<ul><li>{'<li>'.join(items)}</ul>"
        + d.maybe(box(d.link(d.line("tools")), d.pick("btn", ""), kept=0)),
        d.pick(d.name("ingredients"), d.any_name()),
    )


def section(d: Draft) -> str:
    tag = d.pick(*["h2", "h2", "h3", "h4"] * 2, "h1")
    text = d.pick(*[d.phrase()] * 6, *[f'<a href="#part">{d.phrase()}</a>'] * 2, d.line("topic"))
    heading = box(text, d.pick("", "", "section-header", "heading", d.any_name()), tag)
    inner = d.pick(heading, heading, box(heading, d.any_name())) + d.paragraphs(1, 3)
    return d.pick(inner, inner, box(inner, d.any_name(), d.pick("section", "div")))


def items(d: Draft) -> str:
    tag, write = d.pick("ul", "ol"), d.chance.choice([d.phrase, d.remark])
    nested = f"<ul><li>{d.phrase(1, 3)}<li>{d.phrase(1, 3)}</ul>"
    listed = box("".join(f"<li>{write()}{d.maybe(nested, 0.15)}" for _ in d.some(2, 6)), tag=tag)
    terms = "".join(f"<dt>{d.phrase(1, 2)}<dd>{write()}" for _ in d.some(1, 4))
    facts = "".join(f"<h3>{number + 1}. {d.phrase(5, 12)}</h3>" for number in d.some(5, 8))
    return d.pick(listed, listed, listed, listed, f"<dl>{terms}</dl>", facts)


def table(d: Draft) -> str:
    width, form = d.some(2, 4), d.pick("{}", "{}", d.link("{}"))
    rows = (
        "".join(f"<td>{d.pick(form.format(d.phrase(1, 3)), d.line('amount'))}" for _ in width)
        for _ in d.some(2, 7)
    )
    head = "".join(f"<th>{d.phrase(1, 1)}" for _ in width)
    whole = f"<table><tr>{head}<tr>{'<tr>'.join(rows)}</table>"
    return d.pick(whole, box(d.maybe(box(d.phrase(), "title", "p")) + whole, d.any_name()))


def listing(d: Draft) -> str:
    calls = (f"{d.phrase(1, 1).lower()}({d.phrase(1, 2).lower()})" for _ in d.some(1, 5))
    code = "<pre><code>{}</code></pre>".format("\n".join(calls))
    bar = "".join(box(d.line("listing"), d.any_name(), kept=0) for _ in d.some(1, 2))
    return d.pick(code, box(d.maybe(bar) + code, d.pick("highlight", "code-block", d.any_name())))


def verse(d: Draft) -> str:
    def lines() -> str:
        return "<br>".join(d.phrase(3, 8) for _ in d.some(2, 4))

    form = d.pick("{}", d.link("{}"))
    return "".join(
        f"<p>{'<br>'.join(form.format(lines()) for _ in d.some(1, 3))}</p>" for _ in d.some(1, 4)
    )


def wrapped_text(d: Draft) -> str:
    short = "".join(box(d.remark(), tag=d.pick("p", "p", "div")) for _ in d.some(1, 3))
    return d.pick(short, box(d.pick(short, d.paragraphs(1, 3)), d.any_name()))


def linked_line(d: Draft) -> str:
    """It looks like a pointer to another story, but for its words."""
    label = d.pick(d.line("source"), d.phrase(1, 3))
    cited = f"{d.pick(label, f'<b>{label}</b>')}: {d.link(d.phrase(1, 8))}{d.maybe('.')}"
    return f"<p>{d.pick(cited, *[d.linked_sentence()] * 3)}</p>"


def link_list(d: Draft) -> str:
    """It looks like a list of related stories, but the text leads into it."""
    heading = box(d.pick(d.phrase(1, 3), d.line("source")), tag=d.pick("h2", "h3"))
    lead = d.pick(f"<p>{d.phrase(3, 10)}:</p>", heading)
    most = d.chance.choice([3, 5, 9])
    links = "".join(f"<li>{d.link(d.phrase(1, most))}" for _ in d.some(2, 7))
    return lead + box(links, d.maybe("wp-block-list", 0.2), d.pick("ul", "ul", "ol"))


def short_lines(d: Draft) -> str:
    return "".join(f"<p>{d.remark()}</p>" for _ in d.some(1, 3))


def continuation(d: Draft) -> str:
    heading = d.maybe(box(d.pick(d.phrase(), d.phrase(1, 2), d.line("topic")), tag="h2"), 0.6)
    return box(heading + d.paragraphs(1, 9), d.any_name(), d.pick("section", "div"))


def figure(d: Draft) -> str:
    caption = d.pick(d.remark(), d.phrase())
    return d.pick(
        f"<figure>{PICTURE}<figcaption>{caption}</figcaption></figure>",
        box(box(PICTURE) + box(f"{d.line('figure')} {d.line('amount')[0]}. {caption}"), "figure"),
    )


def promo(d: Draft) -> str:
    heading = d.maybe(box(d.pick(d.phrase(), d.line("pointer")), tag=d.pick("h3", "h4", "p")))
    teasers = "".join(f"<li>{d.link(d.phrase(4, 10))}" for _ in d.some(1, 4))
    pitch = f"<p>{d.sentence()}</p>"
    form = f"<form><input><button>{d.phrase(1, 1)}</button></form>"
    inner = d.pick(pitch, d.remark(), pitch + form, f"<ul>{teasers}</ul>")
    return d.pick(
        box(heading + inner, d.name("promo"), d.pick("div", "aside", "section")),
        box(heading + inner, d.name("promo")),
        box(d.maybe(PICTURE) + d.link(d.pick(d.remark(), d.phrase(4, 10))), d.any_name(), "aside"),
        box(f"<form>{d.pick(pitch, d.remark())}<input></form>", d.pick(d.name("callout"), "")),
    )


def pointer(d: Draft) -> str:
    words = d.line("pointer") + d.pick(":", ":", " |", " »")
    headline = d.link(d.pick(d.phrase(5, 12), d.sentence()))
    others = "".join(f"<li>{d.link(d.phrase(4, 10))}" for _ in d.some(2, 4))
    return d.pick(
        f"{box(words, tag=d.pick('p', 'h3'))}<ul>{others}</ul>",
        f"<p><b>{words}</b> {headline}</p>",
        f"<p>{words} {headline}</p>",
        f"<p><strong>{d.link(d.phrase(6, 12).upper())}</strong></p>",
    )


def sign_up(d: Draft) -> str:
    plea = d.link(d.line("sign_up"))
    return box(d.pick(f"{plea}.", f"{plea}. {d.remark()}", f"{d.remark()} {plea}."), tag="p")


def advert(d: Draft) -> str:
    return box(d.line("advert"), d.pick(d.any_name(), d.name("promo")), d.pick("div", "p"))


def comments(d: Draft) -> str:
    tag, said = d.pick("div", "li", "article"), d.pick(d.name("said"), "")
    name, poster = d.pick("comment", "comment", "response", "reply"), d.maybe(d.name("poster"))
    form = d.pick(box("{0} {1}", poster) + "{2}", box("{0}", poster) + "{2}{1}", "{0} {1}{2}")
    reply = d.maybe(d.link("Reply"))
    written = (
        form.format(d.line("person"), reply, box(d.pick(d.remark(), d.paragraphs(1, 4)), said))
        for _ in d.some(2, 8)
    )
    heading = d.maybe(f"<h2>{d.line('comments')}</h2>", 0.7)
    if heading and d.chance.random() < 0.4:
        # Only the heading and the writers' names show what these are.
        dated = d.maybe(f" {d.date()}") + d.maybe(" says:")
        names = (d.pick("<b>{}</b>", "{}").format(d.line("person")) for _ in d.some(2, 8))
        line = d.pick("<p>{}</p><p>{}</p>", "<div>{}</div><p>{}</p>", "<p>{} {}</p>")
        said_by = (line.format(one + dated, d.pick(d.remark(), d.paragraph())) for one in names)
        return box(heading + "".join(box(one, tag=tag) for one in said_by), tag="section")
    inner = heading + "".join(box(one, name, tag) for one in written)
    return box(inner, d.maybe(d.name("comments"), 0.7), d.pick("div", "section"))


def legal_notice(d: Draft) -> str:
    inner = d.maybe(f"<h3>{d.phrase(1, 3)}</h3>") + d.paragraphs(1, 7)
    name = d.name("legal") + d.pick("", "", "-section", "-text", " wrapper")
    return box(inner, name, d.pick("div", "div", "section", "footer"))


def excerpts(d: Draft) -> str:
    """Other stories' openings, each under its linked headline."""
    name, tag = d.pick(d.name("post"), "card", "teaser", ""), d.pick("article", "div")
    heading, more = d.pick("h2", "h3", "h4"), d.maybe(f"<p>{d.link(d.line('pointer'))}</p>")
    cards = (
        box(box(d.link(d.phrase(3, 9)), tag=heading) + d.paragraphs(1, 3) + more, name, tag)
        for _ in d.some(2, 5)
    )
    title = d.maybe(f"<h2>{d.line('up_next')}</h2>")
    return box(title + "".join(cards), d.name("teasers"), d.pick("div", "aside", "section"))


def next_story(d: Draft) -> str:
    story = box(d.phrase(1, 8), tag=d.pick("h2", "h3")) + d.paragraphs(3, 8)
    label = box(d.line("up_next") + d.maybe(":"), tag=d.pick("h2", "p", "div"))
    return d.pick(
        box(label + story, d.any_name(), "section"), label + box(story), box(story, d.name("next"))
    )


IN_A_STORY = (
    *(callout, callout, questions, quotation, transcript, section, section, items, table, listing),
    *(verse, wrapped_text, wrapped_text, figure, figure, linked_line, linked_line, linked_line),
    *(continuation, link_list, link_list, short_lines, table),
)
# Real stories have enough of the other kinds, and made ones would teach them too well.
IN_A_REAL_STORY = (
    *(questions, quotation, transcript, section, table, listing, link_list),
    *[linked_line, short_lines] * 2,
)
BETWEEN_PARAGRAPHS = (promo, promo, promo, pointer, pointer, sign_up, sign_up, advert)
AFTER_A_STORY = (comments, legal_notice, excerpts, next_story, promo)
