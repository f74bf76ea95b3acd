"""Gives a page in the browser its site's cookies and headers."""

from contextlib import suppress
from functools import partial
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from readcrawl.sites.secrets import Cookie, Secrets


async def lend_secrets(devtools: CDPSession, secrets: Secrets) -> None:
    for cookie in secrets.cookies():
        # Cookies are added singly, since Chromium refuses a whole batch if one is malformed.
        with suppress(PlaywrightError):
            await devtools.send("Network.setCookie", _described(cookie, secrets.allows_http))
    # Not Playwright's routes: they would send the headers wherever a redirect leads.
    devtools.on("Fetch.requestPaused", partial(_let_go, devtools, secrets))
    await devtools.send("Fetch.enable")


def _described(cookie: Cookie, allows_http: bool) -> dict[str, Any]:
    host = f"[{cookie.domain}]" if ":" in cookie.domain else cookie.domain
    is_name = not (":" in host or host.replace(".", "").isdigit())
    return {
        "name": cookie.name,
        "value": cookie.value,
        "url": f"{'http' if allows_http else 'https'}://{host}/",
        **({"domain": f".{host}"} if cookie.has_subdomains and is_name else {}),
        "path": cookie.path,
        "secure": not allows_http,
        "httpOnly": cookie.is_http_only,
    }


async def _let_go(devtools: CDPSession, secrets: Secrets, event: dict[str, Any]) -> None:
    """Each step of a redirect is paused anew, without the headers of the step before."""
    asked, answer = event["request"], {"requestId": event["requestId"]}
    if ours := secrets.headers_for(asked["url"]):
        names = {name.lower() for name in ours}
        theirs = {name: one for name, one in asked["headers"].items() if name.lower() not in names}
        answer["headers"] = [{"name": name, "value": one} for name, one in (theirs | ours).items()]
    # The page may have gone.
    with suppress(Exception):
        if secrets.is_downgrade(asked["url"]):
            # Chromium would send a secure cookie to http on this machine.
            await devtools.send("Network.clearBrowserCookies")
        await devtools.send("Fetch.continueRequest", answer)
