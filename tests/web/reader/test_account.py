"""Changing the password, API tokens, and the limit on wrong passwords."""

import re

import pytest
from playwright.sync_api import expect

from readcrawl.library.accounts import ATTEMPTS, Attempts
from readcrawl.library.errors import TooManyAttempts
from tests.browsing import PASSWORD, PHONE, log_in, press, serious_faults


def test_tokens_the_password_and_a_household(serve, device):
    server = serve()
    for name in ("ida", "bo"):
        server.token(name, PASSWORD)
    for _ in range(10):
        server.anyone.post("/login", data={"name": "bo", "password": "forgotten"})
    page = device(server, **PHONE, permissions=["clipboard-read", "clipboard-write"])
    page.goto("/login")
    page.get_by_label("Name").fill("bo")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.get_by_role("alert")).to_contain_text("Too many wrong passwords for this name")
    log_in(page, "ida")

    page.goto("/settings")
    page.get_by_label("Name for a new token").fill("<b>Shortcuts</b>")
    press(page, "New API token")
    expect(page.locator("#token")).to_be_in_viewport()
    press(page.locator("#tokens"), "Copy")
    expect(page.locator("#toast")).to_have_text("The token is copied.")
    token = page.evaluate("navigator.clipboard.readText()")
    row = page.locator("#tokens li", has_text="<b>Shortcuts</b>")
    expect(row).to_contain_text("no use recorded")
    assert not serious_faults(page)
    assert server.client(token).get("/api/v1/tokens").json()["items"][-1]["usedAt"]
    page.reload()
    expect(row).to_contain_text(re.compile(r"last used \d"))
    expect(page.locator("#token, [role=alert]:visible")).to_have_count(0)
    page.get_by_label("Name for a new token").fill("<b>shortcuts</b> ")
    press(page, "New API token")
    expect(page.get_by_role("alert")).to_contain_text("already")
    expect(row).to_have_count(1)

    def change_password(current):
        page.get_by_label("Current password").fill(current)
        page.get_by_label("New password").fill("battery staple")
        page.get_by_label("Show what I type").check()
        expect(page.get_by_label("New password")).to_have_attribute("type", "text")
        with page.expect_navigation():
            is_sent_twice = page.get_by_role("button", name="Change password").evaluate(
                """(button) => {
                    let sent = 0;
                    addEventListener("submit", (event) => (sent += !event.defaultPrevented));
                    button.click();
                    button.click();
                    return sent > 1;
                }"""
            )
        assert not is_sent_twice

    change_password("a slip")
    expect(page.get_by_text("The current password is wrong")).to_be_in_viewport()
    change_password(PASSWORD)
    expect(page.get_by_text("Your password has been changed")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_text("Your password has been changed")).to_have_count(0)
    login = {"user": "ida", "password": "battery staple"}
    assert server.anyone.post("/api/v1/tokens", json=login).status_code == 201


def test_one_address_cannot_try_name_after_name():
    attempts = Attempts()

    def guess(number, now):
        attempts.take((("for this name", str(number)), ("from this address", "a")), now)

    for number in range(ATTEMPTS["from this address"]):
        guess(number, 0)
    with pytest.raises(TooManyAttempts, match="from this address"):
        guess("next", 1)
    guess("next", 301)
