import pytest
import turbohtml

from readcrawl.extraction.kinds.notices import notice_verdict
from readcrawl.model import Cause

NOT_FOUND, PARKED, PLACEHOLDER = Cause.NOT_FOUND, Cause.PARKED, Cause.PLACEHOLDER
BOT, DENIED, OUTAGE = Cause.BOT_CHECK, Cause.DENIED, Cause.OUTAGE
CONSENT, WALL = Cause.CONSENT_WALL, Cause.LOGIN_WALL

STORY = (
    "The ferry left the north quay at six with a cargo of fence posts and two nervous goats. By "
    "noon the wind had swung round, and the skipper took the long way behind the islands. Nobody "
    "aboard minded much, since the cook had baked far too many buns that morning. The goats ate "
    "the rest, along with most of a tarpaulin.\n\n"
    "At dusk the harbour lights came up one by one along the shore. Children ran down to catch "
    "the ropes, as their parents had done before them. The posts were stacked beside the chapel, "
    "where they stayed until spring. The goats were last seen heading for the manse garden."
)
TEASERS = "\n\n".join(
    f"{count} lambs born on the hill farm during the coldest night of the winter"
    for count in range(2, 60)
)
PURPOSES = "\n\n".join(
    [
        "Store and open information on a device. Identifiers may be kept on your device so that "
        "it is recognised each time it connects.",
        "Build profiles for personalised advertising. What you do here can be combined with other "
        "data about you. That lets us infer your likely interests.",
        "Measure how content performs. Reports are drawn up on which items were shown and opened.",
        "Some vendors rely on legitimate interest, to which you may object in the settings.",
    ]
    * 9
)


def reason(title, text, markup=""):
    paragraphs = "".join(f"<p>{block}</p>" for block in text.split("\n\n"))
    document = turbohtml.parse(f"<title>{title}</title>{markup}{paragraphs}")
    verdict = notice_verdict(document, title, text)
    return verdict and verdict.cause


def is_script_shell(text):
    return reason("", text) is Cause.SCRIPT_SHELL


JUNK = [
    (NOT_FOUND, "404 Not Found", "nginx"),
    (NOT_FOUND, "Page not found | Valley Notebook", "Try the search box or go back home."),
    (NOT_FOUND, "Valley Notebook", "Sorry, the page you were looking for doesn’t exist any more."),
    (
        NOT_FOUND,
        "Well, this is awkward",
        "We couldn't find that page. It may have been moved, or the address may be mistyped. "
        "Our editors have been sent to look behind the sofa. Use the menu to find your way.",
    ),
    (NOT_FOUND, "Page not found", f"We can't find the page you asked for.\n\n{TEASERS}"),
    (NOT_FOUND, "Page Not Found - Valley Notebook", TEASERS),
    (NOT_FOUND, "Talbote", "Die gewünschte Seite wurde leider nicht gefunden. Zur Startseite."),
    (NOT_FOUND, "Le Vallon", "La page que vous cherchez n’existe plus. Retour à l'accueil."),
    (NOT_FOUND, "El Valle", "Lo sentimos, la página que buscas no existe o cambió de dirección."),
    (NOT_FOUND, "Долина", "К сожалению, такая страница не найдена. Вернитесь на главную."),
    (NOT_FOUND, "谷の便り", "お探しのページは見つかりませんでした。トップへお戻りください。"),
    (NOT_FOUND, "山谷日报", "抱歉，您访问的页面不存在或已被删除。"),
    (
        PARKED,
        "goatferry.example",
        "goatferry.example is for sale!\n\nMake an offer today and the owner will reply within a "
        "day. Payment is held in escrow until the transfer is complete.\n\nRelated searches",
    ),
    (PARKED, "ziegen.example", "Diese Domain steht zum Verkauf. Fragen Sie nach dem Preis."),
    (PARKED, "Welcome", "This domain has expired. If it is yours, renew it with your registrar."),
    (
        PLACEHOLDER,
        "Welcome to nginx!",
        "If you see this page, the web server is running but has yet to be configured.",
    ),
    (PLACEHOLDER, "Notice", "This account has been suspended. Contact your hosting provider."),
    (BOT, "Just a moment...", "valley.example\n\nRay ID: 81f0c2"),
    (
        BOT,
        "valley.example",
        "Please confirm that you are not a robot.\n\nWe noticed a lot of traffic from your "
        "network, and this check keeps the service quick for everybody. It takes a few seconds.",
    ),
    (BOT, "Talbote", "Bitte bestätigen Sie, dass Sie ein Mensch sind, um fortzufahren."),
    (BOT, "Ой", "Подтвердите, что вы не робот. Запросы с вашего адреса похожи на автоматические."),
    (DENIED, "Access Denied", "You don't have permission to access this server. Reference #18.2"),
    (
        DENIED,
        "Valley Notebook",
        "Our website is not available in your region for legal reasons. We are looking at ways "
        "to serve readers in Europe, and apologise for the inconvenience.",
    ),
    (DENIED, "Accès refusé", "Vous n'avez pas l'autorisation de consulter cette page."),
    (
        CONSENT,
        "Why the ferry was late",
        f"We and our 812 partners use cookies. Accept all, or choose below.\n\n{PURPOSES}",
    ),
    (CONSENT, "Before you continue", f"We use cookies to run this site.\n\n{PURPOSES}\n\nReject"),
    (
        CONSENT,
        "Talbote",
        "Mit Werbung lesen\n\nWir und unsere 140 Partner verarbeiten Daten, um Anzeigen auf Sie "
        "zuzuschneiden. Ihre Einwilligung können Sie jederzeit widerrufen.\n\nZustimmen",
    ),
    (
        CONSENT,
        "Le Vallon",
        "Avec nos partenaires, nous utilisons des cookies pour mesurer l'audience et adapter la "
        "publicité. Vous pouvez accepter ou refuser à tout moment.",
    ),
    (
        WALL,
        "Why the ferry was late",
        "Subscribe to keep reading.\n\nUnlimited access to our journalism on every device for "
        "four pounds a month. Cancel whenever you like.\n\nAlready a member? Sign in",
    ),
    (WALL, "Log in", "Email\n\nPassword\n\nForgotten your password?\n\nCreate an account"),
    (WALL, "Le bac en retard", "Cet article est réservé aux abonnés. Déjà abonné ? Se connecter"),
    (DENIED, "Hello", "Orders from outside the islands are closed, so this site is too. Sorry."),
    (
        DENIED,
        "Notice",
        "Dear customer, the address is restricted under the harbour bylaws and law.",
    ),
    (DENIED, "Uyarı", "Bu siteye erişim engellenmiştir. Lütfen daha sonra deneyin."),
    (BOT, "Verifying", "Your browser is solving a proof of work. Please keep JavaScript on."),
    (OUTAGE, "Valley Notebook", "We are updating the shop and will be back at noon. Sorry!"),
    (OUTAGE, "Oops", "Something went wrong with your request. Try again.\n\nTrace ID: 81f0"),
    (OUTAGE, "Talbote", "Unsere Seite ist wegen Wartung geschlossen. Bitte später versuchen."),
    (WALL, "El ferri", "Suscríbete para seguir leyendo. Acceso ilimitado por un euro al mes."),
]

