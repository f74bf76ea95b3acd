"""Driving the reader in Chromium, behind a loopback proxy that refuses every other host."""
# ruff: noqa: E501

import asyncio
import io
import os
import re
import shutil
import threading
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from readcrawl.crawl.browser.executable import find_chromium
from readcrawl.crawl.browser.proxy import VettingProxy
from readcrawl.crawl.download.guard import Guard
from tests.running import wait_until
from tests.serving import save, settled
from tests.site import Reply, article

# Chromium without its own interface, which takes a second to draw for each new profile.
HEADLESS_SHELL = shutil.which("chromium-headless-shell")
PASSWORD = "correct horse"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


# A name for this machine that browsers do not trust as they do loopback. Only the proxy knows it.
PUBLIC_HOST = "read.test"


class _PublicHost:
    async def addresses(self, host, port):
        return ["127.0.0.1"]


@contextmanager
def running_proxy():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    guard = Guard(["127.0.0.1"], public=False)

    def rule_for(host):
        return _PublicHost() if host == PUBLIC_HOST else guard.rule_for_host(host, None)

    async def start_proxy():
        proxy = await VettingProxy(rule_for).start()
        for host in ("127.0.0.1", PUBLIC_HOST):
            proxy.announce(f"http://{host}")
        return proxy

    proxy = asyncio.run_coroutine_threadsafe(start_proxy(), loop).result()
    expect.set_options(timeout=30_000)
    yield proxy
    loop.call_soon_threadsafe(proxy.close)


@contextmanager
def running_browser(*arguments):
    with running_proxy() as proxy, sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_chromium(os.environ.get("READCRAWL_CHROMIUM", HEADLESS_SHELL)),
            proxy=proxy.playwright_option,
            args=[
                "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
                "--disable-quic",
                *arguments,
            ],
        )


def new_profile(browser, **options):
    """A page's buttons do nothing until its scripts have run, so each action waits for those."""
    context = browser.new_context(**options)
    context.add_init_script(
        "document.addEventListener('DOMContentLoaded', () => document.documentElement.dataset.ran = '')"
    )
    # After a handler, Playwright waits until its locator is gone.
    context.on(
        "page",
        lambda page: page.add_locator_handler(page.locator("html:not([data-ran])"), lambda: None),
    )
    return context


def kept_on_device(page):
    return page.evaluate(
        "caches.open('library').then((c) => c.keys()).then((all) => all.map((r) => r.url).join())"
    )


def log_in(page, name="ida"):
    page.goto("/login")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    expect(page).to_have_title(re.compile("Unread"))
    # Until its scripts have run, keys do nothing.
    page.wait_for_load_state()
    return page


def select(page, start, end=None, occurrence=0):
    """From the start of one phrase of the article to the end of the same or another."""
    page.evaluate(
        """([start, end, occurrence]) => {
            const walker = document.createTreeWalker(document.querySelector("#text"), NodeFilter.SHOW_TEXT);
            const places = (phrase) => nodes.flatMap((node) =>
                node.data.split(phrase).slice(0, -1).map((_, index, parts) =>
                    [node, parts.slice(0, index + 1).join(phrase).length]));
            const nodes = [];
            while (walker.nextNode()) nodes.push(walker.currentNode);
            const [node, offset] = places(end)[start === end ? occurrence : 0];
            getSelection().setBaseAndExtent(...places(start)[occurrence], node, offset + end.length);
        }""",
        [start, end or start, occurrence],
    )


def marked(page):
    """The text under each highlight, without white space."""
    return page.evaluate(
        """() => Object.values(Object.groupBy(document.querySelectorAll("#text mark"), (m) => "k" + m.dataset.highlight))
            .map((marks) => marks.map((mark) => mark.textContent).join("").replace(/\\s/g, "")).sort()"""
    )


def png(colour="teal"):
    file = io.BytesIO()
    Image.new("RGB", (300, 200), colour).save(file, "PNG")
    return file.getvalue()


PICTURE = '<figure><img src="/a.png" alt="The ferry"></figure>'
PNG = Reply(png(), headers={"Content-Type": "image/png"})


def until(page, condition):
    """Waits without blocking the browser's messages."""
    return wait_until(lambda: page.wait_for_timeout(20) or condition())


def pause(page):
    """The next tap in the same place is not the second of a double tap. Any key ends one."""
    page.wait_for_timeout(450)
    page.keyboard.press("Shift")


def is_sent(page):
    return not page.evaluate("Object.keys(localStorage).join().includes('queued')")


def hold_changes(page):
    """Until `holding` is cleared. Playwright's routes can miss a page with a service worker."""
    page.evaluate(
        """() => {
            const real = fetch;
            window.holding = true;
            window.fetch = (url, options) => holding && url.endsWith("/operations")
                ? Promise.reject(new TypeError("held")) : real(url, options);
        }"""
    )


def press(place, name):
    """A button, and never as the second half of a double tap."""
    pause(getattr(place, "page", place))
    place.get_by_role("button", name=name).click()


def serious_faults(page):
    """What axe finds, on a page that must also fit its screen."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    violations = Axe().run(page).response["violations"]
    return [one["nodes"] for one in violations if one["impact"] in ("serious", "critical")]


def add_highlight(client, saved, quote, **fields):
    path = f"/api/v1/saves/{saved['id']}/highlights"
    return client.post(path, json={"quote": quote, **fields}).json()


def highlights(client, saved):
    return client.get(f"/api/v1/saves/{saved['id']}/highlights").json()["items"]


def add_saves(client, site, *names):
    """In the order in which the list will show them."""
    urls = [site.add(f"/{name}", article(f"many {name}", title=name)) for name in names]
    added = [save(client, url) for url in reversed(urls)]
    return [settled(client, one) for one in reversed(added)]


def listed(client, **filters):
    return client.get("/api/v1/saves", params=filters).json()["items"]


def card(page, title):
    return page.locator("main li").filter(has=page.get_by_role("heading", name=title))


def titles(page):
    return page.locator("#saves > li:visible h2")
