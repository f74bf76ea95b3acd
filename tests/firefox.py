"""Driving Debian's Firefox over Marionette, its own protocol.

It lacks a WebDriver BiDi command without which Playwright opens no page.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.running import wait_until

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"


class FirefoxError(Exception):
    pass


class Tab:
    """`evaluate` and `wait_for_timeout` are as in Playwright, so the same helpers serve both."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("WebDriver:NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise FirefoxError(error["message"])
        return result

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1).strip(b":"), b""))
        return json.loads(self._stream.read(int(length)))

    def goto(self, url):
        self.send("WebDriver:Navigate", url=url)

    def evaluate(self, source, argument=None):
        script = f"const it = ({source}); return typeof it === 'function' ? it(arguments[0]) : it"
        return self.send("WebDriver:ExecuteScript", script=script, args=[argument])["value"]

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)

    def _find(self, selector):
        found = wait_until(
            lambda: self.send("WebDriver:FindElements", using="css selector", value=selector)
        )
        return found[0][_ELEMENT]

    def click(self, selector):
        self.send("WebDriver:ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self.send("WebDriver:ElementSendKeys", id=self._find(selector), text=text)


def _preferences(proxy):
    return {
        "marionette.port": 0,
        "network.proxy.type": 1,
        "network.proxy.socks": "127.0.0.1",
        "network.proxy.socks_port": urlsplit(proxy.playwright_option["server"]).port,
        "network.proxy.socks5_remote_dns": True,
        # Each of these closes a way round the proxy.
        "network.proxy.allow_hijacking_localhost": True,
        "network.proxy.allow_bypass": False,
        "network.proxy.failover_direct": False,
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.http.http3.enable": False,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        # Fewer processes to start.
        "dom.ipc.processPrelaunch.enabled": False,
        "fission.autostart": False,
    }


@contextmanager
def running_firefox(profile, proxy):
    executable = shutil.which("firefox-esr")
    assert executable, "install firefox-esr"
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(to)});' for name, to in _preferences(proxy).items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process = subprocess.Popen(command, env={"HOME": str(profile), "PATH": os.environ["PATH"]})
    announced = profile / "MarionetteActivePort"
    try:
        port = int(wait_until(lambda: announced.exists() and announced.read_text()))
        with socket.create_connection(("127.0.0.1", port), 120) as link, link.makefile("rwb") as io:
            yield Tab(io)
    finally:
        process.terminate()
        process.wait(30)