ARTICLES = [
    ("Back soon", "Off to the coast for a week. The hens are with the neighbours."),
    ("Forbidden", "The orchard wall was high,\n\nthe pears were higher still,\n\nand we were nine "
     "years old that summer,\n\nwith nothing else to climb before the dark."),
    ("Just a moment", STORY),
    ("Walker not found", "The search above the gorge was called off at dusk."),
    ("Sorry", "No letter this week."),
    ("404", "I reached that many posts today, and I never thought that my notebook would last. "
     "My thanks to both of the people who have been reading it since the first winter."),
    ("Coming soon", "The spring fair opens on the green next Saturday with forty stalls. "
     "There will be a dog show, a tug of war and a prize for the heaviest leek."),
    ("Page not found", f"The page you wanted does not exist. So said the sign.\n\n{STORY}"),
    (
        "404 Not Found - HTTP reference",
        "The 404 status code indicates that the server has nothing at the requested address. "
        "Links that lead to such a page are called dead. It means nothing about the future.",
    ),
    (
        "How to write a kinder error page",
        "The page you are looking for was not found is a poor thing to tell a visitor. Offer a "
        "search box and a link to the home page instead.",
    ),
    (
        "Puzzles that machines now win",
        "“Verify you are human,” says the box, and a bot ticks it faster than any human can. "
        "Security firms admit that the captcha now mostly checks patience.",
    ),
    (
        "Broken after the move",
        "Since Tuesday I get the page you requested was not found on every post of my site. I "
        "have checked my links and cleared my cache twice without any luck at all. My host says "
        "that nothing changed on the server, and I am running out of ideas.",
    ),
    (
        "Sign in",
        "Sign in to access your account settings. This guide shows how to reset a password, for "
        "example after losing a phone.",
    ),
    ("Privacy policy", f"We use cookies, which you may accept or reject.\n\n{PURPOSES}"),
    ("Datenschutzerklärung", "Wir verwenden Cookies, wenn Sie zustimmen. Ihre Daten bleiben hier."),
    ("Our cookies", f"We use cookies for the purposes set out here.\n\n{PURPOSES}"),
    ("Oat biscuits", f"We use cookies from the market when guests accept a lift.\n\n{STORY}"),
    ("The ferry", f"{STORY}\n\nSubscribe to continue reading. Already a member? Log in."),
    ("The ferry", f"This article is for subscribers.\n\n{STORY}"),
    ("The ferry", f"We use cookies. Accept all\n\n{STORY}"),
    ("A short note", "The swifts are back.\n\nLog in to leave a comment. Subscribe for more."),
    ("Ferry site down", "The ferry's website was unavailable on Monday. We apologise, it said."),
    ("Court blocks site", "Access to the betting site was blocked under a new law on Monday."),
    ("Boat maintenance", "Your engine needs a service each spring. Contact a yard soon."),
    ("Sorry", f"This site was offline for a week, and we apologise.\n\n{STORY}"),
    ("A name fetches a fortune", f"The domain is for sale again, a broker said.\n\n{STORY}"),
]  # fmt: skip


@pytest.mark.parametrize(("expected", "title", "text"), JUNK, ids=lambda value: value[:20])
def test_junk_is_named(expected, title, text):
    assert reason(title, text) == expected


@pytest.mark.parametrize(("title", "text"), ARTICLES, ids=lambda value: value[:20])
def test_near_misses_are_articles(title, text):
    assert reason(title, text) is None


def test_a_notice_that_extraction_passed_over_still_counts():
    notice = "<h1>Page not found</h1><p>The story you wanted has been removed.</p>"
    assert reason("Valley Notebook", TEASERS, notice) == NOT_FOUND


def test_a_consent_wall_may_ask_through_its_buttons_alone():
    text = f"We use cookies for the purposes set out here.\n\n{PURPOSES}"
    assert reason("Valley Notebook", text, "<button>I agree</button>") == CONSENT


def test_a_dated_post_about_an_outage_is_an_article():
    text = "Our site was offline for an hour today. We are sorry for the trouble."
    assert reason("Today", text) == OUTAGE
    assert reason("Today", text, "<article><time>4 March 2021</time></article>") is None


def test_a_pitch_around_a_button_is_a_gate_but_a_prompt_beside_a_story_is_not():
    invitation = "<h2>Join for free to see every sailing</h2>"
    pitch = "Timetables for ninety harbours, with the tides and the weather for each crossing."
    button = '<a href="/join">Join now</a>'
    assert reason("North quay", pitch, f"<div>{invitation}<p>{pitch}</p>{button}</div>") == WALL
    assert reason("North quay", pitch, f"<div>{invitation}{button}</div>") is None
    assert reason("North quay", pitch, f"<div>{invitation}<p>{pitch}</p></div>") is None


def test_an_empty_page_is_left_to_the_length_check():
    assert notice_verdict(turbohtml.parse(""), None, "") is None
    assert not is_script_shell("")


@pytest.mark.parametrize(
    "text",
    [
        "You need to enable JavaScript to run this app.",
        "Loading…",
        "Valley Notebook\n\nLoading, please wait",
        "JavaScript is turned off in this browser. Valley Notebook depends on it for nearly every "
        "feature, so please switch it on in your settings and reload the page. If that does not "
        "help, an extension may be blocking scripts. Our help centre lists the browsers that we "
        "support, along with instructions for each of them.\n\nTerms\n\nPrivacy",
        "Your browser is no longer supported. Upgrade to a recent Firefox, Chrome or Safari.",
        "Bitte aktivieren Sie JavaScript, um diese Seite zu nutzen.",
        "このサイトを利用するにはJavaScriptを有効にしてください。",
    ],
)
def test_script_shells(text):
    assert is_script_shell(text)


@pytest.mark.parametrize(
    "text",
    [
        STORY,
        f"Please enable JavaScript to see the map.\n\n{STORY}",
        f"Loading…\n\n{STORY}",
        "Loading the kiln took all day.",
        "The swifts are back.",
        "Half the web greets me with “please enable JavaScript” these days.",
    ],
)
def test_text_that_is_no_shell(text):
    assert not is_script_shell(text)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Video app goes dark",
            "This app is not available in your country. That is the message that millions saw on "
            "Sunday morning, when the ban took effect. The law gives the owner ninety days to "
            "sell.",
        ),
        (
            "Postmortem: Tuesday's outage",
            "Our website was unavailable for two hours because of an error in a migration. We are "
            "sorry for the inconvenience. If you still see errors, please try again.",
        ),
    ],
)
def test_a_dated_report_in_a_notices_words_is_an_article(title, text):
    assert reason(title, text, "<article><time>1 May 2024</time></article>") is None


def test_a_manuals_page_about_refusals_is_no_notice():
    text = (
        "The server will reject your password if it violates this policy, and the request is"
        " blocked. You can change the rules. We apologize."
    )
    assert reason("F.26. The module", text) is Cause.DENIED
    assert reason("F.26. The module", text, '<link rel="prev" href="a.html">') is None
